"""Which files are mutated."""

import os
from collections.abc import Collection
from pathlib import Path

from ..core.errors import NotEvaluated, UsageError
from ..core.files import matcher
from ..core.project import Project
from ..core.syntax import language_of
from ..project.layout import layout_of
from ..trial.detect import languages_tested
from ..trial.lab import Lab
from .mutmut.settings import mutmut_sources


def files_to_mutate(lab: Lab) -> list[str]:
    """With a change, only the files that it touched."""
    project, settings = lab.project, lab.project.settings
    code = {path for path in project.files if language_of(path)}
    paths = settings.source
    if settings.operators == "mutmut":
        code = {path for path in code if language_of(path) == "python"}
        paths = paths or mutmut_sources(project)
    if paths:
        chosen = {file for path in paths for file in _files_at(project, path, code)}
    else:
        chosen = _inferred(lab, code)
    return sorted(path for path in chosen if not project.change or project.change.lines(path))


def unmutated(lab: Lab, files: Collection[str]) -> list[str]:
    """The source that a change touched, and that was left out for want of a suite that runs it."""
    project, settings = lab.project, lab.project.settings
    if not project.change or settings.source or settings.operators != "native":
        return []
    layout = layout_of(project)
    changed = filter(project.change.lines, {*layout.library, *layout.demo})
    return sorted(set(changed).difference(files))


def _inferred(lab: Lab, code: set[str]) -> set[str]:
    """The library, or the application if there is none, in the languages that the runner tests."""
    layout, change = layout_of(lab.project), lab.project.change
    library, demo = code.intersection(layout.library), code.intersection(layout.demo)
    if len({language_of(path) for path in library | demo}) > 1:
        tested = languages_tested(lab.runner)
        code = {path for path in code if tested is None or language_of(path) in tested}
    if change:
        return (library | demo) & code
    if not (found := library & code or demo & code):
        raise NotEvaluated("No source to mutate was found. Name it with --source.")
    return found


def _files_at(project: Project, path: str, code: set[str]) -> list[str]:
    """A path is relative to the project or, failing that, to the working directory."""
    if Path(path).is_absolute() or (Path(path).exists() and not (project.root / path).exists()):
        path = os.path.relpath(Path(path).resolve(), project.root)
    inside, tests = matcher([path]), set(layout_of(project).tests)
    found = [f for f in code if f == path or (inside(f) and f not in tests)]
    if not found:
        raise UsageError(
            f"There is no source to mutate at '{path}'. Give --source a file or a folder of the "
            "project that git does not ignore."
        )
    return found
