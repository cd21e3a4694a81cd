"""The project's `node_modules`, reused in a workspace without a copy.

A workspace gets real folders that hold a link to each installed package. So a tool's cache lands
in the workspace, and a link to one of the project's own packages can lead to the edited copy.
"""

import os
import posixpath
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path

from ....core.project import Project
from ...inside.mirror import remove
from ...workspace import Workspace
from .packages import MODULES, linked_packages, node_packages, package_around
from .redirects import dependants, redirect_paths

KEPT = frozenset({MODULES})

_LAID = ".laid"
# Every other hidden entry is some tool's cache, which may hold the unedited code.
_INSTALLED = frozenset({".bin", ".pnpm", ".bun", ".prisma", ".store", _LAID})
_INSTALLING = {
    ".pnp.cjs": "YARN_NODE_LINKER=node-modules yarn",  # Plug'n'Play makes no node_modules.
    "pnpm-lock.yaml": "pnpm",
    "pnpm-workspace.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
    "package-lock.json": "npm",
}


def node_environment(
    project: Project, workspace: Workspace, given: Mapping[str, str], folder: str = "."
) -> dict[str, str]:
    """Lay the packages, and give the environment of an npm script that runs in `folder`.

    Call it before each trial. The runner's `kept` must include KEPT.
    """
    is_new = not (workspace.root / MODULES / _LAID).exists()
    links = linked_packages(project)
    for at in {".", *node_packages(project), *links.values()}:
        own = {name: path for name, path in links.items() if at == "." or _has(project, at, name)}
        _lay(project, workspace, workspace.root / at, [project.root / at], own)
    # A package of a larger repository finds most of what it needs above itself.
    _lay(project, workspace, workspace.root.parent, project.root.parents, {})
    for installed in sorted(dependants(project)) if is_new else ():
        _copy_package(project, workspace, installed)
    redirect_paths(project, workspace)
    start = workspace.root / folder
    homes = [home for home in (start, *start.parents) if home.is_relative_to(workspace.root.parent)]
    tools = [str(home / MODULES / ".bin") for home in homes]
    package = package_around(project, folder)
    declared = package.package_json if package else None
    fields = {"name": declared.name, "version": declared.version} if declared else {}
    return {
        **{f"npm_package_{key}": value for key, value in fields.items() if value},
        **given,
        "PATH": os.pathsep.join([*tools, given.get("PATH") or os.environ.get("PATH", os.defpath)]),
        "NODE_COMPILE_CACHE": str(workspace.private / "compiled"),
        "NG_CLI_ANALYTICS": "false",
        "npm_config_update_notifier": "false",
    }


def install_command(project: Project, folder: str) -> str:
    """The install command of the package manager whose files are nearest to the folder."""
    for home in (folder, *map(str, Path(folder).parents)):
        for name, manager in _INSTALLING.items():
            if project.read(posixpath.join(home, name)) is not None:
                return f"{manager} install"
    return "npm install"


def _has(project: Project, folder: str, name: str) -> bool:
    return (project.root / folder / MODULES / name).exists()


def _lay(
    project: Project,
    workspace: Workspace,
    home: Path,
    origins: Iterable[Path],
    own: Mapping[str, str],
) -> None:
    modules = home / MODULES
    if (modules / _LAID).exists():
        for name in os.listdir(modules):
            if name.startswith(".") and name not in _INSTALLED:
                remove(str(modules / name))
        return
    targets = {name: workspace.root / path for name, path in own.items()}
    for origin in origins:
        for name, installed in _entries(origin / MODULES).items():
            targets.setdefault(name, _in_copy(installed, project, workspace))
    if targets and home.is_dir():
        _link(modules, targets)
        (modules / _LAID).touch()


def _copy_package(project: Project, workspace: Workspace, installed: Path) -> None:
    """Node resolves from a file's real place, so only a copy finds the edited packages."""
    origin, target = project.root, workspace.root
    for part in installed.relative_to(project.root).parts:
        if target.is_symlink():
            target.unlink()
        if not target.exists():  # A folder of pnpm's store, on the way to the package.
            target.mkdir()
            listed = {entry.name: entry for entry in origin.iterdir()}
            inside = _entries(origin) if origin.name == MODULES else listed
            _link(target, {name: _in_copy(at, project, workspace) for name, at in inside.items()})
        origin, target = origin / part, target / part
    shutil.copytree(
        origin, target, symlinks=True, ignore=shutil.ignore_patterns(MODULES), dirs_exist_ok=True
    )
    _lay(project, workspace, target, [origin], {})


def _link(folder: Path, targets: Mapping[str, Path]) -> None:
    for name, target in targets.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        # The place of a package that is copied stays free, and files that git tracks are there.
        if target != folder / name and not os.path.lexists(folder / name):
            (folder / name).symlink_to(target)


def _entries(modules: Path) -> dict[str, Path]:
    found: dict[str, Path] = {}
    for entry in modules.iterdir() if modules.is_dir() else ():
        if entry.name.startswith(("@", ".bin")) and entry.is_dir():
            found |= {f"{entry.name}/{inner.name}": inner for inner in entry.iterdir()}
        elif not entry.name.startswith(".") or entry.name in _INSTALLED:
            found[entry.name] = entry
    return found


def _in_copy(installed: Path, project: Project, workspace: Workspace) -> Path:
    real = Path(os.path.realpath(installed))
    if real.is_relative_to(project.root):
        inside = real.relative_to(project.root)
        if MODULES not in inside.parts or not dependants(project).isdisjoint([real, *real.parents]):
            return workspace.root / inside
    return real
