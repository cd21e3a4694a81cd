"""Detects asynchronous work that a test starts and does not wait for."""

import re

from ...languages.language import Language
from ...languages.terms import Term
from ...rules.testcode.scope import Scope

PROPERTY_CALLS = frozenset({"property", "asyncProperty"})
_TIMERS = frozenset({"setTimeout", "setImmediate", "nextTick"})
_WAITS_ANYWAY = re.compile(
    r"(advance|run)\w*Timers\w*|tick\w*|flush\w*|plan|end|assertions|hasAssertions|Promise"
    r"|fakeAsync|waitForAsync|cy"
)
_RETRYING = re.compile(
    r"toBe(Attached|Checked|Disabled|Editable|Empty|Enabled|Focused|Hidden|InViewport|Visible)"
    r"|toContainText|toHave(Attribute|Class|Count|CSS|Screenshot|Text|Title|URL|Value)"
)


def runs_callbacks(call: Term) -> bool:
    """Whether a call only runs its callback, whatever its name suggests."""
    return call.name == "assert" and call.path[0] != "assert"


def waits_for_condition(call: Term) -> bool:
    """Whether a call waits for a condition, and fails the test if it never holds."""
    waits = re.fullmatch(
        r"wait(For(?!Timeout|LoadState)\w*|Until|_for_(?!timeout|load)\w+)", call.name
    )
    return bool(waits)


def floating(statement: Term, function: Term, scope: Scope, language: Language) -> bool:
    """Whether a statement of `function` leaves something to happen after the test has ended."""
    if statement.kind != "call" or not language.idioms.floating_promises:
        return False
    if any(link.is_operator("await") for link in statement.links):
        return False
    if _is_async_assertion(statement, scope):
        return True
    return _defers(statement) and not _waits_later(statement, function)


def _is_async_assertion(call: Term, scope: Scope) -> bool:
    path = scope.path(call)
    if call.path[0] == "expect":
        in_browser = "playwright" in path[0] and _RETRYING.fullmatch(call.name)
        # Vitest waits for these by itself, or fails the test for leaving them.
        return bool(in_browser or (path[0] != "vitest" and {"resolves", "rejects"} & set(path)))
    if call.name == "assert":
        return any(given.name == "asyncProperty" for given in call.arguments)
    return call.name in ("rejects", "doesNotReject") and "assert" in ".".join(path)


def _defers(call: Term) -> bool:
    if call.name in ("forEach", "map"):
        return any(a.kind == "function" and a.parts[0].parts for a in call.arguments)
    return call.name in (*_TIMERS, "waitFor") or bool({"then", "catch"} & set(call.path[1:]))


def _waits_later(statement: Term, function: Term) -> bool:
    """Whether the test still waits: by `done`, an assertion count, a fake clock or an await."""
    parameters = {term.text for term in function.parts[1].parts if term.kind == "name"} - {"t"}
    around = (inner for inner in function.body.find("function") if inner.holds(statement))
    given = {term.text for inner in around for term in inner.parts[1].parts if term.kind == "name"}
    if any(call.dotted in given for call in statement.find("call")):
        return True
    for term in function.body.walk():
        is_name = term.kind in ("name", "attribute")
        if is_name and (term.text in parameters or _WAITS_ANYWAY.fullmatch(term.text)):
            return True
        waits = term.is_operator("await") or term.kind == "return"
        if waits and (term.start >= statement.end or term.holds(statement)):
            return True
    return False
