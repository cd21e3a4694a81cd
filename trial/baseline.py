"""The baseline: a run of a suite on the unedited tree, with which later runs are compared."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace

from ..core.bounds import MOST_OUTPUT, in_mebibytes
from ..core.errors import NotEvaluated
from ..core.project import Project
from ..core.settings import Settings
from .logs import with_log
from .runner import Result, Run, Runner, Trial

PATIENCE_SECONDS = 30.0
_MORE_PATIENCE = 4
_MOST_HANGS = 8
_NAMED = 3

Attempt = Callable[[Runner, Trial, float | None], Run]
"""Runs a trial, and ends it when it has reported nothing for so many seconds."""


class NoTests(NotEvaluated):
    """A runner started, and had nothing to run."""


@dataclass(frozen=True)
class Baseline:
    runner: Runner
    """The suite's runner, without the tests that are `hanging`."""
    run: Run
    hanging: dict[str, str] = field(default_factory=dict)
    """The tests that hang whatever the change, each with a sentence for the report."""


def measure(project: Project, runner: Runner, attempt: Attempt) -> Baseline:
    """Run the suite, and rerun it without each test that hangs.

    If the change causes the hang, the test fails.
    """
    if project.settings.timeout != Settings().timeout:  # The user knows how long the tests take.
        return Baseline(runner, attempt(runner, Trial(), None))
    patience = PATIENCE_SECONDS * (1 if project.change else _MORE_PATIENCE)
    hanging: dict[str, str] = {}
    hung_by_change: dict[str, Result] = {}
    run = attempt(runner, Trial(), patience)
    while run.stalled and len(hanging) + len(hung_by_change) < _MOST_HANGS:
        suspects = list(run.running)
        old = _hanging_at_base(project, runner, suspects, attempt) if project.change else suspects
        hanging |= dict.fromkeys(old, f"It does not end: it reported nothing for {patience:g} s.")
        new = [test for test in suspects if test not in old]
        if new and patience > PATIENCE_SECONDS:
            hung_by_change |= {test: _failed(run, test, "It does not end.") for test in new}
        elif new:  # A failure would blame the change, and the test may only be slow.
            patience *= _MORE_PATIENCE
        rest = runner.without([*hanging, *hung_by_change], ())
        run = attempt(rest, Trial(), patience if suspects else None)
    run = replace(run, results={**run.results, **hung_by_change})
    return Baseline(runner.without(list(hanging), ()) if hanging else runner, run, hanging)


def base_files(project: Project) -> dict[str, bytes | None]:
    """The edits that turn the delivered tree back into the base."""
    change = project.change
    assert change
    removed: dict[str, bytes | None] = {file.path: None for file in change.files if file.path}
    return removed | {f.old_path: change.before(f.old_path) for f in change.files if f.old_path}


def _hanging_at_base(
    project: Project, runner: Runner, tests: list[str], attempt: Attempt
) -> list[str]:
    if not tests:
        return []
    run = attempt(runner, Trial(base_files(project), tests), PATIENCE_SECONDS)
    return [test for test in tests if run.stalled and test in run.running]


def _failed(run: Run, test: str, message: str) -> Result:
    return replace(run.results.get(test, Result("missing")), outcome="failed", message=message)


def require_tests(project: Project, runner: Runner, run: Run) -> None:
    """Raise unless the run gave an outcome for at least one test, or says what is broken."""
    if run.ending == "timeout":
        during = f", in {some_of(run.running)}" if run.running else ""
        raise NotEvaluated(
            f"With no edit, the tests ran past the time limit{during}. "
            "Choose fewer with --test, or raise 'timeout' in the settings."
        )
    if run.ending == "memory":
        raise NotEvaluated(
            f"With no edit, the tests ran past the limit on output ({in_mebibytes(MOST_OUTPUT)}) "
            "or on a sandbox's memory. Have them print less, or raise 'memory' in the settings."
        )
    if run.ending == "crashed":
        problem = f"With no edit, {title(runner)} ended without a report of every test."
        raise NotEvaluated(with_log(problem, project, runner, run))
    if not run.results and not run.errors:
        raise NoTests(f"{title(runner)} found no tests. Add some, or give the command with --test.")


def not_loading(project: Project, runner: Runner, run: Run) -> NotEvaluated:
    file, message = next(iter(run.errors.items()))
    problem = f"With no edit, {file} does not load: {last_words(message)}"
    return NotEvaluated(with_log(problem, project, runner, run))


def require_green(first: Run, second: Run) -> frozenset[str]:
    """Return the flaky tests, given two runs of a suite that loads. Raises if the suite is red."""
    failed = first.tests("failed") + first.tests("missing")
    recovered = second.tests("passed")
    if red := [test for test in failed if test not in recovered]:
        raise NotEvaluated(
            f"With no edit, the tests already fail: {some_of(red)}. Make them pass, or leave them "
            "out with runner arguments after `--`."
        )
    if not recovered:
        raise NotEvaluated("Every test is skipped. Check why, or choose others with --test.")
    return frozenset(failed + second.tests("failed"))


def title(runner: Runner) -> str:
    return runner.name if runner.folder == "." else f"{runner.name} in {runner.folder}"


def some_of(names: Collection[str]) -> str:
    more = f" and {len(names) - _NAMED} more" if len(names) > _NAMED else ""
    return ", ".join(list(names)[:_NAMED]) + more


def last_words(output: str) -> str:
    """The last line of a program's output, as a sentence."""
    lines = output.strip().splitlines() or ["it printed nothing"]
    return lines[-1].strip()[:300].rstrip(".") + "."
