"""The mutants that the tests must kill for a change to count as a tested refactoring.

A refactoring passes the tests both before and after, so a mutant that only undoes part of it always
survives. Such a mutant comes with probes, which are edits that raise an error when the new code has
an effect: when the condition takes its other value, or when an added call changes its argument. The
survivor counts against the change only if a probe survives too. A call that replaces a loop only
has to be run, since tests that pass without it did not check the loop either.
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

RAISE, UNDO = "halt", "undo"
"""The operators of the mutants that are made here. `deadload show` cannot find these mutants."""
_OFTEN_EQUIVALENT = ("regex", "reverse", "swap-arguments", "swap-elements")
_EQUIVALENT_SWAPS = {("+", "|"), ("|", "+"), ("+=", "|="), ("|=", "+="), ("break", "continue")}
_LISTS = frozenset(
    {"argument_list", "arguments", "list", "array", "tuple", "set", "dictionary", "object"}
    | {"decorated_definition"}
)
_NO_EXPRESSIONS = ("statement", "definition", "declaration", "declarator", "clause", "item", "body")
_WRAPPER_DEPTH = 3


@dataclass(frozen=True)
class RequiredMutant:
    mutant: Mutant
    unless: tuple[Mutant, ...] = ()
    """Its probes. If the tests kill all of them, the mutant is allowed to survive."""


class RequiredMutants:
    """The required mutants of one changed file, in source order."""

    def __init__(self, novelty: Novelty, file: ChangedFile, listed: Sequence[Mutant]) -> None:
        """`listed` are the catalogue's mutants on the file's changed lines."""
        self._novelty, self._file, self._listed = novelty, file, listed
        self._version = novelty.after[file]
        self._shapes, self._dialect = self._version.shapes, self._version.shapes.dialect
        self._new = [node for node in self._version.touched if self._is_new(node)]
        self._numbers = count()

    def __iter__(self) -> Iterator[RequiredMutant]:
        found = [*self._from_the_catalogue(), *self._undoing()]
        by_edit = {one.mutant.edit: one for one in reversed([*found, *self._raising(found)])}
        return (by_edit[edit] for edit in sorted(by_edit))

    def _is_new(self, node: Node) -> bool:
        return self._novelty.is_new(self._version, node) and not any(
            map(self._dialect.is_tuning, (node, *ancestors(node)))
        )

    def _from_the_catalogue(self) -> Iterator[RequiredMutant]:
        for mutant in self._listed:
            edit = mutant.edit
            swap = (self._shapes.source.slice(edit.start, edit.end), edit.replacement)
            node = self._subject(edit)
            equivalent = mutant.operator in _OFTEN_EQUIVALENT or swap in _EQUIVALENT_SWAPS
            if node and not equivalent and self._is_new(node):
                yield RequiredMutant(mutant, tuple(self._probes(mutant, node)))

    def _subject(self, edit: Edit) -> Node | None:
        """Return the outermost node that an edit replaces, or the one that it inserts into."""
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

    def _undoing(self) -> Iterator[RequiredMutant]:
        """Yield mutants that undo small edits to old code, which the catalogue may not cover."""
        for node, former in self._novelty.former_literals(self._file):
            if self._is_new(node):
                yield RequiredMutant(self._mutant(replace(node, former), UNDO))
        for node in self._new:
            if node.type in _LISTS:
                for item in filter(self._is_added, operands(node)):
                    yield RequiredMutant(self._mutant(_removal(item), UNDO))
            elif inner := self._wrapped_by(node):
                probing = [self._comparing(node, inner)] if self._dialect.raises_if_unequal else []
                undone = self._mutant(replace(node, text(inner)), UNDO)
                yield RequiredMutant(undone, tuple(map(self._mutant, probing)))

    def _is_added(self, item: Node) -> bool:
        """Whether an argument, element or decorator is the only new part of its parent."""
        if item.type == "decorator":
            definition = item.parent and item.parent.child_by_field_name("definition")
            return bool(definition) and self._is_new(item) and not self._is_new(definition or item)
        matters = self._shapes.of(item) is not None and not self._dialect.is_tuning(item)
        return matters and self._was_there(item, None)

    def _wrapped_by(self, node: Node) -> Node | None:
        """Return the old expression that a new one wraps, such as `name` in `name.strip()`."""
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
        """Whether the base had the same enclosing expression, with `shape` in the node's place."""
        for parent in ancestors(node):
            node, shape = parent, self._shapes.with_child(parent, node, shape)
            if parent.type not in (*_LISTS, "parenthesized_expression", "expression_list"):
                return parent.type not in BLOCKS and self._novelty.is_old(shape)
        return False

    def _raising(self, found: Sequence[RequiredMutant]) -> Iterator[RequiredMutant]:
        """Make a block's last new statement raise if it has no mutant, to see if it is run."""
        last = {node.parent: node for node in self._new if self._is_statement(node)}
        statements, starts = set(last.values()), [one.mutant.edit.start for one in found]
        for node in last.values():
            mutated = any(node.start_byte <= start < node.end_byte for start in starts)
            if not mutated and statements.intersection(descendants(node)) == {node}:
                raising = self._dialect.raises_before.format(text(node))
                yield RequiredMutant(self._mutant(replace(node, raising), RAISE))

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
    """Remove a list item with the comma after it, or else with the comma before it."""
    after, before = item.next_sibling, item.prev_sibling
    if after and after.type == ",":
        return Edit(item.start_byte, after.end_byte, "")
    start = before.start_byte if before and before.type == "," else item.start_byte
    return Edit(start, item.end_byte, "")
