import re
from collections.abc import Iterator

from ...core.terms import Term
from ...core.testfacts import Facts, Flaw, Rule

_STATES_A_CONTRACT = re.compile(
    r"\b(not?|never|without|dont|doesnt|wont|shouldnt|didnt|nothing|used to|would|previously)\b"
    r"[a-z ]{0,30}?(rais|throw|crash|panic|error|exception|fail|warn|blow|hang|explod|reject"
    r"|segfault|break|complain|deadlock|leak|overflow|choke|problem|validat)"
    r"|\b(smoke|accept\w*|allow\w*|permit\w*|tolerat\w*|valid|ok|okay|legal|safe\w*|harmless|no ?op"
    r"|graceful\w*|silent\w*|swallow\w*|suppress\w*|ignor\w*|survives?|succeeds?|passes|compiles?"
    r"|import\w*|bench\w*|perf|performance|race|crash\w*|terminates?|idempotent|resolves"
    r"|nothing happens|possible to|passing|supports|(may|can) be \w+ed)\b"
)


_BUILDS = re.compile(r"[A-Z]\w*|from_\w+|loads?")
_EXPECTS = frozenset({"raises", "assertRaises", "assertRaisesRegex"})


def _find(test: Facts) -> Iterator[Flaw]:
    if test.checks or test.checked_elsewhere or test.generators is not None or not test.case.runs:
        return
    if not test.case.function.parts:
        return  # A title with no body, which runners list as pending.
    does_something = test.body.find("call", "import", "assign", "attribute", "operator")
    if not (
        does_something and (_STATES_A_CONTRACT.search(test.stated) or _tries_a_validator(test))
    ):
        yield Flaw(test.case.whole, "It asserts nothing.")


def _tries_a_validator(test: Facts) -> bool:
    steps = (step.parts[0] if step.is_operator("await") else step for step in test.body.parts)
    return any(_accepts_by_returning(step, test) for step in steps if step.kind == "call")


def _accepts_by_returning(call: Term, test: Facts) -> bool:
    """A validator, schema or loader says yes by not raising."""
    callee = call.parts[0]
    if call.name in ("parse", "parseAsync", "model_validate") and callee.kind == "attribute":
        names = (name.text for name in test.scope.reach([callee]) if name.kind == "name")
        return any(name == "z" or "schema" in name.lower() for name in names)
    if test.scope.origin(callee) is None and "validator" in test.case.source.path:
        return True
    return bool(_BUILDS.fullmatch(call.name)) and _is_refused_elsewhere(call, test)


def _is_refused_elsewhere(call: Term, test: Facts) -> bool:
    """Then this test is the other half of a pair: the input that is not refused."""
    blocks = test.case.around[0].find("with")
    expecting = (block for block in blocks if any(m.name in _EXPECTS for m in block.parts[0].parts))
    return any(other.name == call.name for block in expecting for other in block.body.find("call"))


RULE = Rule(
    name="no-assertion",
    summary="The test asserts nothing, so only a crash can fail it.",
    fine="An assertion in a helper, fixture or hook; an expected exception; a query that throws; "
    "a check for the compiler; a benchmark; a name or comment that says it must not raise.",
    find=_find,
    yields_to=("swallowed-failure",),
    hollow={
        ".py": """
            from shop import is_valid, total

            def test_total():
                result = total([3, 4])
                print(result)

            def test_discount():
                return total([3]) == 3

            def test_rounding():
                def check():
                    assert total([0.5]) == 1

            def test_sku():
                is_valid("a-1")

            def test_does_not_raise():
                pass
            """,
        ".js": """
            import { total } from '../src/shop.js';

            it('adds prices', () => { total([3, 4]); });
            test('shows the cart', async ({ page }) => { await page.goto('/cart'); });
            """,
        ".java": "class ShopTest { @Test void adds() { int sum = Shop.total(3, 4); } }",
        ".rs": "#[test] fn adds() { let _ = total(&[3, 4]); }",
        ".go": 'func TestTotal(t *testing.T) { got := Total(3, 4); t.Logf("%d", got) }',
    },
    honest={
        ".py": """
            import subprocess
            import pytest
            from shop import Order, total, validate
            from tests.support import same_total

            def test_helper_elsewhere():
                same_total([3, 4], 7)

            def test_negative():
                with pytest.raises(ValueError):
                    total([-1])

            def test_long_name():
                Order.from_dict({"name": "tea" * 99})

            def test_no_name():
                with pytest.raises(KeyError):
                    Order.from_dict({})

            def test_empty_cart_does_not_raise():
                total([])

            def test_price():
                validate(3)

            def test_command():
                subprocess.run(["shop", "--help"], check=True)

            def test_speed(benchmark):
                benchmark(total, [3, 4])

            def test_ledger(balanced):
                total([3], balanced)
            """,
        ".ts": """
            import { expectTypeOf } from 'vitest';
            import { app, Cart, load, total } from '../src/shop';
            import { CartPage } from './support';

            it('gives a number', () => { expectTypeOf(total([1])).toBeNumber(); });
            it('takes no text', () => {
              // @ts-expect-error
              total('3');
            });
            it('serves the cart', () => request(app).get('/cart').expect(200));
            it('shows a title', () => { render(Cart); screen.getByText('Cart'); });
            it('calls back', (done) => { load(done); });
            it('has a page', async ({ page }) => { await new CartPage(page).shows(7); });
            it('is to be written');
            """,
        ".java": """
            class ShopTest {
              @Test(expected = IllegalStateException.class) public void empty() { Shop.total(); }
              @Test void saves() { new Shop(store).save(); verify(store).put(7); }
              @Test void adds() { same(7, Shop.total(3, 4)); }
              private void same(int a, int b) { if (a != b) throw new AssertionError(); }
            }
            """,
        ".rs": """
            #[test] #[should_panic] fn empty() { total(&[]); }
            #[test] fn parses() { parse("3").unwrap(); }
            #[test] fn loads() -> Result<(), Error> { load("a")?; Ok(()) }
            """,
        ".go": """
            func TestTotal(t *testing.T) { if Total(3, 4) != 7 { t.Error("wrong") } }
            func TestShared(t *testing.T) { conformance.Run(t, NewShop()) }
            func TestTestify(t *testing.T) { require.Equal(t, 7, Total(3, 4)) }
            """,
    },
)
