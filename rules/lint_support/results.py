"""Which of a test's values the code under test decides."""

import re

from ...languages.terms import Term, words
from .testfacts import Check, Facts, Guard
from .testing import PLAIN_METHODS

_ONE_FOR_EACH = ("zip", "Promise.all", "Promise.allSettled", "asyncio.gather")
_SELECTS = re.compile(
    r"\b(find|search|filter|query|select|scan|match|detect|discover"
    r"|extract|retrieve|recall|recommend|suggest|analy[sz]e|generate|identify|collect|lookup)"
    r"|\b(conflicts|issues|violations|errors|warnings|hits)\b"
)
"""Names of calls and results where no item is a likely fault. Others have one for each input."""


def calls_behind(term: Term, test: Facts) -> set[Term]:
    """The calls to the project that the test itself makes, and that a value comes from."""
    return {
        call
        for call in test.scope.reach([term])
        if call.kind == "call" and test.body.holds(call) and _calls_project(call, test)
    }


def may_have_no_round(loop: Guard, check: Check, test: Facts) -> bool:
    """Whether the code under test could keep a check from running by giving no items."""
    return (
        _may_be_empty(loop.on, test)
        and not check.claim.is_operator("completes", "raises")
        and not _is_indexed(loop, test)
        and not picks_inputs(loop, check, test)
        and not _is_acted_on(loop, test)
    )


def _calls_project(call: Term, test: Facts) -> bool:
    if call.dotted == "client.get":
        return True
    if call.name in PLAIN_METHODS and call.parts[0].kind == "attribute":
        return False
    root = call.links[0]
    if root.text in ("page", "client", "screen"):
        return True
    is_plain = test.scope.origin(test.scope.value(root)) == "plain"
    return not is_plain and "project" in test.scope.origins([root])


def _may_be_empty(iterated: Term, test: Facts) -> bool:
    """Whether the project decides how many rounds there are, and not only what is in each."""
    value = test.scope.value(iterated)
    if value.kind in ("sequence", "mapping") or value.links[0].kind == "sequence":
        return False
    if value.dotted in _ONE_FOR_EACH or value.name == "split" or _is_resource(iterated, test):
        return False
    if value.kind == "other" and "comprehension" in value.text:
        return any(_may_be_empty(loop.parts[1], test) for loop in value.find("loop"))
    if value.kind == "call" and value.name == "range" and not value.find("call")[1:]:
        return False
    if value.kind == "call" and value.arguments and test.scope.origin(value) == "plain":
        return any(_may_be_empty(given, test) for given in value.arguments)
    if value.is_operator("+", "-"):
        return _may_be_empty(value.parts[0], test)
    giver = max(calls_behind(value, test), key=lambda call: call.end, default=None)
    if giver is None or giver.name[:1].isupper():
        return False
    names = (words(one.name) for one in (giver, iterated))
    return giver.path[:2] == ("client", "get") or any(map(_SELECTS.search, names))


def _is_resource(iterated: Term, test: Facts) -> bool:
    """A file or server that the test opens holds what the test put there."""
    opened = (name for block in test.body.find("with") for name in block.parts[0].find("assign"))
    return any(one.parts[0].text == iterated.path[0] for one in opened)


def denies(claim: Term) -> bool:
    """That no item or error is a certain thing is rightly true where there is none."""
    if not claim.is_operator("not"):
        return False
    denied = claim.parts[0]
    is_named = denied.is_operator("is", "==") and denied.parts[1].kind != "constant"
    return is_named or denied.is_operator("in")


def _is_acted_on(loop: Guard, test: Facts) -> bool:
    """The members of what the test built, and then called, are its inputs and no result."""
    value = test.scope.value(loop.on)
    owners = {name.text for name in value.find("name") if test.scope.values(name)}
    steps = (step.parts[0] if step.is_operator("await") else step for step in test.body.parts)
    return any(
        step.kind == "call" and step.path[0] in owners and step.end <= loop.site.start
        for step in steps
    )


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


def picks_inputs(guard: Guard, check: Check, test: Facts) -> bool:
    """Where another call gives what is checked, a loop or branch only picks the cases for it."""
    scope = test.scope
    others = set(scope.reach([check.claim])) - set(scope.reach([guard.on]))
    results = {call for call in calls_behind(check.claim, test) if not guard.site.holds(call)}
    return any(
        call in results or (call.kind == "call" and scope.origin(call) in ("project", "unknown"))
        for call in others
    )
