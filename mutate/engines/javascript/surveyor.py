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
from .session import FileRequest, NodeSession, PastALimit
from .survey import FileSurvey, survey


class Surveyor:
    def __init__(
        self, lab: Lab, runner: NodeRunner, sessions: Pool[NodeSession], ignored: Container[str]
    ) -> None:
        self._lab, self._sessions, self._ignored = lab, sessions, ignored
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
        self.doubts += [f"types are checked, in {file}" for file in self._tests.keys() - files]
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
            try:
                return self._survey(session, FileRequest(file, "new"))
            except NeedsPlainEngine as reason:
                self.doubts.append(f"{reason}, in {file}")
                return None

    def _in_a_fork(self, session: NodeSession, file: str, settings: str) -> FileSurvey:
        started = time.monotonic()
        loading = FileRequest(file, "loaded", self._kinds.get(settings), only=())
        try:
            reply = session.run(loading, self._lab.limits)
        except PastALimit:
            self.forks = False  # A fork lacks the thread that runs the hooks of a module loader.
            raise
        self._kinds[settings], self.forks = reply.kind, self.forks and reply.start != "new"
        if reply.start == "fork":  # It may have been a transformer, whose output is now cached.
            reply = session.run(structs.replace(loading, kind=reply.kind), self._lab.limits)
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
            self.doubts.append(f"{reason}, in {first.file}")
            return replace(first, reach={})

    def _survey(self, session: NodeSession, request: FileRequest) -> FileSurvey:
        tests = self._tests[request.file]
        return survey(session, request, tests, self._ignored, self._lab.limits)
