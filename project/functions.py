"""Listing the functions of a source file, and replacing their bodies, in any language."""

from collections.abc import Iterable
from functools import lru_cache

from ..core.source import Edit, Source
from ..languages.editable import editable
from ..languages.function import Function
from ..languages.registry import find_language


@lru_cache(maxsize=256)
def functions(source: Source) -> tuple[Function, ...]:
    """List the functions with a body, outer before inner. Raises Unreadable for a syntax error."""
    language = find_language(source.path)
    found = language.functions()(editable(source)) if language else ()
    return _outer_first(found)


@lru_cache(maxsize=256)
def functions_near(source: Source, lines: frozenset[int]) -> tuple[Function, ...]:
    """As `functions`, but it may leave out those that have none of these lines."""
    language = find_language(source.path)
    if not language or not language.functions_near:
        return functions(source)
    return _outer_first(language.functions_near()(editable(source), lines))


def _outer_first(found: Iterable[Function]) -> tuple[Function, ...]:
    return tuple(sorted(found, key=lambda function: (function.start, -function.end)))


def emptied(source: Source, chosen: Iterable[Function]) -> Source:
    return with_outermost(source, [function.noops[0] for function in chosen])


def raising(source: Source, chosen: Iterable[Function]) -> Source:
    return with_outermost(source, [function.raising for function in chosen])


def with_outermost(source: Source, edits: Iterable[Edit]) -> Source:
    """Apply the edits, dropping any that lie inside a body which another edit replaces."""
    outermost: list[Edit] = []
    for edit in sorted(set(edits), key=lambda edit: (edit.start, -edit.end)):
        if not outermost or edit.start >= outermost[-1].end:
            outermost.append(edit)
    return source.edited(outermost)
