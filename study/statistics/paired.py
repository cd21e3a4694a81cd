"""Inference from one difference for each task. Sums are exact, so rounding never breaks a tie."""

import math
import operator
import random
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate

from ...core.model.comparison import Alternative

RESAMPLES = 10_000
FLIPS = 100_000
_TAIL = RESAMPLES // 40
_MOST_SUMS = 1 << 16


def bootstrap_interval(differences: Sequence[Fraction], seed: int) -> tuple[float, float]:
    """The two-sided 95% percentile interval of the mean."""
    values, unit = _integers(differences)
    draw, size = random.Random(seed).choices, len(values)
    sums = sorted(sum(draw(values, k=size)) for _ in range(RESAMPLES))
    return sums[_TAIL] / (unit * size), sums[-1 - _TAIL] / (unit * size)


def sign_flip(
    differences: Sequence[Fraction], alternative: Alternative, seed: int
) -> tuple[float, bool]:
    """The p-value, and whether it counts every way to flip the signs or a sample of them."""
    values = [value for value in _integers(differences)[0] if value]
    if alternative == "two-sided" and not sum(values):
        return 1.0, True
    # The sums are symmetric about zero, so the two tails are equal.
    observed, tails = (sum(values), 1) if alternative == "greater" else (abs(sum(values)), 2)
    exact = _exact_tail(values, observed)
    tail = _sampled_tail(values, observed, seed) if exact is None else exact
    return min(1.0, tails * tail), exact is not None


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down adjustment, in the order given."""
    adjusted, floor = list(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        floor = adjusted[index] = max(floor, min(1.0, (len(p_values) - rank) * p_values[index]))
    return adjusted


def _integers(differences: Sequence[Fraction]) -> tuple[list[int], int]:
    unit = math.lcm(*(difference.denominator for difference in differences))
    return sorted(int(difference * unit) for difference in differences), unit


def _exact_tail(values: Sequence[int], observed: int) -> float | None:
    """Each half is convolved alone, and a search joins them: any 32 tasks fit."""
    left, right = _signed_sums(values[::2]), _signed_sums(values[1::2])
    if left is None or right is None:
        return None
    sums = sorted(right)
    below = [0, *accumulate(right[total] for total in sums)]
    reaching = sum(
        ways * (below[-1] - below[bisect_left(sums, observed - total)])
        for total, ways in left.items()
    )
    return reaching / (1 << len(values))


def _signed_sums(values: Sequence[int]) -> Counter[int] | None:
    """In how many ways the signs give each sum, or None where there are too many sums."""
    ways = Counter({0: 1})
    for value in values:
        shifted = Counter({total + value: count for total, count in ways.items()})
        shifted.update({total - value: count for total, count in ways.items()})
        if len(ways := shifted) > _MOST_SUMS:
            return None
    return ways


def _sampled_tail(values: Sequence[int], observed: int, seed: int) -> float:
    """One random byte flips eight signs. The observed signs count too, so this is never zero."""
    tables = []
    for start in range(0, len(values), 8):
        table = [0]
        for value in (*values[start : start + 8], *[0] * 7)[:8]:
            table = [total + signed for total in table for signed in (value, -value)]
        tables.append(table)
    draw = random.Random(seed).randbytes
    sums = (sum(map(operator.getitem, tables, draw(len(tables)))) for _ in range(FLIPS))
    return (1 + sum(total >= observed for total in sums)) / (1 + FLIPS)
