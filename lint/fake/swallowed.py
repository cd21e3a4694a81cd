"""`swallowed-error`: a catch-all after which a function reports the success that it did not have.

The function's main work is in the attempt, and its caller gets the same sign of success whether
that work was done or failed. An empty or false answer is not such a sign.
"""

from collections.abc import Iterator

from ...languages.product import OK
from ...languages.terms import Term
from ...rules.testcode.facts import Flaw
from .handlers import Recovery, recoveries
from .routines import NameIndex, ProductFile, Routine, within

_MESSAGE = "This catches every error, and then returns the same success as when nothing failed."


def swallowed_errors(routine: Routine, index: NameIndex) -> Iterator[Flaw]:
    for one in recoveries(routine):
        if one.catches_all and one.on_failure and one.on_success and _is_main_work(one, routine):
            signs = [_signs(value, routine.file) for value in (*one.on_failure, *one.on_success)]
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


def _is_main_work(recovery: Recovery, routine: Routine) -> bool:
    """Whether the handler tries nothing else, and the function has no other effect."""
    file, attempt = routine.file, recovery.attempt
    blocks = (one for one in within(routine.body) if one.kind == "block")
    steps = (s for block in blocks for s in block.parts if not attempt.parts[0].holds(s))
    effects = (s for s in steps if s.links[-1].kind == "call" or s.is_operator("await", "?"))
    others = (one for one in within(routine.body) if one.kind == "try" and not attempt.holds(one))
    return all(map(file.is_log, effects)) and not any(others)
