"""Reads a Harbor task. Its reference is what `solution/solve.sh` does to the working directory."""

import posixpath
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from ....core.disk import decoded
from ....core.errors import NotEvaluated, UsageError
from ...grading.memory import FaultyTask, remembered
from ...grading.staging import Setup, installed_modules
from ...grading.task import TASK_FILE, Task, TaskFile, digest_of, task_table
from ...grading.tree import File, Tree, difference, digest, read_tree
from .dockerfile import expanded, read_dockerfile
from .scripts import Script, running
from .verifier import HarborVerifier, unlike_the_image

_TEST, _SOLVE = "/tests/test.sh", "/solution/solve.sh"


class _Table(Struct, frozen=True):
    """The keys that matter here, of any table of Harbor's `task.toml`."""

    env: dict[str, str] = {}
    timeout_sec: Annotated[float, Meta(gt=0)] | None = None
    workdir: str | None = None
    os: str = "linux"


class _Config(Struct, frozen=True):
    environment: _Table = _Table()
    verifier: _Table = _Table()
    solution: _Table = _Table()
    agent: _Table = _Table()
    steps: list[object] | None = None


@dataclass(frozen=True)
class _Solved:
    edits: dict[str, File | None]


def load_harbor_task(
    folder: Path, *, sandbox: bool, python: Path | None = None, workdir: Path | None = None
) -> Task:
    """`workdir` has the image's working directory. By default it is what the Dockerfile copies."""
    config = _config(folder)
    context, tests, solution = (
        _read(folder / part) for part in ("environment", "tests", "solution")
    )
    dockerfile = context.get("Dockerfile", File(b""))
    image = read_dockerfile(decoded(dockerfile.data, "replace"), context)
    home = posixpath.normpath(posixpath.join("/", config.environment.workdir or image.workdir))
    if home == "/":
        raise UsageError(f"{folder.name} works in /, which cannot be copied. Give it a workdir.")
    base = read_tree(workdir) if workdir else image.under(home)
    modules = installed_modules(workdir, base) if workdir else {}
    setup = Setup(python=python, sandbox=sandbox, modules=modules, secrets=(folder,))

    def script(path: str, files: Tree, table: _Table, seconds: float | None) -> Script:
        if posixpath.basename(path) not in files:
            raise UsageError(f"The Harbor task {folder.name} has no {path[1:]}. Add one.")
        # A task does not get to read our variables, so a template has its default.
        env = {
            name: expanded(text, {}) for name, text in (config.environment.env | table.env).items()
        }
        return Script(path, files, home, image.env | env, seconds or 600)

    verify = script(_TEST, tests, config.verifier, config.verifier.timeout_sec)
    solve = script(_SOLVE, solution, config.solution, config.agent.timeout_sec)
    described = digest_of(digest(base, tests, solution, {"": dockerfile}), config)
    not_followed = tuple(image.not_followed)

    def solved() -> _Solved:
        with running(solve, base, setup) as ended:
            if edits := difference(base, ended.read(home)):
                return _Solved(edits)
        problem = f"{_SOLVE} changes nothing in {home}."
        raise FaultyTask(unlike_the_image(described, problem, ended.done, not_followed))

    return Task(
        folder=folder,
        hidden_at=folder / "tests",
        reference_at=Path(_SOLVE).parent,
        file=TaskFile(test=_TEST),
        base=base,
        hidden={f"tests/{path}": file for path, file in tests.items()},
        reference=remembered("solution", described, setup, _Solved, solved).edits,
        setup=setup,
        digest=described,
        verifier=HarborVerifier(verify, not_followed),
    )


def _config(folder: Path) -> _Config:
    try:
        config = msgspec.convert(task_table(folder / TASK_FILE), _Config)
    except msgspec.ValidationError as error:
        raise UsageError(f"{folder / TASK_FILE}: {error}. Correct it.") from None
    if config.steps or config.environment.os.lower() != "linux":
        raise NotEvaluated(
            f"The Harbor task {folder.name} has several steps, or is for Windows. Only a task of "
            "one step on Linux can be run. Make a task of each step."
        )
    return config


def _read(folder: Path) -> Tree:
    return read_tree(folder) if folder.is_dir() else {}
