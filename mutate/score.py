"""The mutation score, its confidence interval, its breakdown and the kill matrix."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import get_args

from ..core.model.mutation import DETECTED, MISSED, Matrix, MutantResult, Status, Tally

_Z_95 = 1.959964


def count(results: Iterable[MutantResult]) -> dict[Status, int]:
    found = Counter(result.status for result in results)
    return {status: found[status] for status in get_args(Status) if found[status]}


def scored(counts: Mapping[Status, int]) -> tuple[int, int]:
    """How many mutants were detected, and how many count toward the score."""
    detected = sum(counts.get(status, 0) for status in DETECTED)
    return detected, detected + sum(counts.get(status, 0) for status in MISSED)


def score(counts: Mapping[Status, int]) -> float | None:
    detected, total = scored(counts)
    return detected / total if total else None


def interval(counts: Mapping[Status, int]) -> tuple[float, float] | None:
    """Return Wilson's 95% interval, which holds for small samples and for scores near 0 or 1."""
    detected, total = scored(counts)
    if not total:
        return None
    middle = detected + _Z_95**2 / 2
    reach = _Z_95 * math.sqrt(detected * (total - detected) / total + _Z_95**2 / 4)
    low, high = (round((middle + side * reach) / (total + _Z_95**2), 6) for side in (-1, 1))
    return abs(low), high


def tallies(
    results: Sequence[MutantResult],
    runs: Mapping[tuple[str, str | None], Sequence[bool]],
    by_function: bool,
) -> tuple[Tally, ...]:
    """`runs` says, by file and function, whether each of its lines was run."""
    groups: dict[tuple[str, str | None], list[MutantResult]] = defaultdict(list)
    for result in results:
        groups[result.file, result.function if by_function else None].append(result)
    lines: dict[tuple[str, str | None], list[bool]] = defaultdict(list)
    for (file, function), ran in runs.items():
        lines[file, function if by_function else None] += ran
    return tuple(
        Tally(
            file=place[0],
            function=place[1],
            score=score(count(group)),
            counts=count(group),
            lines=len(lines[place]) if place in lines else None,
            lines_covered=sum(lines[place]) if place in lines else None,
        )
        for place, group in groups.items()
    )


def matrix(results: Iterable[MutantResult], tests: Sequence[str]) -> Matrix:
    kills = [result.killers for result in results]
    killing = {test for killers in kills for test in killers}
    shared = killing - {killers[0] for killers in kills if len(killers) == 1}
    return Matrix(
        kill_nothing=tuple(test for test in tests if test not in killing),
        no_kill_of_their_own=tuple(test for test in tests if test in shared),
    )
