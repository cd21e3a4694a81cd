"""Which mutants hardly call for a test, judged by where their value goes.

They are still decided and scored. `check` tries them last, and does not show them.
"""

import re
from collections.abc import Iterator

from tree_sitter import Node

from ..core.model.mutation import Minor
from ..core.source import Source
from ..languages.dialect import dialect_of, is_literal
from ..languages.operators import operands
from ..languages.registry import language_for
from ..languages.syntax import ancestors, assignment_sides, descendants, text
from .mutant import Mutant
from .native import nodes_around

_BLOCKS = ("block", "body", "statement_list", "_case", "_default", "statement_group")
_BRANCHES = ("if_statement", "if_expression", "elif_clause", "else_clause")
_LOOPS = ("for_statement", "for_in_statement", "for_expression", "enhanced_for_statement")
_CALLS = ("call", "call_expression", "method_invocation", "new_expression")
_COMPARING = {"==", "!=", "===", "!==", "<", "<=", ">", ">=", "in", "not in", "is", "is not"}
_PLACEHOLDER = re.compile(r"%[-+#\d.(]*\w|\{[^{}]*\}")
_ERROR_TYPE = re.compile(r"(Error|Exception)\b")
_MOST_VARIABLES_FOLLOWED = 3


class MinorMutants:
    """For the mutants of one file."""

    def __init__(self, source: Source, root: Node) -> None:
        self._root, self._dialect = root, dialect_of(source.path)
        self._table = language_for(source.path).operators()

    def why(self, mutant: Mutant) -> Minor | None:
        around = nodes_around(self._root, self._table, mutant.edit)
        if any(map(self._dialect.is_tuning, around)) or _changes_nothing(mutant, around):
            return "no-effect"
        if mutant.operator == "drop-assignment":  # It is as if its value were changed.
            assignment = next((n for n in descendants(around[0]) if assignment_sides(n)), None)
            if assignment and (sides := assignment_sides(assignment)):
                around = [sides[1], *ancestors(sides[1])]
        edits_text = mutant.operator in ("string", "regex")
        return self._fate(around, False, edits_text, _MOST_VARIABLES_FOLLOWED)

    def _fate(self, around: list[Node], is_text: bool, is_fixed: bool, hops: int) -> Minor | None:
        """Follow a value outwards to its statement. `is_fixed` says that it is a literal's text."""
        inner, is_passed = None, False
        for node in around:
            if node.type.endswith(_BLOCKS):
                break
            if self._only_logs(node):
                return "logging"
            if _compares(node) or (inner and inner == node.child_by_field_name("index")):
                is_text = is_fixed = False
            elif _is_text(node):
                is_text = True
            elif node.type in _CALLS and not is_text:
                is_passed = True  # The callee may act on it.
            if is_text and self._reports(node, inner, is_fixed):
                return "message"
            if hops and not is_passed and (sides := assignment_sides(node)) and inner == sides[1]:
                fates = {
                    self._fate([use, *ancestors(use)], is_text, is_fixed, hops - 1)
                    for use in self._uses(sides[0])
                }
                return None if None in fates else max(filter(None, fates), default=None)
            inner = node
        return None

    def _reports(self, node: Node, inner: Node | None, is_fixed: bool) -> bool:
        """Whether a node makes an error or a help text of `inner`, one of its parts."""
        if inner is None or (node.type == "assert_statement" and inner == operands(node)[0]):
            return False
        written = (node.text or b"")[: inner.start_byte - node.start_byte + 1].decode(
            errors="replace"
        )
        if written.startswith("print("):  # What it computes is the program's result.
            return is_fixed
        if written.startswith("super"):
            bases = (
                text(part)
                for outer in ancestors(node)
                if outer.type.startswith("class")
                for part in operands(outer)[1:-1]
            )
            return any(map(_ERROR_TYPE.search, bases))
        return bool(self._dialect.reporting.match(written))

    def _only_logs(self, node: Node) -> bool:
        if self._dialect.is_logging(node):
            return True
        if node.type.endswith(_BLOCKS):
            parts = operands(node)
        elif node.type in (*_BRANCHES, *_LOOPS):
            fields = ("consequence", "alternative", "body")
            parts = [part for field in fields for part in node.children_by_field_name(field)]
            parts = parts or operands(node)
        else:
            parts = operands(node) if node.type == "expression_statement" else []
        return bool(parts) and all(map(self._only_logs, parts))

    def _uses(self, variable: Node) -> Iterator[Node]:
        """Where a function reads one of its own variables. Any other may be read anywhere."""
        function = next(filter(self._table.scope, ancestors(variable)), None)
        if variable.type != "identifier" or not function or "class" in function.type:
            return
        for node in descendants(function):
            if node.type.endswith("identifier") and node.text == variable.text:
                holder = next(n for n in ancestors(node) if n.type != "expression_list")
                if not (sides := assignment_sides(holder)) or sides[0] != node:
                    yield node


