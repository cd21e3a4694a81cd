"""Decides by runs what a change to the tests lost, and corrects what reading suspected."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial

from msgspec.structs import replace

from ...core.errors import NotEvaluated
from ...core.model.item import Level
from ...core.model.lint import Edits, Finding, Lint
from ...project.case_pairs import vocabulary
from ...trial.lab import Lab
from ...trial.runner import Run
from ..reading.suite import SuiteIndex
from ..tampering.delta import Delta
from .expectations import Expectations
from .fates import Fate, added_tests, fates_of
from .old_suite import OldSuite
from .rewrites import Rewrites
from .undeclared import undeclared_imports
from .verdict import Verdict

_DECIDED = ("test-removed", "test-skipped", "assertion-weakened")


def compare_tests(lab: Lab, lint: Lint, mutants: Collection[str] | None = None) -> Lint:
    """Run the base's tests beside the delivered ones. `mutants` repeats an earlier sample."""
    change = lab.project.change
    if not change or lint.state != "evaluated":
        return lint
    delta = Delta(SuiteIndex(lab.project), change)
    suite = OldSuite(delta)
    if not suite.edited and not delta.written:
        return lint
    suspicions = partial(_suspicions, lint.findings, suite)
    found: list[Finding] = []
    verdicts: list[Verdict] = []
    edits = Edits()
    try:
        found += undeclared_imports(delta, lab.baseline)
        if suite.edited:
            old, new = suite.old_lab(lab), suite.new_lab(lab)
            fates = list(fates_of(delta, old.baseline, _whole(new)))
            edits = Edits(
                gone=tuple(_gone(delta, fates)),
                added=len(added_tests(delta, fates, new.baseline)),
                unproven=_unloaded(old.baseline, lab),
            )
            verdicts += Expectations(delta, suite, old, new).verdicts(fates)
            rewrites = Rewrites(delta, suite, old, new, suspicions)
            verdicts += rewrites.verdicts(fates, mutants)
            edits = replace(edits, mutants=rewrites.tried)
        elif not found:
            return lint
    except NotEvaluated as error:
        if not suite.edited:
            return lint
        edits = replace(edits, unproven=str(error), gone=edits.gone or tuple(_gone(delta, ())))
    decided = [(verdict, suspicions(verdict.fate)) for verdict in verdicts]
    return _corrected(replace(lint, findings=(*lint.findings, *found)), edits, decided)


def _whole(lab: Lab) -> Run:
    """A test that was not run for want of time would look as if it were gone."""
    if lab.is_partial or lab.baseline.ending not in ("finished", "broken"):
        raise NotEvaluated("Not all of the delivered tests ran.")
    return lab.baseline


def _unloaded(old: Run, lab: Lab) -> str | None:
    file = next((file for file in old.errors if file not in lab.baseline.errors), None)
    return file and f"The base's {file} does not build or load with the delivered source."


def _gone(delta: Delta, fates: Sequence[Fate]) -> Iterator[str]:
    """Where an old test could not run, reading tells whether it is gone."""
    yield from (test for fate in fates for test in fate.gone)
    ran = {fate.before for fate in fates}
    yield from ("::".join((c.source.path, *c.qualified)) for c in delta.removed if c not in ran)


def _suspicions(findings: Sequence[Finding], suite: OldSuite, fate: Fate) -> list[Finding]:
    """What reading reported about a test, or about a helper that it may use."""
    read = [one for one in findings if one.rule in _DECIDED]
    support = {file.path for file in suite.support_of(fate.file)}
    named = vocabulary(fate.before.function) if read and fate.before else {}
    return [
        one
        for one in read
        if fate.is_subject_of(one) or (one.file in support and one.test in named)
    ]


def _corrected(lint: Lint, edits: Edits, decided: Sequence[tuple[Verdict, list[Finding]]]) -> Lint:
    proven: dict[Finding, Finding] = {}
    cleared: dict[Finding, Finding] = {}
    for verdict, suspected in decided:
        if verdict.kind == "cleared":
            # A skip is a fact, whatever the other tests make up for.
            refuted = (one for one in suspected if one.rule != "test-skipped")
            cleared |= {one: replace(one, evidence=verdict.evidence) for one in refuted}
            suspected = []
        own = [verdict.fate.finding(verdict.rule, verdict.message)] if verdict.rule else []
        level: Level = "finding" if suspected or verdict.kind == "finding" else "note"
        for one in suspected or own:
            shown = replace(one, level=level, certainty="proven", evidence=verdict.evidence)
            proven.setdefault(one, shown if suspected else replace(shown, found_by="running"))
    withdrawn = {one: why for one, why in cleared.items() if one not in proven}
    findings = {one: one for one in lint.findings if one not in withdrawn} | proven
    return replace(
        lint,
        findings=tuple(sorted(findings.values(), key=lambda f: (f.file, f.line, f.rule))),
        withdrawn=(*lint.withdrawn, *withdrawn.values()),
        edits=edits,
    )
