"""Choosing the few tests on which the mutants of a change are tried first.

Most mutants of a change are killed by the tests that came with it, however many others run its
lines. Any test may kill, so only the mutants that these tests miss need all that reach them.
"""

import math
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from itertools import islice

from ..trial.lab import Lab
from ..trial.nearest import nearest_files
from ..trial.reaching import with_their_files

LEAST_SECONDS = 0.5
"""A second start of the engine would cost more than tests that take no longer than this."""
SHARE_OF_THE_SUITE = 1 / 16
_SECONDS_TO_RECORD_A_TEST = 0.005
_MOST_FOR_A_MUTANT = 40


def likely_tests(lab: Lab, reaching: Collection[frozenset[str]]) -> set[str]:
    """`reaching` has the tests that reach each mutant.

    Where those are quick it takes them all, and then their files, which can clear the mutant too.
    """
    allowed = max(LEAST_SECONDS, lab.baseline.usage.seconds * SHARE_OF_THE_SUITE)
    groups = sorted(set(reaching), key=lambda tests: (seconds_of(lab, tests), sorted(tests)))
    ranked, chosen = _ranked(lab, set().union(*groups)), set[str]()
    for tests in groups:
        own = islice(filter(tests.__contains__, ranked), _MOST_FOR_A_MUTANT)
        chosen.update(_within(lab, own, allowed / len(groups)))
    for whole in (*groups, *(with_their_files(lab, tests) for tests in groups)):
        if seconds_of(lab, more := chosen.union(whole)) <= 2 * allowed:
            chosen = more
    return chosen


def seconds_of(lab: Lab, tests: Iterable[str]) -> float:
    """About how long an engine takes to record these tests once."""
    return sum(lab.coverage.seconds(test) + _SECONDS_TO_RECORD_A_TEST for test in tests)


def _within(lab: Lab, tests: Iterable[str], seconds: float) -> Iterator[str]:
    """The first test, and each later one for which there is still time."""
    rest = iter(tests)
    yield from islice(rest, 1)
    for test in rest:
        if seconds_of(lab, [test]) <= seconds:
            seconds -= seconds_of(lab, [test])
            yield test


def _ranked(lab: Lab, tests: Iterable[str]) -> list[str]:
    """Those nearest to a changed line first, then those nearest by imports, then the quickest."""
    results, change = lab.baseline.results, lab.project.change
    changed = [file.name for file in change.files] if change else []
    lines = cache(lambda file: change.lines(file) if change else ())
    near = nearest_files(lab.project, changed, {result.file or "" for result in results.values()})

    @cache
    def distance(file: str, line: int) -> float:
        return min((abs(each - line) for each in lines(file)), default=math.inf)

    def rank(test: str) -> tuple[float, bool, float, str]:
        file = results[test].file or ""
        return (
            distance(file, results[test].line or 0),
            file not in near,
            results[test].seconds,
            test,
        )

    return sorted(tests, key=rank)
