"""The control run of one test file, with every switch off.

It records which tests reach each mutation site. Each later run of the file is compared with it.
"""

import os
import re
import time
from collections import ChainMap
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace

from msgspec import structs

from ....trial.baseline import last_words
from ....trial.compiled.outcome import numbered
from ....trial.limits import Limits
from ....trial.runner import Result
from ....trial.runners.node.events import plain
from ..warm import NeedsPlainEngine
from .session import FileReply, FileRequest, NodeSession, SiteCoverage, Start

NOT_LOADED = -1
"""Stands among the indexes of failed tests for a file that did not load."""

# A run that takes this much longer than its survey goes to the plain engine, which owns the limits.
_EXTRA_SECONDS, _SLOWDOWN = 0.5, 3


@dataclass(frozen=True)
class FileSurvey:
    file: str
    tests: Sequence[str]
    reply: FileReply
    reach: dict[int, SiteCoverage]
    seconds: float
    created: frozenset[str]
    """What its tests add to the tree."""
    start: Start
    """The cheapest process in which it runs as it does in a new one."""

    def request(self) -> FileRequest:
        return FileRequest(self.file, self.start, self.reply.kind)

    def joined(self, others: Sequence["FileSurvey"]) -> "FileSurvey":
        """With what other runs of the file reached."""
        return replace(self, reach=dict(ChainMap(self.reach, *(other.reach for other in others))))

    @property
    def passed(self) -> list[str]:
        return [
            t for t, end in zip(self.tests, self.reply.outcomes, strict=True) if end == "passed"
        ]

    @property
    def allowed_seconds(self) -> float:
        return _EXTRA_SECONDS + _SLOWDOWN * self.seconds

    def covering(self, site: int) -> list[str]:
        indexes = self.reach[site].tests
        ran = [i for i, outcome in enumerate(self.reply.outcomes) if outcome != "skipped"]
        return [self.tests[i] for i in (ran if min(indexes) < 0 else sorted(indexes))]

    def failures(self, reply: FileReply, flaky: Container[str]) -> list[int]:
        if reply.error is not None:
            return [NOT_LOADED]
        if reply.names != self.reply.names and _without_digits(reply.names) != _without_digits(
            self.reply.names
        ):
            raise NeedsPlainEngine("the tests are not the same in each run")
        failed = (i for i, outcome in enumerate(reply.outcomes) if outcome == "failed")
        return [index for index in failed if self.tests[index] not in flaky]


def survey(
    session: NodeSession,
    request: FileRequest,
    tests: Sequence[str] | None,
    flaky: Container[str],
    limits: Limits,
) -> FileSurvey:
    """`tests` are the file's ids in the plain baseline, if there is one."""
    started = time.monotonic()
    reply = session.run(structs.replace(request, survey=True), limits)
    seconds = time.monotonic() - started
    if reply.error is not None:
        why = last_words(reply.error).rstrip(".")
        typed = "__deadloadSwitch" in reply.error
        raise NeedsPlainEngine("the transform checks types" if typed else f"a load failed ({why})")
    if tests is None:
        ids = (plain(f"{request.file}::{name}", session.workspace.root) for name in reply.names)
        tests = list(numbered((test, Result("passed")) for test in ids))
    elif len(tests) != len(reply.names) or not all(
        map(_is_named, _without_digits(tests), _without_digits(reply.names))
    ):
        raise NeedsPlainEngine("the tests are not the same in each run")
    reach = {each.site: each for each in reply.reach}
    pristine = session.workspace.mirror.pristine
    created = frozenset(p for p in session.written if not os.path.lexists(f"{pristine}/{p}"))
    found = FileSurvey(request.file, tests, reply, reach, seconds, created, reply.start)
    if failed := found.failures(reply, flaky):
        raise NeedsPlainEngine(f"'{reply.names[failed[0]]}' failed with every switch off")
    return found


def _without_digits(names: Sequence[str]) -> list[str]:
    """Remove digits from test names, since a title may hold the time or a random number."""
    return [re.sub(r"\d+", "", name) for name in names]


def _is_named(test: str, name: str) -> bool:
    """An id is its name made printable and unique, so only a plain name can be looked for."""
    return name in test or not name.isprintable() or "/" in name
