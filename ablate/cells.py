"""Emptying each subsystem, then confirming its failures or proving that it is inert.

Failing tests are repeated with no other trial running, until four failures have been seen in at
least two runs, or in four runs where the audit saw no call. They must then pass once more with no
edit.

`inert` counts only if the tests would have got the edited code. So in a second trial the functions
raise. If a test notices, the cell is `called`. If none does, `loading` breaks files on purpose.

An L2 whose copy has no function to empty is proven by the inert library alone. There is no share
with `--base` or `--only`, or where the library owns no state.
"""

import dataclasses
from collections.abc import Iterable, Sequence
from functools import cached_property

from msgspec.structs import replace

from ..core.errors import NotEvaluated
from ..core.model.ablation import AblatedCell, Agreement, Outcome, Share
from ..core.model.audit import Audit, Verdict
from ..core.progress import Progress
from ..project.functions import emptied, raising
from ..trial.confirm import FOR_A_SUBSYSTEM, TO_WITHDRAW_A_VERDICT, failing_unedited, not_passing
from ..trial.loading import is_noticed
from ..trial.reaching import can_clear, tests_for
from ..trial.runner import Run, Trial
from ..trial.workspace import Cancelled
from .failures import NoopFailures, failures_in
from .loading import CALLED, LoadedFiles
from .parity import Parity
from .targets import Rewriter, Target, together

_DISAGREEMENTS: dict[tuple[Verdict, Outcome], Agreement] = {
    ("ND", "inert"): "test-gap",
    ("L2", "load-bearing"): "withdrawn",
    ("UNUSED", "load-bearing"): "withdrawn",
}


def undecided(target: Target, reason: str) -> AblatedCell:
    return AblatedCell(
        subsystem=target.name,
        outcome="not_evaluated",
        verdict=target.verdict,
        functions=target.places(),
        reason=reason,
    )


