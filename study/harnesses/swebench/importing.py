"""Writing a task for each SWE-bench record."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

import msgspec

from ....core.disk import write_whole
from ....core.errors import UsageError
from ....core.settings import suggestion
from ...grading.task import TASK_FILE
from .records import Record, command_of

_FIELD = re.compile(r"\{(\w*)\}")
_MARK = 'conventions = "swe-bench"'


@dataclass(frozen=True)
class Environments:
    """Where each instance's parts are. Each of these may hold fields, such as `{version}`."""

    checkout: str
    python: str
    build: str | None = None


def import_records(
    records: Iterable[Record], chosen: Collection[str], environments: Environments, out: Path
) -> list[Path]:
    """Return the tasks' folders. Nothing is written unless every chosen record makes a task."""
    every = list(records)
    counts = Counter(record.instance_id for record in every)
    if not counts:
        raise UsageError("There are no records. Give the data set as JSON or as JSON lines.")
    for name in chosen or counts:
        if name not in counts:
            raise UsageError(f"No record has the instance_id '{name}'. Check --instance.")
        if counts[name] > 1:
            raise UsageError(f"{counts[name]} records have the instance_id '{name}'. Keep one.")
    tasks = {
        out / record.instance_id: _files(record, environments, out / record.instance_id)
        for record in every
        if not chosen or record.instance_id in chosen
    }
    try:
        for folder in filter(_holds_other_files, tasks):
            raise UsageError(f"{folder} holds files, and no imported task. Name another --out.")
        for folder, files in tasks.items():
            folder.mkdir(parents=True, exist_ok=True)
            for name, text in files.items():
                write_whole(folder / name, text.encode())
    except OSError as error:
        raise UsageError(f"Cannot write {error.filename}: {error.strerror}. Check --out.") from None
    return list(tasks)


def _holds_other_files(folder: Path) -> bool:
    if (folder / TASK_FILE).is_file():
        return _MARK.encode() not in (folder / TASK_FILE).read_bytes()
    return folder.is_dir() and any(folder.iterdir())


def _files(record: Record, environments: Environments, folder: Path) -> dict[str, str]:
    if not (record.fail_to_pass and record.patch.strip()):
        raise UsageError(
            f"{record.instance_id} has no FAIL_TO_PASS or no patch, so it cannot be graded. Remove "
            "it, or choose the others with --instance."
        )
    python = _filled(environments.python, record)
    keys = {
        "base": _from(folder, _filled(environments.checkout, record)),
        "revision": record.base_commit,
        "python": _from(folder, python) if "/" in python else python,
        "build": environments.build,
        "test": command_of(record),
        "fail_to_pass": record.fail_to_pass,
        "pass_to_pass": record.pass_to_pass,
    }
    lines = (f"{key} = {_toml(value)}" for key, value in keys.items() if value)
    return {
        TASK_FILE: "\n".join([_MARK, *lines, ""]),
        "hidden.patch": record.test_patch,
        "reference.patch": record.patch,
        "problem.md": record.problem_statement,
    }


def _filled(template: str, record: Record) -> str:
    owner, _, name = record.repo.partition("/")
    version = "" if record.version is None else str(record.version)
    fields = {"instance_id": record.instance_id, "owner": owner, "name": name, "version": version}
    for unknown in set(_FIELD.findall(template)) - fields.keys():
        raise UsageError(
            f"{template}: there is no field '{unknown}'. {suggestion(unknown, fields)}"
        )
    return _FIELD.sub(lambda found: fields[found[1]], template)


def _from(folder: Path, written: str) -> str:
    """A relative path stays one, so that the tasks can move with their environments."""
    path = os.path.expanduser(written)
    return path if os.path.isabs(path) else os.path.relpath(path, folder.resolve())


def _toml(value: object) -> str:
    """JSON's strings and lists are TOML's too, except that TOML has no raw delete character."""
    return msgspec.json.format(msgspec.json.encode(value)).decode().replace("\x7f", "\\u007f")
