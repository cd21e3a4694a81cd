"""A failed assertion must fail the test.

A handler that catches the failure and drops it makes the assertion worthless, unless the runner
learns of the failure in another way. Likewise, a test that has no assertion and catches every
error cannot fail at all.
"""

import re
from collections.abc import Iterator

from ..testcode.facts import Check, Facts, Flaw, Guard, LintRule

_SKIPS = re.compile("skip|xfail")
_BROAD = frozenset({"Exception", "BaseException", "Throwable"})


def _find(test: Facts) -> Iterator[Flaw]:
    for check in test.checks:
        guard = check.guard("swallowed")
        if not guard or _runner_notices(check, guard, test) or _only_raises(check, guard):
            continue
        message = "A failure of this assertion is caught and dropped."
        yield Flaw(check.site, message, check, harmless_alone=_may_be_meant(check, guard, test))
    if not test.checks and not test.checked_elsewhere and test.generators is None:
        yield from _catches_everything(test)


def _runner_notices(check: Check, guard: Guard, test: Facts) -> bool:
    """Whether the test fails even though the error is caught."""
    counts_assertions = any(call.name in ("plan", "assertions") for call in test.calls)
    # Tape, tap and AVA record a failure on `t`, whether or not it is caught.
    is_recorded = check.site.path[:-1] == ("t",) and test.language.idioms.assert_objects
    times_out = test.ends_in(guard.site.parts[0]) or (
        check.site.kind == "raise" and test.ends_in(test.body)
    )
    return counts_assertions or is_recorded or times_out


def _only_raises(check: Check, guard: Guard) -> bool:
    """A `try` that holds nothing but a `raise` makes an error for its handler to work with."""
    return check.site.kind == "raise" and guard.site.parts[0].parts == (check.site,)


def _may_be_meant(check: Check, guard: Guard, test: Facts) -> bool:
    """Whether the test may expect this failure, and leave the verdict to another assertion."""
    fails_elsewhere = any(
        other.claim.truth is False and not other.guard("swallowed") for other in test.checks
    )
    retries = any(loop.holds(guard.site) for loop in test.body.find("loop"))
    skips = any(_SKIPS.search(call.name) for call in guard.on.find("call"))
    # A `raise`, `fail` or helper may cause the error under test. A constant only marks a place.
    is_fixed = check.site.kind == "raise" or check.claim.truth is not None
    return fails_elsewhere or retries or skips or is_fixed or check.claim.is_operator("helper")


def _catches_everything(test: Facts) -> Iterator[Flaw]:
    last = [step for step in test.body.parts[-1:] if step.kind == "try"]
    if "project" in test.scope.origins([test.body]):  # A `try` without it only cleans up.
        last = [step for step in last if "project" in test.scope.origins(step.parts[:1])]
    for handler in (h for step in last for h in step.parts[1].parts):
        caught = {name.text for name in handler.parts[0].find("name", "attribute")}
        if not caught or caught & _BROAD:
            yield Flaw(handler, "It asserts nothing, and catches whatever is raised.")
    for call in test.calls:
        if call.dotted == "recover":
            yield Flaw(call, "It asserts nothing, and recovers from any panic.")


RULE = LintRule(
    name="swallowed-failure",
    find=_find,
    flagged="""
        from shop import total

        def test_bare():
            try:
                assert total([3, 4]) == 8
            except Exception:
                pass
        """,
    spared="""
        from shop import total

        def test_raises_again():
            try:
                assert total([3, 4]) == 7
            except AssertionError:
                print("cart")
                raise
        """,
)
