"""Digests of all that could change the outcome of a test, apart from some chosen files."""

import hashlib
import os
import re
import shutil
from collections.abc import Collection, Iterator
from pathlib import Path

from msgspec import structs

from ..core.files import belongs_to_a_tool
from ..core.project import Project
from ..core.version import __version__
from ..languages.registry import languages
from .environments import interpreter, site_folders
from .packages import packages_of

# Other variables count only where a file of the project names them.
_VARIABLES = re.compile(
    "|".join(["LANG|LC_|TZ$", *(one.packaging.variables for one in languages())])
)
_TOOLCHAINS = [program for one in languages() for program in one.packaging.programs]
_REPORT = b'{\n  "schema": '
_LARGEST_READ = 1 << 20


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:24]


def stamp(path: str | Path) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


def context_digest(project: Project, apart: Collection[str]) -> str:
    """Digest the other files, including ignored ones, the settings and the installed packages."""
    files, names = [], {name.encode() for name in os.environ}
    named = {name for name in names if _VARIABLES.match(os.fsdecode(name))}
    for path in sorted(_every_file(str(project.root))):
        relative, size = os.path.relpath(path, project.root), (stamp(path) or (0,))[0]
        data = project.read(relative) if size <= _LARGEST_READ else None
        if data is None:
            files.append((relative, str(stamp(path))))
        else:
            named |= {name for name in names - named if len(name) > 1 and _names(data, name)}
            files += [] if relative in apart else [(relative, hashlib.sha256(data).hexdigest())]
    variables = sorted((name, os.environb[name]) for name in named)
    settings = structs.replace(project.settings, fail_under=None)
    run = settings, project.runner_args, project.sandbox, project.suppressions
    return digest(__version__, files, variables, run, list(_installed(project, apart)))


def _names(data: bytes, variable: bytes) -> bool:
    return variable in data and bool(re.search(rb"""["'.]%b\b""" % re.escape(variable), data))


def _every_file(folder: str) -> Iterator[str]:
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not belongs_to_a_tool(os.path.join(parent, name))]
        yield from (os.path.join(parent, name) for name in names if not _is_report(parent, name))


def _is_report(folder: str, name: str) -> bool:
    """Whether a file is one of our reports, which must not invalidate the cache."""
    if not name.endswith(".json") or not os.path.isfile(path := os.path.join(folder, name)):
        return False
    try:
        with open(path, "rb") as file:
            head = file.read(200)
    except OSError:
        return False
    return head.startswith(_REPORT) and b'"command": ' in head


def _installed(project: Project, apart: Collection[str]) -> Iterator[object]:
    folders = [str(folder / "node_modules") for folder in (project.root, *project.root.parents)]
    if any(path.endswith(".py") for path in apart):
        homes = [package.folder for package in packages_of(project) if package.kind == "python"]
        for python in sorted({interpreter(project, home) for home in homes}):
            yield str(python), stamp(python)
            folders += [str(at) for at in site_folders(project, python) if "-packages" in at.name]
    else:
        yield [stamp(shutil.which(tool) or "") for tool in _TOOLCHAINS]
    yield from map(installed_in, filter(os.path.isdir, folders))


def installed_in(folder: str) -> object:
    """A value that changes when a package is installed in a folder, or removed from it."""
    names = sorted(set(os.listdir(folder)) - {"__pycache__", ".cache", ".vite"})
    # Importing a package adds bytecode to its folder, so only its manifests have their times.
    dated = (".dist-info", ".pth", ".py", ".json", ".egg-link", ".yaml")
    return [(name, name.endswith(dated) and stamp(os.path.join(folder, name))) for name in names]