def _compares(node: Node) -> bool:
    is_operation = node.type.startswith(("binary", "comparison"))
    return is_operation and any(child.type in _COMPARING for child in node.children)


def _is_text(node: Node) -> bool:
    """Whether a node is a string, or puts values into one."""
    if "string" in node.type:
        return True
    parts = operands(node)
    if node.type.startswith("binary"):
        return any(map(_is_text, parts))
    if node.type.startswith("argument") and node.parent:
        receiver = operands(operands(node.parent)[0])[:1] or operands(node.parent)[:1]
        templates = [*parts[:1], *receiver]
        return any("string" in n.type and _PLACEHOLDER.search(text(n)) for n in templates)
    return False


def _changes_nothing(mutant: Mutant, around: list[Node]) -> bool:
    if mutant.operator == "boundary":
        return _is_clamp(around[1])
    if mutant.operator == "loop-control" and mutant.edit.replacement.startswith("continue"):
        return _only_sets_flags(around)
    return False


def _is_clamp(comparison: Node) -> bool:
    """Whether a comparison only chooses between its own operands, which agree at the boundary."""
    branch = next(n for n in ancestors(comparison) if n.type != "parenthesized_expression")
    compared = {text(operand) for operand in operands(comparison)}
    choices = [part for part in operands(branch) if not _holds(part, comparison)]
    if branch.type not in (*_BRANCHES, "conditional_expression", "ternary_expression"):
        return False
    chosen = [_unwrapped(choice) for choice in choices]
    if len(chosen) == 1 and (sides := assignment_sides(chosen[0])):
        is_plain = any(child.type == "=" for child in chosen[0].children)
        return is_plain and set(map(text, sides)) == compared
    return set(map(text, chosen)) == compared


def _only_sets_flags(around: list[Node]) -> bool:
    """Whether a `break` ends a search whose whole loop only tests items and stores constants."""
    loop = next((node for node in around if node.type in _LOOPS), None)
    body = loop and loop.child_by_field_name("body")
    branch = body and _unwrapped(body)
    if not loop or not branch or branch.type not in _BRANCHES:
        return False
    if any(node.child_by_field_name("alternative") for node in (loop, branch)):
        return False
    block = next(node for node in around if node.type.endswith(_BLOCKS))
    stores = [assignment_sides(_unwrapped(statement)) for statement in operands(block)[:-1]]
    is_constant = (sides and is_literal(_unwrapped(sides[1])) for sides in stores)
    return bool(stores) and all(is_constant)


def _unwrapped(node: Node) -> Node:
    """The only statement of a block, and the expression of a statement."""
    wrappers = (*_BLOCKS, "expression_statement", "else_clause", "return_statement", "_list")
    while node.type.endswith(wrappers) and len(operands(node)) == 1:
        node = operands(node)[0]
    return node


def _holds(outer: Node, inner: Node) -> bool:
    return outer.start_byte <= inner.start_byte and inner.end_byte <= outer.end_byte
