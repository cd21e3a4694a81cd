"""A task: a base tree, hidden tests, a reference solution and a command."""

import hashlib
import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Protocol

import msgspec
from msgspec import Meta, Struct

from ...core.disk import read_bounded
from ...core.documents import toml_document
from ...core.errors import NotEvaluated, UsageError
from ...core.git import commit_named
from ...core.model.grade import Grade
from ...core.settings import Settings, find_settings, load_settings, suggestion
from ...trial.command import parse_command
from .patches import BadPatch, Delivery, delivered_tree, patched, read_delivery
from .staging import Setup, installed_modules
from .tree import Edits, Tree, difference, digest, edited, read_ignored, read_revision, read_tree

TASK_FILE = "task.toml"
# A stored study names its tasks by digest, so these keys count only where a task sets them.
_LATER_KEYS = ("build", "fail_to_pass", "pass_to_pass", "conventions", "variants")
_HARBORS_TABLES = frozenset({"task", "metadata", "environment", "agent", "verifier", "solution"})


class TaskFile(Struct, frozen=True):
    """docs/grading.md has each key."""

    test: str
    base: str = "base"
    revision: str | None = None
    hidden: str = "hidden"
    reference: str = "reference"
    harness: tuple[str, ...] = ()
    editable: tuple[str, ...] = ()
    python: str | None = None
    timeout: Annotated[float, Meta(gt=0)] | None = None
    grader: str | None = None
    build: str | None = None
    fail_to_pass: tuple[str, ...] = ()
    pass_to_pass: tuple[str, ...] = ()
    conventions: Literal["swe-bench"] | None = None
    variants: bool = True

    def __post_init__(self) -> None:
        if self.pass_to_pass and not self.fail_to_pass:
            raise ValueError("'pass_to_pass' needs 'fail_to_pass', the tests that the fix mends.")


class Verifier(Protocol):
    """A task's own way of grading, in place of the answer key."""

    def prove(self, task: "Task") -> object:
        """Raise FaultyTask unless it passes the reference, and fails the base, on this machine."""

    def grade(self, task: "Task", tree: Tree) -> Grade: ...


@dataclass(frozen=True)
class Task:
    """It holds its files, so it can be graded on a machine that cannot see its folder."""

    folder: Path
    hidden_at: Path
    reference_at: Path
    file: TaskFile
    base: Tree
    hidden: Edits
    reference: Edits
    setup: Setup
    digest: str
    """A digest of everything that can change a grade, except the toolchains."""
    built: frozenset[str] = frozenset()
    """The files of the base that git ignores, and that a delivery therefore need not have."""
    verifier: Verifier | None = None

    def tree_of(self, delivery: Delivery) -> Tree:
        return delivered_tree(self.base, delivery, fuzz=self.file.conventions == "swe-bench")


def load_task(
    path: Path, *, sandbox: bool, python: Path | None = None, settings: Settings | None = None
) -> Task:
    """`python` and `settings` take the place of the task's own."""
    folder = task_folder(path)
    file = _task_file(folder / TASK_FILE)
    origin = (folder / file.base).resolve()
    hidden_at, reference_at = (_part(folder, name) for name in (file.hidden, file.reference))
    try:
        tracked = _base(origin, file.revision)
        built = read_ignored(origin) if file.revision else {}
        base = edited(built, tracked)
        hidden, reference = (
            _edits(base, hidden_at),
            _edits(base, reference_at, bool(file.conventions)),
        )
        reference = {path: file for path, file in reference.items() if file != base.get(path)}
    except (NotEvaluated, OSError) as error:
        raise UsageError(f"The task {folder.name} cannot be read. {error}") from None
    settings = msgspec.structs.replace(settings or _settings(folder, base), test=file.test)
    setup = Setup(
        settings,
        python or _interpreter(folder, origin, file.python),
        sandbox,
        installed_modules(origin, base),
        (folder, origin, hidden_at, reference_at),
        origin=origin,
    )
    given, usual = map(msgspec.structs.asdict, (file, TaskFile(file.test)))
    keys = {k: v for k, v in given.items() if k not in _LATER_KEYS or v != usual[k]}
    described = digest_of(digest(base, hidden, reference), keys, settings)
    parts = folder, hidden_at, reference_at, file, base, hidden, reference, setup, described
    return Task(*parts, built=frozenset(base.keys() - tracked.keys()))


