"""Source files, with the mutants that the tests miss beneath their lines."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from ...core.model.item import Item
from ...core.model.mutation import MISSED, MutantResult, Mutation
from ...core.source import Source
from ..sources import Sources
from .highlighting import Highlighter, Line

_CONTEXT = 80
"""The characters shown on each side of an edit, so that a minified line is not repeated whole."""


@dataclass(frozen=True)
class Listing:
    index: int
    path: str
    source: Source | None
    highlighted: list[Line]
    survivors: dict[int, list[MutantResult]]
    cited: set[int]

    @property
    def missed(self) -> int:
        return sum(map(len, self.survivors.values()))

    @property
    def marked(self) -> set[int]:
        """The lines that can be linked to."""
        return {n for n in {*self.survivors, *self.cited} if not self.source or self._has(n)}

    def anchor(self, number: int) -> str:
        return f"f{self.index}-{number}"

    def lines(self) -> list[tuple[int, Line]]:
        """Without the source, only the marked lines, and no text for them."""
        if self.source is None:
            return [(number, []) for number in sorted(self.marked)]
        return list(enumerate(self.highlighted, 1))

    def edit(self, mutant: MutantResult) -> tuple[str, str, str, str]:
        """Return the text before the edit, the old text, the new text, and the text after it."""
        new = _one_line(mutant.replacement)
        if not (self.source and self._has(mutant.line) and self._has(mutant.end_line)):
            return "", "", new, ""
        first, last = self.source.line(mutant.line), self.source.line(mutant.end_line)
        start, end = mutant.column - 1, mutant.end_column - 1
        old = first[start:end] if mutant.line == mutant.end_line else f"{first[start:]} …"
        return first[:start].lstrip()[-_CONTEXT:], old, new, last[end : end + _CONTEXT]

    def _has(self, number: int) -> bool:
        return self.source is not None and 0 < number <= self.source.line_count


def listings(
    mutation: Mutation | None, items: Iterable[Item], sources: Sources, code: Highlighter
) -> list[Listing]:
    """Each file that has a survivor, or a line that an item points to."""
    survivors: dict[str, dict[int, list[MutantResult]]] = defaultdict(dict)
    for mutant in mutation.mutants if mutation else ():
        if mutant.status in MISSED:
            survivors[mutant.file].setdefault(mutant.line, []).append(mutant)
    cited: dict[str, set[int]] = defaultdict(set)
    for item in items:
        if item.file and item.line and sources.get(item.file):
            cited[item.file].add(item.line)
    files = {path: sources.get(path) for path in sorted({*survivors, *cited})}
    return [
        Listing(n, path, source, code.lines(source) if source else [], survivors[path], cited[path])
        for n, (path, source) in enumerate(files.items())
    ]


def _one_line(code: str) -> str:
    first, *rest = code.split("\n")
    return f"{first.rstrip()} …" if rest else first
