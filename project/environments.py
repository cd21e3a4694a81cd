"""The Python environment of each package, and what is installed in it."""

import base64
import hashlib
import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote, urlsplit

import platformdirs

from ..core.disk import decoded, read_bounded
from ..core.documents import json_document, table, toml_document
from ..core.errors import NotEvaluated
from ..core.git import answer
from ..core.project import Project
from .memo import once_per_project

_USUAL_NAMES = (".venv", "venv")
_PRINT_PATH = "import sys; print(*(p for p in sys.path if p.endswith('-packages')), sep='\\n')"


def interpreter(project: Project, folder: str = ".") -> Path:
    """Return the Python interpreter that runs the tests of the package in a folder."""
    if project.python:
        return project.python
    for home in _environments(project, folder):
        if found := shutil.which(home / "bin/python"):
            return Path(found).absolute()  # Resolving the link would leave the environment.
    if found := shutil.which("python3"):
        return Path(found).absolute()
    raise NotEvaluated(
        "No Python interpreter was found in the project, in an active environment or on PATH. "
        "Name the project's interpreter with --python."
    )


@once_per_project
def checkouts(project: Project) -> tuple[Path, ...]:
    """The project's root and, if it is in a git worktree, the same folder in the main checkout."""
    listed = answer(project.root, "rev-parse", "--git-common-dir", "--show-prefix") or ""
    common, _, prefix = listed.partition("\n")
    store = (project.root / common).resolve()
    main = store.parent / prefix if common and store.name == ".git" else project.root
    return tuple(dict.fromkeys([project.root, main]))


def site_folders(project: Project, python: Path) -> list[Path]:
    """Return where an interpreter finds packages. Nothing in the audited tree is run."""
    home = python.parent.parent
    settings = _text(home / "pyvenv.cfg")
    folders = _own_site_folders(home) if settings or python.is_relative_to(project.root) else []
    shares = re.search(r"(?mi)^include-system-site-packages *= *true", settings)
    base = python.resolve()
    if (shares or not folders) and not base.is_relative_to(project.root):
        known = _known_site_folders(project)
        if base not in known:
            known[base] = _asked_site_folders(base)
        folders += known[base]
    links = (file for folder in folders for file in sorted(folder.glob("*.pth")))
    linked = [file.parent / line for file in links for line in _text(file).splitlines() if line]
    return folders + [path for path in linked if os.path.isdir(path)]


def is_installed(project: Project, python: Path, module: str) -> bool:
    inherited = map(Path, filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep)))
    folders = (*site_folders(project, python), *inherited)
    return any(os.path.exists(at / name) for at in folders for name in (module, f"{module}.py"))


def editable_folders(project: Project, python: Path) -> set[str]:
    """The folders of the project's packages that are installed in editable mode."""
    found = set()
    for folder in site_folders(project, python):
        for record in folder.glob("*.dist-info/direct_url.json"):
            with suppress(ValueError):
                origin = table(json_document(_text(record)))
                source = Path(unquote(urlsplit(str(origin.get("url"))).path)).resolve()
                root = next(filter(source.is_relative_to, checkouts(project)), None)
                if root and table(origin, "dir_info").get("editable"):
                    found.add(source.relative_to(root).as_posix())
    return found


def _environments(project: Project, folder: str) -> Iterator[Path]:
    """Yield candidate environments. The project's come first: the active one may be deadload's."""
    places = [place for root in checkouts(project) for place in _upwards(root, folder)]
    for place in places:
        if named := os.environ.get("UV_PROJECT_ENVIRONMENT"):
            yield from [place / named] * os.path.exists(place / "uv.lock")
        yield from (place / name for name in _USUAL_NAMES)
        yield from _test_environments_first(place.glob("*/pyvenv.cfg"), place.glob("*/conda-meta"))
        yield from _poetry_environments(place)
        yield from _pipenv_environments(place)
    yield from map(Path, filter(None, map(os.environ.get, ("VIRTUAL_ENV", "CONDA_PREFIX"))))
    for place in places:
        yield from _test_environments_first(place.glob(".tox/py*/pyvenv.cfg"))