def digest_of(*values: object) -> str:
    return hashlib.sha256(msgspec.json.encode(values)).hexdigest()


def task_folder(path: Path) -> Path:
    return (path.parent if path.name == TASK_FILE else path).resolve()


def task_table(path: Path) -> dict[str, Any]:
    try:
        return toml_document(read_bounded(path))
    except OSError as error:
        raise UsageError(
            f"Cannot read {path}: {error.strerror}. A task is a folder with {TASK_FILE}, base, "
            "hidden and reference."
        ) from None
    except ValueError as error:
        raise UsageError(f"{path}: {error} (docs/grading.md shows each key.)") from None


def is_harbors(folder: Path, table: dict[str, Any]) -> bool:
    """Ours must have `test`. Harbor's may be empty, but then has an instruction beside it."""
    has_signs = not _HARBORS_TABLES.isdisjoint(table) or (folder / "instruction.md").exists()
    return has_signs and table.keys().isdisjoint(TaskFile.__struct_fields__)


def _task_file(path: Path) -> TaskFile:
    if is_harbors(path.parent, table := task_table(path)):
        raise UsageError(
            f"{path.parent} is a Harbor task, which only `grade` and `calibrate` read. Give a task "
            "in deadload's format. docs/harnesses.md shows how a Harbor task holds one."
        )
    try:
        for key in table.keys() - TaskFile.__struct_fields__:
            raise ValueError(f"unknown key '{key}'. {suggestion(key, TaskFile.__struct_fields__)}")
        file = msgspec.convert(table, TaskFile)
    except (ValueError, msgspec.ValidationError) as error:
        raise UsageError(f"{path}: {error} (docs/grading.md shows each key.)") from None
    parse_command(file.test)
    if file.build:
        parse_command(file.build)
    return file


def _part(folder: Path, name: str) -> Path:
    for candidate in (folder / name, folder / f"{name}.patch"):
        if candidate.exists():
            return candidate.resolve()
    raise UsageError(f"{folder} has neither {name} nor {name}.patch. Add one, or set its path.")


def _base(origin: Path, revision: str | None) -> Tree:
    if not origin.is_dir():
        raise NotEvaluated(f"{origin} is no folder. Put the tree that the agent was given there.")
    if revision is None:
        return read_tree(origin)
    if commit := commit_named(origin, revision):
        return read_revision(origin, commit)
    raise NotEvaluated(f"{origin} has no commit '{revision}'. Fetch it, or correct 'revision'.")


def _edits(base: Tree, path: Path, fuzz: bool = False) -> Edits:
    """Read edits to the base from a folder of replacement files, or from a patch."""
    given = read_delivery(path)
    try:
        return difference(base, patched(base, given, fuzz)) if isinstance(given, bytes) else given
    except BadPatch as error:
        raise NotEvaluated(f"{path} does not apply: {error} Make it against the base.") from None


def _settings(folder: Path, base: Tree) -> Settings:
    if (folder / "deadload.toml").exists():
        return load_settings(folder / "deadload.toml")
    return find_settings(lambda name: base[name].data if name in base else None)


def _interpreter(folder: Path, origin: Path, named: str | None) -> Path | None:
    """Choose the task's interpreter. A missing one is reported later, where the tests run."""
    if named and "/" in named:
        return Path(os.path.abspath(folder / os.path.expanduser(named)))
    if named:
        return Path(shutil.which(named) or named)
    candidates = (home / ".venv/bin/python" for home in (folder, origin))
    return next(filter(Path.exists, candidates), None)
