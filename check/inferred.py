"""The settings that deadload infers for a project, written out for editing."""

import json
import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath

from ..audit.run import examine
from ..core.errors import NotEvaluated, UsageError
from ..core.model.audit import Audit
from ..core.project import Project, open_project
from ..core.settings import Settings
from ..languages.syntax import language_of
from ..project.layout import Layout, layout_of
from ..trial.detect import runner_for

SETTINGS_FILE = "deadload.toml"
_MOST_SUBSYSTEMS = 20


def initialise(root: Path) -> Path:
    """Write the settings file. Until it is edited, it changes no verdict."""
    project, path = open_project(root), root / SETTINGS_FILE
    exists = UsageError(f"{path} exists already. Edit it, or remove it first.")
    if path.exists():
        raise exists
    if project.settings != Settings():
        raise UsageError(
            f"{root / 'pyproject.toml'} has [tool.deadload], which {SETTINGS_FILE} would hide. "
            "Edit the settings there."
        )
    text = "\n".join(_lines(project)) + "\n"
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        raise exists from None
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}. Check the folder.") from None
    return path


def _lines(project: Project) -> Iterator[str]:
    examination = examine(project)
    examined, cells = examination.audit, (*examination.audit.cells, *examination.offered)
    yield "# Settings for deadload. What is left out, or commented out, is inferred on each run."
    yield ""
    if examined.shape != "application":
        yield "# The code that was delivered, and the code that shows it in use."
        yield from _roles(project, examined)
        yield ""
    try:
        yield f"# The test command. Without one, deadload runs {runner_for(project).name}."
    except NotEvaluated:
        yield "# The test command. No runner was recognised, so give one."
    yield '# test = ""'
    yield ""
    yield "# Files to leave out, and the lowest mutation score that passes, in percent."
    yield "# exclude = []"
    yield "# fail_under = 80"
    yield ""
    yield "# What the task asked for, each by a few plain words. Once you name subsystems, only"
    yield "# those are audited, and one that the library lacks is a finding."
    for cell in cells[:_MOST_SUBSYSTEMS]:
        is_bare = re.fullmatch(r"[A-Za-z0-9_-]+", cell.subsystem)
        yield f"# [subsystems.{cell.subsystem if is_bare else _toml(cell.subsystem)}]"
        yield f"# terms = {_toml(cell.terms)}"
    if not cells:
        yield "# [subsystems.sort]"
        yield '# terms = ["sort", "order"]'


def _roles(project: Project, examined: Audit) -> Iterator[str]:
    """Yield the `library` and `demo` lines.

    They are commented out unless the project has both parts and the globs select exactly the
    inferred files.
    """
    layout = layout_of(project)
    library, demo = (_globs(project, layout, part) for part in (layout.library, layout.demo))
    named = replace(project, settings=Settings(library=library, demo=demo))
    given = layout_of(named)
    is_same = (given.library, given.demo) == (layout.library, layout.demo)
    off = "" if examined.shape == "delivery" and is_same else "# "
    yield f"{off}library = {_toml(library)}"
    yield f"{off}demo = {_toml(demo)}"


def _globs(project: Project, layout: Layout, files: Collection[str]) -> tuple[str, ...]:
    """For each file, the widest folder that has no other source but tests."""
    others = set(filter(language_of, project.files)).difference(files, layout.tests)
    mixed = {folder for path in others for folder in PurePosixPath(path).parents}
    globs = set()
    for path in files:
        whole = [folder for folder in PurePosixPath(path).parents[:-1] if folder not in mixed]
        globs.add(f"{whole[-1]}/**" if whole else path)
    return tuple(sorted(globs))


def _toml(value: str | tuple[str, ...]) -> str:
    """JSON strings and lists are valid TOML, except for an unescaped DEL character."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")
