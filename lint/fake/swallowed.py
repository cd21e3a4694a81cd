"""`swallowed-error`: a catch-all after which a function reports the success that it did not have.

The function's main work is in the attempt, and its caller gets the same sign of success whether
that work was done or failed. An empty or false answer is not such a sign.
"""

from collections.abc import Iterator

from ...languages.product import OK
from ...languages.terms import Term
from ...rules.testcode.facts import Flaw
from .handlers import Recovery, recoveries
from .routines import NameSearch, ProductFile, Routine, returned, within

_MESSAGE = "This catches every error, and then returns the same success as when nothing failed."


def swallowed_errors(routine: Routine, index: NameSearch) -> Iterator[Flaw]:
    for one in recoveries(routine):
        if one.catches_all and one.on_failure and one.on_success and _gives_up(one, routine):
            # The attempt's earlier returns turn down bad input. Its last one is its success.
            signs = [_signs(value, routine.file) for value in (*one.on_failure, one.on_success[-1])]
            # A function with no result has nowhere but a log to tell of a failure.
            is_told = any(map(routine.file.is_log, one.handler.walk()))
            if set.intersection(*signs) - ({OK} if is_told else set()):
                yield Flaw(one.handler, _MESSAGE)


def _signs(value: Term, file: ProductFile) -> set[str]:
    """The ways in which a result says that all went well."""
    while value.kind == "call" and file.idioms.wrappers.fullmatch(value.dotted) and value.arguments:
        value = value.arguments[0]
    if value.kind == "constant" and value.text in ("true", OK):
        return {value.text}
    if value.kind == "sequence" and value.text == "tuple" and value.parts:
        return _signs(value.parts[0], file)
    entries = value.parts if value.kind == "mapping" else ()
    flags = {one.text: one.parts[0].text for one in entries if one.kind == "keyword" and one.parts}
    return (
        set() if "false" in flags.values() else {f".{k}" for k, v in flags.items() if v == "true"}
    )


def _gives_up(recovery: Recovery, routine: Routine) -> bool:
    """Whether the work is left undone: the handler tries nothing else, and nothing else is done.

    An attempt among other effects, from which the function carries on, is a best-effort step.
    """
    attempt, handler = recovery.attempt, recovery.handler
    scope = handler.body if returned(handler.body) else routine.body
    blocks = (one for one in within(scope) if one.kind == "block")
    steps = (step for block in blocks for step in block.parts if not attempt.parts[0].holds(step))
    effects = (step for step in steps if step.kind == "call" or step.is_operator("await", "?"))
    others = (one for one in within(scope) if one.kind == "try" and not attempt.parts[0].holds(one))
    return all(map(routine.file.is_log, effects)) and all(one is attempt for one in others)
