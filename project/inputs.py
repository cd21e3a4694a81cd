"""Digests of all that could change the outcome of a test, apart from some chosen files."""

import hashlib
import os
import re
import shutil
import stat
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from msgspec import structs

from ..core.files import belongs_to_a_tool
from ..core.project import Project
from ..core.version import __version__
from ..languages.registry import languages
from .environments import interpreter, site_folders
from .memo import once_per_project
from .packages import packages_of

# A shell changes these by itself, or a trial replaces them.
_PASSING_VARIABLES = frozenset(
    {"_", "OLDPWD", "PWD", "SHLVL", "COLUMNS", "LINES", "PYTEST_CURRENT_TEST"}
)
_VARIABLE = re.compile(rb"""["'.]([A-Z]\w+)""")
_REPORT = b'{\n  "schema": '
_LARGEST_READ = 1 << 20
_MOST_BEHIND_A_LINK = 50_000


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:24]


def stamp(path: str | Path) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


def context_digest(project: Project, apart: Collection[str], environment: object) -> str:
    """Digest the tree without the contents of some files, the settings and what is installed.

    `environment` is the result of one of the next two functions.
    """
    entries = sorted(_entries(project, str(project.root), apart, {str(project.root)}))
    settings = structs.replace(project.settings, fail_under=None)
    run = settings, project.runner_args, project.sandbox, project.suppressions
    return digest(__version__, entries, run, list(_installed(project, apart)), environment)


def whole_environment() -> object:
    """No record shows which variables and programs a suite uses, so all of them count."""
    variables = sorted(pair for pair in os.environ.items() if pair[0] not in _PASSING_VARIABLES)
    return variables, list(map(_programs, os.get_exec_path()))


@once_per_project
def named_environment(project: Project) -> object:
    """The toolchains and their variables, and those variables that a file of the project names.

    It is the same in a terminal and in an agent's hook, as the whole environment never is.
    """
    toolchains = [language.packaging for language in languages()]
    own = re.compile("|".join(["LANG|LC_|TZ$", *(each.variables for each in toolchains)]))
    named = set(filter(own.match, os.environ))
    for path in project.files:
        if (stamp(project.root / path) or (0,))[0] <= _LARGEST_READ:
            named.update(map(bytes.decode, _VARIABLE.findall(project.read(path) or b"")))
    variables = {name: os.environ[name] for name in named & os.environ.keys() - _PASSING_VARIABLES}
    programs = [stamp(shutil.which(tool) or "") for each in toolchains for tool in each.programs]
    return sorted(variables.items()), programs


def _entries(
    project: Project, top: str, apart: Collection[str], walked: set[str]
) -> Iterator[tuple[str, str]]:
    """Each file, folder and link, ignored or not, and what lies behind a link that leaves `top`."""
    for count, path in enumerate(_every_path(top)):
        relative, real = os.path.relpath(path, project.root), path
        is_outside = top != str(project.root)
        if is_outside and count > _MOST_BEHIND_A_LINK:
            yield top, os.urandom(8).hex()  # It is too large to watch, so nothing is reused.
            return
        try:
            if os.path.islink(path):
                yield relative, os.readlink(path)
                real = os.path.realpath(path)
            status = os.stat(path)
        except OSError:
            continue
        if relative not in apart or status.st_mode & stat.S_IXUSR:  # Else it may come and go.
            yield relative, oct(status.st_mode)
        if stat.S_ISDIR(status.st_mode):
            if real != path and not any(map(Path(real).is_relative_to, walked)):
                walked.add(real)
                yield from _entries(project, real, apart, walked)
        elif is_outside or status.st_size > _LARGEST_READ:
            yield relative, str(stamp(path))
        elif relative not in apart:
            yield relative, hashlib.sha256(project.read(relative) or b"").hexdigest()


def _every_path(folder: str) -> Iterator[str]:
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not belongs_to_a_tool(os.path.join(parent, name))]
        files = (name for name in names if not _is_report(parent, name))
        yield from (os.path.join(parent, name) for name in (*folders, *files))


def _programs(folder: str) -> list[tuple[str, int, int, int]]:
    found = []
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            with suppress(OSError):
                if stat.S_ISREG((status := entry.stat()).st_mode):
                    found.append((entry.name, status.st_mode, status.st_size, status.st_mtime_ns))
    return sorted(found)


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
    yield from map(installed_in, filter(os.path.isdir, folders))


def installed_in(folder: str) -> object:
    """A value that changes when a package is installed in a folder, or removed from it."""
    names = sorted(set(os.listdir(folder)) - {"__pycache__", ".cache", ".vite"})
    # Importing a package adds bytecode to its folder, so only its manifests have their times.
    dated = (".dist-info", ".pth", ".py", ".json", ".egg-link", ".yaml")
    return [(name, name.endswith(dated) and stamp(os.path.join(folder, name))) for name in names]
