"""Terms for the rules on forged answers, in which choices and tables look alike in all languages.

Each language's `answers` module refines its product lowering, so that:

- a `switch` or `match` is a chain of `if`, and so is a conditional expression;
- an entry of a mapping is a `keyword` or the operator `:`, and starts where its key does;
- indexing is the operator `[]`, and a constant or static is an `assign`.
"""

import re
from collections.abc import Callable, Iterable, Sequence

from msgspec import Struct
from tree_sitter import Node

from ..core.source import Source
from .lowering import Lowering, group, made
from .terms import NOTHING, Term, operation

Arm = tuple[Sequence[Term], Sequence[Term]]
"""The values of a case, and its statements. A default has no values."""


class AnswerIdioms(Struct, frozen=True, kw_only=True):
    """Each pattern is for the whole dotted name of the language's or a library's API."""

    lower: Callable[[Source], Term]
    equality: dict[str, str]
    """The methods that decide equality, each with the literal by which it says "equal"."""
    wildcards: re.Pattern[str]
    """The values of test libraries that equal everything."""
    advances: re.Pattern[str]
    """Calls that move an iterator, a queue or a counter on."""
    stack: re.Pattern[str]
    """What tells a function who called it, or which test is running."""
    callers_code: re.Pattern[str]
    """What gives the source or the constants of a caller."""
    reads: re.Pattern[str]
    """Calls that read a file."""


def choice(node: Node, subject: Term, arms: Iterable[Arm]) -> Term:
    """Build a chain of `if`. With no subject, the values are conditions."""
    branches, default = [], NOTHING
    values: list[Term] = []
    for own, statements in arms:
        values += own
        if not own:
            default = group(statements)
        elif statements:  # A case with none falls through to the next.
            tests = [v if subject is NOTHING else operation("==", subject, v) for v in values]
            branches.append((operation("or", *tests), group(statements), values[0].start))
            values = []
    for condition, body, start in reversed(branches):
        default = group([Term("if", "", (condition, body, default), start, node.end_byte)])
    return default


def entry(key: Term, value: Term) -> Term:
    return Term("operator", ":", (key, value), key.start, value.end)


def indexing(lower: Lowering, node: Node, term: Term) -> Term:
    return made(node, "operator", "[]", term.parts)


def listed(lower: Lowering, node: Node, term: Term) -> Term:
    return made(node, "sequence", "tuple", term.parts)


def first_part(lower: Lowering, node: Node, term: Term) -> Term:
    return term.parts[0] if term.parts else term
