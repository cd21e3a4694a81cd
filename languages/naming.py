"""How a language declares names and makes them visible, for the search for unwired code."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from tree_sitter import Node

from .language import ReadFile


@dataclass(frozen=True, kw_only=True)
class Declaration:
    """A function, a type or a constant that holds functions, which is not inside a function."""

    kind: Literal["function", "class", "router", "object"]
    name: Node
    start: int
    end: int
    """`start` and `end` include decorators."""
    is_public: bool
    is_hooked: bool = False
    """Whether the language or a framework may use it with no mention of its name."""
    is_global: bool = True
    """Whether another file can name it without an import."""
    is_test: bool = False
    bases: Sequence[str] = ()
    """The names of whatever may call a type's methods: its supertypes and its decorators."""
    holders: Sequence[str] = ()
    """The names of the objects with which its decorators register it, as in `@router.get`."""
    members: Sequence["Declaration"] = ()
    attached: Sequence[Node] = ()
    """The statements elsewhere in the file that serve only it, as `router.get("/", show)` does."""
    receiver: Node | None = None
    """The name of its type, for a method that is declared outside the type."""


@dataclass(frozen=True, kw_only=True)
class ModuleRules:
    """The rules of a language in which a file runs only if something imports it."""

    exports_everything: bool
    """Whether a library's users can import each of its files, whatever its manifest says."""
    bases_register: bool
    """Whether merely inheriting from a class can make that class use the subclass."""
    runs: Callable[[Node], bool]
    """Whether a file's statements make it a program, given that nothing imports it."""
    star: re.Pattern[str]
    """Finds an import that passes on every name of a module."""
    computed_import: re.Pattern[str]
    """Finds an import of a module whose name is not in the source."""
    inspected: Callable[[str], Iterable[str]]
    """The modules whose members a text lists or looks up by a computed name."""
    idle: Callable[[str], Iterable[str]]
    """The modules whose default export a text imports and never uses."""


@dataclass(frozen=True, kw_only=True)
class Naming:
    declarations: Callable[[Node], Iterable[Declaration]]
    query: str
    """Captures text that uses no name: `@prose`, and `@import`. A name that an import gives another
    name is `@renamed`. An import of the form `name as alias` may be an `@alias` instead, which uses
    the name only if the alias is used."""
    reflection: re.Pattern[str] | None
    """Finds code that looks up its own file's functions by a computed name."""
    is_private_to_folder: bool
    """Whether only files in the same folder can use a name that is not public."""
    modules: ModuleRules | None
    """None where every file is compiled into the program."""
    is_importable: Callable[[str, str, ReadFile], bool] | None
    """Whether other projects can use a file's public names, given its path and its package's
    folder. None where the project's layout tells."""
