"""An assertion checks something only if it is carried out.

`expect(x)` with no matcher, a matcher that is never called and a bare `a == b` all look like
assertions, but none of them can fail the test.
"""

from collections.abc import Iterator

from ..testcode.facts import Facts, Flaw, LintRule


def _find(test: Facts) -> Iterator[Flaw]:
    for check in test.checks:
        if not check.claim.is_operator("unfinished"):
            continue
        if check.site.kind == "operator":
            message = "The comparison's result is dropped."
            yield Flaw(check.site, message, check, harmless_alone=True)
        else:
            message = "The assertion is never carried out: no matcher is called."
            # `expect(true)` checks no result, so it only marks the end of a test.
            is_marker = check.claim.parts[0].is_literal
            yield Flaw(check.site, message, check, level="note" if is_marker else "finding")


RULE = LintRule(
    name="missing-matcher",
    find=_find,
    flagged="""
        from shop import total

        def test_total():
            total([3, 4]) == 7
        """,
    spared="""
        import pytest
        from shop import Price

        def test_currencies_do_not_mix():
            with pytest.raises(TypeError):
                Price(1, "EUR") == Price(1, "USD")
        """,
)
