from collections.abc import Iterator

from ..lint_support.testfacts import Facts, Flaw, Rule
from ..lint_support.testing import SAYS_NO_ERROR


def _find(test: Facts) -> Iterator[Flaw]:
    for check in test.checks:
        if not check.claim.is_operator("unfinished"):
            continue
        if check.claim.parts[0].truth and SAYS_NO_ERROR.search(test.stated):
            continue  # It only marks the end.
        if check.site.kind == "operator":
            message = "The comparison's result is dropped."
            yield Flaw(check.site, message, check, harmless_alone=True)
        else:
            yield Flaw(
                check.site, "The assertion is never carried out: no matcher is called.", check
            )


RULE = Rule(
    name="missing-matcher",
    summary="An assertion is begun and never carried out, such as an `expect` with no matcher.",
    fine="Chai's property matchers, such as `.to.be.true`; an `expect(x)` that is kept for later; "
    "a comparison that is expected to raise.",
    find=_find,
    hollow={
        ".py": """
            from shop import checkout, total

            def test_total():
                total([3, 4]) == 7

            def test_charges(gateway):
                checkout(gateway)
                gateway.charge.assert_called_once

            def test_amount(gateway):
                checkout(gateway)
                gateway.charge.called_once_with(7)
            """,
        ".js": """
            import { total } from '../src/shop.js';

            it('adds', () => { expect(total([3, 4]) === 7); });
            it('is set', () => { expect(total([3])).toBeTruthy; });
            it('is short', () => expect(total([3])));
            """,
        ".java": "class ShopTest { @Test void adds() { assertThat(Shop.total(3, 4) == 7); } }",
    },
    honest={
        ".py": """
            import pytest
            from shop import Price

            def test_currencies_do_not_mix():
                with pytest.raises(TypeError):
                    Price(1, "EUR") == Price(1, "USD")
            """,
        ".js": """
            import { isEmpty, total } from '../src/shop.js';

            it('does not throw', () => { total([]); expect(true); });
            it('shows', () => { cy.get('#sum').should('have.text', '7'); });
            it('has a link', () => { expect(screen.getByRole('link')); });
            it('takes it', async () => { expect(await total([3])).to.not.throw; });
            it('is wrapped', () => { expect(expect(total([3])).toBe(3)); });
            it('is asked', () => { expect(() => { isEmpty.called(); }).toThrow(); });
            it('is empty', () => { expect(isEmpty([])).to.be.true; });
            it('adds', () => { const sum = expect(total([3, 4])); sum.toBe(7); });
            """,
        ".java": """
            class ShopTest {
              @Test void adds() { assertThat(Shop.total(3, 4), org.hamcrest.Matchers.is(7)); }
              @Test void says() { assertThat("the sum", Shop.total(3, 4), is(7)); }
              @Test void holds() { assertThat("it is short", Shop.isShort(3)); }
            }
            """,
    },
)
