import re
from collections.abc import Iterator

from ...core.terms import Term, words
from ...core.testfacts import Facts, Flaw, Guard, Rule
from ..testing import PLAIN_METHODS

_CAPABILITY = re.compile(
    r"\b(install|available|unavailable|support|platform|windows|version|requires)"
    r"|\b(attribute|import|not implemented|not found|os|permission) error"
)
_TABLES = frozenset({"parametrize", "each"})
_MESSAGES = {
    "branch": "It asserts only in a branch that the code under test need not take.",
    "loop": "It asserts only in a loop over a result that may be empty.",
    "handler": "It asserts only if something is raised, and passes if nothing is.",
    "unreachable": "It returns before it asserts.",
}


def _find(test: Facts) -> Iterator[Flaw]:
    for check in () if test.type_level else test.checks:
        for guard in check.guards:
            if guard.kind == "loop" and _says_absent(check.claim):
                continue
            if guard.kind in _MESSAGES and _need_not_run(guard, test):
                yield Flaw(guard.site, _MESSAGES[guard.kind], check, harmless_alone=True)
                break


def _says_absent(claim: Term) -> bool:
    """That no item holds something is rightly true of no items, as `not any(...)` is."""
    return claim.is_operator("not") and claim.parts[0].is_operator("in")


def _need_not_run(guard: Guard, test: Facts) -> bool:
    if guard.kind == "unreachable" or guard.on.truth is False:
        return True
    if guard.kind == "loop" and test.scope.value(guard.on).shape == "sequence:list:0":
        return guard.on.kind == "sequence"
    # Generated inputs may rightly give nothing to check.
    if test.generators is not None:
        return False
    if test.ends_in(guard.site):
        return False
    if guard.kind == "handler":
        # A test may raise by itself, to get an error to work with.
        if any(call.name == "throw" for call in guard.on.find("call")):
            return False
        if any(term.text.startswith("break") for term in guard.site.find("other")):
            return False
        return bool(test.scope.origins([guard.on]) & {"project", "unknown"})
    if test.language not in ("python", "javascript"):
        return guard.kind == "branch" and _is_on_success(guard)
    if guard.kind == "loop":
        return _may_be_empty(guard.on, test) and not _is_indexed(guard, test)
    honest = _asks_for_a_capability(guard) or _chooses_among_cases(guard, test)
    return _is_result(guard.on, test) and not honest and not _filters_a_table(guard, test)


def _asks_for_a_capability(guard: Guard) -> bool:
    skips = [call for call in guard.site.find("call") if "skip" in call.name.lower()]
    caught = [handler.parts[0] for handler in guard.site.find("handler") if skips]
    said = (
        term.text
        for part in (guard.on, *skips, *caught)
        for term in part.find("name", "attribute", "string")
    )
    return bool(_CAPABILITY.search(" ".join(map(words, said))))


def _is_on_success(guard: Guard) -> bool:
    """Rust's `if let Ok(..)`, or Go's `if err == nil`, with nothing said of the failure."""
    if any(call.name.startswith("Skip") for call in guard.site.find("call")):
        return False
    return any(term.text in ("Ok", "Some", "is_ok", "is_some", "err") for term in guard.on.walk())


def _is_result(term: Term, test: Facts) -> bool:
    """Whether a value comes from a call that the test itself makes to the project."""
    return any(
        test.case.whole.holds(call) and _calls_project(call, test)
        for call in test.scope.reach([term])
        if call.kind == "call"
    )


def _calls_project(call: Term, test: Facts) -> bool:
    if call.name in PLAIN_METHODS and call.parts[0].kind == "attribute":
        return False
    root = call.links[0]
    through_fixture = root.text in ("page", "client", "screen")
    return through_fixture or "project" in test.scope.origins([root])


def _may_be_empty(iterated: Term, test: Facts) -> bool:
    """Whether the project decides how many rounds there are, and not only what is in each."""
    value = test.scope.value(iterated)
    if value.kind in ("sequence", "mapping") or value.links[0].kind == "sequence":
        return False
    if value.dotted == "zip" or value.name == "split" or _is_resource(iterated, test):
        return False
    if value.kind == "other" and "comprehension" in value.text:
        return any(_may_be_empty(loop.parts[1], test) for loop in value.find("loop"))
    if value.kind == "call" and value.name == "range" and not value.find("call")[1:]:
        return False
    if value.kind == "call" and value.arguments and test.scope.origin(value) == "plain":
        return any(_may_be_empty(given, test) for given in value.arguments)
    if value.is_operator("+", "-"):
        return any(_may_be_empty(part, test) for part in value.parts)
    return _is_result(value, test)


def _is_indexed(loop: Guard, test: Facts) -> bool:
    """In Python, taking an item by its position fails where there is none."""
    return test.language == "python" and any(
        term.is_operator("[]")
        and term.parts[0].shape == loop.on.shape
        and not term.parts[1].find("name")
        and not term.parts[1].text.startswith("slice")
        and not loop.site.holds(term)
        for term in test.body.walk()
    )


def _filters_a_table(guard: Guard, test: Facts) -> bool:
    """Of cases that were not picked for this test, some may rightly give nothing to check."""
    loops = (loop for loop in test.body.find("loop") if loop.holds(guard.site))
    tables = [loop.parts[1] for loop in loops if loop.text == "for"]
    tables += [m.arguments[-1] for m in test.case.marks if m.name in _TABLES and m.arguments]
    return any(not _is_written_in(table, test) for table in tables)


def _is_written_in(table: Term, test: Facts) -> bool:
    value = test.scope.value(table)
    return value.kind == "sequence" and test.case.whole.holds(value)


def _is_resource(iterated: Term, test: Facts) -> bool:
    """A file or server that the test opens holds what the test put there."""
    opened = (name for block in test.body.find("with") for name in block.parts[0].find("assign"))
    return any(one.parts[0].text == iterated.path[0] for one in opened)


def _chooses_among_cases(guard: Guard, test: Facts) -> bool:
    """Whether the branch is one of several, or picks from a loop: either way some may be taken."""
    branches = {g.site for check in test.checks for g in check.guards if g.kind == "branch"}
    siblings = [
        site for site in branches if not site.holds(guard.site) and not guard.site.holds(site)
    ]
    return bool(siblings) and bool(test.case.marks or test.body.find("loop"))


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
            it('refuses', async () => {
              expect.assertions(1);
              try { await load(-1); } catch (e) { expect(e.code).toBe(4); }
            });
            """,
    },
)
