"""The project's `node_modules`, reused in a workspace without a copy.

A workspace gets real folders that hold a link to each installed package. So a tool's cache lands
in the workspace, and a link to one of the project's own packages can lead to the edited copy.
"""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from ...core.project import Project
from ..inside.mirror import remove
from ..workspace import Workspace
from .packages import linked_packages, packages_of

MODULES = "node_modules"
KEPT = frozenset({MODULES})

# Every other hidden entry is some tool's cache, which may hold the unedited code.
_INSTALLED = frozenset({".bin", ".pnpm", ".prisma", ".store"})


def node_environment(
    project: Project, workspace: Workspace, given: Mapping[str, str], folder: str = "."
) -> dict[str, str]:
    """Lay the packages, and give the environment of an npm script that runs in `folder`.

    Call it before each trial. The runner's `kept` must include KEPT.
    """
    packages = packages_of(project)
    links = linked_packages(packages)
    for at in {".", *packages}:
        own = {name: path for name, path in links.items() if at == "." or _has(project, at, name)}
        _lay(project, workspace, workspace.root / at, [project.root / at], own)
    # A package of a larger repository finds most of what it needs above itself.
    _lay(project, workspace, workspace.root.parent, project.root.parents, {})
    start = workspace.root / folder
    homes = [home for home in (start, *start.parents) if home.is_relative_to(workspace.root.parent)]
    tools = [str(home / MODULES / ".bin") for home in homes]
    return {
        **given,
        "PATH": os.pathsep.join([*tools, given.get("PATH") or os.environ.get("PATH", os.defpath)]),
        "NODE_COMPILE_CACHE": str(workspace.private / "compiled"),
        "NG_CLI_ANALYTICS": "false",
        "npm_config_update_notifier": "false",
    }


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
    if modules.is_dir():
        for name in os.listdir(modules):
            if name.startswith(".") and name not in _INSTALLED:
                remove(str(modules / name))
        return
    targets = {name: workspace.root / path for name, path in own.items()}
    for origin in origins:
        for name, installed in _entries(origin / MODULES).items():
            targets.setdefault(name, _in_copy(installed, project, workspace))
    for name, target in targets.items() if home.is_dir() else ():
        (modules / name).parent.mkdir(parents=True, exist_ok=True)
        (modules / name).symlink_to(target)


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
        if MODULES not in inside.parts:
            return workspace.root / inside
    return real
