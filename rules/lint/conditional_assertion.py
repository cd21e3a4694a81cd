"""A wrong result must not be able to keep all of a test's assertions from running.

An assertion in a branch, loop or handler is skipped when the condition is false, the collection is
empty or nothing is raised. That is a flaw only if the code under test decides it, and the test
neither fails in another way nor means to allow it.
"""

from collections.abc import Iterator

from ...languages.terms import Term
from ..testcode.branches import may_catch_nothing, may_not_be_taken
from ..testcode.conventions import SAYS_NO_ERROR
from ..testcode.facts import Check, Facts, Flaw, Guard, LintRule
from ..testcode.results import may_not_iterate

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
    if _must_be_reached(guard, test) or _is_right_when_skipped(guard, check, test):
        return False
    return _depends_on_the_result(guard, check, test)


def _is_right_when_skipped(guard: Guard, check: Check, test: Facts) -> bool:
    """Whether correct code may also skip the assertion, so that skipping it hides no fault."""
    has_generated_inputs = test.generators is not None
    must_not_be_reached = check.claim.truth is False
    holds_for_none = guard.kind != "branch" and _rules_out_a_value(check.claim)
    only_must_not_raise = guard.kind != "handler" and bool(SAYS_NO_ERROR.search(_contract(test)))
    return has_generated_inputs or must_not_be_reached or holds_for_none or only_must_not_raise


def _depends_on_the_result(guard: Guard, check: Check, test: Facts) -> bool:
    """Whether the code under test decides if the assertion runs."""
    if guard.kind == "handler":
        return may_catch_nothing(guard, test)
    if not test.has_known_origins:
        return guard.kind == "branch" and _is_on_success(guard)
    if guard.kind == "loop":
        return may_not_iterate(guard, check, test)
    return may_not_be_taken(guard, check, test)


def _rules_out_a_value(claim: Term) -> bool:
    """A claim such as `item != x` is rightly satisfied when there is no item or error at all."""
    if not claim.is_operator("not"):
        return False
    denied = claim.parts[0]
    is_named = denied.is_operator("is", "==") and denied.parts[1].kind != "constant"
    return is_named or denied.is_operator("in")


def _contract(test: Facts) -> str:
    """The test's name and its first docstring or comment."""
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
    """Whether it is Rust's `if let Ok(..)` or Go's `if err == nil`, and does not skip."""
    if any(call.name.startswith("Skip") for call in guard.site.find("call")):
        return False
    return any(term.text in ("Ok", "Some", "is_ok", "is_some", "err") for term in guard.on.walk())


RULE = LintRule(
    name="conditional-assertion",
    summary="Every assertion is in a branch, loop or handler that need not run.",
    fine="A loop over data that is written out; a branch on the platform or on a parameter; "
    "assertions on both sides; an assertion of the length first; `expect.assertions`.",
    find=_find,
    emptying="confirms",
    flagged="""
        from shop import find

        def test_branch():
            item = find(3)
            if item:
                assert item.name == "tea"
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
