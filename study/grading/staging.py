"""Writing a tree to disk as a project. Settings files in the tree are not read."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from ...core.change import change_since
from ...core.git import NO_USER_SETTINGS, git
from ...core.project import Project
from ...core.settings import Settings
from ...trial.inside.mirror import remove
from ...trial.scratch import scratch_folder
from .tree import Tree, write_tree

_MODULES = "node_modules"
_DATES = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), "2000-01-01T00:00:00Z")
_IDENTITY = {"user.name": "deadload", "user.email": "deadload@example.invalid", "gc.auto": "0"}


@dataclass(frozen=True)
class Setup:
    settings: Settings = field(default_factory=Settings)
    python: Path | None = None
    sandbox: bool = True
    modules: Mapping[str, Path] = field(default_factory=dict)
    """The `node_modules` to link into each package of the tree, by the package's folder."""
    secrets: tuple[Path, ...] = ()
    origin: Path | None = None
    runner_args: tuple[str, ...] = ()


def installed_modules(folder: Path, tree: Tree) -> dict[str, Path]:
    homes = {str(PurePosixPath(path).parent) for path in tree if path.endswith("package.json")}
    found = {home: folder / home / _MODULES for home in {".", *homes}}
    if not found["."].is_dir():
        found["."] = folder.parent / _MODULES
    return {home: modules.resolve() for home, modules in found.items() if modules.is_dir()}


@contextmanager
def staged(tree: Tree, setup: Setup, base: Tree | None = None) -> Iterator[Project]:
    """With `base`, the project's change is the one from there."""
    with scratch_folder() as scratch:
        root = scratch / "delivery"
        if base is not None:
            _commit(base, root)
        write_tree(tree, root)
        project = Project(
            root,
            setup.settings,
            python=setup.python,
            runner_args=setup.runner_args,
            sandbox=setup.sandbox,
            secrets=setup.secrets,
            origin=setup.origin,
            suppressions=False,
        )
        if base is not None:
            project = replace(project, change=change_since(root, "HEAD"))
        for home, modules in setup.modules.items():
            if (root / home).is_dir() and (root / home).resolve() == root / home:
                (root / home / _MODULES).symlink_to(modules)
        yield project


def _commit(base: Tree, root: Path) -> None:
    """Leave a repository that holds the base, with no file checked out."""
    write_tree(base, root)
    for step in ("init --template=", "add --all --force", "commit --allow-empty --message=base"):
        git(root, *step.split(), settings=_IDENTITY, env=NO_USER_SETTINGS | _DATES)
    for entry in root.iterdir():
        if entry.name != ".git":
            remove(str(entry))
