"""Terms for the product's source, in which results, failures and data look alike in all languages.

Each language's `product` module refines its test lowering, so that:

- every way of handling a failure is a `try`. A handler that catches everything names no type, and
  a `try` that is an expression has the text `EXPRESSION`;
- returning an error is a `raise`, and returning success with no value returns the constant `OK`;
- a record of any type is a `mapping`, and a list of any type is a `sequence`;
- a method lies in a `class`, and its receiver is not among its parameters;
- an asynchronous function has the mark `ASYNC`, and waiting for a timer is the operator `WAIT`.
"""

import re
from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace
from tree_sitter import Node

from ..core.source import Source
from .lowering import group, made
from .terms import NOTHING, Term

EXPRESSION, OK, ASYNC, WAIT = "expression", "ok", "async", "wait"


class ProductIdioms(Struct, frozen=True, kw_only=True):
    """Each pattern is for the whole dotted name of a call to the language's or a library's API."""

    lower: Callable[[Source], Term]
    logs: re.Pattern[str]
    random_numbers: re.Pattern[str]
    clocks: re.Pattern[str]
    wrappers: re.Pattern[str]
    """Calls that stand for their first argument, such as a response made from its body."""
    unimplemented: re.Pattern[str]
    """The errors that the language keeps for code that is not written."""
    inheritance: bool
    """Whether a class may leave a method to subclasses without declaring so."""


def with_part(term: Term, index: int, part: Term) -> Term:
    return replace(term, parts=(*term.parts[:index], part, *term.parts[index + 1 :]))


def marked_async(function: Term) -> Term:
    marks = (*function.parts[0].parts, Term("other", ASYNC))
    return with_part(function, 0, replace(function.parts[0], parts=marks))


def attempt(node: Node, tried: Term, error: Term, handling: Term, label: str = "") -> Term:
    """Build a `try` whose one handler catches everything."""
    handler = Term("handler", "", (NOTHING, error, handling), handling.start, handling.end)
    return made(node, "try", label, [tried, group([handler]), NOTHING, NOTHING])


def widened(handler: Term, root_errors: tuple[str, ...]) -> Term:
    """Drop the type that a handler names, if that type covers all errors."""
    catches_all = any(name.text in root_errors for name in handler.parts[0].find("name"))
    return with_part(handler, 0, NOTHING) if catches_all else handler


def record(node: Node, values: list[Term]) -> Term:
    """Build a mapping. A value with no key is keyed by its position."""
    entries = (
        one if one.kind == "keyword" else Term("keyword", str(at), (one,), one.start, one.end)
        for at, one in enumerate(values)
    )
    return made(node, "mapping", parts=entries)
