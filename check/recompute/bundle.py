"""A folder with which a reviewer can check a report without installing anything."""

import inspect
import json
import os
import shutil
from pathlib import Path

from msgspec.structs import replace

from ...audit.verdict import rule
from ...core.errors import UsageError
from ...core.model.report import Report
from ...core.project import Project
from . import reviewer
from .inputs import found_inputs, names_files

_IMPORT_OF_THE_RULE = "from ...audit.verdict.rule import verdict\n"


def require_exportable(report: Report, folder: Path) -> None:
    if not names_files(report):
        raise UsageError(
            f"--export needs the report of one tree, and this one is from `{report.command}`. "
            "Export the report of `deadload audit` or `deadload check`."
        )
    if os.path.lexists(folder) and not (folder.is_dir() and not any(folder.iterdir())):
        raise UsageError(
            f"--export {folder}: it exists and is not an empty folder. Name a new one."
        )


def export(report: Report, saved: Path, project: Project, folder: Path) -> None:
    try:
        _write(report, saved.resolve(), project, folder.resolve())
    except OSError as error:
        raise UsageError(f"Cannot write {folder}: {error.strerror}. Check --export.") from None


def _write(report: Report, saved: Path, project: Project, folder: Path) -> None:
    source = folder / "source"
    paths = [path for path in found_inputs(project, report) if project.root / path != saved]
    inputs = {path: report.inputs[path] for path in paths}
    source.mkdir(parents=True)
    if folder.is_relative_to(project.root):  # Keep the copies out of the next audit.
        (folder / ".gitignore").write_text("*\n")
    for path in inputs:
        (source / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(project.root / path, source / path)
    lines = {
        f"{cited.file}:{cited.line}": reviewer.line_of(source, cited.file, cited.line)
        for cell in (report.audit.cells if report.audit else ())
        for cited in cell.evidence
        if cited.file in inputs
    }
    evidence = json.dumps(lines, indent=2, ensure_ascii=False)
    (folder / "evidence.json").write_text(evidence + "\n", encoding="utf-8")
    (folder / "report.json").write_bytes(replace(report, inputs=inputs).to_json())
    (folder / "recompute.py").write_text(_script(), encoding="utf-8")


def _script() -> str:
    """The reviewer's script, with the text of the audit's own rule in place of its import."""
    before, after = inspect.getsource(reviewer).split(_IMPORT_OF_THE_RULE)
    return f"{before}\n{inspect.getsource(rule)}\n{after}"
