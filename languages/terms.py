"""Terms: one small syntax tree for all languages, so that each lint rule is written once."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal

from msgspec import Struct

Kind = Literal[
    "name",
    "string",
    "number",
    "constant",  # true, false, null or undefined
    "import",  # the module that `text` names, as a value
    "fixture",  # the value of a parameter that the runner fills from another file
    "attribute",  # owner
    "call",  # callee, *arguments
    "keyword",  # value: a named argument, or an entry of a mapping
    "sequence",  # *items
    "mapping",  # *entries
    "operator",  # *operands
    "assign",  # target, value; `text` is ":=" where it declares
    "function",  # decorators, parameters, body
    "class",  # decorators, bases, body
    "block",  # *statements
    "if",  # condition, then, otherwise
    "loop",  # target, what is iterated or tested, body
    "try",  # body, handlers, else, finally
    "handler",  # what is caught, its name, body
    "with",  # managers, body
    "return",
    "raise",
    "assert",  # claim, *message
    "other",  # `text` is the grammar's own name for it
]

_SCALARS = ("string", "number", "constant")
_CHAINED, _CHAINING = ("attribute", "call"), ("await", "[]")
"""The kinds and the operators whose first part continues a chain."""
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")


class Term(Struct, frozen=True, eq=False, gc=False):
    """`Kind` lists the `parts` of each kind. `start` and `end` are offsets into `Source.data`."""

    kind: Kind
    text: str = ""
    parts: tuple["Term", ...] = ()
    start: int = 0
    end: int = 0

    def walk(self) -> Iterator["Term"]:
        """This term and all within it, in source order."""
        pending = [self]
        while pending:
            term = pending.pop()
            yield term
            pending += term.parts[::-1]

    def find(self, *kinds: Kind) -> list["Term"]:
        """The terms of `walk` that are of these kinds. It is hot, so it repeats that loop."""
        found, pending = [], [self]
        while pending:
            term = pending.pop()
            if term.kind in kinds:
                found.append(term)
            if term.parts:
                pending += term.parts[::-1]
        return found

    def holds(self, other: "Term") -> bool:
        """Whether another term of the same file lies within this one."""
        return self.start <= other.start and other.end <= self.end

    def is_operator(self, *operators: str) -> bool:
        return self.kind == "operator" and self.text in operators

    @property
    def shape(self) -> str:
        """A key shared by terms that differ only in layout, comments, quotes and brackets."""
        return " ".join(f"{term.kind}:{term.text}:{len(term.parts)}" for term in self.walk())

    @property
    def links(self) -> list["Term"]:
        """The steps of a chain such as `a.b(c).d`, from `a` outwards."""
        links = [term := self]
        while term.kind in _CHAINED or (term.kind == "operator" and term.text in _CHAINING):
            links.append(term := term.parts[0])
        return links[::-1]

    @property
    def path(self) -> tuple[str, ...]:
        """The names in a chain: `a.b(c).d` gives a, b and d. The first is "" if it is no name."""
        names, term = [], self
        while term.kind in _CHAINED or (term.kind == "operator" and term.text in _CHAINING):
            if term.kind == "attribute":
                names.append(term.text)
            term = term.parts[0]
        names.append(term.text if term.kind in ("name", "import") else "")
        return tuple(names[::-1])

    @property
    def dotted(self) -> str:
        return ".".join(self.path)

    @property
    def name(self) -> str:
        """The last name of a chain, which for a call is what it calls."""
        term = self
        while term.kind == "call" or (term.kind == "operator" and term.text in _CHAINING):
            term = term.parts[0]
        return term.text if term.kind in ("attribute", "name", "import") else ""

    @property
    def arguments(self) -> tuple["Term", ...]:
        """The positional arguments of a call."""
        given = self.parts[1:] if self.kind == "call" else ()
        return tuple(part for part in given if part.kind != "keyword")

    def keyword(self, name: str) -> "Term | None":
        found = (part for part in self.parts if part.kind == "keyword" and part.text == name)
        return next((part.parts[0] for part in found), None)

    @property
    def body(self) -> "Term":
        """The body of a function, class, loop, handler or `with`."""
        return self.parts[-1]

    @property
    def is_literal(self) -> bool:
        """Whether the value is written out in full."""
        if self.kind in ("sequence", "mapping", "keyword") or self.is_operator(":"):
            return all(part.is_literal for part in self.parts)
        return self.kind in _SCALARS

    @property
    def truth(self) -> bool | None:
        """The truth value of a literal number, string or constant, or None for any other term."""
        if self.kind not in _SCALARS:
            return None
        if self.kind == "string":
            return bool(self.text)
        return self.text not in ("false", "null", "undefined", "0", "0.0")


NOTHING = Term("block")


def operation(operator: str, *operands: Term) -> Term:
    return Term("operator", operator, operands)


def negation(term: Term) -> Term:
    return term.parts[0] if term.is_operator("not") else operation("not", term)


@lru_cache(maxsize=4096)
def words(text: str) -> str:
    """Split identifiers or prose into lower-case words: `doesNot_raise` gives "does not raise"."""
    return " ".join(_WORD.findall(re.sub("['\u2019]", "", text))).lower()
