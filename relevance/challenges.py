"""The mutants that tests must kill before the code that a change wrote counts as pinned down.

A refactoring passes the tests with and without itself, so a mutant that only undoes a part of it
is bound to survive. Such a survivor counts only if no test gives that part anything to do: the
condition never has the other value, or the added call returns its argument as it was. A call that
replaces a loop need only be run: tests that do not miss it did not check the loop either.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

from tree_sitter import Node

from ..core.change import ChangedFile
from ..core.source import Edit
from ..languages.dialect import is_literal
from ..languages.operators import operands, replace
from ..languages.registry import language_for
from ..languages.syntax import ancestors, descendants, text
from ..mutate.mutant import Mutant
from ..mutate.native import enclosing_function
from .behaviour import BLOCKS
from .novelty import Novelty

HALT, UNDO = "halt", "undo"
"""The operators of the mutants that are made here. No catalogue has their ids."""
_OFTEN_EQUIVALENT = ("reverse", "swap-arguments", "swap-elements")
_EQUIVALENT_SWAPS = {("+", "|"), ("|", "+"), ("+=", "|="), ("|=", "+="), ("break", "continue")}
_LISTS = frozenset(
    {"argument_list", "arguments", "list", "array", "tuple", "set", "dictionary", "object"}
    | {"decorated_definition"}
)
_NO_EXPRESSIONS = ("statement", "definition", "declaration", "declarator", "clause", "item", "body")
_WRAPPER_DEPTH = 3


@dataclass(frozen=True)
class Challenge:
    mutant: Mutant
    unless: tuple[Mutant, ...] = ()
    """Probes. If tests kill them all, it does not matter that the mutant survives."""


class Challenges:
    """Those of one changed file, in source order."""

    def __init__(self, novelty: Novelty, file: ChangedFile, listed: Sequence[Mutant]) -> None:
        """`listed` are the catalogue's mutants on the file's changed lines."""
        self._novelty, self._file, self._listed = novelty, file, listed
        self._version = novelty.after[file]
        self._shapes, self._dialect = self._version.shapes, self._version.shapes.dialect
        self._new = [node for node in self._version.touched if self._is_new(node)]
        self._numbers = count()

    def __iter__(self) -> Iterator[Challenge]:
        found = [*self._from_the_catalogue(), *self._undoing()]
        by_edit = {one.mutant.edit: one for one in reversed([*found, *self._halting(found)])}
        return (by_edit[edit] for edit in sorted(by_edit))

    def _is_new(self, node: Node) -> bool:
        return self._novelty.is_new(self._version, node) and not any(
            map(self._dialect.is_tuning, (node, *ancestors(node)))
        )

    def _from_the_catalogue(self) -> Iterator[Challenge]:
        for mutant in self._listed:
            edit = mutant.edit
            swap = (self._shapes.source.slice(edit.start, edit.end), edit.replacement)
            node = self._subject(edit)
            equivalent = mutant.operator in _OFTEN_EQUIVALENT or swap in _EQUIVALENT_SWAPS
            if node and not equivalent and self._is_new(node):
                yield Challenge(mutant, tuple(self._probes(mutant, node)))

    def _subject(self, edit: Edit) -> Node | None:
        """The outermost node that an edit replaces, or the one that it inserts into."""
        node = self._shapes.root.descendant_for_byte_range(edit.start, edit.end)
        while node and node.parent and node.parent.type not in BLOCKS:
            same = node.parent.byte_range == node.byte_range and not is_literal(node)
            if not same and not is_literal(node.parent):
                break
            node = node.parent
        return node

    def _probes(self, mutant: Mutant, node: Node) -> Iterator[Mutant]:
        dialect, forced = self._dialect, mutant.edit.replacement.lower()
        if mutant.operator == "condition" and forced in ("true", "false"):
            template = dialect.raises_if_false if forced == "true" else dialect.raises_if_true
            yield self._mutant(replace(node, template.format(text(node))))
        elif mutant.operator == "drop-call" and self._replaces_several(node):
            yield self._mutant(replace(node, dialect.raises_before.format(text(node))))
        elif mutant.operator == "drop-assignment" and dialect.raises_if_unequal:
            assignment = operands(node)[0]
            target, value = (assignment.child_by_field_name(side) for side in ("left", "right"))
            if target and value and "=" in (child.type for child in assignment.children):
                yield self._mutant(self._comparing(value, target))
                yield self._mutant(replace(value, dialect.null))

    def _replaces_several(self, call: Node) -> bool:
        """Whether one call stands where its hunk had a loop, or several statements."""
        old, source = self._novelty.before.get(self._file), self._shapes.source
        hunks = (hunk for hunk in self._file.hunks if source.line_at(call.start_byte) in hunk.new)
        if not old or not (hunk := next(hunks, None)):
            return False
        gone = (node for node in old.touched if self._novelty.is_gone(old, node))
        before = [n for n in gone if old.shapes.source.line_at(n.start_byte) in hunk.old]
        after = [node for node in self._new if source.line_at(node.start_byte) in hunk.new]
        return sum(map(self._is_statement, before)) > 1 == sum(map(self._is_statement, after))

    def _undoing(self) -> Iterator[Challenge]:
        """Small edits to old code, for which the catalogue may have no mutant."""
        for node, former in self._novelty.former_literals(self._file):
            if self._is_new(node):
                yield Challenge(self._mutant(replace(node, former), UNDO))
        for node in self._new:
            if node.type in _LISTS:
                for item in filter(self._is_added, operands(node)):
                    yield Challenge(self._mutant(_removal(item), UNDO))
            elif inner := self._wrapped_by(node):
                probing = [self._comparing(node, inner)] if self._dialect.raises_if_unequal else []
                undone = self._mutant(replace(node, text(inner)), UNDO)
                yield Challenge(undone, tuple(map(self._mutant, probing)))

    def _is_added(self, item: Node) -> bool:
        """Whether it is all that is new in a call, a collection or the decorators of a function."""
        if item.type == "decorator":
            definition = item.parent and item.parent.child_by_field_name("definition")
            return bool(definition) and self._is_new(item) and not self._is_new(definition or item)
        matters = self._shapes.of(item) is not None and not self._dialect.is_tuning(item)
        return matters and self._was_there(item, None)

    def _wrapped_by(self, node: Node) -> Node | None:
        """The old expression that a new one was put around: `name`, for `name.strip()`."""
        if node.type in BLOCKS or node.type.endswith(_NO_EXPRESSIONS) or "jsx" in node.type:
            return None
        level = [node]
        for _ in range(_WRAPPER_DEPTH):
            level = [inner for outer in level for inner in outer.named_children]
            for inner in level:
                shape = self._shapes.of(inner)
                if self._novelty.is_old(shape) and self._was_there(node, shape):
                    return inner
        return None

    def _was_there(self, node: Node, shape: int | None) -> bool:
        """Whether the base had what surrounds a node, with this shape in the node's place."""
        for parent in ancestors(node):
            node, shape = parent, self._shapes.with_child(parent, node, shape)
            if parent.type not in (*_LISTS, "parenthesized_expression", "expression_list"):
                return parent.type not in BLOCKS and self._novelty.is_old(shape)
        return False

    def _halting(self, found: Sequence[Challenge]) -> Iterator[Challenge]:
        """A block whose last new statement has no mutant must still be run by a test."""
        last = {node.parent: node for node in self._new if self._is_statement(node)}
        statements, starts = set(last.values()), [one.mutant.edit.start for one in found]
        for node in last.values():
            mutated = any(node.start_byte <= start < node.end_byte for start in starts)
            if not mutated and statements.intersection(descendants(node)) == {node}:
                raising = self._dialect.raises_before.format(text(node))
                yield Challenge(self._mutant(replace(node, raising), HALT))

    def _is_statement(self, node: Node) -> bool:
        block = node.parent
        if not block or block.type not in BLOCKS or node.type in (*BLOCKS, "switch_label"):
            return False
        in_a_class = block.parent is not None and block.parent.type in self._dialect.containers
        return not in_a_class and node != block.child_by_field_name("value")

    def _comparing(self, node: Node, other: Node) -> Edit:
        return replace(node, self._dialect.raises_if_unequal.format(text(node), text(other)))

    def _mutant(self, edit: Edit, operator: str = "probe") -> Mutant:
        path, table = self._file.name, language_for(self._file.name).operators()
        function = enclosing_function(self._shapes.root, table, edit.start, edit.end)
        return Mutant(f"{path}:{next(self._numbers)}", path, edit, operator, function)


def _removal(item: Node) -> Edit:
    """With the comma after it, or else the one before."""
    after, before = item.next_sibling, item.prev_sibling
    if after and after.type == ",":
        return Edit(item.start_byte, after.end_byte, "")
    start = before.start_byte if before and before.type == "," else item.start_byte
    return Edit(start, item.end_byte, "")
