"""What each kind of test runner declares about itself, and finding all the kinds.

A runner is a module in `runners/`, or in a folder of it, that has a `KIND`. No list names them, so
a new runner needs no change elsewhere.
"""

import importlib
import pkgutil
from collections.abc import Callable, Iterable, Sequence
from dataclasses import astuple, dataclass
from functools import cache, reduce
from pathlib import Path
from typing import TYPE_CHECKING

from ..core.project import Project
from ..project.packages import Package
from . import runners
from .command import Command

if TYPE_CHECKING:  # A workspace's sandbox asks this module which toolchains to show.
    from .runner import Runner
    from .workspace import Workspace

    CommandEnvironment = Callable[[Project, Workspace, Command, dict[str, str]], dict[str, str]]


@dataclass(frozen=True, kw_only=True)
class HarnessFiles:
    """The files, other than tests, that decide how a runner tests. Each field has one consumer."""

    sealed: tuple[str, ...]
    """Globs for the names of files and folders that grading restores, at any depth."""
    shadowing: tuple[str, ...]
    """Names that would be imported in place of the runner, from the root or from `src/`."""
    settings: tuple[str, ...]
    """Regular expressions for the names of files in which the lint looks for weakened settings."""
    test_support: tuple[str, ...]
    """Regular expressions for the names of files that serve only the tests."""
    hooks: tuple[str, ...]
    """Regular expressions for the names of files, outside the tests, whose code runs with them."""

    def __or__(self, other: "HarnessFiles") -> "HarnessFiles":
        both = zip(vars(self), astuple(self), astuple(other), strict=True)
        return HarnessFiles(**{name: tuple(dict.fromkeys(a + b)) for name, a, b in both})


NO_FILES = HarnessFiles(sealed=(), shadowing=(), settings=(), test_support=(), hooks=())


@dataclass(frozen=True, kw_only=True)
class Toolchain:
    """What a language's runners need from the machine and in their environment."""

    installations: tuple[str, ...]
    """The programs whose whole installation a sandbox shows."""
    home_folders: tuple[str, ...]
    """What a sandbox shows of the home folder. Leave out any folder that holds credentials."""
    folder_variables: tuple[str, ...]
    """A sandbox passes these variables on, and shows the folder of each. `NAME/sub` shows less."""
    passed_variables: tuple[str, ...]
    """The other variables that a sandbox passes on."""
    build_caches: Callable[[], Iterable[Path]] = tuple
    """Folders outside the copy that a mutant's build may really write to, to speed up the next."""
    environment: "CommandEnvironment | None" = None
    """Extends the variables of an unknown test command, so that it loads the workspace's code."""
    kept: frozenset[str] = frozenset()
    """The folders that `environment` makes in a workspace, and that stay between trials."""


@dataclass(frozen=True, kw_only=True)
class RunnerKind:
    tool: str
    """A short name in lower case. Kinds are asked, and their suites are run, in its order."""
    runner: "type[Runner]"
    languages: tuple[str, ...]
    """The languages whose code its tests run."""
    recognise: "Callable[[Project, Command], Runner | None]"
    """The runner for a command that the user gave, if the command starts this tool."""
    discover: "Callable[[Project, Sequence[Package]], Iterable[Runner]]"
    """A runner for each suite that tests these packages, where no command is given."""
    harness: HarnessFiles
    toolchain: Toolchain
    takes_probes: bool = True
    """Whether its baseline can record which tests run which functions."""


@cache
def runner_kinds() -> tuple[RunnerKind, ...]:
    found = pkgutil.walk_packages(runners.__path__, f"{runners.__name__}.")
    modules = (importlib.import_module(each.name) for each in found if ".inside" not in each.name)
    kinds = (module.KIND for module in modules if hasattr(module, "KIND"))
    return tuple(sorted(kinds, key=lambda kind: kind.tool))


def kind_of(runner: "Runner") -> RunnerKind | None:
    """None for a combination of runners, and for a command that no kind recognises."""
    return next((kind for kind in runner_kinds() if type(runner) is kind.runner), None)


@cache
def harness_files() -> HarnessFiles:
    """The harness files of all runners together."""
    return reduce(HarnessFiles.__or__, (kind.harness for kind in runner_kinds()))


def all_toolchains() -> list[Toolchain]:
    return list(dict.fromkeys(kind.toolchain for kind in runner_kinds()))
