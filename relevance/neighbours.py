"""Finding unchanged callers of changed functions, each with an edit that makes it raise.

A caller that the baseline was seen to run needs no trial, and is left out.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from ..core.model.relevance import ChangedLines, Neighbour
from ..core.source import Source, Unreadable
from ..languages.function import Function
from ..languages.registry import language_for
from ..languages.syntax import parse
from ..project.functions import functions_near, raising
from ..trial.coverage.answers import Coverage
from ..trial.observe import Files
from .sides import Sides


def neighbours(
    sides: Sides, hunks: Iterable[ChangedLines], coverage: Coverage
) -> dict[Neighbour, Files]:
    places = [place for hunk in hunks for place in _places(sides, hunk)]
    if not places:
        return {}
    from ..audit.callers import callers  # It loads the symbol graph, which takes a while.

    found: dict[Function, tuple[Neighbour, Files]] = {}
    for place, calls in callers(sides.project, places).items():
        # Listing a file's functions is slow, so the record is asked first.
        for call in (c for c in calls if not coverage.tests_running(c.file, [c.line])):
            if not (callee := _old_function_at(sides, *place)):
                break
            source = sides.project.source(call.file)
            caller = _innermost(source, call.line) if sides.is_product_code(call.file) else None
            if not caller or coverage.tests_running(call.file, caller):
                continue
            if sides.change.lines(call.file).isdisjoint(_lines(source, caller)):
                neighbour = Neighbour(
                    name=caller.name, file=call.file, line=call.line, calls=callee.name
                )
                edit: Files = {call.file: raising(source, [caller]).encode()}
                found.setdefault(caller, (neighbour, edit))
    return dict(sorted(found.values(), key=lambda pair: (pair[0].file, pair[0].line)))


def _places(sides: Sides, hunk: ChangedLines) -> Iterator[tuple[str, int]]:
    """A hunk's lines in the functions of an old file."""
    for file in sides.code:
        if file.path == hunk.file and sides.old(file) and (new := sides.new(file)):
            # A hunk that only removes lines belongs to the function around the line above it.
            lines = range(hunk.line, hunk.end_line) or (hunk.line - 1,)
            sites = language_for(new.path).probing().sites(new, parse(new))
            spans = [range(site.line, new.line_at(site.end - 1) + 1) for site in sites]
            yield from ((new.path, n) for n in lines if any(n in span for span in spans))


def _old_function_at(sides: Sides, path: str, line: int) -> Function | None:
    """None unless the base has it too. A new function has no unchanged callers."""
    file = next(file for file in sides.code if file.path == path)
    old, new = sides.old(file), sides.new(file)
    if not old or not new or not (function := _innermost(new, line)):
        return None
    last = function.name.rpartition(".")[2]
    lines = (n for n in range(1, old.line_count + 1) if last in old.line(n))
    return function if function.name in {each.name for each in _named(old, lines)} else None


def _innermost(source: Source, line: int) -> Function | None:
    return next((f for f in reversed(_named(source, [line])) if line in _lines(source, f)), None)


def _named(source: Source, lines: Iterable[int]) -> list[Function]:
    with suppress(Unreadable):
        return [f for f in functions_near(source, frozenset(lines)) if f.kind != "callback"]
    return []


def _lines(source: Source, function: Function) -> range:
    return range(source.line_at(function.start), source.line_at(function.end - 1) + 1)
