"""Running every check that applies, with a more complete report after each step.

Static checks come first, then the runs of the suite and of the change's tests. The lint's trials
and the work that can only give notes come last, and share one time budget.

The calls that the baseline recorded withdraw unwired code that was seen in use. The budget goes to
forged answers, hollow tests, no-ops, mutants and single hunks. With `fail_under` or `--verify`,
mutation can raise a finding, so it runs earlier.
"""

import dataclasses
import math
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, TypeVar

from msgspec.structs import replace

from ..ablate.run import ablate, withdrawing
from ..audit.run import Examination, examine
from ..core.errors import NotEvaluated
from ..core.model.ablation import Ablation
from ..core.model.audit import Audit
from ..core.model.claims import Claims
from ..core.model.lint import Lint
from ..core.model.mutation import Mutation
from ..core.model.relevance import Relevance
from ..core.model.report import Report, new_report
from ..core.model.section import Section
from ..core.progress import Progress, silent
from ..lint.edits.run import compare_tests
from ..lint.forged.prove import prove_forgeries
from ..lint.prove import known_to_notice, prove
from ..lint.run import lint
from ..mutate.run import Options, mutate
from ..relevance.run import relevance, with_notes
from ..trial.lab import Lab
from .claims.handoff import Handoff
from .claims.run import claims

if TYPE_CHECKING:
    from .load_map import Survey

CHECKS = ("audit", "lint", "relevance", "ablation", "mutation")
BUDGET_SECONDS = 120
NOT_YET = "It has not run yet."
_SHARE_OF_THE_DEADLINE = 0.9

_SECTIONS: dict[str, type[Section]] = {
    "audit": Audit,
    "lint": Lint,
    "relevance": Relevance,
    "ablation": Ablation,
    "mutation": Mutation,
    "claims": Claims,
}
_Section = TypeVar("_Section", bound=Section)
_Fields = dict[str, Any]


@dataclass(frozen=True)
class Plan:
    checks: Collection[str] = CHECKS
    budget: float | None = BUDGET_SECONDS
    """Seconds for the lint's trials, ablation, mutation and reverted hunks."""
    mutation: Options = field(default_factory=Options)
    handoff: Handoff | None = None

    def pending(self) -> _Fields:
        """The section of each check before it has run."""
        names = [*self.checks, *(["claims"] if self.handoff else [])]
        return {name: _SECTIONS[name].not_evaluated(NOT_YET) for name in names}


def reports(lab: Lab, plan: Plan, progress: Progress = silent) -> Iterator[Report]:
    """A report after each step. A check that is still to come has the reason NOT_YET."""
    steps = _Steps(lab, plan, progress)
    return steps.run(
        *(steps.lint, steps.audit, steps.relevance_unless_cancelled, steps.edits),
        *(steps.claims, steps.score, steps.baseline, steps.callers, steps.load_map, steps.proofs),
        *(steps.ablation, steps.survivors, steps.hunks),
    )


def proven_reports(lab: Lab, handoff: Handoff | None) -> Iterator[Report]:
    """Run only the steps that can prove a finding, likeliest first. The gate uses this."""
    checks = [name for name in CHECKS if name != "mutation" or lab.project.settings.fail_under]
    steps = _Steps(lab, Plan(checks, budget=None, handoff=handoff), silent)
    return steps.run(
        *(steps.lint, steps.relevance, steps.edits, steps.claims, steps.audit),
        *(steps.ablation_if_audit_has_findings, partial(steps.proofs, notes=False), steps.score),
    )


def is_pending(section: Section | None) -> bool:
    return section is not None and section.reason == NOT_YET


def cut_short(report: Report, reason: str) -> Report:
    """Mark every pending check as not evaluated, for this reason."""
    waiting = {name: one for name, one in report.sections().items() if is_pending(one)}
    ended: _Fields = {name: replace(one, reason=reason) for name, one in waiting.items()}
    return report.updated(stopped=reason, **ended)


class _Budget:
    """A time budget that starts when it is created, and ends before the lab's deadline."""

    def __init__(self, lab: Lab, seconds: float | None) -> None:
        now = time.monotonic()
        self._lab, self._end = lab, now + (math.inf if seconds is None else seconds)
        self._reason = f"The --budget of {seconds or 0:g} s did not suffice. Give a larger one."
        last = now + (lab.end - now) * _SHARE_OF_THE_DEADLINE
        if seconds is not None and last < self._end:
            self._end, self._reason = last, "The deadline left no time for it. Give a later one."

    def left(self, share: float = 1) -> float | None:
        return None if math.isinf(self._end) else max(0, self._end - time.monotonic()) * share

    def spend(self, work: Callable[[], _Section], share: float = 1) -> _Section:
        """Run `work`, and cancel its trials once it has used this share of the remaining time."""
        seconds = self.left(share)
        with nullcontext() if seconds is None else self._lab.within(seconds, self._reason):
            section = work()
        return replace(section, over_budget=self._reason in (section.reason or ""))


