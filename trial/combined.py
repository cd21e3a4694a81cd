"""Several runners as one suite: the packages of a workspace, or two languages in a repository."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from .limits import Limits, Usage
from .runner import Ending, Outcome, Result, Run, Runner, Trial, accounting_for
from .workspace import Workspace

_WORST_FIRST: tuple[Ending, ...] = ("timeout", "memory", "crashed", "broken", "finished")
_MOST_INFORMATIVE_FIRST: tuple[Outcome, ...] = ("failed", "passed", "skipped", "missing")


class Combined:
    """Runs several runners in turn.

    It learns which runner has which test, and starts only those needed.
    """

    folder = "."

    def __init__(self, parts: Sequence[Runner], owners: dict[str, int] | None = None) -> None:
        self.parts = parts
        self.name = " and ".join(dict.fromkeys(part.name for part in parts))
        self.kept = frozenset(name for part in parts for name in part.kept)
        self._owners = owners or {}

    @property
    def advice(self) -> str:
        return " ".join(dict.fromkeys(part.advice for part in self.parts))

    def without(self, tests: Collection[str], files: Collection[str]) -> "Combined":
        parts = [part.without(self._share(tests, n), files) for n, part in enumerate(self.parts)]
        return Combined(parts, self._owners)

    def run(self, workspace: Workspace, trial: Trial, limits: Limits) -> Run:
        runs: list[Run] = []
        for number, part in enumerate(self.parts):
            tests = None if trial.tests is None else self._share(trial.tests, number)
            if tests == []:
                continue
            runs.append(run := part.run(workspace, replace(trial, tests=tests), limits))
            self.learn(number, run)
            if trial.fail_fast and (run.tests("failed") or run.errors):
                break
        return accounting_for(trial, join(runs))

    def learn(self, number: int, run: Run) -> None:
        reported = (test for test, result in run.results.items() if result.outcome != "missing")
        self._owners.update(dict.fromkeys([*reported, *run.running], number))

    def _share(self, tests: Collection[str], number: int) -> list[str]:
        """The tests to give to one part.

        A test that no part has reported yet goes to all of them.
        """
        return [test for test in tests if self._owners.get(test, number) == number]


def as_one(parts: Sequence[Runner]) -> Runner:
    return parts[0] if len(parts) == 1 else Combined(parts)


def parts_of(runner: Runner) -> Sequence[Runner]:
    return runner.parts if isinstance(runner, Combined) else (runner,)


def join(runs: Sequence[Run]) -> Run:
    """The runs of several suites, one after the other, as one run."""
    if len(runs) == 1:
        return runs[0]
    results: dict[str, Result] = {}
    for run in runs:
        for test, result in run.results.items():
            known = results.get(test, result)
            results[test] = min(
                known, result, key=lambda one: _MOST_INFORMATIVE_FIRST.index(one.outcome)
            )
    usages = [run.usage for run in runs]
    return Run(
        min((run.ending for run in runs), key=_WORST_FIRST.index, default="finished"),
        results,
        Usage(
            sum(usage.seconds for usage in usages),
            max((usage.memory for usage in usages), default=0),
            sum(usage.cpu for usage in usages),
        ),
        {file: error for run in runs for file, error in run.errors.items()},
        # Messages quote the end of the output, so a run that went wrong comes last.
        "\n".join(run.output for run in sorted(runs, key=lambda run: not run.green)),
        [test for run in runs for test in run.running],
        facts={topic: facts for run in runs for topic, facts in run.facts.items()},
    )
