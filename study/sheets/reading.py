"""Finding the table in a file: its encoding, its delimiter, and the row that names its columns."""

import csv
import io
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import webencodings
from pygments.util import guess_decode

from ...core.disk import read_input
from ...core.errors import UsageError
from .writing import unguarded

_DELIMITERS = ",;\t|"
_ROWS_ABOVE_HEADER = 30
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@dataclass(frozen=True)
class Row:
    where: str
    """The file and line, for a message."""
    cells: Mapping[str, str]

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    def error(self, problem: str) -> UsageError:
        return UsageError(f"{self.where}: {problem}")

    def required(self, column: str) -> str:
        if not self[column]:
            raise self.error(f"'{column}' is empty. Fill it in, or delete the row.")
        return self[column]


@dataclass(frozen=True)
class Sheet:
    columns: tuple[str, ...]
    rows: tuple[Row, ...]
    delimiter: str = ","


def column_name(heading: str) -> str:
    """`Mutation score` and `mutation_score` are one column, and so are `Cost (USD)` and `cost`."""
    bare = re.sub(r"(?<=\S)\s*[(\[].*[)\]]$", "", heading.strip(" \t\xa0\ufeff:*"))
    return re.sub(r"[\s_-]+", "_", bare.casefold())


def read_text(path: Path) -> str:
    raw = read_input(path)
    if raw.startswith(_WORKBOOKS):
        raise UsageError(f"{path} is a workbook or an archive. Save its table as CSV.")
    # webencodings reads "latin1" as Windows-1252, which is what Excel calls plain CSV.
    text: str = webencodings.decode(raw, guess_decode(raw)[1], "replace")[0]
    return text


def read_sheet(path: Path, required: Collection[str], optional: Collection[str] = ()) -> Sheet:
    """The header is the first row that has the `required` columns. What is above it is a title."""
    text = read_text(path).rstrip("\x1a")
    delimiter, start, columns = _header(path, text, required)
    for column in (*required, *optional):
        if columns.count(column) > 1:
            raise UsageError(f"{path}, line {start}: two columns are '{column}'. Rename one.")
    rows = []
    for number, cells in _records(path, text, delimiter):
        if number <= start or not any(cells) or tuple(map(column_name, cells)) == columns:
            continue
        row = Row(f"{path}, line {number}", dict(zip(columns, cells, strict=False)))
        if any(cells[len(columns) :]):
            raise row.error(
                f"it has {len(cells)} cells under {len(columns)} columns. "
                f"Put quotes around a value that holds '{delimiter}'."
            )
        rows.append(row)
    if not rows:
        raise UsageError(f"{path} has no rows under its header. Add one row for each run.")
    return Sheet(columns, tuple(rows), delimiter)


def _header(path: Path, text: str, required: Collection[str]) -> tuple[str, int, tuple[str, ...]]:
    nearest: tuple[str, ...] = ()
    for delimiter in _DELIMITERS:
        with suppress(UsageError):
            for number, cells in _records(path, text, delimiter):
                columns = tuple(map(column_name, cells))
                if set(required) <= set(columns):
                    return delimiter, number, columns
                nearest = max(nearest, columns, key=lambda row: len(set(required) & set(row)))
                if number > _ROWS_ABOVE_HEADER:
                    break
    if not nearest:
        raise UsageError(f"{path} has no row of headings. Start it with: {','.join(required)}")
    lacking = next(column for column in required if column not in nearest)
    raise UsageError(
        f"{path} has no column '{lacking}', only {', '.join(filter(None, nearest))[:300]}. "
        "Add it, or correct the name."
    )


def _records(path: Path, text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    number = 1
    try:
        for cells in reader:
            if _leaves_a_quote_open(cells, text):
                raise csv.Error("a quote is never closed")
            yield number, [unguarded(cell.strip().strip("\0\ufeff\u200b")) for cell in cells]
            number = reader.line_num + 1
    except csv.Error as error:
        raise UsageError(f"{path}, line {number}: {error}. Correct its quotes.") from None


def _leaves_a_quote_open(cells: list[str], text: str) -> bool:
    """The reader takes the rest of the file for one cell, and would lose those rows in silence."""
    return bool(cells) and "\n" in cells[-1] and text.endswith(f'"{cells[-1]}')
