"""Adds to the lint what running its tests shows: proofs, refutations and further hollow tests."""

from collections.abc import Collection, Iterable

from msgspec.structs import replace

from ..core.errors import NotEvaluated
from ..core.model.lint import Finding, Lint
from ..core.model.mutation import Mutation
from ..core.model.relevance import Relevance
from ..languages.testcases import Case
from ..trial.lab import Lab
from .catalogue import hollow_rules
from .hollow.experiment import Accusation, HollowExperiment, Proof, Refutation, Verdict
from .hollow.references import ProjectUses
from .hollow.subjects import subjects
from .hollow.trials import is_failed_assertion
from .judge import finding_at, name_line
from .reading.suite import SuiteIndex


def known_to_notice(relevance: Relevance | None, mutation: Mutation | None) -> set[str]:
    """The ids of the tests that other checks saw fail for a reason, which need no trial."""
    relevant = relevance.having("relevant") if relevance else ()
    killers = (mutant.killed_by for mutant in (mutation.mutants if mutation else ()))
    asserting = (test.id for test in relevant if is_failed_assertion(test.message))
    return {*filter(None, killers), *asserting}


def prove(
    lab: Lab,
    lint: Lint,
    cleared: Iterable[str] = (),
    *,
    notes: bool = True,
    only: Collection[tuple[str, str | None]] | None = None,
) -> Lint:
    """Try each test that the lint judged. If trials are cancelled, what is known is kept.

    Without `notes`, it leaves out the trials that could only give one. `only` chooses tests by
    their file and name.
    """

    def is_wanted(case: Case) -> bool:
        return only is None or (case.source.path, case.name) in only

    suite = SuiteIndex(lab.project)
    try:
        tried = list(subjects(lab, suite, lint, set(cleared), is_wanted)) if lint.tests else []
        experiment = HollowExperiment(lab, ProjectUses(suite), tried)
        for verdict in experiment.verdicts(notes) if tried else ():
            lint = _with(verdict, lint)
        if lint.tests and lab.has_baseline and (unloaded := sorted(lab.baseline.errors)):
            lint = replace(lint, unproven=f"{unloaded[0]} does not load.")
    except NotEvaluated as error:
        lint = replace(lint, unproven=str(error))
    in_order = sorted(lint.findings, key=lambda one: (one.file, one.line, one.rule))
    return replace(lint, findings=tuple(in_order))


def _with(verdict: Verdict, lint: Lint) -> Lint:
    places = {(one.file, one.line, one.rule) for one in verdict.subject.findings}
    own = [one for one in lint.findings if (one.file, one.line, one.rule) in places]
    others = [one for one in lint.findings if (one.file, one.line, one.rule) not in places]
    match verdict:
        case Proof():
            own = [replace(one, certainty="proven", evidence=verdict.evidence) for one in own]
        case Accusation():
            own = _accused(verdict, own)
        case Refutation():
            wrong = [one for one in own if hollow_rules()[one.rule].emptying == "decides"]
            own = [one for one in own if one not in wrong]
            gone = (replace(f, certainty="suspected", evidence=verdict.evidence) for f in wrong)
            lint = replace(lint, withdrawn=(*lint.withdrawn, *gone))
    return replace(lint, findings=(*others, *own))


def _accused(verdict: Accusation, own: list[Finding]) -> list[Finding]:
    """Prove what reading found. Add a finding only if it says something worse than those do."""
    case = verdict.subject.test.case
    is_known = any(one.rule == verdict.rule for one in own)
    level = verdict.level if verdict.subject.is_new or is_known else "note"
    own = [replace(one, certainty="proven", evidence=verdict.evidence) for one in own]
    if level == "finding":
        own = [replace(one, level=level) if one.rule == verdict.rule else one for one in own]
    if any(one.level in ("finding", level) for one in own):
        return own
    new = finding_at(case.source, name_line(case), verdict.rule, verdict.message, case)
    shown = replace(new, level=level, certainty="proven", evidence=verdict.evidence)
    return [replace(shown, found_by="running"), *own]