class Experiment:
    """The trials of all subsystems. `cells` gains each outcome as soon as it is known."""

    def __init__(self, parity: Parity, audit: Audit, targets: Sequence[Target]) -> None:
        self.cells: dict[str, AblatedCell] = {}
        self.flaky: set[str] = set()
        self._parity, self._targets = parity, targets
        self._loading = LoadedFiles(parity, audit)
        self._failures: dict[str, NoopFailures] = {}

    def run(self, progress: Progress) -> None:
        steps = 2 * len(self._targets)
        trials = self._without_the_unreached(self._trials())
        narrowed = [self._narrowed(trial) for _, trial in trials]
        # Finish all first runs before any rerun, since parallel trials may collide on a port.
        runs = list(self._parity.lab.run_all(narrowed))
        for done, ((target, trial), run) in enumerate(zip(trials, runs, strict=True)):
            progress("subsystems", done, steps)
            self._observe(target, narrowed[done], run)
            found = self._failures.get(target.name)
            if found and not found.failed and narrowed[done] != trial:  # `inert` takes every test.
                self._observe(target, trial, self._parity.lab.run(trial))
        failing = [name for name, found in self._failures.items() if found.failed]
        self.flaky = self._failing_unedited(map(self._parity.of, failing))
        for done, target in enumerate(self._targets, len(self._targets)):
            progress("subsystems", done, steps)
            if target.name in self._failures:
                try:
                    self.cells[target.name] = self._cell(target)
                except NotEvaluated as error:
                    self.cells[target.name] = undecided(target, str(error))

    def share(self, demo: Target) -> Share | None:
        """None unless each subsystem was decided. `demo` has the demo's state-owning functions."""
        cells = self.cells.values()
        if any(cell.passed_after is None for cell in cells):
            return None
        tests = self._without_flaky(self._parity.tests)
        by_library = {test for cell in cells for test in cell.failed}
        by_demo = {test for cell in cells for test in cell.copy_failed or ()} - by_library
        rest = [test for test in tests if test not in by_library and test not in by_demo]
        more = self._depending_on(demo, rest) if rest and demo.functions else ()
        if more is None:
            return None
        return Share(tests=len(tests), library=len(by_library), demo=len(by_demo) + len(more))

    def _depending_on(self, target: Target, tests: Sequence[str]) -> list[str] | None:
        """The tests that fail when the target does nothing, or None if no run can tell."""
        if not target.functions:
            return None
        lab = self._parity.lab
        try:
            trial = self._trial(target, tests)
            failed = failures_in(self._parity, trial, lab.run(trial), FOR_A_SUBSYSTEM).failed
            unsteady = set(failing_unedited(lab, failed)) if failed else ()
        except Cancelled:
            raise
        except NotEvaluated:
            return None
        return [test for test in failed if test not in unsteady]

    def _trials(self) -> list[tuple[Target, Trial]]:
        trials = []
        for target in self._targets:
            try:
                trials.append((target, self._trial(target, self._parity.of(target.name))))
            except NotEvaluated as error:
                self.cells[target.name] = undecided(target, str(error))
        return trials

    def _without_the_unreached(
        self, trials: list[tuple[Target, Trial]]
    ) -> list[tuple[Target, Trial]]:
        """Clear in one run all subsystems that no parity test reaches, and return the others.

        The run is still needed, since the record does not see code that a test runs in a browser.
        """
        unreached = {t.name: t for t, trial in trials if self._reaching(trial) == []}
        if len(unreached) < 2:
            return trials
        tests = [*dict.fromkeys(test for name in unreached for test in self._parity.of(name))]
        if not_passing(
            self._parity.lab.run(self._trial(together(unreached.values()), tests)), tests
        ):
            return trials
        self._failures |= dict.fromkeys(unreached, NoopFailures((), is_complete=True))
        return [(target, trial) for target, trial in trials if target.name not in unreached]

    def _reaching(self, trial: Trial) -> list[str] | None:
        """Those of a trial's tests whose files reach its edit, or None if that is not known."""
        if (reaching := tests_for(self._parity.lab, dict(trial.files))) is None:
            return None
        return list(filter(set(reaching).__contains__, trial.tests or ()))

    def _narrowed(self, trial: Trial) -> Trial:
        """Leave out the tests that neither reach the edit nor share modules with one that does."""
        lab = self._parity.lab
        if not (tests := self._reaching(trial)) or not can_clear(lab, tests):
            return trial
        # A test that was not seen to run any function may drive the code in another program.
        kept = {*tests, *(t for t in trial.tests or () if not lab.coverage.functions_run_by(t))}
        return dataclasses.replace(trial, tests=[t for t in trial.tests or () if t in kept])

    def _trial(self, target: Target, tests: Sequence[str], rewrite: Rewriter = emptied) -> Trial:
        return Trial.of(*target.rewritten(self._parity.lab.project, rewrite), tests=tests)

    def _observe(self, target: Target, trial: Trial, run: Run) -> None:
        needed = FOR_A_SUBSYSTEM if target.verdict in CALLED else TO_WITHDRAW_A_VERDICT
        try:
            self._failures[target.name] = failures_in(self._parity, trial, run, needed)
        except NotEvaluated as error:
            self._failures.pop(target.name, None)
            self.cells[target.name] = undecided(target, str(error))

    def _failing_unedited(self, selections: Iterable[Sequence[str]]) -> set[str]:
        distinct = dict.fromkeys(map(tuple, selections))
        return {test for tests in distinct for test in failing_unedited(self._parity.lab, tests)}

    def _without_flaky(self, tests: Sequence[str]) -> list[str]:
        return [test for test in tests if test not in self.flaky]

    def _cell(self, target: Target) -> AblatedCell:
        found = self._failures[target.name]
        tests, failed = (
            self._without_flaky(self._parity.of(target.name)),
            self._without_flaky(found.failed),
        )
        if not failed and not (tests and found.is_complete):
            raise NotEvaluated("Its parity tests also fail with no edit. Make them steady.")
        outcome: Outcome = "load-bearing" if failed else "inert"
        cell = AblatedCell(
            subsystem=target.name,
            outcome=outcome,
            verdict=target.verdict,
            agreement=target.verdict and _DISAGREEMENTS.get((target.verdict, outcome), "agrees"),
            passed_before=len(tests),
            passed_after=len(tests) - len(failed) if found.is_complete else None,
            failed=tuple(failed),
            called=True,
            functions=target.places(),
        )
        return cell if failed else self._proven_inert(target, tests, cell)

    def _proven_inert(self, target: Target, tests: list[str], cell: AblatedCell) -> AblatedCell:
        called = self._some_inert_cell_is_called and self._is_called(target, tests)
        if not called:
            self._loading.require(target)
        cell = replace(cell, called=called)
        if target.copy and (failed := self._depending_on(target.copy, tests)) is not None:
            cell = replace(cell, copy_functions=target.copy.places(), copy_failed=tuple(failed))
        if not (units := self._parity.units):
            return cell
        after: int | None = len(units)
        if self._reaching(trial := self._trial(target, units)) != []:
            run = self._parity.lab.run(trial := self._narrowed(trial))
            failed = not_passing(run, trial.tests or ())
            after = len(units) - len(failed) if run.ending == "finished" else None
        return replace(cell, unit_passed_before=len(units), unit_passed_after=after)

    @cached_property
    def _some_inert_cell_is_called(self) -> bool:
        """Whether the tests call any inert subsystem. Usually none, and then one run covers all."""
        passing = {
            name for name, found in self._failures.items() if not self._without_flaky(found.failed)
        }
        inert = [target for target in self._targets if target.name in passing]
        tests = dict.fromkeys(test for target in inert for test in self._parity.of(target.name))
        return len(inert) == 1 or self._is_called(together(inert), self._without_flaky(list(tests)))

    def _is_called(self, target: Target, tests: Sequence[str]) -> bool:
        return is_noticed(self._parity.lab, self._trial(target, tests, raising))
