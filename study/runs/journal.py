"""An append-only log of a study's results, so that a killed study can resume exactly."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from ...core.disk import write_whole
from ...core.errors import UsageError
from ...core.model.study import StudyRun
from ..grading.task import digest_of
from .job import OWN_FAULT, Judged

_JOURNAL = "journal.jsonl"


class _Line(Struct, frozen=True):
    conditions: str
    row: StudyRun


class StudyJournal:
    """Reuses a run's last logged result, if it was judged with the same version and options."""

    def __init__(self, folder: Path, file: BinaryIO, conditions: str) -> None:
        self._folder, self._file, self._conditions = folder, file, conditions
        self._rows: dict[tuple[str, str, str], StudyRun] = {}
        file.seek(0)
        whole = 0
        for written in file:
            if written.endswith(b"\n"):
                whole += len(written)
                with suppress(msgspec.MsgspecError, UnicodeError):
                    line = msgspec.json.decode(written, type=_Line)
                    self._rows.pop(line.row.key, None)
                    if line.conditions == conditions:
                        self._rows[line.row.key] = line.row
        file.truncate(whole)

    def finished(self, row: StudyRun) -> StudyRun | None:
        """Return a reusable result. Runs that failed through no fault of theirs are redone."""
        found = self._rows.pop(row.key, None)
        if not found or not found.valid or found.digest != row.digest:
            return None
        return None if any(OWN_FAULT in why for why in found.not_evaluated.values()) else found

    def add(self, judged: Judged) -> StudyRun:
        row = judged.row
        if judged.report:
            # Its name covers all that it depends on, so no earlier line's report is overwritten.
            name = digest_of(row.key, row.digest, self._conditions)[:16]
            row = replace(row, report=f"reports/{name}.json")
            write_whole(self._folder / str(row.report), judged.report)
        self._file.write(msgspec.json.encode(_Line(self._conditions, row)) + b"\n")
        self._file.flush()
        os.fsync(self._file.fileno())
        return row


@contextmanager
def journal_in(folder: Path, conditions: str) -> Iterator[StudyJournal]:
    try:
        if folder.is_dir() and any(folder.iterdir()) and not (folder / _JOURNAL).exists():
            raise UsageError(f"--out {folder}: it holds files, and no study. Name a new folder.")
        folder.mkdir(parents=True, exist_ok=True)
        file = (folder / _JOURNAL).open("a+b")
    except OSError as error:
        raise UsageError(f"Cannot write {folder}: {error.strerror}. Check --out.") from None
    with file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UsageError(f"Another study is writing to {folder}. Wait for it.") from None
        (folder / "reports").mkdir(exist_ok=True)
        yield StudyJournal(folder, file, conditions)
