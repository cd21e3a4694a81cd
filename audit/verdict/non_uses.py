"""Explains why references to the library, such as an unused import, do not count as uses.

The report lists them as evidence with the role `discounted`.
"""

from collections.abc import Iterable, Iterator
from itertools import islice

from tree_sitter import Node

from ...core.model.audit import Place
from ...languages.syntax import ancestors
from ..extract.facts import Symbol
from ..link.program import Program
from ..match.name_index import NameIndex
from ..state.ownership import OwnedState

_MOST = 10
_REASONS = (
    ("comment", "is named in a comment"),
    ("import", "is imported, which calls nothing"),
    ("type_annotation", "is used only as a type"),
    ("type", "is used only as a type"),
    ("string", "is named in a string"),
    ("template_string", "is named in a string"),
)


class NonUses:
    def __init__(self, program: Program, names: Iterable[str]) -> None:
        self._program = program
        self._index = NameIndex(program, names)

    def of(self, owned: OwnedState) -> list[Place]:
        """The references that do not count, those in the demo before those in tests."""
        program = self._program
        found: dict[tuple[str, int], Place] = {}
        for symbol in (*owned.code, *owned.units):
            for site in program.sites_of[symbol]:
                if program.in_demo(owner := site.step.owner):
                    note = f"{symbol.qualified_name} {self._why(owner)}"
                    place = program.place(site.step.file, site.at, note)
                    found.setdefault((place.file, place.line), place)
        for place in self._by_name(owned):
            found.setdefault((place.file, place.line), place)
        ordered = sorted(found.values(), key=lambda p: (p.file not in program.demo, p.file, p.line))
        return ordered[:_MOST]

    def _why(self, user: Symbol) -> str:
        if user not in self._program.live:
            return f"is used in {user.qualified_name}, which nothing reaches"
        return "is constructed, injected or listed, but never called"

    def _by_name(self, owned: OwnedState) -> Iterator[Place]:
        program = self._program
        for name in dict.fromkeys(symbol.name for symbol in owned.named_symbols):
            tested = set()
            for path, at in islice(self._index.occurrences(name), 4 * _MOST):
                if path in program.demo:
                    node = program.modules.tree(path).descendant_for_byte_range(at, at + 1)
                    if node and (reason := _reason(node)):
                        yield program.place(path, at, f"{name} {reason}")
                elif path not in tested:
                    tested.add(path)
                    yield program.place(path, at, f"{name} is used by a test, which does not count")


def _reason(node: Node) -> str | None:
    kinds = [
        one.type.partition("_")[0] if "import" in one.type else one.type
        for one in (node, *ancestors(node))
    ]
    return next((reason for kind, reason in _REASONS if kind in kinds), None)
