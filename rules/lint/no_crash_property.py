"""A property test should state a property of the results for its generated inputs.

One that only calls the code finds nothing but crashes. A fuzzer means to, so this is a note.
"""

from collections.abc import Iterator

from ..testcode.facts import Facts, Flaw, LintRule


def _find(test: Facts) -> Iterator[Flaw]:
    if test.generators is None or test.checked_elsewhere:
        return
    if all(check.claim.is_operator("completes") or check.claim.truth for check in test.checks):
        message = "The property checks nothing but that there is no crash."
        yield Flaw(test.case.whole, message, level="note")


RULE = LintRule(
    name="no-crash-property",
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
