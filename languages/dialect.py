"""What `relevance` needs to know about a language: how to stub new names, and what needs no test.

Each language subclasses `Dialect` in its own `dialect` module.
"""

import re
from dataclasses import dataclass
from typing import Literal

from tree_sitter import Node

from ..core.source import Source
from .operators import Table
from .registry import find_language
from .syntax import ancestors, text

_NEVER = re.compile(r"(?!)")
_STRING = re.compile(r"(\w+_)?string(_literal)?")
_LITERAL = re.compile(
    r"(\w+_)?string(_literal)?(_content|_fragment|_start|_end)?|regex_pattern|true|false"
    r"|integer|float|number|\w*(int|integer|float|point|char|character|boolean)_literal"
)
_PROSE = re.compile(r"(?<![^\s\"'`])[A-Za-z][a-z]* [a-z]+ [a-z]{2,}\b(?![-=/(])")
_CODE = re.compile(r"[$=|&{}\[\]<>]|\w\(|^--?\w")
_MOST_CODE_IN_PROSE = 0.1
_QUERY = re.compile(
    r"""^\w*["'`]*\s*(select\s.*\sfrom|insert into|update\s+\S+\s+set|delete from)\s""",
    re.IGNORECASE | re.DOTALL,
)
_VERSION = re.compile(r"""(["'`])v?\d+\.\d+\.\d+([-+.]?[a-z][\w.+-]*)?\1""")

Aside = Literal["types", "messages", "version"]
"""The kinds of change that need no test. See `Dialect.aside`."""


@dataclass(frozen=True)
class Stubbed:
    source: Source
    names: frozenset[str] = frozenset()
    """The new names, as a test would write them. A new module's name is one."""


class Dialect:
    """The defaults suit a file in no known language."""

    table: Table | None = None
    """The language's mutation operators."""
    innermost_frame_last = False
    """Whether a traceback ends with its innermost frame, and is printed before its error."""
    compiled = False
    """Whether one bad call keeps every test from building, and names are in scope unimported."""
    missing_name = _NEVER
    """Finds, in the message of a failure, that a name may not exist."""
    undeclared = _NEVER
    """Matches the whole message of a test that passed but uses a name that no type declares."""
    missing_package = _NEVER
    """Finds that a package is not installed. Group 1 is its name."""
    dependency_files: frozenset[str] = frozenset()
    """Names of the files from which each build picks its dependencies, with no install step."""
    containers: frozenset[str] = frozenset()
    """Types of node, such as a class body, whose children are compared one by one."""
    types: frozenset[str] = frozenset()
    """Types of node that only a compiler or a type checker reads."""
    reporting = _NEVER
    """Matches the start of a node, such as a `raise`, whose sentences are meant for people."""
    logging = _NEVER
    """Matches a statement that sets up a logger, or writes to standard error."""
    sizing = _NEVER
    """Matches the start of a call whose last argument only reserves memory."""

    # Templates of the probes that show whether a test gives some code anything to do.
    raises_before = "{0}"
    raises_if_true = "{0}"
    raises_if_false = "{0}"
    raises_if_unequal = ""
    """Evaluates to `{0}` if that equals `{1}`, and raises otherwise. Empty if that needs a type."""
    null = "null"

    def stubbed(self, old: Source | None, new: Source) -> Stubbed:
        """Return `old` with an empty stub for each name that only `new` declares.

        A test file is passed as both arguments, because some languages must edit it to accept
        stubs.
        """
        return Stubbed(old or Source(new.path, b""))

    def laid_over(self, old: Source | None, new: Source) -> Source | None:
        """Return `old` with the inline tests of `new`, such as doctests. None means no file."""
        return old

    def is_test_file(self, source: Source) -> bool | None:
        """Whether a file in which the runner found tests holds none of the product's code.

        None means that this is so for any file that declares a test.
        """
        return None

    def is_inert(self, node: Node) -> bool:
        """Whether no test could be asked to check a node: a comment, an import or a test."""
        return "comment" in node.type

    def aside(self, node: Node) -> Aside | None:
        """Why a node needs no test, though a change to it is worth a note."""
        if self.is_type(node):
            return "types"
        if self.is_logging(node):
            return "messages"
        if not node.is_named or not _STRING.fullmatch(node.type):
            return None
        if _VERSION.fullmatch(text(node)):
            return "version"
        is_reported = " " in text(node) and self._is_reported(node)
        return "messages" if is_reported or _is_prose(node) else None

    def is_type(self, node: Node) -> bool:
        return node.type in self.types

    def is_logging(self, node: Node) -> bool:
        """Whether a statement only logs. The operator table knows, as it leaves those unmutated."""
        if node.type != "expression_statement" or not self.table:
            return False
        return bool(self.logging.match(text(node)) or self.table.left_alone(node))

    def is_tuning(self, node: Node) -> bool:
        """Whether a node can only change the time or the memory that the code takes."""
        listed = node.parent
        if not listed or not listed.parent or not listed.type.startswith("argument"):
            return False
        return node == listed.named_children[-1] and bool(self.sizing.match(text(listed.parent)))

    def without_cast(self, node: Node) -> Node | None:
        """The expression inside a node that only tells the type checker something."""
        return None

    def _is_reported(self, string: Node) -> bool:
        for node in ancestors(string):
            if node.type.endswith(("block", "body", "statement_list")) or not node.parent:
                break
            if self.reporting.match(text(node)):
                return True
        return False


def _is_prose(string: Node) -> bool:
    """Whether a string is text for people: nearly all words, with three plain ones in a row."""
    pieces = [part for part in string.named_children if is_literal(part)] or [string]
    written = " ".join(map(text, pieces))
    words = re.sub(r"\\[nt]|%[a-z]|\{\w*\}", " ", written).split()
    symbols = sum(1 for word in words if _CODE.search(word))
    is_wordy = _PROSE.search(written) and symbols <= _MOST_CODE_IN_PROSE * len(words)
    return bool(is_wordy) and not _QUERY.search(text(string))


def is_literal(node: Node) -> bool:
    """Whether a node is a string, a part of one, a number or a boolean."""
    return node.is_named and bool(_LITERAL.fullmatch(node.type))


def dialect_of(path: str) -> Dialect:
    """A file that is not source gets the defaults."""
    language = find_language(path)
    return language.dialect() if language else Dialect()
