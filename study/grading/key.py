"""The answer key of a task: which tests a delivery must pass, learned by running the reference."""

import threading
from dataclasses import dataclass
from pathlib import PurePosixPath

from ...core.bounds import MEBIBYTE
from ...core.errors import NotEvaluated
from ...trial.baseline import last_words, some_of
from ...trial.limits import Limits
from ...trial.runner import Run
from ...trial.running import remark_on
from .attempt import run_attempt
from .sealing import belongs_to, sealed
from .task import Task
from .tree import edited

_FLOOR_SECONDS = 30
_FACTOR = 10


class FaultyTask(NotEvaluated):
    """The tests ran, and the reference does not pass them."""


@dataclass(frozen=True)
class AnswerKey:
    hidden: tuple[str, ...]
    existing: tuple[str, ...]
    excused: tuple[str, ...]
    """Tests of the base that pass neither there nor with the reference."""
    broken: frozenset[str]
    """Files that load neither there nor with the reference."""
    has_canary: bool
    altered: frozenset[str]
    limits: Limits


_keys: dict[tuple[object, ...], AnswerKey] = {}
_locks: dict[tuple[object, ...], threading.Lock] = {}


def key_of(task: Task) -> AnswerKey:
    """Return the answer key. Each process computes it once, proving that it can run the task."""
    name = task.digest, task.setup.python, task.setup.sandbox
    with _locks.setdefault(name, threading.Lock()):
        if name not in _keys:
            _keys[name] = _make_key(task)
        return _keys[name]


def _make_key(task: Task) -> AnswerKey:
    settings = task.setup.settings
    limits = Limits(task.file.timeout or settings.timeout)
    solved = run_attempt(task, sealed(task, edited(task.base, task.reference)), limits)
    run, before = solved.run, run_attempt(task, task.base, limits).run
    unmet = [test for test, result in run.results.items() if result.outcome != "passed"]
    excused = [t for t in unmet if t in before.results and before.results[t].outcome != "passed"]
    hidden = [test for test in run.tests("passed") if _is_hidden(task, test, run, before)]
    broken = frozenset(run.errors.keys() & before.errors.keys() - task.hidden.keys())
    if fault := _fault(run, [t for t in unmet if t not in excused], broken, bool(hidden)):
        kind = FaultyTask if run.ending == "finished" else NotEvaluated
        raise kind(" ".join([fault, *_hints(task, run)]))
    seconds = task.file.timeout or _FLOOR_SECONDS + _FACTOR * run.usage.seconds
    return AnswerKey(
        hidden=tuple(hidden),
        existing=tuple(sorted(set(run.tests("passed")) - set(hidden))),
        excused=tuple(excused),
        broken=broken,
        has_canary=solved.canary_failed,
        altered=solved.altered,
        limits=Limits(seconds, run.usage.memory + settings.memory * MEBIBYTE),
    )


def _is_hidden(task: Task, test: str, run: Run, before: Run) -> bool:
    if test not in before.results:
        return True
    if file := run.results[test].file:
        return file in task.hidden
    return any(PurePosixPath(path).stem in test for path in task.hidden)


def _fault(run: Run, unmet: list[str], broken: frozenset[str], hidden: bool) -> str | None:
    if run.ending in ("timeout", "memory", "crashed"):
        why = last_words(run.output) if run.ending == "crashed" else f"{run.ending} limit."
        return (
            f"With the reference, the tests do not finish: {why} Check the command and its tools."
        )
    for file in sorted(run.errors.keys() - broken):
        return f"With the reference, {file} does not load: {last_words(run.errors[file])}"
    if unmet:
        first = run.results[unmet[0]]
        why = f"{first.outcome}: {last_words(first.message or 'no message')}"
        return f"With the reference, {some_of(unmet)} did not pass ({why}) Correct the task."
    return None if hidden else "The task's command runs none of its hidden tests. Correct 'test'."


def _hints(task: Task, run: Run) -> list[str]:
    hints = []
    if lost := [
        path for path in filter(belongs_to(task), task.reference) if path not in task.hidden
    ]:
        hints.append(f"Its changes to {some_of(lost)} count only if 'editable' lists them.")
    return [*hints, remark_on(run)] if task.setup.sandbox else hints
