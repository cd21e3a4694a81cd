from collections.abc import Iterator

from ..lint_support.branches import may_catch_nothing, may_not_be_taken
from ..lint_support.results import denies, may_have_no_round
from ..lint_support.testfacts import Check, Facts, Flaw, Guard, Rule
from ..lint_support.testing import SAYS_NO_ERROR

_MESSAGES = {
    "branch": "It asserts only in a branch that the code under test need not take.",
    "loop": "It asserts only in a loop over a result that may be empty.",
    "handler": "It asserts only if something is raised, and passes if nothing is.",
    "unreachable": "It returns before it asserts.",
}


def _find(test: Facts) -> Iterator[Flaw]:
    for check in () if test.type_level else test.checks:
        for guard in check.guards:
            if guard.kind in _MESSAGES and _need_not_run(guard, check, test):
                yield Flaw(guard.site, _MESSAGES[guard.kind], check, harmless_alone=True)
                break


def _need_not_run(guard: Guard, check: Check, test: Facts) -> bool:
    if guard.kind == "unreachable" or guard.on.truth is False:
        return not any(call.name == "skip" for call in guard.on.find("call"))
    if guard.kind == "loop" and test.scope.value(guard.on).shape == "sequence:list:0":
        return guard.on.kind == "sequence"
    # Generated inputs may rightly give nothing to check.
    if test.generators is not None:
        return False
    if _must_be_reached(guard, test) or (guard.kind != "branch" and denies(check.claim)):
        return False
    if check.claim.truth is False:
        return False  # It says that it is not to be reached.
    if guard.kind == "handler":
        return may_catch_nothing(guard, test)
    if SAYS_NO_ERROR.search(_contract(test)):
        return False
    if test.language not in ("python", "javascript"):
        return guard.kind == "branch" and _is_on_success(guard)
    if guard.kind == "loop":
        return may_have_no_round(guard, check, test)
    return may_not_be_taken(guard, check, test)


def _contract(test: Facts) -> str:
    """Its name, and the docstring or comment that comes first."""
    return " . ".join(test.stated.split(" . ")[:2])


def _must_be_reached(guard: Guard, test: Facts) -> bool:
    """Whether the test times out unless it gets past the guard."""
    callbacks = (f for f in test.body.find("function") if f.holds(guard.site))
    calls = (call for f in list(callbacks)[-1:] for call in f.find("call"))
    after = (call for call in calls if call.start >= guard.site.end)
    leaves = guard.kind == "branch" and bool(guard.site.find("return"))
    return test.ends_in(guard.site) or (
        leaves and any(call.dotted == "resolve" or test.ends_in(call) for call in after)
    )


def _is_on_success(guard: Guard) -> bool:
    """Rust's `if let Ok(..)`, or Go's `if err == nil`, with nothing said of the failure."""
    if any(call.name.startswith("Skip") for call in guard.site.find("call")):
        return False
    return any(term.text in ("Ok", "Some", "is_ok", "is_some", "err") for term in guard.on.walk())


