"""Finding unchanged callers of changed functions, each with an edit that makes it raise.

A caller that the baseline was seen to run needs no trial, and is left out.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from ..core.model.relevance import ChangedLines, Neighbour
from ..core.source import Source, Unreadable
from ..languages.function import Function
from ..project.functions import functions, raising
from ..trial.coverage.answers import Coverage
from ..trial.observe import Files
from .sides import Sides


def neighbours(
    sides: Sides, hunks: Iterable[ChangedLines], coverage: Coverage
) -> dict[Neighbour, Files]:
    changed = dict(_changed_functions(sides, list(hunks)))
    if not changed:
        return {}
    from ..audit.callers import callers  # It loads the symbol graph, which takes a while.

    found: dict[Function, tuple[Neighbour, Files]] = {}
    for place, calls in callers(sides.project, changed).items():
        for call in calls:
            source = sides.project.source(call.file)
            caller = _innermost(source, call.line) if sides.is_product_code(call.file) else None
            if not caller or coverage.tests_running(call.file, caller):
                continue
            if sides.change.lines(call.file).isdisjoint(_lines(source, caller)):
                neighbour = Neighbour(
                    name=caller.name, file=call.file, line=call.line, calls=changed[place]
                )
                edit: Files = {call.file: raising(source, [caller]).encode()}
                found.setdefault(caller, (neighbour, edit))
    return dict(sorted(found.values(), key=lambda pair: (pair[0].file, pair[0].line)))


def _changed_functions(
    sides: Sides, hunks: list[ChangedLines]
) -> Iterator[tuple[tuple[str, int], str]]:
    """Yield the changed functions that the base has too. A new one has no unchanged callers."""
    for file in sides.code:
        old, new = sides.old(file), sides.new(file)
        if not old or not new:
            continue
        known = {function.name for function in _named(old)}
        for hunk in (hunk for hunk in hunks if hunk.file == file.path):
            # A hunk that only removes lines belongs to the function around the line above it.
            for line in range(hunk.line, hunk.end_line) or (hunk.line - 1,):
                if (function := _innermost(new, line)) and function.name in known:
                    yield (new.path, function.line), function.name


def _innermost(source: Source, line: int) -> Function | None:
    return next((f for f in reversed(_named(source)) if line in _lines(source, f)), None)


def _named(source: Source) -> list[Function]:
    with suppress(Unreadable):
        return [function for function in functions(source) if function.kind != "callback"]
    return []


def _lines(source: Source, function: Function) -> range:
    return range(source.line_at(function.start), source.line_at(function.end - 1) + 1)
