import re
from collections.abc import Iterator

from ...languages.terms import Term
from ..lint_support.mocks import Path, is_mocked, is_stubbing, patches
from ..lint_support.testfacts import Check, Facts, Flaw, Rule

_ASKS_A_MOCK = re.compile(r"matcher (toHaveBeen|toBeCalled|assert_)")


def _find(test: Facts) -> Iterator[Flaw]:
    replaced = patches(test)
    stubbing = [*replaced.values(), *filter(is_stubbing, test.body.find("call", "assign"))]
    calls = [call for call in test.calls if not any(site.holds(call) for site in stubbing)]
    mocked = [call for call in calls if is_mocked(call, _in_place(replaced, call, test), test)]
    if not mocked or not test.checks:
        return
    # What a mock is given, or is a member of, is not under test.
    idle = set(test.scope.reach(mocked))
    if any(_runs_code(call, mocked, test) for call in calls if call not in idle):
        return
    if all(_is_about(check, mocked, test) for check in test.checks):
        yield Flaw(mocked[0], f"It tests `{mocked[0].dotted}`, which is a mock here.")


def _in_place(replaced: dict[Path, Term], call: Term, test: Facts) -> list[Path]:
    """What the test replaces only after a call is still real for that call."""
    later = {site for site in replaced.values() if test.body.holds(site) and site.start > call.end}
    return [path for path, site in replaced.items() if site not in later]


def _runs_code(call: Term, mocked: list[Term], test: Facts) -> bool:
    root = call.links[0]
    is_expected_value = call.name[:1].isupper() and any(c.site.holds(call) for c in test.checks)
    if is_expected_value or not set(mocked).isdisjoint(test.scope.value(root).links):
        return False
    owner = call.links[1] if root.text in ("self", "this") else root
    return bool(test.scope.origins([owner]) - {"plain"})


def _is_about(check: Check, mocked: list[Term], test: Facts) -> bool:
    if _ASKS_A_MOCK.match(check.claim.text):
        return True
    members = (a for a in check.claim.find("attribute") if a.parts[0].text in ("self", "this"))
    for name in (*check.claim.find("name"), *members):
        made = [test.scope.value(name), *test.scope.values(name)]
        is_real = test.scope.origin(name) == "project" or any(v.name[:1].isupper() for v in made)
        if is_real and name.text[:1].islower() and not any(call.holds(name) for call in mocked):
            return False
    return not set(mocked).isdisjoint(test.scope.reach([check.claim]))


RULE = Rule(
    name="mocked-subject",
    summary="The test calls a mock of the very thing that it tests, and no real code.",
    fine="A mock at an edge, with assertions on how real code called it; a spy; calling a "
    "callback that a mock recorded.",
    find=_find,
    languages=("python", "javascript"),
    hollow={
        ".py": """
            from unittest.mock import MagicMock, patch
            import shop
            from shop import Cart

            def test_module(mocker):
                mocker.patch("shop.total", return_value=shop.Price(7))
                assert shop.total([3, 4]).amount == 7

            @patch.object(Cart, "total", return_value=7)
            def test_method(total):
                cart = Cart()
                assert cart.total() == 7
                total.assert_called_once()

            def test_instance():
                cart = Cart()
                cart.total = MagicMock(return_value=7)
                assert cart.total() == 7

            def test_whole():
                cart = MagicMock(spec=Cart)
                cart.total.return_value = 7
                result = cart.total()
                assert result == 7

            def test_setattr(monkeypatch):
                monkeypatch.setattr(shop, "total", lambda prices: 7)
                assert shop.total([3, 4]) == 7

            def test_handle():
                with patch("shop.total") as total:
                    total.return_value = 7
                    assert total([3, 4]) == 7
            """,
        ".js": """
            import * as cart from '../src/cart.js';
            import { total } from '../src/shop.js';

            vi.mock('../src/shop.js');

            it('adds', () => {
              vi.mocked(total).mockReturnValue(7);
              expect(total([3, 4])).toBe(7);
            });
            it('loads', async () => {
              jest.spyOn(cart, 'load').mockResolvedValue(7);
              const loaded = await cart.load();
              expect(loaded).toBe(7);
            });
            it('clicks', () => {
              const click = vi.fn();
              click(3);
              expect(click).toHaveBeenCalledWith(3);
            });
            """,
    },
    honest={
        ".py": """
            from unittest.mock import MagicMock, patch
            import shop
            from shop import Cart, total

            def test_edge():
                with patch("shop.charge") as charge:
                    shop.checkout([3, 4])
                charge.assert_called_once_with(7)

            def test_spy():
                with patch("shop.total", wraps=shop.total):
                    assert shop.total([3, 4]) == 7

            def test_imported_before_the_patch():
                with patch("shop.total", return_value=0):
                    assert total([3, 4]) == 7

            def test_property_uses_the_method():
                cart = Cart()
                cart.total = MagicMock(return_value=7)
                assert cart.due == cart.total()

            def test_real_first():
                cart = Cart()
                assert cart.total() == 0
                cart.total = MagicMock(return_value=7)
                assert cart.total() == 7

            class TestCart:
                def setup_method(self):
                    self.cart = Cart()

                def teardown_method(self):
                    self.cart = None

                def test_property_of_a_member(self):
                    self.cart.total = MagicMock()
                    assert self.cart.due is self.cart.total()

                def test_method_of_a_member(self):
                    charge = MagicMock()
                    self.cart.pay(charge)
                    charge.reset_mock()
                    charge.assert_not_called()

            def test_returned_instance():
                with patch("shop.Gateway") as gateway:
                    Cart()
                    gateway().connect.assert_called_once()
            """,
        ".js": """
            import * as shop from '../src/shop.js';
            import { charge } from '../src/cart.js';

            vi.mock('../src/cart.js');

            it('has a real row', () => {
              const sheet = createSheetMock();
              expect(sheet.row(1).size).toBe(0);
            });
            it('charges', () => { shop.checkout([3]); expect(charge).toHaveBeenCalledWith(3); });
            it('spies', () => { vi.spyOn(shop, 'total'); expect(shop.total([3])).toBe(3); });
            it('registers', () => { expect(charge.mock.calls[0][1]()).toBe(3); });
            """,
    },
)
