"""How the signs of a copy are weighed against each other."""

import math

import pytest

from deadload.audit.match.odds import Signs, log_odds

NONE = Signs(*[0] * len(Signs._fields))
OWN_WORK = {"keeps": 1, "computes": 1, "work": math.log1p(8)}
AGAINST = {"reached", "busy", "chance", "product", "client"}


def odds(**signs):
    return log_odds(NONE._replace(**signs))


@pytest.mark.parametrize("sign", Signs._fields)
def test_each_sign_points_its_way_and_none_decides_alone(sign):
    alike = {"platform": 0.5}
    assert (odds(**alike | {sign: 1}) < odds(**alike)) == (sign in AGAINST)
    assert odds(**{sign: 1}) < 0


def test_own_work_counts_for_nothing_without_a_tie_to_the_original():
    assert odds(usual=1, **OWN_WORK) == odds(usual=1)


@pytest.mark.parametrize(
    ("tie", "share"),
    [
        ({"titled": 1}, 1),
        ({"removed": 1}, 1),
        ({"operations": 0.1}, 0.25),
        ({"operations": 0.05, "platform": 0.1, "library": 0.15}, 0.75),
        ({"platform": 0.4}, 1),
        ({"operations": 1, "platform": 1}, 1),
    ],
)
def test_own_work_counts_as_far_as_it_may_be_the_originals(tie, share):
    in_full = odds(titled=1, **OWN_WORK) - odds(titled=1)
    assert odds(**tie, **OWN_WORK) - odds(**tie) == pytest.approx(share * in_full)


SAME_OPERATIONS = {**OWN_WORK, "same_kind": 1, "operations": 1, "lead": 1, "busy": math.log(2)}
STATELESS = {"same_kind": 1, "operations": 1, "work": math.log1p(4), "busy": math.log(2)}
SMALL_STATE = {"same_kind": 1, "keeps": 1, "work": math.log(2), "busy": math.log(2)}


@pytest.mark.parametrize("doubt", ["reached", "product", "client"])
def test_the_same_operations_on_state_are_a_copy_unless_something_explains_them(doubt):
    assert odds(**SAME_OPERATIONS | {"lead": 0.8}) > 0
    assert odds(**SAME_OPERATIONS | {"lead": 0.8, doubt: 1}) < 0


def test_a_like_function_with_no_state_needs_more_than_a_weak_sign():
    weak = ("hinted", "unshown", "library", "lead", "usual", "bare", "wording", "titled")
    assert [sign for sign in weak if odds(**STATELESS, **{sign: 1}) > 0] == []
    assert odds(**STATELESS, namesake=1) > 0
    assert odds(**STATELESS, platform=1, lead=1) > 0


def test_any_small_state_is_a_copy_of_what_the_change_took_out_but_not_of_a_mere_title():
    assert odds(**SMALL_STATE, removed=1) > 0
    assert odds(**SMALL_STATE, titled=1, unshown=1) < 0
    assert odds(**SMALL_STATE, titled=1, bare=0.75) > 0


def test_the_same_work_and_outside_names_are_a_copy_even_in_a_demo_that_reaches_the_original():
    assert odds(**SAME_OPERATIONS, reached=1, platform=1) > 0
    assert odds(**SAME_OPERATIONS, reached=1, platform=0.25) < 0


def test_a_name_needs_some_likeness_behind_it():
    assert odds(**SMALL_STATE, namesake=1, operations=1) > 0
    assert odds(**SMALL_STATE, namesake=0.75, operations=0.75) < 0
