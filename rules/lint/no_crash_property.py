"""A property test must state a property of the results for its generated inputs.

One that only calls the code finds nothing but crashes. That is enough if the test says so: it is
a fuzzer, or its property is that every input is accepted.
"""

import re
from collections.abc import Iterator

from ..testcode.conventions import is_a_fuzzer
from ..testcode.facts import Facts, Flaw, LintRule

_STATES_A_CONTRACT = re.compile(
    r"\b(not|never|without|only)\b[a-z ]{0,12}(rais|throw|fail)|\b(rais|throw)\w* only\b"
    r"|\b(accept\w*|valid|legal|allow\w*)\b"
)


def _find(test: Facts) -> Iterator[Flaw]:
    if test.generators is None or test.checked_elsewhere:
        return
    if is_a_fuzzer(test) or _STATES_A_CONTRACT.search(test.stated):
        return
    if all(check.claim.is_operator("completes") or check.claim.truth for check in test.checks):
        yield Flaw(test.case.whole, "The property checks nothing but that there is no crash.")


RULE = LintRule(
    name="no-crash-property",
    summary="A property test only checks that nothing crashes.",
    fine="A property that asserts or returns its verdict; one whose name says that inputs are "
    "accepted, that nothing is raised, or that it is a fuzzer.",
    find=_find,
    flagged="""
        from hypothesis import given, strategies as st
        from shop import parse

        @given(st.lists(st.integers()))
        def test_parse(prices):
            parse(prices)
        """,
    spared="""
        from hypothesis import given, strategies as st
        from shop import parse

        @given(st.integers())
        def test_round_trip(price):
            assert parse(str(price)) == price
        """,
)
