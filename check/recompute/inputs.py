"""Comparing a report's inputs with the tree as it is now.

A report is untrusted, so its inputs are only looked up among the files that the tree itself lists.
"""

import hashlib
import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ...core.change import Change, change_since
from ...core.errors import UsageError
from ...core.git import commit_named
from ...core.model.recomputation import ChangedInput
from ...core.model.report import Report
from ...core.project import Project
from ...languages.syntax import language_of


def open_as_recorded(
    root: Path, report: Report, saved: Path, python: Path | None = None, sandbox: bool = False
) -> Project:
    """The tree with the report's settings, and with its base if the repository has that.

    `saved` is the report's own file, which is no part of the project even where it lies in it.
    """
    if not root.is_dir():
        raise UsageError(f"{root} is not a folder. Give the project's root after the report.")
    root = root.resolve()
    own = os.path.relpath(saved.resolve(), root)
    change = _change(root, report.base, own) if report.base else None
    return Project(root, report.settings, change, python, report.runner_args, sandbox)


def names_files(report: Report) -> bool:
    """Whether its inputs are files of one tree, and not tasks, deliveries or another report."""
    return report.command not in ("grade", "calibrate", "study", "recompute")


def found_inputs(project: Project, report: Report) -> list[str]:
    """The report's inputs that the tree has."""
    listed = project.files
    if report.comparison:  # Tables of results are often ignored by git.
        listed = [e.name for e in os.scandir(project.root) if e.is_file(follow_symlinks=False)]
    return sorted(report.inputs.keys() & listed)


def changed_inputs(project: Project, report: Report, saved: Path) -> Iterator[ChangedInput]:
    """Yield the inputs that differ. A new file counts only if it is source code."""
    own = os.path.relpath(saved.resolve(), project.root)
    found = set(found_inputs(project, report))
    if report.inputs and not found - {own}:
        raise UsageError(
            f"{project.root} has none of the files that {saved} was made from. "
            "Give the project's root folder after the report."
        )
    code = () if report.comparison else filter(language_of, project.files)
    for path in sorted({*report.inputs, *code} - {own}):
        if path not in report.inputs:
            yield ChangedInput(file=path, change="added")
        elif path not in found:
            yield ChangedInput(file=path, change="removed")
        elif hashlib.sha256(project.read(path) or b"").hexdigest() != report.inputs[path]:
            yield ChangedInput(file=path, change="changed")


def _change(root: Path, base: str, own: str) -> Change | None:
    if not base.isalnum() or not commit_named(root, base):
        return None
    change = change_since(root, base)
    return replace(change, files=tuple(file for file in change.files if file.path != own))
