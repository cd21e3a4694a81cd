"""A folder with which a reviewer can check a report without installing anything."""

import inspect
import json
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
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
    if report.study and "audit" not in report.study.checks:
        raise UsageError(
            "--export writes the evidence of the audit, and this study has no audit. "
            "Run it again with --check audit."
        )
    if not report.study and not names_files(report):
        raise UsageError(
            "--export needs the report of a tree or of a whole study, and this one is from "
            f"`{report.command}`. Export that of `audit` or `check`, or a study's report.json."
        )
    if os.path.lexists(folder) and not (folder.is_dir() and not any(folder.iterdir())):
        raise UsageError(
            f"--export {folder}: it exists and is not an empty folder. Name a new one."
        )


def export(report: Report, saved: Path, project: Project, folder: Path) -> None:
    own = saved.resolve()
    paths = [path for path in found_inputs(project, report) if project.root / path != own]
    with new_bundle(folder, project.root):
        write_evidence(report, paths, project, folder.resolve())


@contextmanager
def new_bundle(folder: Path, root: Path) -> Iterator[None]:
    """The script comes last, so that an unfinished bundle cannot be taken for a whole one."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if folder.resolve().is_relative_to(root):  # Keep the copies out of the next audit.
            (folder / ".gitignore").write_text("*\n")
        yield
        (folder / "recompute.py").write_text(_script(), encoding="utf-8")
    except OSError as error:
        raise UsageError(f"Cannot write {folder}: {error.strerror}. Check --export.") from None


def write_evidence(report: Report, paths: Iterable[str], project: Project, folder: Path) -> None:
    """Write one tree's report, these inputs of it, and the lines that its audit cites."""
    source = folder / "source"
    inputs = {path: report.inputs[path] for path in paths}
    source.mkdir(parents=True)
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


def _script() -> str:
    """The reviewer's script, with the text of the audit's own rule in place of its import."""
    before, after = inspect.getsource(reviewer).split(_IMPORT_OF_THE_RULE)
    return f"{before}\n{inspect.getsource(rule)}\n{after}"
