"""References to the library that are no use of it, each with the reason."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice

from tree_sitter import Node

from ...core.model.audit import Place
from ...core.source import Unreadable
from ...languages.syntax import ancestors
from ..extract.facts import Kind, Symbol
from ..link.program import Program
from ..state.ownership import Holding

_ONLY_NAMES = re.sub(rb"[^\w$]", b" ", bytes(range(256)))
_MOST = 10
_REASONS = (
    ("comment", "is named in a comment"),
    ("import", "is imported, which calls nothing"),
    ("type_annotation", "is used only as a type"),
    ("type", "is used only as a type"),
    ("string", "is named in a string"),
    ("template_string", "is named in a string"),
)


class Discounts:
    def __init__(self, program: Program, names: Iterable[str]) -> None:
        self._program = program
        self._names = {name.encode() for name in names if len(name) > 1}

    def of(self, holding: Holding) -> list[Place]:
        """In the demo first, and then in the tests."""
        program = self._program
        found: dict[tuple[str, int], Place] = {}
        for symbol in (*holding.code, *holding.units):
            for site in program.sites_of[symbol]:
                if program.in_demo(owner := site.step.owner):
                    note = f"{symbol.qualified_name} {self._why(symbol, owner)}"
                    place = program.place(site.step.file, site.at, note)
                    found.setdefault((place.file, place.line), place)
        for place in self._by_name(holding):
            found.setdefault((place.file, place.line), place)
        ordered = sorted(found.values(), key=lambda p: (p.file not in program.demo, p.file, p.line))
        return ordered[:_MOST]

    def files_that_mention(self, unit: Symbol) -> set[str]:
        """A name in lower case may be a mere word, and counts for nothing."""
        return set() if unit.name.islower() else set(self._files.get(unit.name, ()))

    def _why(self, symbol: Symbol, user: Symbol) -> str:
        if user not in self._program.live:
            return f"is used in {user.qualified_name}, which nothing reaches"
        return "is constructed, injected or listed, but never called"

    def _by_name(self, holding: Holding) -> Iterator[Place]:
        program = self._program
        for name in dict.fromkeys(symbol.name for symbol in named_parts(holding)):
            tested = set()
            for path, at in islice(self._occurrences(name), 4 * _MOST):
                if path in program.demo:
                    node = program.modules.tree(path).descendant_for_byte_range(at, at + 1)
                    if node and (reason := _reason(node)):
                        yield program.place(path, at, f"{name} {reason}")
                elif path not in tested:
                    tested.add(path)
                    yield program.place(path, at, f"{name} is used by a test, which does not count")

    def _occurrences(self, name: str) -> Iterator[tuple[str, int]]:
        word = re.escape(name.encode())
        for path in self._files.get(name, ()):
            data = self._program.project.source(path).data
            for found in re.finditer(rb"%b(?<![\w$]%b)(?![\w$])" % (word, word), data):
                yield path, found.start()

    @cached_property
    def _files(self) -> dict[str, list[str]]:
        """The files of the demo, and then the tests, in which each name stands."""
        program, found = self._program, defaultdict(list)
        for path in (*sorted(program.demo), *program.layout.tests):
            try:
                data = program.project.source(path).data
            except Unreadable:
                continue
            for name in self._names.intersection(data.translate(_ONLY_NAMES).split()):
                found[name.decode()].append(path)
        return found


def named_parts(holding: Holding) -> list[Symbol]:
    """What a user of the holding would name: its classes and its top-level functions."""
    functions = (s for s in holding.code if s.parent and s.parent.kind is Kind.MODULE)
    return [symbol for symbol in (*holding.units, *functions) if symbol.name]


def _reason(node: Node) -> str | None:
    kinds = [
        one.type.partition("_")[0] if "import" in one.type else one.type
        for one in (node, *ancestors(node))
    ]
    return next((reason for kind, reason in _REASONS if kind in kinds), None)
