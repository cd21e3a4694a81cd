"""Telling the code that a change wrote from code that it only moved, indented or renamed."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property

from tree_sitter import Node

from ..core.change import ChangedFile
from ..core.source import Source
from ..languages.dialect import dialect_of, is_literal
from ..languages.syntax import ancestors, descendants, parse, text
from .behaviour import Shapes
from .sides import Sides

_LONGEST_ALIGNED = 2000
"""The limit in tokens for aligning a hunk, which takes quadratic time."""
_USES = ("attribute", "method_invocation", "keyword_argument", "scoped_identifier")


@dataclass(frozen=True)
class Version:
    """One side of a changed file."""

    shapes: Shapes
    lines: frozenset[int]
    """The lines that the change removed from this side, or wrote on it."""

    @cached_property
    def touched(self) -> list[Node]:
        return [node for node in self.shapes if self.touches(node)]

    def touches(self, node: Node) -> bool:
        return not self.lines.isdisjoint(lines_of(self.shapes.source, node))


class Novelty:
    def __init__(self, sides: Sides) -> None:
        self._swaps = {file: list(_swapped_tokens(sides, file)) for file in sides.code}
        renamed = {
            text(new): text(old)
            for file, pairs in self._swaps.items()
            for old, new in pairs
            if _is_renamed(old, new, dialect_of(file.name).containers)
        }
        self.before = {
            file: _version(source, renamed, [hunk.old for hunk in file.hunks])
            for file in sides.reverted
            if (source := sides.old(file))
        }
        self.after = {
            file: _version(source, renamed, [hunk.new for hunk in file.hunks])
            for file in sides.code
            if (source := sides.new(file))
        }
        self._removed, self._written = _count(self.before.values()), _count(self.after.values())
        self._units = Counter(u for old in self.before.values() for u in old.shapes.units())

    def alters(self, file: ChangedFile) -> bool:
        """Whether a definition changed. Moving, renaming or removing a whole one does not count."""
        return bool(Counter(self.after[file].shapes.units()) - self._units)

    def is_old(self, shape: int | None) -> bool:
        return shape in self._removed

    def is_new(self, version: Version, node: Node) -> bool:
        shape = version.shapes.of(node)
        if shape is None or not version.touches(node):
            return False
        if is_literal(node) and self._written[shape] <= self._removed[shape]:
            return False  # It may have been given a name, or have moved into a table.
        if is_literal(node) or not node.is_named:
            return node.parent is None or not self.is_old(version.shapes.of(node.parent))
        return not self.is_old(shape)

    def is_gone(self, version: Version, node: Node) -> bool:
        return version.shapes.of(node) not in self._written

    def former_literals(self, file: ChangedFile) -> Iterator[tuple[Node, str]]:
        """Yield each literal that replaced another, with the text of the old one."""
        root = self.after[file].shapes.root
        for old, new in self._swaps[file]:
            same = root.named_descendant_for_byte_range(new.start_byte, new.end_byte)
            if same and is_literal(new) and _place(old) == _place(new):
                yield same, text(old)


def lines_of(source: Source, node: Node) -> range:
    last = source.line_at(max(node.start_byte, node.end_byte - 1))
    return range(source.line_at(node.start_byte), last + 1)


def _version(source: Source, renamed: dict[str, str], hunks: Sequence[range]) -> Version:
    return Version(Shapes(source, renamed), frozenset(line for hunk in hunks for line in hunk))


def _count(versions: Iterable[Version]) -> Counter[int | None]:
    return Counter(one.shapes.of(node) for one in versions for node in one.touched)


def _swapped_tokens(sides: Sides, file: ChangedFile) -> Iterator[tuple[Node, Node]]:
    """Yield the names and literals of a file that were replaced one for one."""
    old, new = sides.old(file), sides.new(file)
    if not old or not new:
        return
    before, after = _tokens(old), _tokens(new)
    for hunk in file.hunks:
        gone = [token for line in hunk.old for token in before.get(line, ())]
        come = [token for line in hunk.new for token in after.get(line, ())]
        if max(len(gone), len(come)) > _LONGEST_ALIGNED:
            continue
        aligned = SequenceMatcher(None, list(map(text, gone)), list(map(text, come)), False)
        for action, start, end, new_start, new_end in aligned.get_opcodes():
            if action == "replace" and end - start == new_end - new_start:
                yield from zip(gone[start:end], come[new_start:new_end], strict=True)


def _tokens(source: Source) -> dict[int, list[Node]]:
    by_line: dict[int, list[Node]] = {}
    for node in descendants(parse(source)):
        if not node.named_child_count and not node.is_extra:
            by_line.setdefault(source.line_at(node.start_byte), []).append(node)
    return by_line


def _place(token: Node) -> list[str]:
    return [token.type, *(node.type for node in list(ancestors(token))[:2])]


def _is_renamed(old: Node, new: Node, containers: frozenset[str]) -> bool:
    """Whether this binds a renamed name: neither version of the definition uses both names."""
    if not (new.type.endswith("identifier") and _place(old) == _place(new) and _binds(new)):
        return False
    return not _mentions(old, text(new), containers) and not _mentions(new, text(old), containers)


def _binds(name: Node) -> bool:
    parent = name.parent
    if parent is None:
        return False
    if name == parent.child_by_field_name("name"):
        return parent.type not in _USES
    if "parameter" in parent.type or "pattern" in parent.type:
        return name != parent.child_by_field_name("value")
    if name in (parent.child_by_field_name(field) for field in ("left", "pattern")):
        return not parent.type.startswith(("binary", "boolean"))
    # The last part of `self.total`, or one of `a, b`, on the left of an assignment.
    last = name == parent.named_children[-1] or parent.type == "expression_list"
    return last and not parent.type.startswith(("subscript", "index")) and _binds(parent)


def _mentions(token: Node, name: str, containers: frozenset[str]) -> bool:
    outermost_first = reversed(list(ancestors(token)))
    unit = next((node for node in outermost_first if node.type not in containers), token)
    # A variable and an attribute with the same name are different things.
    return any(
        text(node) == name and _is_member(node) == _is_member(token)
        for node in descendants(unit)
        if node.type.endswith("identifier")
    )


def _is_member(name: Node) -> bool:
    return name.prev_sibling is not None and name.prev_sibling.type == "."
