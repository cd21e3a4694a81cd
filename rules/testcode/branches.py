"""Decides whether a wrong result could make a test skip a branch or an exception handler.

The `conditional-assertion` rule uses this. A branch is harmless if it asks about the environment,
or if it only selects among cases, some of which rightly have nothing to check.
"""

import re

from ...languages.terms import Term, words
from .facts import Check, Facts, Guard
from .results import calls_behind, picks_inputs

_CAPABILITY = re.compile(
    r"\b(install|available|unavailable|support|platform|windows|version|requires|features)"
    r"|\bis (postgres|pg|my ?sql|sq ?lite|mssql|oracle|node|browser|linux|mac|darwin|ci)"
    r"|\b(attribute|import|not implemented|not found|os|permission) error"
)
_NOT_OFFERED = frozenset({"AttributeError", "ImportError", "NotImplementedError", "TypeError"})
_TABLES = frozenset({"parametrize", "each"})


def may_not_be_taken(guard: Guard, check: Check, test: Facts) -> bool:
    """Whether the code under test could keep a check from running by giving a wrong result."""
    return bool(calls_behind(guard.on, test)) and not (
        _asks_about_the_environment(guard, check, test) or _selects_cases(guard, test)
    )


def _asks_about_the_environment(guard: Guard, check: Check, test: Facts) -> bool:
    """Whether the condition asks if the test can run here, and not what the result is."""
    return (
        _asks_for_a_capability(guard)
        or _is_precondition(guard, check, test)
        or _is_a_probe(guard, check, test)
        or _asks_for_a_method(guard)
    )


def _selects_cases(guard: Guard, test: Facts) -> bool:
    """Whether the condition is evaluated many times, and is expected to be false for some."""
    return (
        _chooses_among_cases(guard, test)
        or _picks_an_event(guard, test)
        or _filters_a_table(guard, test)
        or _skips_the_first_iteration(guard, test)
    )


def may_catch_nothing(handler: Guard, test: Facts) -> bool:
    """Whether the code under test could keep a handler from running by not raising."""
    # A test may raise by itself, to get an error to work with.
    raises = any(call.name == "throw" for call in handler.on.find("call"))
    probes = any(term.text.startswith("break") for term in handler.site.find("other"))
    if raises or probes or "crash" in test.case.name.lower():
        return False
    return bool(test.scope.origins([handler.on]) & {"project", "unknown"})


def _is_precondition(guard: Guard, check: Check, test: Facts) -> bool:
    """Whether the condition depends on something other than the result that is checked."""
    asked, checked = calls_behind(guard.on, test), calls_behind(check.claim, test)
    if any("skip" in call.name.lower() for call in guard.site.find("call")):
        return asked.isdisjoint(checked) or picks_inputs(guard, check, test)
    # What a page shows is always a result, and never a precondition.
    on_a_page = any(call.path[0] in ("page", "screen") for call in asked)
    return not on_a_page and any(test.scope.origin(call) == "project" for call in checked - asked)


def _asks_for_a_capability(guard: Guard) -> bool:
    skips = [call for call in guard.site.find("call") if "skip" in call.name.lower()]
    caught = [handler.parts[0] for handler in guard.site.find("handler") if skips]
    said = (
        term.text
        for part in (guard.on, *skips, *caught)
        for term in part.find("name", "attribute", "string")
    )
    return bool(_CAPABILITY.search(" ".join(map(words, said))))


def _is_a_probe(guard: Guard, check: Check, test: Facts) -> bool:
    """Whether one call is tried to see if it is supported, and a different one is checked."""
    if guard.site.kind != "try" or [step.kind for step in guard.on.parts] != ["call"]:
        return False
    caught = {handler.parts[0].name for handler in guard.site.parts[1].parts}
    others = calls_behind(check.claim, test) - calls_behind(guard.on, test)
    return caught <= _NOT_OFFERED and bool(others)


def _asks_for_a_method(guard: Guard) -> bool:
    """Whether it tests that an optional method exists, as TypeScript requires before a call."""
    called = {call.parts[0] for call in guard.on.find("call")}
    asked = {member.shape for member in guard.on.find("attribute") if member not in called}
    return any(call.parts[0].shape in asked for call in guard.site.find("call"))


def _picks_an_event(guard: Guard, test: Facts) -> bool:
    """Whether it filters a listener's events, in a test that times out unless it completes."""
    listens = (call for call in test.calls if call.name in ("on", "addEventListener"))
    return any(call.holds(guard.site) for call in listens) and test.ends_in(test.body)


def _filters_a_table(guard: Guard, test: Facts) -> bool:
    """Whether it filters cases defined outside the test, of which some may not apply."""
    loops = (loop for loop in test.body.find("loop") if loop.holds(guard.site))
    tables = [loop.parts[1] for loop in loops if loop.text == "for"]
    tables += [m.arguments[-1] for m in test.case.marks if m.name in _TABLES and m.arguments]
    return any(not _is_written_in(table, test) for table in tables)


def _is_written_in(table: Term, test: Facts) -> bool:
    value = test.scope.value(table)
    return value.kind == "sequence" and test.case.whole.holds(value)


def _chooses_among_cases(guard: Guard, test: Facts) -> bool:
    """Whether it is one of several branches in a loop or a parametrised test."""
    branches = {g.site for check in test.checks for g in check.guards if g.kind == "branch"}
    siblings = [
        site for site in branches if not site.holds(guard.site) and not guard.site.holds(site)
    ]
    return bool(siblings) and bool(test.case.marks or test.body.find("loop"))


def _skips_the_first_iteration(guard: Guard, test: Facts) -> bool:
    """Whether it tests a variable that a loop or callback sets for its next iteration."""
    asked = {name.text for name in guard.on.find("name")}
    return any(
        step.start >= guard.site.end and step.parts[0].text in asked
        for repeated in test.body.find("loop", "function")
        if repeated.holds(guard.site)
        for step in repeated.find("assign")
    )
