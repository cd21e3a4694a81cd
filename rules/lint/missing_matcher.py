"""An assertion checks something only if it is carried out.

`expect(x)` with no matcher, a matcher that is never called and a bare `a == b` all look like
assertions, but none of them can fail the test.
"""

from collections.abc import Iterator

from ..testcode.conventions import SAYS_NO_ERROR
from ..testcode.facts import Facts, Flaw, LintRule


def _find(test: Facts) -> Iterator[Flaw]:
    for check in test.checks:
        if not check.claim.is_operator("unfinished"):
            continue
        if check.claim.parts[0].truth and SAYS_NO_ERROR.search(test.stated):
            continue  # `expect(true)` marks the end of a test that only must not raise.
        if check.site.kind == "operator":
            message = "The comparison's result is dropped."
            yield Flaw(check.site, message, check, harmless_alone=True)
        else:
            yield Flaw(
                check.site, "The assertion is never carried out: no matcher is called.", check
            )


RULE = LintRule(
    name="missing-matcher",
    summary="An assertion is begun and never carried out, such as an `expect` with no matcher.",
    fine="Chai's property matchers, such as `.to.be.true`; an `expect(x)` that is kept for later; "
    "a comparison that is expected to raise.",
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
