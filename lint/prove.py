"""Proves that a test is hollow by showing that it passes when what it calls does nothing."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from msgspec.structs import replace

from ..core.errors import NotEvaluated
from ..core.model.lint import Finding, Lint
from ..core.source import Source
from ..languages.function import Function
from ..languages.registry import language_for
from ..project.cases import cases_in
from ..project.functions import emptied, functions
from ..rules.testcode.conventions import PLAIN_METHODS
from ..rules.testcode.facts import Facts
from ..trial.baseline import some_of
from ..trial.case_ids import CaseIds, locate
from ..trial.confirm import confirmed_in
from ..trial.lab import Lab
from ..trial.loading import breaking
from ..trial.runner import Run, Trial
from .catalogue import hollow_rules
from .judge import flaws_of, sound_checks
from .reading.facts import facts_of
from .reading.suite import SuiteIndex

_MOST_TRIALS_ALONE = 20
_BY_ASSERTION = re.compile(r"Assertion(Failed)?Error|expect\(|DID NOT RAISE|assertion .*failed")


@dataclass(frozen=True, eq=False)
class _Suspect:
    test: Facts
    findings: tuple[Finding, ...]
    ids: tuple[str, ...]
    """The ids under which the runner reports the test. Each passes in the baseline."""
    calls: frozenset[tuple[Source, Function]]

    @property
    def names(self) -> str:
        return some_of(sorted({function.name for _, function in self.calls}))

    def passes(self, run: Run) -> bool:
        return set(self.ids) <= set(run.tests("passed"))


@dataclass(frozen=True)
class _Outcome:
    before: Finding
    after: Finding
    refuted: bool = False


def prove(lab: Lab, lint: Lint) -> Lint:
    """Prove or withdraw findings by running their tests. An undecided one stays suspected."""
    outcomes: dict[Finding, _Outcome] = {}
    unproven = None
    try:
        for outcome in _outcomes(lab, lint):
            outcomes[outcome.before] = outcome
    except NotEvaluated as error:
        unproven = str(error)
    every = [outcomes.get(finding) or _Outcome(finding, finding) for finding in lint.findings]
    return replace(
        lint,
        findings=tuple(outcome.after for outcome in every if not outcome.refuted),
        withdrawn=(*lint.withdrawn, *(outcome.after for outcome in every if outcome.refuted)),
        unproven=unproven,
    )


def _outcomes(lab: Lab, lint: Lint) -> Iterator[_Outcome]:
    suite = SuiteIndex(lab.project)
    suspects = list(_suspects(lab, suite, lint))
    if not suspects:
        return
    languages = {suspect.test.language for suspect in suspects}
    code = (path for path in suite.code_files if language_for(path) in languages)
    broken = lab.run(Trial(breaking(code), _ids(suspects)))
    # A test that still passes never loads this copy's source, which proves only `stand-in`.
    for suspect in filter(lambda one: one.passes(broken), suspects):
        found = (finding for finding in suspect.findings if finding.rule == "stand-in")
        yield from _proven(found, "It passes with every source file broken.")
    loading = [suspect for suspect in suspects if suspect.calls and not suspect.passes(broken)]
    together = lab.run(_emptying(loading)) if len(loading) > 1 else None
    alone = [suspect for suspect in loading if not (together and suspect.passes(together))]
    for suspect in (suspect for suspect in loading if suspect not in alone):
        yield from _proven(suspect.findings, f"It passes with {suspect.names} emptied.")
    alone = alone[:_MOST_TRIALS_ALONE]
    for suspect, run in zip(alone, lab.run_all(_emptying([one]) for one in alone), strict=True):
        yield from _decided(lab, suspect, run)


def _decided(lab: Lab, suspect: _Suspect, run: Run) -> Iterator[_Outcome]:
    if suspect.passes(run):
        yield from _proven(suspect.findings, f"It passes with {suspect.names} emptied.")
        return
    own = [test for test in run.tests("failed") if test in suspect.ids]
    failed = [run.results[test] for test in confirmed_in(lab, _emptying([suspect]), own)]
    if not failed:
        return
    evidence = (
        f"With {suspect.names} emptied it fails: {failed[0].message.partition(chr(10))[0][:200]}"
    )
    # Only a failure of the flagged assertion refutes a finding. A crash on the no-op's value does
    # not, and if the test has a sound check, that may be the one that failed.
    noticed = any(_BY_ASSERTION.search(result.message) for result in failed)
    noticed = noticed and not sound_checks(suspect.test, flaws_of(suspect.test))
    for finding in suspect.findings:
        refuted = noticed and hollow_rules()[finding.rule].emptying == "decides"
        yield _Outcome(finding, replace(finding, evidence=evidence), refuted)


def _proven(findings: Iterable[Finding], evidence: str) -> Iterator[_Outcome]:
    for finding in findings:
        yield _Outcome(finding, replace(finding, certainty="proven", evidence=evidence))


def _suspects(lab: Lab, suite: SuiteIndex, lint: Lint) -> Iterator[_Suspect]:
    rules = hollow_rules()
    provable = [f for f in lint.findings if f.rule in rules and rules[f.rule].emptying]
    if not provable:
        return
    written = {
        path: [CaseIds(case) for case in cases_in(lab.project.source(path))]
        for path in dict.fromkeys(finding.file for finding in provable)
    }
    ids: dict[CaseIds | None, list[str]] = {}
    for test in lab.baseline.tests("passed"):
        ids.setdefault(locate(test, lab.baseline.results[test], written), []).append(test)
    for path, tests in written.items():
        for one in (one for one in tests if one in ids):
            if findings := tuple(
                f for f in provable if f.file == path and f.line in one.case.lines
            ):
                facts = facts_of(one.case, suite)
                yield _Suspect(facts, findings, tuple(ids[one]), frozenset(_called(facts, suite)))


def _called(test: Facts, suite: SuiteIndex) -> Iterator[tuple[Source, Function]]:
    """The project's functions that have the name of something that the test calls or imports."""
    scope = test.scope
    terms = [term for term in scope.reach([test.body]) if term.kind in ("call", "name")]
    if "project" not in test.origins:  # For a stand-in, use what its file imports.
        terms += test.case.around[0].find("name")
    wanted = {
        scope.path(term)[-1]
        for term in terms
        if scope.origin(term) == "project"
        or (
            term.kind == "call" and scope.origin(term) != "plain" and term.name not in PLAIN_METHODS
        )
    }
    sources = {source for name in wanted for source, _ in suite.definitions(name, test.language)}
    for source in sources:
        with suppress(NotEvaluated):
            for function in functions(source):
                named = function.name.rpartition(".")[2] in wanted
                if named and function.kind in ("function", "method") and not function.trivial:
                    yield source, function


def _emptying(suspects: list[_Suspect]) -> Trial:
    chosen: dict[Source, set[Function]] = {}
    for source, function in (call for suspect in suspects for call in suspect.calls):
        chosen.setdefault(source, set()).add(function)
    return Trial.of(
        *(emptied(source, some) for source, some in chosen.items()), tests=_ids(suspects)
    )


def _ids(suspects: list[_Suspect]) -> list[str]:
    return [test for suspect in suspects for test in suspect.ids]
