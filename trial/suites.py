"""Runs the baseline of each suite, and leaves out the suites that do not start or lack time."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from ..core.errors import NotEvaluated
from ..core.project import Project
from ..project.packages import lies_in
from .baseline import (
    Attempt,
    Baseline,
    NoTests,
    base_files,
    measure,
    not_loading,
    require_tests,
    title,
)
from .combined import Combined, join, parts_of
from .nearest import files_of_tests, nearest_files, nearest_suites, needed_by, needless_for
from .runner import Run, Runner, Trial
from .workspace import Cancelled

NO_TIME = (
    "The deadline left time only for the tests nearest to the change. What only these others "
    "would notice is not seen."
)


class OutOfTime(Exception):
    """A run was ended so that the tests nearest to the change can still judge it."""

    def __init__(self, failing: Collection[str] = ()) -> None:
        self.failing = failing
        """The files in which a test had failed by then, or that did not load."""


@dataclass(frozen=True)
class Suites:
    started: Sequence[Baseline]
    unstarted: dict[str, str] = field(default_factory=dict)
    """The reason, by the title of the suite."""
    unrun: Sequence[str] = ()
    """The test files, and the titles of the suites, for which there was no time."""

    @cached_property
    def runner(self) -> Runner:
        if len(self.started) == 1:
            return self.started[0].runner
        combined = Combined([suite.runner for suite in self.started])
        for number, suite in enumerate(self.started):
            combined.learn(number, suite.run)
        return combined

    @cached_property
    def run(self) -> Run:
        return join([suite.run for suite in self.started])

    @property
    def left_out(self) -> dict[str, str]:
        hanging = (item for suite in self.started for item in suite.hanging.items())
        return {**self.unstarted, **dict(hanging), **dict.fromkeys(self.unrun, NO_TIME)}

    def apart(self, tests: Collection[str], files: Collection[str]) -> Iterator["Suites"]:
        """Each suite by itself without these tests and files, unless that leaves it with
        no test.
        """
        for suite in self.started:
            run = suite.run
            own_tests = [test for test in tests if test in run.results]
            own_files = [file for file in files if file in run.errors]
            if not own_tests and not own_files:
                yield Suites([suite])
            elif run.tests("passed"):
                runner = suite.runner.without(own_tests, own_files)
                yield Suites([Baseline(runner, _without(run, own_tests, own_files))])

    def only_for(
        self, project: Project, tests: Collection[str], whole_files: bool = True
    ) -> "Suites | None":
        """One suite without the files that these tests do not need, or None if there is none."""
        [suite] = self.started
        idle, files = needless_for(project, suite.runner, suite.run, tests)
        if not whole_files:
            results = suite.run.results
            idle = [t for t in results if t not in tests and results[t].file not in files]
        if not idle and not files:
            return None
        runner = suite.runner.without(idle, files)
        return Suites([Baseline(runner, _without(suite.run, idle, files))])


def start_suites(
    project: Project, runner: Runner, attempt: Attempt, with_deadline: Attempt | None = None
) -> Suites:
    """Raises if no suite starts, or none of those that are nearest to a changed file.

    `with_deadline` is an attempt that raises OutOfTime when whole suites have had their time.
    """
    started: list[Baseline] = []
    refusals: list[tuple[Runner, NotEvaluated]] = []
    unrun: list[str] = []
    parts = parts_of(runner)
    changed = [file.name for file in project.change.files] if project.change else []
    own = [part for path in changed for part in nearest_suites(parts, path)]
    if with_deadline:
        parts = sorted(parts, key=lambda part: not any(lies_in(p, part.folder) for p in changed))
    for part in parts:
        try:
            if with_deadline and own:
                near = changed if part in own else ()
                suite = _in_time(project, part, near, attempt, with_deadline, unrun)
            else:
                suite = measure(project, part, attempt)
            if suite and not _was_run_before(suite, started):
                _require_start(project, suite, attempt)
                started.append(suite)
        except Cancelled:
            raise
        except NotEvaluated as refusal:
            refusals.append((part, refusal))
    empty = [part for part, refusal in refusals if isinstance(refusal, NoTests)]
    for path in changed if refusals else ():
        nearest = nearest_suites([part for part in parts if part not in empty], path)
        if nearest and len(whys := [why for p, why in refusals if p in nearest]) == len(nearest):
            raise whys[0]
    if not started:
        raise refusals[0][1]
    return Suites(started, {title(part): str(refusal) for part, refusal in refusals}, unrun)


def _in_time(
    project: Project,
    runner: Runner,
    changed: Collection[str],
    attempt: Attempt,
    with_deadline: Attempt,
    unrun: list[str],
) -> Baseline | None:
    """The whole suite, or else its tests that are nearest to these files or were seen to fail.

    What it does without is added to `unrun`.
    """
    files = files_of_tests(project, runner)
    near = nearest_files(project, changed, files)
    if changed and (not near or near == files):
        return measure(project, runner, attempt)  # No subset of the tests could replace the suite.
    try:
        return measure(project, runner, with_deadline)
    except OutOfTime as cut:
        near |= files.intersection(cut.failing)
    if not near:
        unrun.append(title(runner))
        return None
    far = sorted(files - needed_by(project, near, files))
    unrun += far
    return measure(project, runner.without((), far), attempt)


def _was_run_before(suite: Baseline, earlier: Sequence[Baseline]) -> bool:
    """Whether an earlier suite ran this one's tests, as a workspace's root may run a member's."""
    run = suite.run
    if run.ending != "finished" or run.results or run.errors:
        return False
    files = (result.file for other in earlier for result in other.run.results.values())
    return any(file and lies_in(file, suite.runner.folder) for file in files)


def _require_start(project: Project, suite: Baseline, attempt: Attempt) -> None:
    runner = suite.runner
    require_tests(project, runner, suite.run)
    # If nothing loads at the base either, the environment is at fault and not the change.
    nothing_loads = project.change and _loads_nothing(suite.run)
    if nothing_loads and _loads_nothing(attempt(runner, Trial(base_files(project)), None)):
        raise not_loading(project, runner, suite.run)


def _loads_nothing(run: Run) -> bool:
    return bool(run.errors) and not run.tests("passed") and not run.tests("failed")


def _without(run: Run, tests: Collection[str], files: Collection[str]) -> Run:
    dropped = set(tests)
    results = {t: r for t, r in run.results.items() if t not in dropped and r.file not in files}
    errors = {file: error for file, error in run.errors.items() if file not in files}
    ending = "finished" if run.ending == "broken" and not errors else run.ending
    return replace(run, ending=ending, results=results, errors=errors)
