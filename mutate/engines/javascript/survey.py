"""What a test file does with no mutant on: the measure that each later run is held to."""

import os
import re
import time
from collections import ChainMap
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace

from ....trial.baseline import last_words
from ....trial.limits import Limits
from .session import Order, Reach, Reply, Session, Undecided

NOT_LOADED = -1
"""Stands among the indexes of failed tests for a file that did not load."""

# A run that takes this much longer than its survey goes to the plain engine, which owns the limits.
_PATIENCE_SECONDS, _PATIENCE_FACTOR = 0.5, 3


@dataclass(frozen=True)
class Survey:
    file: str
    tests: Sequence[str]
    reply: Reply
    reach: dict[int, Reach]
    seconds: float
    created: frozenset[str]
    """What its tests add to the tree."""
    reusable: bool
    """Whether a worker that has run other orders is as good for it as a new one."""

    def joined(self, others: Sequence["Survey | None"]) -> "Survey":
        """With what other runs of the file reached. If one of them failed, it kills nothing."""
        reaches = [other.reach for other in others if other]
        whole = len(reaches) == len(others)
        return replace(self, reach=dict(ChainMap(self.reach, *reaches)) if whole else {})

    def patience(self, limits: Limits) -> Limits:
        seconds = _PATIENCE_SECONDS + _PATIENCE_FACTOR * self.seconds
        return replace(limits, seconds=min(seconds, limits.seconds))

    def covering(self, site: int) -> list[str]:
        indexes = self.reach[site].tests
        ran = [i for i, outcome in enumerate(self.reply.outcomes) if outcome != "skipped"]
        return [self.tests[i] for i in (ran if min(indexes) < 0 else sorted(indexes))]

    def failures(self, reply: Reply, flaky: Container[str]) -> list[int]:
        if reply.error is not None:
            return [NOT_LOADED]
        if reply.names != self.reply.names and _timeless(reply.names) != _timeless(
            self.reply.names
        ):
            raise Undecided("the tests are not the same in each run")
        failed = (i for i, outcome in enumerate(reply.outcomes) if outcome == "failed")
        return [index for index in failed if self.tests[index] not in flaky]


def survey(
    session: Session, file: str, tests: Sequence[str], flaky: Container[str], limits: Limits
) -> Survey:
    """`tests` are the file's ids in the plain baseline."""
    started = time.monotonic()
    reply = session.run(Order(file, survey=True), limits)
    seconds = time.monotonic() - started
    if reply.error is not None:
        why = last_words(reply.error).rstrip(".")
        typed = "__deadloadSwitch" in reply.error
        raise Undecided("the transform checks types" if typed else f"a load failed ({why})")
    if len(tests) != len(reply.names) or not all(
        map(_is_named, _timeless(tests), _timeless(reply.names))
    ):
        raise Undecided("the tests are not the same in each run")
    reach = {each.site: each for each in reply.reach}
    pristine = session.workspace.mirror.pristine
    created = frozenset(p for p in session.written if not os.path.lexists(f"{pristine}/{p}"))
    found = Survey(
        file, tests, reply, reach, seconds, created, bool(reply.kind) and not reply.shared
    )
    if failed := found.failures(reply, flaky):
        raise Undecided(f"'{reply.names[failed[0]]}' failed with every switch off")
    if found.reusable and reply.packages and reach:
        return replace(found, reusable=_packages_load_again(session, found, limits))
    return found


def _packages_load_again(session: Session, first: Survey, limits: Limits) -> bool:
    """Some packages refuse a second copy of themselves, or behave otherwise beside one."""
    order = Order(first.file, first.reply.kind, survey=True, packages=True)
    try:
        again = session.run(order, first.patience(limits))
    except Undecided:
        return False
    same = (again.outcomes, again.reach) == (first.reply.outcomes, first.reply.reach)
    return same and not (again.stale or again.unhandled or again.shared)


def _timeless(names: Sequence[str]) -> list[str]:
    """A title may hold the time, or a random number."""
    return [re.sub(r"\d+", "", name) for name in names]


def _is_named(test: str, name: str) -> bool:
    """An id is its name made printable and unique, so only a plain name can be looked for."""
    return name in test or not name.isprintable() or "/" in name
