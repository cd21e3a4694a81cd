"""A trial, its result, and the protocol by which a test runner turns one into the other."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, Protocol, runtime_checkable

from ..core.source import Source
from .limits import Limits, Usage
from .workspace import Workspace

Outcome = Literal["passed", "failed", "skipped", "missing"]
"""`missing`: the test was meant to run, and no report accounts for it."""

Ending = Literal["finished", "broken", "crashed", "timeout", "memory"]
"""`broken`: something did not build or import. `crashed`: the run ended with no whole report."""

PREPARING = "preparing"
"""A topic of `Run.facts`: the test files whose import sets up something that others may need."""
TRIED_BUILDS = "tried builds"
"""A topic of `Run.facts`: the folders that were built to see whether failing tests then pass."""


@dataclass(frozen=True)
class Trial:
    """A set of edits and a set of tests."""

    files: Mapping[str, bytes | None] = field(default_factory=dict)
    """New contents by path. None deletes the file."""
    tests: Sequence[str] | None = None
    """Test ids, or None for the whole suite. A runner that cannot select runs more than these."""
    fail_fast: bool = False
    is_baseline: bool = False
    """Whether it is the baseline or a part of it, so that its files add nothing but probes."""
    usual_seconds: Mapping[str, float] = field(default_factory=dict)
    """By test. A runner that knows which one is running ends it if it takes far longer."""

    @property
    def is_whole_baseline(self) -> bool:
        return self == Trial() or (self.is_baseline and self.tests is None)

    @classmethod
    def of(
        cls, *sources: Source, tests: Sequence[str] | None = None, fail_fast: bool = False
    ) -> "Trial":
        return cls({source.path: source.encode() for source in sources}, tests, fail_fast)


@dataclass(frozen=True, slots=True)
class Result:
    outcome: Outcome
    seconds: float = 0
    file: str | None = None
    line: int | None = None
    message: str = ""
    """Why it failed or was skipped: the exception's type and text, where there is one."""
    titles: tuple[str, ...] = ()
    """What the runner's own output calls the test, where that is not its id."""


@dataclass(frozen=True)
class Run:
    ending: Ending
    results: Mapping[str, Result]
    """By test id, in the order of the run."""
    usage: Usage
    errors: Mapping[str, str] = field(default_factory=dict)
    """What did not build or import, by file where the runner says which."""
    output: str = ""
    running: Sequence[str] = ()
    """The tests that were under way, where the run was ended at a limit."""
    stalled: bool = False
    """Whether it was ended because it had stopped reporting. Only a baseline is watched so."""
    facts: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """What a `Learner` found out from this run, by topic."""

    def tests(self, outcome: Outcome) -> list[str]:
        return [test for test, result in self.results.items() if result.outcome == outcome]

    @property
    def seconds_by_test(self) -> dict[str, float]:
        return {test: result.seconds for test, result in self.results.items()}

    @property
    def failing_files(self) -> set[str]:
        """The files in which a test failed, or that did not load."""
        return {*(self.results[test].file or "" for test in self.tests("failed")), *self.errors}

    @property
    def green(self) -> bool:
        outcomes = {result.outcome for result in self.results.values()}
        return self.ending == "finished" and bool(outcomes) and outcomes <= {"passed", "skipped"}


def whole_file(file: str) -> str:
    """In a trial's tests, this chooses all the tests of a file. Only a `Learner` must take it."""
    return f"{file}::"


def accounting_for(trial: Trial, run: Run) -> Run:
    """Add a `missing` result for each test that the trial chose and the run did not report."""
    chosen = (test for test in trial.tests or () if not (trial.is_baseline and test[-2:] == "::"))
    absent = {test: Result("missing") for test in chosen if test not in run.results}
    return replace(run, results={**run.results, **absent})


class Runner(Protocol):
    name: str

    @property
    def kept(self) -> frozenset[str]:
        """Names of folders that a workspace keeps from trial to trial, such as a build cache."""

    @property
    def folder(self) -> str:
        """The folder whose tests it runs, from the project's root, which is `.`."""

    @property
    def advice(self) -> str:
        """A sentence on what to try when the suite does not start."""

    def without(self, tests: Collection[str], files: Collection[str]) -> "Runner":
        """The same runner, which neither runs nor reports these tests and test files."""

    def run(self, workspace: Workspace, trial: Trial, limits: Limits) -> Run:
        """Run the tests of a trial whose edits are in place. Raise NotEvaluated if it cannot."""


@runtime_checkable
class Learner(Protocol):
    """A runner that learns from its baseline what later trials need."""

    def adopt(self, baseline: Run | None) -> None:
        """Learn from a stored baseline as if it had just run, or with None forget the last."""
