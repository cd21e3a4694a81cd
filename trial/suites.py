"""Starting each suite of a project, and going on without those that cannot judge."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from ..core.errors import NotEvaluated
from ..core.project import Project
from ..core.syntax import language_of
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
from .detect import languages_tested
from .runner import Run, Runner, Trial
from .workspace import Cancelled


@dataclass(frozen=True)
class Suites:
    started: Sequence[Baseline]
    unstarted: dict[str, str] = field(default_factory=dict)
    """The reason, by the title of the suite."""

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
        return {**self.unstarted, **dict(hanging)}

    def apart(self, tests: Collection[str], files: Collection[str]) -> Iterator["Suites"]:
        """Each suite alone and without these, unless that leaves it no test."""
        for suite in self.started:
            run = suite.run
            own_tests = [test for test in tests if test in run.results]
            own_files = [file for file in files if file in run.errors]
            if not own_tests and not own_files:
                yield Suites([suite])
            elif run.tests("passed"):
                runner = suite.runner.without(own_tests, own_files)
                yield Suites([Baseline(runner, _without(run, own_tests, own_files))])


def start_suites(project: Project, runner: Runner, attempt: Attempt) -> Suites:
    """Raises if no suite starts, or none of those that are nearest to a changed file."""
    started: list[Baseline] = []
    refusals: list[tuple[Runner, NotEvaluated]] = []
    for part in parts_of(runner):
        try:
            suite = measure(project, part, attempt)
            if not _was_run_before(suite, started):
                _require_start(project, suite, attempt)
                started.append(suite)
        except Cancelled:
            raise
        except NotEvaluated as refusal:
            refusals.append((part, refusal))
    empty = [part for part, refusal in refusals if isinstance(refusal, NoTests)]
    for file in project.change.files if project.change and refusals else ():
        nearest = _nearest([part for part in parts_of(runner) if part not in empty], file.name)
        if nearest and len(own := [why for p, why in refusals if p in nearest]) == len(nearest):
            raise own[0]
    if not started:
        raise refusals[0][1]
    return Suites(started, {title(part): str(refusal) for part, refusal in refusals})


def _was_run_before(suite: Baseline, earlier: Sequence[Baseline]) -> bool:
    """A root's suite may take in a member's tests, and the member's runner then has none left."""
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


def _nearest(runners: Sequence[Runner], path: str) -> list[Runner]:
    """The innermost of the runners that are for a file's language and hold it."""
    language = language_of(path)
    around = [
        runner
        for runner in runners
        if lies_in(path, runner.folder) and language in (languages_tested(runner) or ())
    ]
    innermost = max((runner.folder.removeprefix(".") for runner in around), key=len, default="")
    return [runner for runner in around if runner.folder.removeprefix(".") == innermost]


def _without(run: Run, tests: Collection[str], files: Collection[str]) -> Run:
    dropped = set(tests)
    results = {t: r for t, r in run.results.items() if t not in dropped and r.file not in files}
    errors = {file: error for file, error in run.errors.items() if file not in files}
    ending = "finished" if run.ending == "broken" and not errors else run.ending
    return replace(run, ending=ending, results=results, errors=errors)
