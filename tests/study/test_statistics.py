import math
from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deadload.study.statistics.paired import bootstrap_interval, holm, sign_flip

thirds = st.lists(st.integers(-6, 9).map(lambda n: Fraction(n, 3)), min_size=1, max_size=8)


@given(thirds)
def test_the_sign_flip_test_counts_every_flip(differences):
    flips = [
        sum(sign * value for sign, value in zip(signs, differences, strict=True))
        for signs in product((1, -1), repeat=len(differences))
    ]
    seen = sum(differences)
    greater = sum(total >= seen for total in flips) / len(flips)
    either = sum(abs(total) >= abs(seen) for total in flips) / len(flips)
    assert sign_flip(differences, "greater", 0) == (greater, True)
    assert sign_flip(differences, "two-sided", 0) == (either, True)


def test_hundreds_of_tasks_stay_exact():
    binomial = sum(math.comb(300, wins) for wins in range(170, 301)) / 2**300
    differences = [Fraction(1)] * 170 + [Fraction(-1)] * 130 + [Fraction(0)] * 200
    assert sign_flip(differences, "greater", 0) == (binomial, True)


def test_many_unlike_differences_are_sampled():
    # Sums of distinct powers of two are evenly spread, so the true tail is known.
    differences = [Fraction(2**n) for n in range(35)] + [Fraction(-(2**35)), Fraction(2**36)]
    p, exact = sign_flip(differences, "greater", 1)
    assert (p, exact) == (pytest.approx(0.25, abs=0.005), False)
    assert sign_flip(differences, "greater", 1)[0] == p != sign_flip(differences, "greater", 2)[0]
    assert sign_flip(list(map(abs, differences)), "greater", 1)[0] == 1 / 100_001


def test_holm_steps_down_and_never_reorders():
    assert holm([0.04, 0.01, 0.03, 0.7]) == pytest.approx([0.09, 0.04, 0.09, 0.7])
    assert holm([0.6, 0.8]) == [1, 1]


def test_the_interval_has_the_binomial_quantiles_in_any_order_of_tasks():
    differences = [Fraction(1)] * 3 + [Fraction(0)] * 7
    # At most 5 of 10 has probability 0.953, at most 6 has 0.989, and none has 0.028.
    assert bootstrap_interval(differences, 0) == (0, 0.6)
    uneven = [Fraction(n**3, 7) for n in range(-3, 9)]
    assert bootstrap_interval(uneven, 5) == bootstrap_interval(uneven[::-1], 5)
    assert bootstrap_interval(uneven, 5) != bootstrap_interval(uneven, 6)
