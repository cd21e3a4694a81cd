import pytest

from deadload.audit.verdict.rule import verdict


@pytest.mark.parametrize(
    ("owns", "calls", "copies", "expected"),
    [
        (True, True, False, "ND"),
        (True, False, True, "L2"),
        (True, True, True, "MIXED"),
        (True, False, False, "UNUSED"),
        (False, False, True, "L1"),
        (False, True, True, "L1"),
        (False, False, False, "MISSING"),
        (False, True, False, "MISSING"),
    ],
)
def test_the_three_facts_give_the_verdict(owns, calls, copies, expected):
    assert verdict(library_owns=owns, demo_calls=calls, demo_copies=copies) == expected
