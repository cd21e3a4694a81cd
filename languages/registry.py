"""Finding the languages, and the one that a file is written in."""

import importlib
import pkgutil
from functools import cache
from pathlib import Path
from posixpath import splitext

from ..core.source import Unreadable
from .language import Grammar, Language

_SHARED_FOLDER = "compiled"


@cache
def languages() -> tuple[Language, ...]:
    """Return the `LANGUAGE` of each folder beside this file, in alphabetical order."""
    modules = pkgutil.iter_modules([str(Path(__file__).parent)])
    folders = (module.name for module in modules if module.ispkg and module.name != _SHARED_FOLDER)
    return tuple(importlib.import_module(f".{name}", __package__).LANGUAGE for name in folders)


def find_language(path: str) -> Language | None:
    found = _by_suffix().get(splitext(path)[1])
    return found[0] if found else None


def language_for(path: str) -> Language:
    """Like `find_language`, for a file that has to be source. Raises Unreadable if it is not."""
    return _required(path)[0]


def find_grammar(path: str) -> Grammar | None:
    found = _by_suffix().get(splitext(path)[1])
    return found[1] if found else None


def grammar_for(path: str) -> Grammar:
    return _required(path)[1]


@cache
def grammar_named(name: str) -> tuple[Language, Grammar]:
    return {grammar.name: (language, grammar) for language, grammar in _grammars()}[name]


def _required(path: str) -> tuple[Language, Grammar]:
    if found := _by_suffix().get(splitext(path)[1]):
        return found
    raise Unreadable(f"{path} is in no language that deadload reads.")


@cache
def _by_suffix() -> dict[str, tuple[Language, Grammar]]:
    return {suffix: pair for pair in _grammars() for suffix in pair[1].suffixes}


def _grammars() -> list[tuple[Language, Grammar]]:
    return [(language, one) for language in languages() for one in language.syntax.grammars]
