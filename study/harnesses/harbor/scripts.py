"""Runs a Harbor task's script on a copy of a tree, with the folders that Harbor would give it.

In the sandbox they are mounted at Harbor's paths. Without it nothing can be mounted, so those paths
are replaced in the text of every file.
"""

import os
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from ....core.project import Project
from ....trial.limits import Limits
from ....trial.process import Finished, Process
from ....trial.sandbox import sandbox_for
from ....trial.toolchains import clean_environment
from ...grading.attempt import search_path
from ...grading.staging import Setup, staged
from ...grading.tree import Tree, read_tree, write_tree

VERIFIER_LOGS = "/logs/verifier"
_LOGS = (VERIFIER_LOGS, "/logs/agent", "/logs/artifacts")


@dataclass(frozen=True)
class Script:
    path: str
    """Its path in the container, such as `/tests/test.sh`."""
    files: Tree
    """All of its folder."""
    workdir: str
    env: Mapping[str, str]
    seconds: float


@dataclass(frozen=True)
class Ended:
    done: Finished
    folders: Mapping[str, Path]
    """Where each folder of the container really is."""
    is_mounted: bool

    def read(self, folder: str) -> Tree:
        tree = read_tree(self.folders[folder])
        back = {str(real): path for path, real in self.folders.items()}
        return tree if self.is_mounted else _relocated(tree, back)


@contextmanager
def running(script: Script, tree: Tree, setup: Setup) -> Iterator[Ended]:
    home, name = os.path.split(script.path)
    own = {**script.files, name: replace(script.files[name], kind="executable")}
    with staged({}, replace(setup, modules={})) as empty, staged(tree, setup) as project:
        trees = {home: own, **{folder: {} for folder in _LOGS}}
        folders = {path: empty.root / os.path.basename(path) for path in trees}
        folders[script.workdir] = project.root
        moves = {} if setup.sandbox else {path: str(real) for path, real in folders.items()}
        if moves:
            trees[script.workdir] = {p: file for p, file in tree.items() if file.kind != "link"}
        for path, files in trees.items():
            write_tree(_relocated(files, moves), folders[path])
        yield Ended(_run(script, project, folders, moves), folders, setup.sandbox)


def _run(
    script: Script, project: Project, folders: Mapping[str, Path], moves: Mapping[str, str]
) -> Finished:
    cwd = Path(_moved(script.workdir, moves))
    tools = search_path(project, cwd)
    env = {name: _moved(value, moves) for name, value in script.env.items()}
    env["PATH"] = env.get("PATH", "$PATH").replace("$PATH", tools)
    command = ["bash", "-c", '"$0"', _moved(script.path, moves)]
    limits = Limits(script.seconds, output=sys.maxsize)
    if not project.sandbox:
        return Process(command, cwd, {**os.environ, **env, "PWD": str(cwd)}).wait(limits)
    sandbox = sandbox_for(project)
    # A mount needs a folder to stand on, which cannot be made in one that is shown read-only.
    holder = next(at for at in (cwd, *cwd.parents) if at.exists())
    mounts: dict[Path, tuple[str | Path, ...]] = {}
    if holder not in (cwd, Path("/")):
        mounts[holder] = ("--tmpfs", holder)
    mounts |= {Path(path): ("--bind", real, path) for path, real in folders.items()}
    process = Process(sandbox.wrap(command, env, mounts, cwd), project.root, clean_environment())
    return process.wait(replace(limits, memory=sandbox.memory))


def _relocated(tree: Tree, moves: Mapping[str, str]) -> Tree:
    def moved(data: bytes) -> bytes:
        return data if b"\0" in data else os.fsencode(_moved(os.fsdecode(data), moves))

    return {path: replace(file, data=moved(file.data)) for path, file in tree.items()}


def _moved(text: str, moves: Mapping[str, str]) -> str:
    """Replace each of these absolute paths, where it is not the end of a longer one."""
    if not moves:
        return text
    paths = "|".join(map(re.escape, sorted(moves, key=len, reverse=True)))
    return re.sub(rf"(?<![\w.~/}})])(?:{paths})(?![\w.-])", lambda found: moves[found[0]], text)
