"""A failed assertion must fail the test.

A handler that catches the failure and drops it makes the assertion worthless, unless the runner
learns of the failure in another way. Likewise, a test that has no assertion and catches every
error cannot fail at all.
"""

import re
from collections.abc import Iterator

from ..lint_support.testfacts import Check, Facts, Flaw, Rule

_GIVES_UP = re.compile("skip|xfail")
_BROAD = frozenset({"Exception", "BaseException", "Throwable"})


def _find(test: Facts) -> Iterator[Flaw]:
    # After a `try` that is expected to fail, or in a loop that retries, a later check decides.
    decided_later = any(
        check.claim.truth is False and not check.guard("swallowed") for check in test.checks
    )
    # Where assertions are counted, one that is cut short changes the count.
    counted = any(call.name in ("plan", "assertions") for call in test.calls)
    for check in () if counted else test.checks:
        if check.site.kind == "raise" and test.ends_in(test.body):
            continue
        if check.site.path[:-1] == ("t",) and test.language == "javascript":
            continue  # Tape, tap and AVA record a failure, whether or not it is caught.
        if (guard := check.guard("swallowed")) and not test.ends_in(guard.site.parts[0]):
            if check.site.kind == "raise" and guard.site.parts[0].parts == (check.site,):
                continue  # It is raised only to be handled.
            retried = any(loop.holds(guard.site) for loop in test.body.find("loop"))
            # The test may raise on purpose, or skip where a service is not ready.
            skips = any(_GIVES_UP.search(call.name) for call in guard.on.find("call"))
            excusable = decided_later or retried or skips or _provokes(check)
            message = "A failure of this assertion is caught and dropped."
            yield Flaw(check.site, message, check, harmless_alone=excusable)
    if not test.checks and not test.checked_elsewhere and test.generators is None:
        yield from _catches_everything(test)


def _provokes(check: Check) -> bool:
    """A `raise`, `fail` or helper may be there to cause the error whose aftermath is tested.

    A constant only marks a place.
    """
    is_fixed = check.site.kind == "raise" or check.claim.truth is not None
    return is_fixed or check.claim.is_operator("helper")


def _catches_everything(test: Facts) -> Iterator[Flaw]:
    last = test.body.parts[-1:]
    for handler in (h for step in last if step.kind == "try" for h in step.parts[1].parts):
        caught = {name.text for name in handler.parts[0].find("name", "attribute")}
        if not caught or caught & _BROAD:
            yield Flaw(handler, "It asserts nothing, and catches whatever is raised.")
    for call in test.calls:
        if call.dotted == "recover":
            yield Flaw(call, "It asserts nothing, and recovers from any panic.")


RULE = Rule(
    name="swallowed-failure",
    summary="A failed assertion, or any error at all, is caught and dropped.",
    fine="A handler that fails, raises again, records the error or catches another type; a loop "
    "that retries and then asserts.",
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
