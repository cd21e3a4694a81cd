"""Running tests in the suite's order, in a process that no other mutant has touched."""

from bisect import bisect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import Any, Literal

from ....trial.limits import Limits, Usage
from .bench import Bench
from .remote import Ended
from .suite import Suite

Route = Literal["fork", "import"]
_CONTROLS_FOR_A_DOUBTED_TEST = 6
_OPENING = 8  # The first eighth of a suite, by time, kills most of what breaks an import.


@dataclass(frozen=True)
class Attempt:
    """What to run, and on which code."""

    route: Route
    tests: Sequence[int] | None
    """None is the whole suite, whichever tests it has under the mutant."""
    limits: Limits
    files: Mapping[str, bytes] = field(default_factory=dict)
    edit: Sequence[object] | None = None
    exhaustive: bool = False
    tolerated: frozenset[str] = frozenset()
    most: int | None = None
    """Stop after so many of the suite's tests."""


@dataclass(frozen=True)
class Outcome:
    ending: Literal[
        "passed", "failed", "broken", "died", "timeout", "memory", "needs_import", "stray"
    ]
    """`stray`: nothing failed, but pytest might hold something against the run as it exits."""
    failed: tuple[str, ...] = ()
    repeated: bool = False
    """The first failure came again when its test was run once more."""
    spoilt: bool = False
    message: str = ""


class Fresh:
    """Shared by all benches, so that each control is run once."""

    def __init__(
        self, suite: Suite, limits: Limits, dependencies: Sequence[str], flaky: set[str]
    ) -> None:
        self.suite, self.limits, self.flaky = suite, limits, flaky
        self._dependencies = dependencies
        self._index = {name: index for index, name in enumerate(suite.names)}
        self._controls: dict[tuple[Route, str | None], bool] = {}
        self._openings: dict[Route, bool] = {}
        self._vetted: set[str] = set()

    def index(self, test: str) -> int | None:
        return self._index.get(test)

    def run(self, bench: Bench, attempt: Attempt) -> Outcome:
        names = self.suite.names
        tests = None if attempt.tests is None else [names[test] for test in attempt.tests]
        forked = attempt.route == "fork"
        request = {
            "edit": attempt.edit if forked else None,
            "tests": tests,
            "writers": [names[test] for test in self.suite.writers] if forked and tests else None,
            "tolerated": [*self.flaky, *attempt.tolerated],
            "exhaustive": attempt.exhaustive,
            "most": attempt.most,
        }
        parent = bench.host(names, self.limits) if forked else bench.loader(self._dependencies)
        try:
            with bench.fresh(parent, attempt.files) as process:
                reply = {}
                if not forked:
                    others = self._other_files(tests)
                    reply = process.call("collect", attempt.limits, probed=False, without=others)
                    names = reply.get("tests", [])
                if "broken" not in reply:
                    reply = process.call("run", attempt.limits, **request)
            outcome = self._outcome(reply)
        except Ended as ended:
            outcome = Outcome(ended.how, tuple(bench.running(names)))
        return replace(outcome, spoilt=True) if bench.restore() else outcome

    def is_sound(self, bench: Bench, route: Route, killer: str | None) -> bool:
        """Whether the unedited code passes this way: the killer after its writers, or the suite."""
        if (route, killer) not in self._controls:
            index = None if killer is None else self._index[killer]
            tests = None if index is None else self.suite.with_writers({index})
            outcome = self.run(bench, Attempt(route, tests, self.limits))
            if (
                outcome.ending == "failed"
                and tests is None
                and self._finds_flaky(bench, route, outcome.failed[0], True)
            ):
                return self.is_sound(bench, route, killer)
            if (
                outcome.ending != "passed"
                and tests is None
                and route == "import"
                and self._dependencies
            ):
                self._dependencies = []  # They may need something that the project sets up first.
                return self.is_sound(bench, route, killer)
            self._controls[route, killer] = outcome.ending == "passed"
        return self._controls[route, killer]

    def is_control_for(self, bench: Bench, route: Route, outcome: Outcome) -> bool:
        """Whether the unedited suite passes this way, at least as far as an outcome's run got."""
        opening = bisect(list(accumulate(self.suite.seconds)), sum(self.suite.seconds) / _OPENING)
        got_to = self._index.get(outcome.failed[-1], opening) if outcome.failed else 0
        early = outcome.ending in ("failed", "broken") and got_to < opening
        if early and (route, None) not in self._controls and route not in self._openings:
            control = self.run(bench, Attempt(route, None, self.limits, most=opening))
            self._openings[route] = control.ending == "passed"
        return (early and self._openings.get(route, False)) or self.is_sound(bench, route, None)

    def is_flaky(self, bench: Bench, route: Route, test: str) -> bool:
        """Ask this of a test that has given cause for doubt."""
        if test in self._index and test not in self._vetted:
            self._finds_flaky(bench, route, test, False)
            self._vetted.add(test)
        return test in self.flaky

    def _finds_flaky(self, bench: Bench, route: Route, test: str, has_failed: bool) -> bool:
        """Run the suite up to a test on the unedited code, until it has both passed and failed."""
        seen = {has_failed}
        for _ in range(_CONTROLS_FOR_A_DOUBTED_TEST if test in self._index else 0):
            outcome = self.run(bench, Attempt(route, range(self._index[test] + 1), self.limits))
            if outcome.ending == "passed" or test in outcome.failed:
                seen.add(test in outcome.failed)
            if len(seen) == 2:
                self.flaky.add(test)
                return True
        return False

    def _other_files(self, tests: Sequence[str] | None) -> list[str]:
        if tests is None:
            return []
        files, needed = (
            {name.partition("::")[0] for name in of} for of in (self.suite.names, tests)
        )
        return sorted(files - needed)

    def _outcome(self, reply: Mapping[str, Any]) -> Outcome:
        if "broken" in reply:
            return Outcome("broken", message=reply["broken"])
        if "examined" in reply:
            return Outcome("needs_import")
        if self.limits.excess(Usage(memory=reply["peak"])):
            return Outcome("memory", tuple(reply["failed"]))
        if reply["failed"]:
            return Outcome("failed", tuple(reply["failed"]), reply["again"])
        return Outcome("stray" if reply["stray"] else "passed", spoilt=reply["spoilt"])
