"""Listing the functions of a source, and emptying them, in any language.

A module in this folder serves the languages in its `LANGUAGES` with
`functions(source) -> Iterable[Function]`.
"""

import importlib
from collections.abc import Callable, Iterable
from functools import cache, lru_cache

from ..core.source import Edit, Source
from ..languages.editable import editable
from ..languages.function import Function
from ..languages.syntax import language_of


@lru_cache(maxsize=256)
def functions(source: Source) -> tuple[Function, ...]:
    """Every function with a body, outer before inner. Raises Unreadable for a syntax error."""
    finder = _finders().get(language_of(source.path) or "")
    found = finder(editable(source)) if finder else ()
    return tuple(sorted(found, key=lambda function: (function.start, -function.end)))


def emptied(source: Source, chosen: Iterable[Function]) -> Source:
    return _edited(source, [function.noops[0] for function in chosen])


def raising(source: Source, chosen: Iterable[Function]) -> Source:
    return _edited(source, [function.raising for function in chosen])


def _edited(source: Source, edits: Iterable[Edit]) -> Source:
    """An edit that replaces a whole body takes the edits of the functions in it along."""
    outermost: list[Edit] = []
    for edit in sorted(set(edits), key=lambda edit: (edit.start, -edit.end)):
        if not outermost or edit.start >= outermost[-1].end:
            outermost.append(edit)
    return source.edited(outermost)


@cache
def _finders() -> dict[str, Callable[[Source], Iterable[Function]]]:
    modules = [
        importlib.import_module(f"..languages.{name}.noops", __package__)
        for name in ("compiled", "javascript", "python")
    ]
    return {
        language: module.functions
        for module in modules
        for language in getattr(module, "LANGUAGES", ())
    }
