"""Surveys every test file, and finds the cheapest process in which each runs as usual."""

import time
from collections import defaultdict
from collections.abc import Container
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace

from msgspec import structs

from ....trial.lab import Lab
from ....trial.pool import Pool
from ....trial.runners.node.arguments import file_of
from ....trial.runners.node.runner import NodeRunner
from ..warm import NeedsPlainEngine
from .session import TYPE_CHECK, FileRequest, NodeSession, PastALimit, suite_limits
from .survey import FileSurvey, survey


class NeedsBaseline(Exception):
    """The surveys alone do not show that the suite passes under the project's own command."""


class Surveyor:
    """Without a baseline, the surveys stand for one, as long as nothing about them is unusual."""

    def __init__(
        self, lab: Lab, runner: NodeRunner, sessions: Pool[NodeSession], ignored: Container[str]
    ) -> None:
        self._sessions, self._ignored = sessions, ignored
        self._limits, self._is_baseline = suite_limits(lab), not lab.has_baseline
        self._tests: dict[str, list[str]] = defaultdict(list)
        for test in runner.tests:
            self._tests[file_of(test)].append(test)
        self.forks = True
        """Whether Node.js can fork here."""
        self._kinds: dict[str, str] = {}
        self.doubts: list[str] = []
        """Why some files could not be surveyed."""

    def survey_all(self) -> list[FileSurvey]:
        files, *_ = self._sessions.each(NodeSession.start)
        typed = {file for file, settings in files.items() if settings == TYPE_CHECK}
        files = {file: settings for file, settings in files.items() if file not in typed}
        for file in (self._tests.keys() - files) | (typed if self._is_baseline else set()):
            self._doubt(f"types are checked, in {file}")
        pool = ThreadPoolExecutor(len(self._sessions.members))
        try:
            surveys = [each for each in pool.map(self._first, files, files.values()) if each]
        finally:
            pool.shutdown(cancel_futures=True)
        return [self._repeated(each) if each.reach else each for each in surveys]

    def _first(self, file: str, settings: str) -> FileSurvey | None:
        with self._sessions.take() as session:
            with suppress(NeedsPlainEngine):
                found = self._in_a_fork(session, file, settings) if self.forks else None
                # A thread that ends waits for V8's pending tasks, which nothing runs in a fork.
                if found and (found.start == "new" or not found.reply.thread_ended):
                    return found
            if self._is_baseline:
                raise NeedsBaseline
            try:
                return self._survey(session, FileRequest(file, "new"))
            except NeedsPlainEngine as reason:
                self._doubt(f"{reason}, in {file}")
                return None

    def _in_a_fork(self, session: NodeSession, file: str, settings: str) -> FileSurvey:
        started = time.monotonic()
        loading = FileRequest(file, "loaded", self._kinds.get(settings), only=())
        try:
            reply = session.run(loading, self._limits)
        except PastALimit:
            self.forks = False  # A fork lacks the thread that runs the hooks of a module loader.
            raise
        self._kinds[settings], self.forks = reply.kind, self.forks and reply.start != "new"
        if reply.start == "fork":  # It may have been a transformer, whose output is now cached.
            reply = session.run(structs.replace(loading, kind=reply.kind), self._limits)
        request = FileRequest(file, reply.start, reply.kind)
        # What a file writes as it loads is removed after each run, so it must load for each.
        if reply.start == "loaded" and (session.written or session.wrote_temporary):
            request = structs.replace(request, start="fork")
        return replace(self._survey(session, request), seconds=time.monotonic() - started)

    def _repeated(self, first: FileSurvey) -> FileSurvey:
        """Run a file in all sessions at once, which shows tests that share a port or a path."""
        if len(self._sessions.members) == 1:
            return first
        try:
            self._sessions.each(lambda s: s.load(first.request()))
            return first.joined(self._sessions.each(lambda s: self._survey(s, first.request())))
        except NeedsPlainEngine as reason:
            self._doubt(f"{reason}, in {first.file}")
            return replace(first, reach={})

    def _survey(self, session: NodeSession, request: FileRequest) -> FileSurvey:
        tests = None if self._is_baseline else self._tests[request.file]
        found = survey(session, request, tests, self._ignored, self._limits)
        # In a plain run, what one file writes is still there for the next.
        if self._is_baseline and (found.reply.unhandled or session.written or not found.tests):
            raise NeedsBaseline
        return found

    def _doubt(self, reason: str) -> None:
        if self._is_baseline:
            raise NeedsBaseline
        self.doubts.append(reason)