class _Steps:
    """Each step returns the fields of the report that it changes."""

    def __init__(self, lab: Lab, plan: Plan, progress: Progress) -> None:
        self._lab, self._project, self._plan, self._progress = lab, lab.project, plan, progress
        self._report = new_report(lab.project, "check", **plan.pending())
        self._survey: Survey | None = None

    def run(self, *steps: Callable[[], _Fields]) -> Iterator[Report]:
        yield self._report
        for step in steps:
            if fields := step():
                self._report = self._report.updated(**fields, left_out=self._left_out())
                if self._survey and fields.keys() & {"ablation", "mutation"}:
                    self._report = replace(self._report, **self.load_map())
                yield self._report

    def lint(self) -> _Fields:
        if not self._report.lint:
            return {}
        self._progress("reading the tests", 0, 1)
        return {"lint": lint(self._project, suppressions=self._project.suppressions)}

    def audit(self) -> _Fields:
        if not self._report.audit:
            return {}
        from ..audit.unwired.run import with_unwired  # networkx is slow to import.

        return {"audit": with_unwired(self._project, self._examination.audit)}

    def relevance(self) -> _Fields:
        if not self._report.relevance:
            return {}
        return {"relevance": relevance(self._lab, self._progress, thorough=False)}

    def relevance_unless_cancelled(self) -> _Fields:
        """Run relevance, and drop its result if cancellation left it unproven.

        A cancelled run suspects every change that has no new test, even a refactoring.
        """
        fields = self.relevance()
        is_guess = fields and self._lab.cancelled and fields["relevance"].certainty == "suspected"
        return {} if is_guess else fields

    def edits(self) -> _Fields:
        if not (found := self._report.lint) or not self._project.change:
            return {}
        self._progress("comparing the old tests with the new", 0, 1)
        return {"lint": compare_tests(self._lab, found)}

    def claims(self) -> _Fields:
        return self._claims_in(self._report)

    def score(self) -> _Fields:
        """Run mutation early if it can raise a finding. The budget only sizes its sample."""
        can_fail = self._project.settings.fail_under is not None or self._plan.mutation.verify
        return {"mutation": self._mutate(self._plan.budget)} if can_fail and self._mutates else {}

    def baseline(self) -> _Fields:
        """Run the suite outside the budget, since a broken suite affects the exit code.

        If there is a change, relevance has already run it.
        """
        if self._mutates and not self._project.change:
            self._progress("running the tests", 0, 1)
            with suppress(NotEvaluated):  # Each check that needs it gives the reason.
                _ = self._lab.baseline
        return {}

    def callers(self) -> _Fields:
        """Correct the unwired code from the calls that the baseline recorded, if it has run."""
        if not (audit := self._report.audit) or not audit.unwired:
            return {}
        from ..audit.unwired.run import with_calls  # networkx is slow to import.

        with suppress(NotEvaluated):
            if self._lab.has_baseline:
                return {"audit": with_calls(self._project, audit, self._lab.coverage)}
        return {}

    def load_map(self) -> _Fields:
        """It is made before the budget is spent, so that a run which is cut short still has it."""
        from .load_map import Survey  # networkx is slow to import.

        if not self._survey or self._survey.has_baseline != self._lab.has_baseline:
            self._survey = Survey(self._lab, self._report.audit)
        return {"load_map": self._survey.load_map(self._report.ablation, self._report.mutation)}

    def proofs(self, notes: bool = True) -> _Fields:
        """Try the tests that the lint judged. This gets the budget first, since it has findings."""
        report = self._report
        if not (found := report.lint) or not (found.tests or found.findings):
            return {}
        self._progress("trying whether each test can fail", 0, 1)
        cleared = known_to_notice(report.relevance, report.mutation)

        def work() -> Lint:
            return prove(self._lab, prove_forgeries(self._lab, found), cleared, notes=notes)

        return {"lint": self._budget.spend(work, 1 / 2 if report.ablation or self._mutates else 1)}

    def ablation(self) -> _Fields:
        if not self._report.ablation:
            return {}
        audit = self._report.audit or self._examination.audit
        ablation = self._budget.spend(
            lambda: ablate(self._lab, self._examination, self._progress, thorough=False),
            share=1 if self._examination.audit.has_findings() or not self._mutates else 1 / 2,
        )
        if not self._report.audit or (corrected := withdrawing(audit, ablation)) == audit:
            return {"ablation": ablation}
        claims = self._claims_in(self._report.updated(audit=corrected))
        return {"ablation": ablation, "audit": corrected, **claims}

    def ablation_if_audit_has_findings(self) -> _Fields:
        return self.ablation() if self._examination.audit.has_findings() else {"ablation": None}

    def survivors(self) -> _Fields:
        """Run mutation within a share of the budget.

        The rest lets running mutants finish, and leaves time to revert hunks.
        """
        if not self._mutates:
            return {}
        seconds = self._budget.left(2 / 3 if self._project.change else 9 / 10)
        return {"mutation": self._budget.spend(lambda: self._mutate(seconds))}

    def hunks(self) -> _Fields:
        if not (found := self._report.relevance) or found.state != "evaluated":
            return {}
        seconds, mutation = self._budget.left(), self._report.mutation
        return {"relevance": with_notes(self._lab, found, seconds, self._progress, mutation)}

    @cached_property
    def _budget(self) -> _Budget:
        return _Budget(self._lab, self._plan.budget)

    @cached_property
    def _examination(self) -> Examination:
        self._progress("reading the source", 0, 1)
        return examine(self._project)

    @property
    def _mutates(self) -> bool:
        return is_pending(self._report.mutation)

    def _mutate(self, seconds: float | None) -> Mutation:
        self._progress("listing the mutants", 0, 1)
        # A score that can fail the check needs a fair sample.
        useful_first = bool(self._project.change) and self._project.settings.fail_under is None
        options = dataclasses.replace(
            self._plan.mutation, budget=seconds, useful_first=useful_first
        )
        return mutate(self._lab, options, self._progress)

    def _claims_in(self, report: Report) -> _Fields:
        handoff = self._plan.handoff
        return {"claims": claims(handoff, report, self._lab)} if handoff else {}

    def _left_out(self) -> dict[str, str]:
        with suppress(NotEvaluated):
            if self._lab.has_baseline:
                return self._lab.left_out
        return self._report.left_out
