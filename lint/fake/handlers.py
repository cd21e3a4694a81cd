"""What a function answers when an attempt in it fails, and when it succeeds."""

from collections.abc import Iterator
from dataclasses import dataclass

from ...languages.terms import Term
from .routines import Routine, names_in, returned, within


@dataclass(frozen=True)
class Recovery:
    """A handler that lets its function go on, and passes the error to nothing but a log."""

    attempt: Term
    handler: Term
    on_failure: list[Term]
    on_success: list[Term]

    @property
    def catches_all(self) -> bool:
        return not self.handler.parts[0].end


def recoveries(routine: Routine) -> Iterator[Recovery]:
    for attempt in within(routine.body):
        if attempt.kind != "try":
            continue
        tried, handlers, otherwise, _ = attempt.parts
        after = [] if attempt.text else _next_result(routine, attempt)
        on_success = [*returned(tried), *returned(otherwise)] or after
        for handler in handlers.parts:
            kept = list(routine.file.without_logs(handler.body))
            used = {one.text for one in kept if one.kind == "name"}
            error = names_in(handler.parts[1]) - {"Err"}
            if used.isdisjoint(error) and all(one.kind != "raise" for one in kept):
                yield Recovery(attempt, handler, returned(handler.body) or after, on_success)


def _next_result(routine: Routine, attempt: Term) -> list[Term]:
    """The value that the function returns straight after one of its top-level attempts."""
    later = [one for one in routine.body.parts if one.start >= attempt.end]
    step = next((one for one in later if not routine.file.is_log(one)), None)
    is_top_level = any(one is attempt or one.parts == (attempt,) for one in routine.body.parts)
    return returned(step) if step and step.kind == "return" and is_top_level else []
