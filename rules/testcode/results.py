"""Traces a test's values back to calls of the project, along def-use chains.

The `conditional-assertion` rule uses this to tell a loop over a result, which wrong code could
leave empty, from a loop over the test's own inputs.
"""

import re

from ...languages.terms import Term, words
from .conventions import PLAIN_METHODS
from .facts import Check, Facts, Guard

_ONE_FOR_EACH = ("zip", "Promise.all", "Promise.allSettled", "asyncio.gather")
_SELECTS = re.compile(
    r"\b(find|search|filter|query|select|scan|match|detect|discover"
    r"|extract|retrieve|recall|recommend|suggest|analy[sz]e|generate|identify|collect|lookup)"
    r"|\b(conflicts|issues|violations|errors|warnings|hits)\b"
)
"""Names that suggest a search, which may wrongly find nothing. Other calls map their inputs."""


def calls_behind(term: Term, test: Facts) -> set[Term]:
    """The calls to the project that the test itself makes, and that a value comes from."""
    return {
        call
        for call in test.scope.reach([term])
        if call.kind == "call" and test.body.holds(call) and _calls_project(call, test)
    }


def may_not_iterate(loop: Guard, check: Check, test: Facts) -> bool:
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
    """Whether the project decides how many items there are, and not only their values."""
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
    producer = max(calls_behind(value, test), key=lambda call: call.end, default=None)
    if producer is None or producer.name[:1].isupper():
        return False
    names = (words(one.name) for one in (producer, iterated))
    return producer.path[:2] == ("client", "get") or any(map(_SELECTS.search, names))


def _is_resource(iterated: Term, test: Facts) -> bool:
    """Whether it is a file or server that the test opened, whose contents the test chose."""
    opened = (name for block in test.body.find("with") for name in block.parts[0].find("assign"))
    return any(one.parts[0].text == iterated.path[0] for one in opened)


def _is_acted_on(loop: Guard, test: Facts) -> bool:
    """Whether it loops over an object that the test built and called, which is an input."""
    value = test.scope.value(loop.on)
    owners = {name.text for name in value.find("name") if test.scope.values(name)}
    steps = (step.parts[0] if step.is_operator("await") else step for step in test.body.parts)
    return any(
        step.kind == "call" and step.path[0] in owners and step.end <= loop.site.start
        for step in steps
    )


def _is_indexed(loop: Guard, test: Facts) -> bool:
    """Whether the test also indexes the collection, which raises if it is empty."""
    return test.language.idioms.indexing_raises and any(
        term.is_operator("[]")
        and term.parts[0].shape == loop.on.shape
        and not term.parts[1].find("name")
        and not term.parts[1].text.startswith("slice")
        and not loop.site.holds(term)
        for term in test.body.walk()
    )


def picks_inputs(guard: Guard, check: Check, test: Facts) -> bool:
    """Whether the guard only picks inputs, and another call gives the checked result."""
    scope = test.scope
    others = set(scope.reach([check.claim])) - set(scope.reach([guard.on]))
    results = {call for call in calls_behind(check.claim, test) if not guard.site.holds(call)}
    return any(
        call in results or (call.kind == "call" and scope.origin(call) in ("project", "unknown"))
        for call in others
    )
