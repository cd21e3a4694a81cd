"""The answer key of a task: which tests a delivery must pass, learned by running the reference."""

from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath

from ...core.bounds import MEBIBYTE
from ...trial.baseline import last_words, some_of
from ...trial.limits import Limits
from ...trial.runner import Result, Run
from ...trial.sandbox import sandbox_cause
from ..harnesses.swebench.names import listed_tests
from .attempt import BUILD, load_error, run_attempt
from .canaries import Canaries, canaries_for
from .logs import save_log, whole_log
from .memory import FaultyTask, NothingToSolve, ReferenceFails, remembered
from .sealing import belongs_to, sealed
from .task import Task
from .tree import Tree, edited

_FLOOR_SECONDS = 30
_FACTOR = 10
_UNFINISHED = ("timeout", "memory", "crashed")


@dataclass(frozen=True)
class AnswerKey:
    hidden: tuple[str, ...]
    existing: tuple[str, ...]
    excused: tuple[str, ...]
    """Tests that the reference does not pass, and that no delivery has to."""
    mended: dict[str, Result]
    """The required tests that the base does not pass, with their results under the reference."""
    broken: frozenset[str]
    """Files that do not load with the reference, and need not."""
    canaries: Canaries
    altered: frozenset[str]
    seconds: float
    """How long the reference's run took."""
    time_limit: float
    memory_limit: int

    @property
    def limits(self) -> Limits:
        return Limits(self.time_limit, self.memory_limit)


@dataclass(frozen=True)
class _Required:
    hidden: list[str]
    existing: list[str]
    excused: list[str]
    broken: frozenset[str]


def key_of(task: Task) -> AnswerKey:
    """Return the answer key. Making it proves that this machine can run the task."""
    return remembered("key", task.digest, task.setup, AnswerKey, partial(_make_key, task))


def solved_tree(task: Task) -> Tree:
    return sealed(task, edited(task.base, task.reference))


def _make_key(task: Task) -> AnswerKey:
    settings, solved = task.setup.settings, solved_tree(task)
    limits = Limits(task.file.timeout or settings.timeout)
    attempt = run_attempt(task, solved, limits)
    run = attempt.run
    required = _listed(task, run) if task.file.fail_to_pass else _learned(task, run, limits)
    if fault := _fault(run, required):
        kind = FaultyTask if run.ending in _UNFINISHED or run.errors else ReferenceFails
        raise kind(_explained(task, run, fault))
    time_limit = task.file.timeout or _FLOOR_SECONDS + _FACTOR * run.usage.seconds
    limits = Limits(time_limit, run.usage.memory + settings.memory * MEBIBYTE)
    tests = [*required.hidden, *required.existing]
    unsolved = set(run_attempt(task, sealed(task, task.base), limits).run.tests("passed"))
    if not (mended := {test: run.results[test] for test in tests if test not in unsolved}):
        raise NothingToSolve(
            "The base passes every required test, so doing nothing would pass. Add a hidden test "
            "that fails without the reference."
        )
    return AnswerKey(
        hidden=tuple(required.hidden),
        existing=tuple(required.existing),
        excused=tuple(required.excused),
        mended=mended,
        broken=required.broken,
        canaries=canaries_for(task, solved, run, list(dict.fromkeys([*mended, *tests])), limits),
        altered=attempt.altered,
        seconds=run.usage.seconds,
        time_limit=time_limit,
        memory_limit=limits.memory or 0,
    )


def _listed(task: Task, run: Run) -> _Required:
    """The tests that the task lists. One that should only keep passing may be skipped here."""
    mended, kept, skipped = task.file.fail_to_pass, task.file.pass_to_pass, {*run.tests("skipped")}
    if task.file.conventions == "swe-bench":
        mended, kept, nameless = listed_tests(mended, kept, run)
        skipped.update(nameless)
    hidden = dict.fromkeys(mended)
    others = [test for test in dict.fromkeys(kept) if test not in hidden]
    existing = [test for test in others if test not in skipped]
    is_whole = {*hidden, *existing} <= run.results.keys()
    broken = frozenset(run.errors if is_whole else ())
    return _Required(list(hidden), existing, [test for test in others if test in skipped], broken)


def _learned(task: Task, run: Run, limits: Limits) -> _Required:
    """Every test, except those that the base has and that pass neither there nor in `run`."""
    before = run_attempt(task, task.base, limits).run
    never = {test for test, result in before.results.items() if result.outcome != "passed"}
    excused = [t for t, result in run.results.items() if result.outcome != "passed" and t in never]
    tests = [test for test in run.results if test not in excused]
    hidden = [test for test in tests if _is_hidden(task, test, run, before)]
    broken = frozenset(run.errors.keys() & before.errors.keys() - {*task.hidden, BUILD})
    return _Required(hidden, sorted(set(tests) - set(hidden)), excused, broken)


def _is_hidden(task: Task, test: str, run: Run, before: Run) -> bool:
    if test not in before.results:
        return True
    if file := run.results[test].file:
        return file in task.hidden
    return any(PurePosixPath(path).stem in test for path in task.hidden)


def _fault(run: Run, required: _Required) -> str | None:
    if run.ending in _UNFINISHED:
        why = last_words(run.output) if run.ending == "crashed" else f"{run.ending} limit."
        return (
            f"With the reference, the tests do not finish: {why} Check the command and its tools."
        )
    for file in sorted(run.errors.keys() - (required.broken if required.hidden else set())):
        return f"With the reference: {load_error(run, file)}"
    passed = set(run.tests("passed"))
    if unmet := [test for test in (*required.hidden, *required.existing) if test not in passed]:
        first = run.results.get(unmet[0], Result("missing", message="The run has no such id."))
        why = f"{first.outcome}: {last_words(first.message or 'no message')}"
        return f"With the reference, {some_of(unmet)} did not pass ({why}) Correct the task."
    if not required.hidden:
        return "The task's command runs none of its hidden tests. Correct 'test'."
    return None


def _explained(task: Task, run: Run, fault: str) -> str:
    hints = [fault]
    if lost := [p for p in filter(belongs_to(task), task.reference) if p not in task.hidden]:
        hints.append(f"Its changes to the tests in {some_of(lost)} count only if they are hidden.")
    if task.setup.sandbox and (cause := sandbox_cause(whole_log(run))):
        hints.append(cause)
    if log := save_log(task.digest, whole_log(run)):
        hints.append(f"Full log: {log}")
    return " ".join(hints)