RULE = Rule(
    name="conditional-assertion",
    summary="Every assertion is in a branch, loop or handler that need not run.",
    fine="A loop over data that is written out; a branch on the platform or on a parameter; "
    "assertions on both sides; an assertion of the length first; `expect.assertions`.",
    find=_find,
    emptying="confirms",
    hollow={
        ".py": """
            from shop import find, total

            def test_branch():
                item = find(3)
                if item:
                    assert item.name == "tea"

            def test_loop():
                for item in find(3):
                    assert item.price > 0

            def test_findings():
                findings = total.audit([3])
                for finding in findings:
                    assert finding.line == 1

            def test_route(client):
                for item in client.get("/cart").json()["items"]:
                    assert item["price"] > 0

            def test_handler():
                try:
                    total([-1])
                except ValueError as error:
                    assert "negative" in str(error)

            def test_leaves():
                item = find(3)
                if item is None:
                    return
                assert item.name == "tea"

            def test_gives_up():
                item = find(3)
                try:
                    item.load()
                except Exception:
                    return
                assert item.price() == 3

            def test_chosen_cases():
                for price in [3, 4]:
                    item = find(price)
                    if item is not None:
                        assert item.price == price

            def test_returns():
                return
                assert total([3]) == 4
            """,
        ".js": """
            import { find, load } from '../src/shop.js';

            it('has prices', () => { find(3).forEach((item) => expect(item.price).toBe(3)); });
            it('refuses', () => load(-1).catch((e) => expect(e.code).toBe(4)));
            test('empties', async ({ page }) => {
              const button = page.locator('#empty');
              if (await button.isVisible()) await expect(button).toHaveText('Empty');
            });
            """,
        ".rs": '#[test] fn parses() { if let Ok(n) = parse("3") { assert_eq!(n, 3); } }',
    },
    honest={
        ".py": """
            import sys
            import pytest
            from shop import PRICES, find, total

            def test_table():
                for prices, expected in [([3, 4], 7), ([], 0)]:
                    assert total(prices) == expected

            def test_made_from_a_table():
                totals = [total([price]) for price in (3, 4)]
                for at in range(len(totals) - 1):
                    assert totals[at] < totals[at + 1]

            def test_constant():
                for price in PRICES.values():
                    assert total([price]) == price

            def test_length_first():
                items = find(3)
                assert len(items) == 2
                for item in items:
                    assert item.price > 0

            def test_opened():
                with find("a.txt") as file:
                    for line in file:
                        assert line == "tea"

            def test_optional():
                item = find(3)
                try:
                    item.colour = "red"
                except AttributeError:
                    pytest.skip("no colours here")
                assert item.name == "red tea"

            def test_last_is_there():
                cart = find(3)
                last = cart.items[-1]
                for item in cart.items:
                    assert item.price <= last.price

            def test_lines():
                for at, line in enumerate(find(3).text.split(",")):
                    if line.startswith("#"):
                        continue
                    assert line == PRICES[at]

            def test_where_it_is_offered():
                codec = find("codec")
                try:
                    codec.backend.dumps(None, sort_keys=True)
                except TypeError:
                    return
                assert codec.dumps({}) == "{}"

            def test_absence():
                for item in find(3):
                    assert " " not in item.name

            def test_grid():
                for price in PRICES:
                    if (item := find(price)) is not None:
                        assert item.price == price

            @pytest.mark.parametrize("price", PRICES)
            def test_grid_of_parameters(price):
                item = find(price)
                if item is None:
                    return
                assert item.price == price

            def test_as_many_as_fit():
                for price in range(999):
                    try:
                        find(price)
                    except OSError as error:
                        assert error.errno == 24
                        break

            def test_over_the_input():
                cart = find(3)
                totals = total(cart)
                for item in sorted(cart):
                    assert totals[item] == 3

            def test_none_comes():
                for _ in find(0):
                    assert False

            def test_precondition():
                if find("locale") != "C":
                    pytest.skip("another locale")
                assert total([3]) == 3

            def test_either_way():
                # It must not crash, though only some builds give a result.
                if item := find(0):
                    assert item.price == 0

            def test_members_of_the_input():
                cart = find(3)
                cart.discount(1)
                for item in cart.items:
                    assert item.price == 2

            def test_none_is_it():
                for item in find(3):
                    assert item is not PRICES

            def test_masks_no_error():
                try:
                    total(None)
                except TypeError as error:
                    assert str(error) != "missing argument"

            def test_each_completes():
                for item in find(3):
                    try:
                        item.ship()
                    except TypeError:
                        pytest.fail("cannot ship")

            def test_needs_an_input():
                if items := find(3):
                    assert total(items) == 3

            def test_one_for_each_input():
                for price in total.each([3, 3]):
                    assert price == 3

            def test_each_is_deprecated(cart):
                for item in find(3):
                    with pytest.deprecated_call():
                        item.ship()

            def test_each_frame():
                for frame in find("tea").get_frames(3):
                    assert frame.size == 3

            def test_codec():
                if find.features("webp"):
                    assert PRICES["tea"] == 3

            @pytest.mark.parametrize("item", [find(3), None])
            def test_on_a_parameter(item):
                if item:
                    assert item.price == 3

            def test_platform():
                if sys.platform != "win32":
                    assert total([3]) == 3

            def test_fails_in_a_branch():
                if total([3]) != 3:
                    pytest.fail("wrong")

            def test_raises_by_itself():
                try:
                    1 / 0
                except ZeroDivisionError as error:
                    assert find(error) == []

            def test_else():
                try:
                    total([-1])
                except ValueError as error:
                    assert "negative" in str(error)
                else:
                    raise AssertionError
            """,
        ".js": """
            import { load } from '../src/shop.js';

            it('has a status', () => {
              try { load(3).throw(404); } catch (e) { expect(e.status).toBe(404); }
            });
            it('ends in the handler', (done) => {
              load(-1).catch((e) => { expect(e.code).toBe(4); done(); });
            });
            it('waits for the right one', () => new Promise((resolve) => {
              load(3).watch((n) => {
                if (load(n) !== 3) return;
                expect(n).toBe(3);
                resolve();
              });
            }));
            it('narrows a type', () => {
              const cart = load(3);
              if (cart && cart.sum) expect(cart.sum()).toBe(3);
            });
            it('throws it on', () => load(3).catch((e) => { throw e; }));
            it('hands done on', (done) => {
              load(3).on('sale', (n) => { if (n === 3) assertEnds(done); });
            });
            it('has a dialect', () => { if (load.isPostgres()) expect(load.sql).toBe('$1'); });
            it('fails first', () => load(-1).then(never).catch((e) => expect(e.code).toBe(4)));
            it('picks an event', (done) => {
              load(3).on('sale', (n) => { if (n.paid) expect(n.sum).toBe(3); }).on('end', done);
            });
            it('rises', () => {
              let last;
              load(3).on('sale', (sale) => {
                if (last) expect(sale.id).toBeGreaterThan(last.id);
                last = sale;
              });
            });
            it('refuses', async () => {
              expect.assertions(1);
              try { await load(-1); } catch (e) { expect(e.code).toBe(4); }
            });
            """,
    },
)
