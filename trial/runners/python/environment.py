"""The variables with which a project's Python imports the workspace and writes nothing else."""

import os
import posixpath
import re
import shutil
from collections.abc import Mapping
from pathlib import Path

from ....core.cache import cache_folder
from ....core.errors import NotEvaluated
from ....core.project import Project
from ....project.environments import checkouts, editable_folders, interpreter, site_folders
from ....project.manifests import manifest, strings, table
from ....project.memo import once_per_project
from ....project.packages import Package, lies_in, packages_of
from ....project.testfiles import is_named_as_test
from ...command import Command
from ...workspace import Workspace

_INJECTED = Path(__file__).parents[2] / "inside" / "path"
_IMPORTS_SRC = re.compile(rb"^\s*(from|import) src\b", re.MULTILINE)


def command_environment(
    project: Project, workspace: Workspace, command: Command, given: dict[str, str]
) -> dict[str, str]:
    """The variables for a test command that no runner recognises."""
    try:
        env = python_environment(project, workspace, given)
    except NotEvaluated:  # There is no Python, which a stray script does not make the tests need.
        return given
    if "-S" in command.words:  # Python then skips the module that adds these roots.
        roots = (str(workspace.root / root) for root in import_roots(project))
        env["PYTHONPATH"] = os.pathsep.join([env["PYTHONPATH"], *roots])
    return env


def python_environment(
    project: Project,
    workspace: Workspace,
    given: Mapping[str, str],
    folder: str = ".",
    python: Path | None = None,
) -> dict[str, str]:
    """For a command that runs in `folder`. `given` is what the command itself sets.

    `inside/path/sitecustomize.py` reads the variables that start with DEADLOAD.
    """
    python = python or interpreter(project, folder)
    given = {name: in_workspace(value, project, workspace) for name, value in given.items()}
    user = {**os.environ, **given}
    entries = filter(None, user.get("PYTHONPATH", "").split(os.pathsep))
    inherited = [os.path.normpath(workspace.root / folder / entry) for entry in entries]
    known = _known_roots(project)
    if (python, folder) not in known:
        known[python, folder] = _uninstalled_roots(project, python, folder)
    # What a sandboxed trial compiles must never be run by another project's trials.
    bytecode = workspace.private / "bytecode" if workspace.sandbox else _bytecode_cache(project)
    originals = filter(None, (*checkouts(project), project.origin))
    return {
        **given,
        "DEADLOAD_ORIGINAL": os.pathsep.join(map(str, originals)),
        "DEADLOAD_WORKSPACE": str(workspace.root),
        "DEADLOAD_IMPORT_ROOTS": os.pathsep.join(known[python, folder]),
        "DEADLOAD_BYTECODE": str(bytecode),
        "PATH": os.pathsep.join([str(python.parent), user.get("PATH", os.defpath)]),
        "PYTHONPATH": os.pathsep.join([str(_INJECTED), *inherited]),
        "PYTHONHASHSEED": user.get("PYTHONHASHSEED", "0"),
        "PYTHONDONTWRITEBYTECODE": "1",  # Until our sitecustomize has made writing it safe.
        "PYTHONPYCACHEPREFIX": "",
        "HYPOTHESIS_STORAGE_DIRECTORY": str(workspace.temporary / "hypothesis"),
    }


def in_workspace(word: str, project: Project, workspace: Workspace) -> str:
    """The word, with each path into the audited tree leading into the copy."""
    original = re.escape(str(project.root)) + f"(?=[/{os.pathsep}]|$)"
    return re.sub(original, lambda _: str(workspace.root), word)


def import_roots(project: Project, folder: str = ".") -> list[str]:
    """The folders from which the modules of the package in `folder` are imported."""
    tools = table(manifest(project, posixpath.join(folder, "pyproject.toml")), "tool")
    included = table(tools, "poetry").get("packages")
    wheel = table(tools, "hatch", "build", "targets", "wheel")
    declared = [
        table(tools, "setuptools", "package-dir").get(""),
        table(tools, "setuptools", "packages", "find").get("where"),
        [table(one).get("from") for one in included] if isinstance(included, list) else None,
        [posixpath.dirname(one.rstrip("/")) for one in strings(wheel.get("packages"))],
        table(tools, "pdm", "build").get("package-dir"),
        table(tools, "uv", "build-backend").get("module-root"),
        None if _is_src_a_package(project, folder) else "src",
    ]
    roots = {posixpath.normpath(posixpath.join(folder, root)) for root in strings(declared)}
    return [*sorted(r for r in roots - {folder} if os.path.isdir(project.root / r)), folder]


def _is_src_a_package(project: Project, folder: str) -> bool:
    """Whether `src` is itself a package. Then `src/redis/` must not hide the installed `redis`."""
    source = project.root / folder / "src"
    if not os.path.isdir(source) or os.path.exists(source / "__init__.py"):
        return True
    tests = (p for p in project.files if lies_in(p, folder) and is_named_as_test(p))
    return any(_IMPORTS_SRC.search(project.read(path) or b"") for path in tests)


@once_per_project
def _bytecode_cache(_: Project) -> Path:
    """The bytecode cache, laid out as the sources are.

    Entries of deleted environments are removed.
    """
    cache = cache_folder("bytecode")
    for parent, folders, _files in os.walk(cache):
        source = Path("/", os.path.relpath(parent, cache))
        if not os.path.exists(source):
            shutil.rmtree(parent, ignore_errors=True)
        folders[:] = [] if source.name.endswith("-packages") else set(folders) - {"__pycache__"}
    return cache


@once_per_project
def _known_roots(_: Project) -> dict[tuple[Path, str], list[str]]:
    return {}


def _uninstalled_roots(project: Project, python: Path, folder: str) -> list[str]:
    """The import roots that replace an editable install, for packages that have none."""
    packages = {one.folder: one for one in packages_of(project) if one.kind == "python"}
    around = [one for one in packages.values() if one.holds(folder)]
    needed = around[-1:] or [Package(folder, "python")]
    needed += [one for one in packages.values() if one.name and lies_in(one.folder, folder)]
    for package in needed:
        needed += [packages[at] for at in sorted(package.depends_on) if packages[at] not in needed]
    editable = editable_folders(project, python)
    missing = (one.folder for one in needed if one.folder not in editable)
    roots = (root for at in missing for root in import_roots(project, at))
    return list(dict.fromkeys([*_roots_in_origin(project, python), *roots]))


def _roots_in_origin(project: Project, python: Path) -> list[str]:
    """Where an editable install leads in the origin. Python would drop what a sandbox hides."""
    if not (origin := project.origin):
        return []
    linked = (at.resolve() for at in site_folders(project, python))
    inner = (str(at.relative_to(origin)) for at in linked if at.is_relative_to(origin))
    return [root for root in inner if os.path.isdir(project.root / root)]