def _upwards(root: Path, folder: str) -> list[Path]:
    """Return a folder and its parents, up to the root or the uv workspace around it."""
    places = [root / inner for inner in (Path(folder), *Path(folder).parents)]
    for outer in root.parents:
        if os.path.exists(places[-1] / ".git"):
            break
        if "workspace" in table(_toml(outer / "pyproject.toml"), "tool", "uv"):
            return [*places, outer]
        if os.path.exists(outer / ".git"):
            break
    return places


def _test_environments_first(*markers: Iterator[Path]) -> list[Path]:
    """Return the folders that hold these marker files, those with pytest or Django first."""

    def lacks_tools(home: Path) -> list[bool]:
        folders = _own_site_folders(home)
        return [not any((at / tool).exists() for at in folders) for tool in ("pytest", "django")]

    return sorted(sorted(marker.parent for found in markers for marker in found), key=lacks_tools)


def _poetry_environments(folder: Path) -> list[Path]:
    """Poetry names an environment `<project>-<hash of its folder>-py<version>`."""
    if not os.path.exists(folder / "pyproject.toml"):
        return []
    home = os.environ.get("POETRY_CONFIG_DIR") or platformdirs.user_config_dir("pypoetry")
    local, shared = _toml(folder / "poetry.toml"), _toml(Path(home, "config.toml"))
    cache = os.environ.get("POETRY_CACHE_DIR") or (shared | local).get("cache-dir")
    written = os.environ.get("POETRY_VIRTUALENVS_PATH") or (
        table(shared, "virtualenvs") | table(local, "virtualenvs")
    ).get("path", "{cache-dir}/virtualenvs")
    cache = str(cache or platformdirs.user_cache_dir("pypoetry"))
    store = folder / os.path.expanduser(str(written).replace("{cache-dir}", cache))
    chosen = _toml(store / "envs.toml")  # It records `poetry env use`.

    def is_not_selected(home: Path) -> bool:
        name, _, version = home.name.rpartition("-py")
        return table(chosen, name).get("minor") != version

    found = _test_environments_first(store.glob(f"*-{_hash(folder)}-py*/pyvenv.cfg"))
    return sorted(found, key=is_not_selected)


def _pipenv_environments(folder: Path) -> list[Path]:
    """Pipenv names an environment `<folder>-<hash of its Pipfile's path>`."""
    if not os.path.exists(folder / "Pipfile"):
        return []
    shared = Path(os.environ.get("XDG_DATA_HOME", "~/.local/share"), "virtualenvs")
    store = Path(os.path.expanduser(os.environ.get("WORKON_HOME", shared)))
    return _test_environments_first(store.glob(f"*-{_hash(folder / 'Pipfile')}*/pyvenv.cfg"))


def _hash(path: Path) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(os.fsencode(path)).digest()).decode()[:8]


def _own_site_folders(home: Path) -> list[Path]:
    return sorted(home.glob("lib/*/site-packages"))


@once_per_project
def _known_site_folders(_: Project) -> dict[Path, list[Path]]:
    return {}


def _asked_site_folders(python: Path) -> list[Path]:
    try:
        done = subprocess.run(
            [python, "-B", "-c", _PRINT_PATH],
            cwd="/",
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=60,
        )
    except (OSError, subprocess.TimeoutExpired):
        return []
    return [Path(line) for line in os.fsdecode(done.stdout).splitlines() if line]


def _text(path: Path) -> str:
    try:
        return decoded(read_bounded(path), "replace") if path.is_file() else ""
    except OSError:
        return ""


def _toml(path: Path) -> dict[str, object]:
    try:
        return toml_document(_text(path).encode())
    except ValueError:
        return {}
