"""Which test files a command runs, by its arguments and by pytest's settings."""

import configparser
import glob
import os
import posixpath
from collections.abc import Iterable
from fnmatch import fnmatch

from ....core.disk import decoded
from ....core.project import Project
from ....project.manifests import manifest, strings, table
from ....project.packages import lies_in
from .arguments import PythonArguments
from .launch import PythonLaunch

_PYTEST_FILES = ("test_*.py", "*_test.py")
_UNITTEST_FILES = "test*.py"
_INI_SECTIONS = {
    "pytest.ini": "pytest",
    ".pytest.ini": "pytest",
    "tox.ini": "pytest",
    "setup.cfg": "tool:pytest",
}
SETTINGS_FILES = ("pytest.toml", ".pytest.toml", "pyproject.toml", *_INI_SECTIONS)


def pytest_settings(project: Project, folder: str) -> dict[str, list[str]] | None:
    """The words of each setting. None if no file in this very folder configures pytest."""
    for name in SETTINGS_FILES:
        path = posixpath.normpath(posixpath.join(folder, name))
        if (raw := project.read(path)) is None:
            continue
        if name in _INI_SECTIONS:
            found = _ini_section(raw, _INI_SECTIONS[name])
        else:
            document = manifest(project, path)
            own = table(document, "pytest") or table(document, "tool", "pytest")
            found = table(own, "ini_options") or own
        if found or "pytest" in name:
            return {key.lower(): " ".join(strings(value)).split() for key, value in found.items()}
    return None


def reached(project: Project, launch: PythonLaunch, files: Iterable[str]) -> set[str]:
    """Those of the test files that the command would collect."""
    given = PythonArguments.parse(launch.tool, launch.arguments)
    if launch.is_own_script:
        script = place_of(project, launch, launch.program[0])
        nearby = {file for file in files if lies_in(file, launch.folder)}
        return nearby & {script} or nearby
    if launch.tool == "pytest":
        settings = _nearest_settings(project, launch.folder)
        patterns = settings.get("python_files") or list(_PYTEST_FILES)
        targets = list(given.targets) or default_targets(project, launch.folder)
    else:
        discovers = given.targets[:1] == ("discover",)
        targets = given.values("-s", "--start-directory") or list(given.targets[discovers:])
        patterns = given.values("-p", "--pattern") or targets[1:2] * discovers or [_UNITTEST_FILES]
    places = [place_of(project, launch, target) for target in targets or ["."]]
    skipped = [place_of(project, launch, path) for path in given.values("--ignore")]
    return {
        file
        for file in files
        if (file in places or _is_named(file, patterns))
        and any(place and lies_in(file, place) for place in places)
        and not any(place and lies_in(file, place) for place in skipped)
    }


def default_targets(project: Project, folder: str) -> list[str]:
    """What `testpaths` names, which counts only where pytest starts beside its settings."""
    written = (pytest_settings(project, folder) or {}).get("testpaths", ())
    return [path for one in written for path in glob.glob(one, root_dir=project.root / folder)]


def place_of(project: Project, launch: PythonLaunch, target: str) -> str | None:
    """The file or folder that a path, an id or a dotted name leads to, from the project's root."""
    path = target.partition("::")[0]
    names = [] if "/" in path or path.endswith(".py") else path.split(".")
    stems = ["/".join(names[:end]) for end in range(len(names), 0, -1)]
    candidates = [path, *stems[:1], *(f"{stem}.py" for stem in stems)]
    script = posixpath.dirname(launch.program[0])
    for folder in (".", script, *launch.env.get("PYTHONPATH", "").split(os.pathsep)):
        for candidate in candidates:
            if os.path.exists(found := project.root / launch.folder / folder / candidate):
                return os.path.relpath(found, project.root)
    return None


def folder_of(path: str) -> str:
    return posixpath.dirname(path) or "."


def _nearest_settings(project: Project, folder: str) -> dict[str, list[str]]:
    found = pytest_settings(project, folder)
    if found is None and folder != ".":
        return _nearest_settings(project, folder_of(folder))
    return found or {}


def _is_named(path: str, patterns: Iterable[str]) -> bool:
    name = posixpath.basename(path)
    return any(fnmatch(f"/{path}", f"*/{p}") if "/" in p else fnmatch(name, p) for p in patterns)


def _ini_section(raw: bytes, name: str) -> dict[str, object]:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read_string(decoded(raw, "replace"))
    except configparser.Error:
        return {}
    return dict(parser[name]) if parser.has_section(name) else {}
