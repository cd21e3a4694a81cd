"""All that relevance needs to know about a language.

Each module in `languages/` has a `DIALECT`, an instance of a subclass, and is found by itself.
"""

import importlib
import pkgutil
import re
from dataclasses import dataclass
from functools import cache

from tree_sitter import Node

from ...audit.lint.cases import cases_in
from ...core.source import Source
from ...core.syntax import language_of
from . import languages

_NEVER = re.compile(r"(?!)")


@dataclass(frozen=True)
class Stubbed:
    source: Source
    names: frozenset[str] = frozenset()
    """The new names, as a test would write them. A new module's name is one."""


class Dialect:
    """The defaults fit a language of which nothing is known."""

    languages: tuple[str, ...] = ()
    compiled = False
    """Whether one bad call keeps every test from building, and names are in scope unimported."""
    missing_name = _NEVER
    """Finds, in the message of a failure, that a name may not exist."""
    missing_package = _NEVER
    """Finds that a package is not installed. Group 1 is its name."""
    containers: frozenset[str] = frozenset()
    """Types of node, such as a class and its body, whose children come and go one by one."""

    def stubbed(self, old: Source | None, new: Source) -> Stubbed:
        """`old`, with an empty stub for each name that only `new` declares.

        A test file is passed as both, for a language in which it needs an edit to meet stubs.
        """
        return Stubbed(old or Source(new.path, b""))

    def laid_over(self, old: Source | None, new: Source) -> Source | None:
        """`old`, with the tests that `new` holds among its code. None for no file."""
        return old

    def is_test_file(self, source: Source) -> bool:
        """Whether a file in which the runner found tests holds none of the product's code."""
        return bool(cases_in(source))

    def is_inert(self, node: Node) -> bool:
        """Whether no test could be asked to check a node: a comment, import, type or test."""
        return "comment" in node.type


def dialect_of(path: str) -> Dialect:
    return next((d for d in dialects() if language_of(path) in d.languages), Dialect())


@cache
def dialects() -> list[Dialect]:
    return [
        importlib.import_module(f"{languages.__name__}.{module.name}").DIALECT
        for module in pkgutil.iter_modules(languages.__path__)
    ]
