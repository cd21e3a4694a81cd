"""A wrong result must not be able to keep all of a test's assertions from running.

An assertion in a branch, loop or handler is skipped when the condition is false, the collection is
empty or nothing is raised. Reading reports a handler, and notes a branch on the very result that
is checked. Only a run can show that an assertion is skipped today.
"""

from collections.abc import Iterator

from ...languages.terms import Term
from ..testcode.conventions import PLAIN_METHODS
from ..testcode.facts import Check, Facts, Flaw, Guard, LintRule


def _find(test: Facts) -> Iterator[Flaw]:
    for check in () if test.type_level else test.checks:
        flaws = (_flaw(guard, check, test) for guard in check.guards)
        if flaw := next(filter(None, flaws), None):
            yield flaw


def _flaw(guard: Guard, check: Check, test: Facts) -> Flaw | None:
    is_empty = guard.kind == "loop" and guard.on.shape == "sequence:list:0"
    if guard.kind == "unreachable" or guard.on.truth is False or is_empty:
        if any(call.name == "skip" for call in guard.on.find("call")):
            return None
        return Flaw(guard.site, "Its assertion can never run.", check, harmless_alone=True)
    if guard.kind == "loop" or not is_up_to_the_code(guard, check, test):
        return None
    if guard.kind == "handler":
        message = "It asserts only if something is raised, and passes if nothing is."
        return Flaw(guard.site, message, check, harmless_alone=True)
    message = "It asserts only in a branch that the code under test need not take."
    return Flaw(guard.site, message, check, harmless_alone=True, level="note")


def is_up_to_the_code(guard: Guard, check: Check, test: Facts) -> bool:
    """Whether the result under test decides if an assertion runs, and should make it run."""
    if guard.kind not in ("branch", "loop", "handler") or _must_be_reached(guard, test):
        return False
    holds_for_none = guard.kind != "branch" and _rules_out_a_value(check.claim)
    if test.generators is not None or check.claim.truth is False or holds_for_none:
        return False
    if guard.kind == "handler":
        # A test may raise by itself to get an error to work with, or repeat until one comes.
        raises = any(call.name == "throw" for call in guard.on.find("call"))
        repeats = any(term.text.startswith("break") for term in guard.site.find("other"))
        is_of_the_project = test.scope.origins([guard.on]) & {"project", "unknown"}
        return bool(is_of_the_project) and not (raises or repeats)
    if not test.has_known_origins:
        return guard.kind == "branch" and _is_on_success(guard)
    asked, checked = _calls_behind(guard.on, test), _calls_behind(check.claim, test)
    return bool(checked) and checked <= asked


def _calls_behind(term: Term, test: Facts) -> set[Term]:
    """The calls to the project that the test itself makes, and that a value comes from."""
    calls = (one for one in test.scope.reach([term]) if one.kind == "call" and test.body.holds(one))
    return {
        call
        for call in calls
        if (call.parts[0].kind == "name" or call.name not in PLAIN_METHODS - {"get"})
        and "project" in test.scope.origins(call.links[:1])
    }


def _rules_out_a_value(claim: Term) -> bool:
    """A claim such as `item != x` is rightly satisfied when there is no item or error at all."""
    if not claim.is_operator("not"):
        return False
    denied = claim.parts[0]
    is_named = denied.is_operator("is", "==") and denied.parts[1].kind != "constant"
    return is_named or denied.is_operator("in")


def _must_be_reached(guard: Guard, test: Facts) -> bool:
    """Whether it is in a test that times out unless a callback ends it."""
    return test.ends_in(test.body) or any(
        call.dotted == "resolve" and call.start > guard.site.start for call in test.calls
    )


def _is_on_success(guard: Guard) -> bool:
    """Whether it is Rust's `if let Ok(..)` or Go's `if err == nil`, and does not skip."""
    if any(call.name.startswith("Skip") for call in guard.site.find("call")):
        return False
    return any(term.text in ("Ok", "Some", "is_ok", "is_some", "err") for term in guard.on.walk())


RULE = LintRule(
    name="conditional-assertion",
    find=_find,
    emptying="confirms",
    found_by_running=True,
    flagged="""
        from shop import find

        def test_unknown_item():
            try:
                find(-1)
            except KeyError as error:
                assert error.args == (-1,)
        """,
    spared="""
        from shop import find

        def test_length_first():
            items = find(3)
            assert len(items) == 2
            for item in items:
                assert item.price > 0
        """,
)
