"""Finds the paths and packages by which tests in a copy could load the unedited project."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from ....core.project import Project
from ....languages.syntax import language_of
from ....project.manifests import package_json
from ....project.memo import once_per_project
from ...workspace import Workspace
from .packages import MODULES, linked_packages, node_packages

_SETTINGS = re.compile(
    r"(^|/)([tj]sconfig[^/]*\.json|package\.json|bunfig\.toml|\.\w+rc(\.\w+)?"
    r"|[^/]+\.(config|conf|workspace)(\.\w+)+)$"
)
_IN_SETTINGS = rb"""(?:['"`=]|\s|file://)"""
_IN_IMPORTS = rb"""\b(?:from|import|require|mock)\s*\(?\s*['"`](?:file://)?"""


def redirect_paths(project: Project, workspace: Workspace) -> None:
    """Make the project's absolute path, in an import or a tool's settings, that of the copy."""
    for path in _naming_the_root(project):
        if (file := workspace.root / path).is_file():
            data = file.read_bytes()
            moved = _root_in(project, path).sub(
                lambda found: found[1] + bytes(workspace.root), data
            )
            if moved != data:
                workspace.mirror.write(path, moved)


@once_per_project
def _naming_the_root(project: Project) -> list[str]:
    scripts = ("javascript", "typescript")
    paths = (p for p in project.files if language_of(p) in scripts or _SETTINGS.search(p))
    texts = ((path, project.read(path) or b"") for path in paths)
    root = bytes(project.root)
    return [path for path, text in texts if root in text and _root_in(project, path).search(text)]


def _root_in(project: Project, path: str) -> re.Pattern[bytes]:
    """Under a root such as /app, other strings in code are more likely the routes of a site."""
    start = _IN_SETTINGS if _SETTINGS.search(path) else _IN_IMPORTS
    root = re.escape(bytes(project.root))
    return re.compile(b"(%s)%s(?=[/'\"`\\s])(?!/%s)" % (start, root, MODULES.encode()))


@once_per_project
def dependants(project: Project) -> frozenset[Path]:
    """The installed packages that import one of the project's own, directly or through others.

    A plugin from the registry that has the project's package as its peer is one.
    """
    if not linked_packages(project):
        return frozenset()
    own = {project.root / folder for folder in node_packages(project)}
    users: dict[Path, set[Path]] = defaultdict(set)
    pending = [
        found
        for package in node_packages(project).values()
        for name in package.package_json.all_dependencies
        for found in _resolved(project, project.root / package.folder, name)
    ]
    seen = set(own)
    while pending:
        if (installed := pending.pop()) not in seen:
            seen.add(installed)
            path = installed.relative_to(project.root) / "package.json"
            for name in package_json(project, str(path)).runtime_dependencies:
                for found in _resolved(project, installed, name):
                    users[found].add(installed)
                    pending.append(found)
    reached, pending = set(own), list(own)
    while pending:
        new = users[pending.pop()] - reached
        reached |= new
        pending += new
    return frozenset(path for path in reached if MODULES in path.relative_to(project.root).parts)


def _resolved(project: Project, start: Path, name: str) -> Iterator[Path]:
    """Where Node finds a package from a folder, if that is inside the project."""
    folder, root = str(start), str(project.root)
    while len(folder) >= len(root) and folder != "/":
        if os.path.isdir(candidate := f"{folder}/{MODULES}/{name}"):
            if (real := Path(os.path.realpath(candidate))).is_relative_to(project.root):
                yield real
            return
        folder = os.path.dirname(folder)
