"""A saved report is recomputed from its seed, so each draw is part of the result."""

import random
from fractions import Fraction

import pytest

from deadload.study.statistics import paired
from deadload.study.statistics.paired import bootstrap_interval, sign_flip


def unlike(tasks):
    """Differences of which no two choices of signs have the same sum."""
    return [Fraction(2**n) for n in range(tasks)]


@pytest.fixture
def few_flips(monkeypatch):
    monkeypatch.setattr(paired, "FLIPS", 999)


def test_the_interval_leaves_out_250_of_10_000_resampled_means_on_each_side():
    differences = [Fraction(n**5, 7) for n in range(-4, 9)]
    draw = random.Random(3).choices
    sums = sorted(sum(draw([n**5 for n in range(-4, 9)], k=13)) for _ in range(10_000))
    assert bootstrap_interval(differences, 3) == (sums[250] / 91, sums[-251] / 91)


@pytest.mark.parametrize("values", [range(-7, 10), range(-7, 11), range(-11, 14), [-2, 1, 1, 3]])
@pytest.mark.parametrize("seed", [0, 1])
def test_each_random_bit_flips_one_sign_and_a_tie_counts(few_flips, monkeypatch, values, seed):
    monkeypatch.setattr(paired, "_MOST_SUMS", 1)
    signed = [value for value in values if value]
    draw, reaching = random.Random(seed).randbytes, 0
    for _ in range(999):
        bits = "".join(f"{byte:08b}" for byte in draw((len(signed) + 7) // 8))
        total = sum(-v if bit == "1" else v for v, bit in zip(signed, bits, strict=False))
        reaching += total >= sum(signed)
    differences = [Fraction(value) for value in reversed(values)]
    assert sign_flip(differences, "greater", seed) == ((1 + reaching) / 1000, False)


@pytest.mark.parametrize(("tasks", "expected"), [(32, (2**-32, True)), (33, (1 / 1000, False))])
def test_any_32_tasks_are_counted_exactly(few_flips, tasks, expected):
    assert sign_flip(unlike(tasks), "greater", 0) == expected


def test_differences_that_cancel_need_no_sample(few_flips):
    p, exact = sign_flip([*unlike(40), 1 - Fraction(2**40)], "two-sided", 0)
    assert (p, type(p), exact) == (1, float, True)


def test_twice_a_sampled_tail_is_still_a_probability(few_flips, monkeypatch):
    monkeypatch.setattr(paired, "_MOST_SUMS", 1)
    differences = [Fraction(1), Fraction(1), Fraction(-1)]
    assert max(sign_flip(differences, "two-sided", seed)[0] for seed in range(8)) == 1
