"""The runs of a study, from a table, from JSON lines, or from SWE-bench predictions."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...core.documents import json_document
from ...core.errors import UsageError
from ..sheets.reading import Row, Sheet, column_name, read_sheet, read_text
from ..sheets.values import name_key, names, numbers, run_name

_COLUMNS = ("run", "folder", "patch", "cost", "handoff", "hand_off")
_PREDICTION = {"instance_id": "task", "model_name_or_path": "arm"}
_INLINE = "model_patch"
_NO_TEXT = re.compile("[\0\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Entry:
    task: str
    arm: str
    run: str
    delivery: Path | bytes | None
    """A folder, a patch file, or the patch itself."""
    cost: float | None
    handoff: Path | None


def read_manifests(paths: Sequence[Path]) -> list[Entry]:
    """Runs with no number of their own are counted within their task and arm."""
    entries, counts = [], Counter[tuple[str, str]]()
    seen: dict[tuple[str, str, str], str] = {}
    for path in paths:
        is_json = path.suffix.lower() in (".json", ".jsonl", ".ndjson")
        sheet = _read_json(path) if is_json else read_sheet(path, ("task", "arm"), _COLUMNS)
        if not {"folder", "patch", _INLINE} & set(sheet.columns):
            raise UsageError(f"{path} has no column 'folder' or 'patch'. Add one of them.")
        columns = names(sheet, "arm"), numbers(sheet, "cost")
        for row, arm, cost in zip(sheet.rows, *columns, strict=True):
            for column in ("task", "arm", *_COLUMNS):
                if _NO_TEXT.search(row[column]):
                    raise row.error(f"'{column}' is not text. Save the file as UTF-8.")
            task = row.required("task")  # It names a folder, so it keeps its own spelling.
            pair = name_key(task), name_key(arm)
            counts[pair] += 1
            run = run_name(row) or str(counts[pair])
            name = *pair, run
            if name in seen:
                raise row.error(
                    f"run {run} of {task} in {arm} is also at {seen[name]}. Delete one, or give "
                    "each its own number."
                )
            seen[name] = row.where
            handoff = _path(path, row["handoff"] or row["hand_off"])
            amount = None if cost is None else float(cost)
            entries.append(Entry(task, arm, run, _delivery(path, row), amount, handoff))
    return entries


def _delivery(manifest: Path, row: Row) -> Path | bytes | None:
    if _INLINE in row.cells:
        return row[_INLINE].encode(errors="backslashreplace")
    if row["folder"] and row["patch"]:
        raise row.error("it has both a folder and a patch. Keep one of them.")
    return _path(manifest, row["folder"] or row["patch"])


def _path(manifest: Path, written: str) -> Path | None:
    if not written:
        return None
    path = manifest.parent / os.path.expanduser(written)
    return path if os.path.exists(path) else manifest.parent / written.replace("\\", "/")


def _read_json(path: Path) -> Sheet:
    rows = tuple(_row(where, record) for where, record in json_records(path))
    if not rows:
        raise UsageError(f"{path} has no runs. Add one object for each.")
    return Sheet(tuple({column: None for row in rows for column in row.cells}), rows)


def json_records(path: Path) -> Iterator[tuple[str, Any]]:
    """Each record with its place: from JSON lines, a list, or an object by `instance_id`."""
    text = read_text(path)
    try:
        document = json_document(text)
    except ValueError as error:
        if text.lstrip().startswith(("[", "{\n", "{\r")):
            raise UsageError(f"{path} is not valid JSON: {error}. Correct it.") from None
        yield from _lines(path, text)
        return
    if isinstance(document, dict) and all(isinstance(each, dict) for each in document.values()):
        document = [{"instance_id": name, **record} for name, record in document.items()]
    records = document if isinstance(document, list) else [document]
    yield from ((f"{path}, record {n}", record) for n, record in enumerate(records, 1))


def _lines(path: Path, text: str) -> Iterator[tuple[str, Any]]:
    # Not `splitlines`: a JSON string may hold U+2028 as it is.
    for number, line in enumerate(text.replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1):
        try:
            if line.strip():
                yield f"{path}, line {number}", json_document(line)
        except ValueError:
            raise UsageError(f"{path}, line {number}: it is not valid JSON. Correct it.") from None


def _row(where: str, record: Any) -> Row:
    if not isinstance(record, dict):
        raise UsageError(f"{where}: it is no object. Give each run as one, with task and arm.")
    cells = {}
    for key, value in record.items():
        column, text = column_name(key), "" if value is None else str(value)
        if (column := _PREDICTION.get(column, column)) in ("task", "arm", _INLINE, *_COLUMNS):
            cells[column] = text if column == _INLINE else text.strip()
    return Row(where, cells)
