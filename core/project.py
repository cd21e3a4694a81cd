"""The audited tree, with everything that says how to judge it. It is only ever read."""

import os
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import msgspec

from .bounds import LARGEST_SOURCE
from .change import Change, change_since
from .errors import UsageError
from .files import matcher, project_files
from .settings import Settings, find_settings, load_settings
from .source import Source, Unreadable


@dataclass(frozen=True)
class Project:
    root: Path
    settings: Settings = field(default_factory=Settings)
    change: Change | None = None
    """What is judged, where that is not the whole tree."""
    python: Path | None = None
    runner_args: tuple[str, ...] = ()
    sandbox: bool = False
    secrets: tuple[Path, ...] = ()
    """What the sandbox must not show, even where it lies inside something that it shows."""
    readable: tuple[Path, ...] = ()
    """What the sandbox shows besides the project and the toolchains."""
    suppressions: bool = True
    """Whether a comment in the tree may switch a check off."""
    overlay: Mapping[str, bytes | None] = field(default_factory=dict, repr=False)
    """Contents that are read, and copied for trials, in place of the tree's. None hides a file."""
    origin: Path | None = None
    """The checkout that this tree is a version of. An install that leads there means this tree."""
    _sources: dict[str, Source] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def files(self) -> list[str]:
        """Paths relative to the root, with `/`, sorted."""
        excluded = matcher(self.settings.exclude)
        hidden = {path for path, data in self.overlay.items() if data is None}
        paths = {*project_files(self.root), *self.overlay} - hidden
        return sorted(path for path in paths if not excluded(path))

    def read(self, path: str, most: int | None = None) -> bytes | None:
        return self.overlay[path] if path in self.overlay else _read(self.root / path, most)

    def source(self, path: str) -> Source:
        if path not in self._sources:
            if (raw := self.read(path, LARGEST_SOURCE + 1)) is None:
                raise Unreadable(f"{path} cannot be read. Check that it exists, and its mode.")
            self._sources[path] = Source.decode(path, raw)
        return self._sources[path]


def open_project(
    root: Path,
    *,
    config: Path | None = None,
    python: str | None = None,
    base: str | None = None,
    runner_args: tuple[str, ...] = (),
    sandbox: bool = False,
    **overrides: object,
) -> Project:
    """Open a tree. Each of `overrides` that is not None replaces the setting of its name."""
    if not root.is_dir():
        problem = "is not a folder" if root.exists() else "does not exist"
        raise UsageError(f"{root} {problem}. Give the project's root folder.")
    root = root.resolve()
    change = change_since(root, base) if base else None
    if config:
        settings = load_settings(config)
    elif change:  # The delivery does not configure its own audit.
        settings = find_settings(change.before)
    else:
        settings = find_settings(lambda name: _read(root / name))
    given = {key: value for key, value in overrides.items() if value is not None}
    settings = msgspec.structs.replace(settings, **given)
    return Project(root, settings, change, find_interpreter(python), runner_args, sandbox)


def find_interpreter(name: str | os.PathLike[str] | None) -> Path | None:
    if not name:
        return None
    name = os.path.expanduser(name)
    if found := shutil.which(name) or shutil.which(os.path.join(name, "bin", "python")):
        return Path(found).absolute()  # Resolving the link would leave the virtual environment.
    raise UsageError(
        f"--python {name}: there is no such program. Name the interpreter that runs the project's "
        "tests, such as .venv/bin/python."
    )


def _read(path: Path, most: int | None = None) -> bytes | None:
    try:
        if not path.is_file():
            return None
        with path.open("rb") as file:
            return file.read(most if most and path.stat().st_size > most else None)
    except (OSError, ValueError):
        return None
