"""The tables of parameters in a test's marks. Each row is a test of its own."""

from collections.abc import Callable, Iterator

from ...core.source import Edit
from ...languages.terms import Term
from ...languages.testcases import Case
from .literals import Change


class Tables:
    def __init__(self, case: Case, is_new: Callable[[int], bool]) -> None:
        """`is_new` tells whether the task added the line at an offset."""
        self.inputs: list[Term] = []
        """What a variant may change: the rows that the task added, and the other marks."""
        self._added: dict[Term, list[Term]] = {}
        for mark in case.marks:
            table = mark.arguments[-1] if mark.arguments else None
            if not (table and table.kind == "sequence" and table.parts):
                self.inputs.append(mark)
                continue
            added = [row for row in table.parts if is_new(row.start)] or list(table.parts)
            self.inputs += added
            # A list beside the table, such as pytest's `ids`, needs an item for every row.
            if not any(part.find("sequence") for part in mark.parts if part.kind == "keyword"):
                self._added[table] = added

    def cut_for(self, change: Change) -> Change:
        """The change, and the removal of the rows that would only repeat the original test."""
        return (*change, *self._removals(change))

    def _removals(self, change: Change) -> Iterator[Edit]:
        for table, added in self._added.items():
            changed = [row for row in added if any(row.start <= e.start < row.end for e in change)]
            kept = changed or added
            yield Edit(table.start + 1, kept[0].start, "")
            yield Edit(kept[-1].end, table.end - 1, ",")
