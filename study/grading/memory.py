"""Keeps what runs have shown about a task, so that only its first delivery pays for them."""

import fcntl
import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, Generic, TypeVar

from msgspec import Struct

from ...core.cache import Journal, cache_folder
from ...core.errors import NotEvaluated
from ...core.project import Project
from ...core.version import __version__
from ...project.environments import interpreter, site_folders
from ...project.inputs import digest, installed_in, stamp
from ...trial.sandbox import require_sandbox
from ...trial.scratch import scratch_folder
from .staging import Setup

_Answer = TypeVar("_Answer")
# The cause may be one that no digest shows, such as a service that was down.
_FAILURE_SECONDS = 3600


class FaultyTask(NotEvaluated):
    """The task's tests were run, and cannot tell a right delivery from a wrong one."""


class ReferenceFails(FaultyTask):
    """The tests ran to their end, and the reference does not pass them."""


class NothingToSolve(FaultyTask):
    """The base passes every required test."""


_FAULTS = {kind.__name__: kind for kind in (FaultyTask, ReferenceFails, NothingToSolve)}


class _Entry(Struct, Generic[_Answer], frozen=True):
    answer: _Answer | None = None
    fault: str = ""
    reason: str = ""
    expires: float = 0


_unsaved: dict[Path, list[_Entry[Any]]] = {}
"""The answers that the cache could not take, which last as long as this process."""


def remembered(
    topic: str, task: str, setup: Setup, shape: type[_Answer], learn: Callable[[], _Answer]
) -> _Answer:
    """Return what `learn` does for the task with this digest, or raise the same FaultyTask.

    It is called again only once something else is installed, and by one process at a time.
    """
    path = cache_folder("tasks", f"{digest(__version__, task, _machine(setup))}.{topic}")
    journal: Journal[_Entry[_Answer]] = Journal(path, _Entry[shape])  # type: ignore[valid-type]
    with _locked(path.with_name(f"{path.name}.lock")):
        entries: list[_Entry[_Answer]] = journal.read() or _unsaved.get(path, [])
        for entry in entries:
            if entry.answer is not None:
                return entry.answer
            if time.time() < entry.expires and entry.fault in _FAULTS:
                again = f"This was found less than an hour ago. To try again, delete {path}."
                raise _FAULTS[entry.fault](f"{entry.reason}\n{again}")
        try:
            answer = learn()
        except FaultyTask as error:
            expires = time.time() + _FAILURE_SECONDS
            journal.replace([_Entry(None, type(error).__name__, str(error), expires)])
            raise
        journal.replace([_Entry(answer)])
        if not journal.read():
            _unsaved[path] = [_Entry(answer)]
        return answer


def _machine(setup: Setup) -> object:
    """What is installed. A folder on PATH gets a new time when a program is added or replaced."""
    if setup.sandbox:
        require_sandbox()
    folders = [str(modules) for modules in setup.modules.values()]
    python = None
    with scratch_folder() as empty, suppress(NotEvaluated):
        python = interpreter(project := Project(empty, python=setup.python))
        folders += [str(at) for at in site_folders(project, python) if "-packages" in at.name]
    programs = [(str(at), stamp(at)) for at in (python or "", *os.get_exec_path())]
    return setup.sandbox, programs, [installed_in(at) for at in folders if os.path.isdir(at)]


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    """Where the cache cannot be written, there is nothing to wait for."""
    with ExitStack() as held:
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            fcntl.flock(held.enter_context(path.open("ab")), fcntl.LOCK_EX)
        yield
