"""Which files are mutated."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path

from ..core.change import Change
from ..core.errors import NotEvaluated, UsageError
from ..core.files import matcher
from ..core.project import Project
from ..core.source import Unreadable
from ..languages.javascript.components import embeds_scripts, is_component, markup_of, scripts_in
from ..languages.syntax import language_of
from ..project.layout import layout_of
from ..trial.baseline import some_of
from ..trial.detect import languages_tested
from ..trial.lab import Lab
from .mutmut.settings import mutmut_can_mutate, mutmut_sources


def files_to_mutate(lab: Lab) -> list[str]:
    """Return the files to mutate. With a change, those are only the files that it touched."""
    project, settings = lab.project, lab.project.settings
    code = {path for path in project.files if language_of(path)}
    paths = settings.source
    if settings.operators == "mutmut":
        code = set(filter(mutmut_can_mutate, code))
        paths = paths or mutmut_sources(project)
    if paths:
        chosen = {file for path in paths for file in _files_at(project, path, code)}
    else:
        chosen = _inferred(lab, code)
    return sorted(path for path in chosen if not project.change or project.change.lines(path))


def unmutated(project: Project, files: Collection[str]) -> Iterator[str]:
    """A sentence for each kind of code that the change touched, and that gets no mutant."""
    settings, change = project.settings, project.change
    if not change or settings.source or settings.operators != "native":
        return
    changed = sorted(filter(change.lines, layout_of(project).product))
    if unrun := [path for path in changed if language_of(path) and path not in files]:
        yield f"Not mutated, since no test suite runs that language: {some_of(unrun)}."
    pages = (file.path for file in change.files if file.path and embeds_scripts(file.path))
    if marked_up := [path for path in pages if _changes_markup(project, change, path)]:
        yield f"Templates, and scripts in HTML, are not mutated: {some_of(marked_up)}."


def _changes_markup(project: Project, change: Change, path: str) -> bool:
    try:
        source = project.source(path)
    except Unreadable:
        return False
    if not is_component(path):
        return bool(scripts_in(source))
    markup, changed = markup_of(source), change.lines(path)
    starts = {line: source.offset(line, 1) for line in changed}
    return any(markup[at : at + len(source.line(n).encode())].strip() for n, at in starts.items())


def _inferred(lab: Lab, code: set[str]) -> set[str]:
    """The library, or the application if there is none, in the languages that the runner tests."""
    layout, change = layout_of(lab.project), lab.project.change
    code = code.intersection(layout.product)
    if len({language_of(path) for path in code}) > 1:
        tested = languages_tested(lab.runner)
        code = {path for path in code if tested is None or language_of(path) in tested}
    if change:
        return code
    library = set() if layout.is_application else code.intersection(layout.library)
    if not (found := library or code):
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
