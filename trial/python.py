"""The environment in which a project's Python imports the workspace and writes nothing else."""

import os
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from ..core.project import Project
from ..project.manifests import manifest
from .workspace import Workspace

_INJECTED = Path(__file__).with_name("inside") / "path"


def python_environment(
    project: Project, workspace: Workspace, given: Mapping[str, str]
) -> dict[str, str]:
    """`given` is what the test command itself sets."""
    user = {**os.environ, **given}
    roots = [workspace.root / root for root in import_roots(project)]
    inherited = [workspace.root / p for p in user.get("PYTHONPATH", "").split(os.pathsep) if p]
    tools = project.interpreter.parent
    # An environment inside the audited tree must not gain bytecode. Elsewhere it saves much time.
    inside = Path(os.path.realpath(tools)).is_relative_to(project.root)
    return {
        **given,
        "DEADLOAD_ORIGINAL": str(project.root),
        "DEADLOAD_WORKSPACE": str(workspace.root),
        "PATH": os.pathsep.join([str(tools), user.get("PATH", os.defpath)]),
        "PYTHONPATH": os.pathsep.join(map(str, [_INJECTED, *inherited, *roots])),
        "PYTHONHASHSEED": user.get("PYTHONHASHSEED", "0"),
        "PYTHONDONTWRITEBYTECODE": "1" if inside else "",
        "PYTHONPYCACHEPREFIX": "",
        "HYPOTHESIS_STORAGE_DIRECTORY": str(workspace.temporary / "hypothesis"),
    }


def import_roots(project: Project) -> list[str]:
    """The folders that hold the project's packages. They come before any installed copy."""
    try:
        tools = manifest(project, "pyproject.toml").get("tool", {})
        setuptools = tools.get("setuptools", {})
        declared = [setuptools.get("package-dir", {}).get("")]
        if isinstance(packages := setuptools.get("packages"), dict):
            declared += packages.get("find", {}).get("where", [])
        declared += [package.get("from") for package in tools.get("poetry", {}).get("packages", [])]
        wheel = tools.get("hatch", {}).get("build", {}).get("targets", {}).get("wheel", {})
        declared += [os.path.dirname(package.rstrip("/")) for package in wheel.get("packages", [])]
        declared.append(tools.get("pdm", {}).get("build", {}).get("package-dir"))
    except (AttributeError, TypeError):
        declared = []
    conventional = [] if (project.root / "src/__init__.py").exists() else ["src"]
    roots = {str(PurePosixPath(root)) for root in declared + conventional if isinstance(root, str)}
    return [*sorted(root for root in roots - {"."} if os.path.isdir(project.root / root)), "."]
