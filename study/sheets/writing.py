"""CSV in which no cell is a formula."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

Cell = str | bool | int | float | None

_FORMULA = re.compile(r"'*\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")
_CONTROL = re.compile("[\x00-\x1f\x7f\ud800-\udfff]+")


def to_csv(rows: Iterable[Sequence[Cell]]) -> bytes:
    """None is an empty cell. The BOM tells Excel that the text is UTF-8."""
    text = io.StringIO()
    csv.writer(text).writerows(map(_written, row) for row in rows)
    return text.getvalue().encode("utf-8-sig")


def unguarded(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def _written(cell: Cell) -> str:
    if isinstance(cell, str):
        # Where the delimiter is a semicolon, a spreadsheet starts a new cell after each one.
        parts = _CONTROL.sub(" ", cell).split(";")
        return ";".join(f"'{part}" if _FORMULA.match(part) else part for part in parts)
    return "" if cell is None else str(cell).lower()
