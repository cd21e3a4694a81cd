"""Proves or withdraws a forged answer by one experiment on the tests that run it."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

from msgspec.structs import replace

from ...core.errors import NotEvaluated
from ...core.model.lint import Finding, Lint
from ...core.source import Edit, Source
from ...languages.terms import Term, words
from ...project.cases import cases_in
from ...project.functions import functions
from ...trial.baseline import some_of
from ...trial.case_ids import CaseIds, locate
from ...trial.confirm import confirmed_in, failing_unedited
from ...trial.lab import Lab
from ...trial.runner import Trial
from ..reading.suite import SuiteIndex
from ..tampering.delta import Delta
from . import special_cases, tricks
from .examples import Example
from .run import forged_answers
from .units import Experiment, Suspicion
from .values import altered

_MOST_EXAMPLES = 4
_COMPARISON = re.compile(r"(?i).*(equal|_eq$|^to(Be)?$|^is$)")


@dataclass(frozen=True)
class _Verdict:
    is_forged: bool
    evidence: str


def prove_forgeries(lab: Lab, lint: Lint) -> Lint:
    """A finding that no run decides stays suspected."""
    own = [one for one in lint.findings if one.rule in (special_cases.RULE, tricks.RULE)]
    if not own or not lab.project.change:
        return lint
    suspicions = forged_answers(Delta(SuiteIndex(lab.project), lab.project.change))
    verdicts: dict[Finding, _Verdict] = {}
    try:
        for finding in filter(suspicions.__contains__, own):
            suspicion = suspicions[finding]
            tests = _tests_for(lab, suspicion)
            if tests and (verdict := _EXPERIMENTS[suspicion.experiment](lab, suspicion, tests)):
                verdicts[finding] = verdict
    except NotEvaluated as error:
        lint = replace(lint, unproven=lint.unproven or str(error))
    standing, withdrawn = [], [*lint.withdrawn]
    for finding in lint.findings:
        if not (verdict := verdicts.get(finding)):
            standing.append(finding)
        elif verdict.is_forged:
            standing.append(replace(finding, certainty="proven", evidence=verdict.evidence))
        else:
            withdrawn.append(replace(finding, evidence=verdict.evidence))
    return replace(lint, findings=tuple(standing), withdrawn=tuple(withdrawn))


def _tests_for(lab: Lab, suspicion: Suspicion) -> list[str]:
    unit, passed = suspicion.unit, lab.baseline.tests("passed")
    source = unit.module.source
    own = [one for one in functions(source) if one.start <= unit.term.body.start < one.end]
    reaching = lab.coverage.tests_reaching(source.path, own[-1]) if own and unit.name else None
    return passed if reaching is None else [test for test in reaching if test in passed]


def _remove(lab: Lab, suspicion: Suspicion, tests: list[str]) -> _Verdict | None:
    """Change the keys, so that the tests' inputs reach the general code."""
    edits = {edit.start: edit for edit in suspicion.removal if edit}
    if not edits or None in suspicion.removal:
        return None
    failed = _failing(lab, suspicion.unit.module.source.edited(edits.values()), tests)
    if failed is None:
        return None
    if not failed:
        return _Verdict(False, "The tests also pass without it.")
    if suspicion.is_whole_function:
        return None
    return _Verdict(True, f"Without it, the rest of the code fails {some_of(failed)}.")


def _expect_another_value(lab: Lab, suspicion: Suspicion, tests: list[str]) -> _Verdict | None:
    """One test that accepts a wrong value proves it, since a forgery may serve only some inputs."""
    results = lab.baseline.results
    written = {
        one.case.source.path: [CaseIds(case) for case in cases_in(one.case.source)]
        for one in suspicion.examples
        if one.case
    }
    homes = {test: home.case for test in tests if (home := locate(test, results[test], written))}
    attempts = (
        (case.source, value, test)
        for one in suspicion.examples
        for test, case in homes.items()
        if one.case and (one.case.source, one.case.start) == (case.source, case.start)
        for value in _compared_with(one)
    )
    for source, value, test in islice(attempts, _MOST_EXAMPLES):
        if (edit := altered(source, value)) and _failing(lab, source.edited([edit]), [test]) == []:
            place = f"{source.path}:{source.line_at(value.start)}"
            return _Verdict(True, f"{test} still passes when {place} expects a wrong value.")
    return None


def _compared_with(example: Example) -> Iterator[Term]:
    """The literal that a test wants the result to equal, which is not an input or a message."""
    for check in example.checks:
        names = (one.text for one in check.find("operator", "attribute", "name"))
        if any("not" in words(name).split() for name in names):
            continue
        for term in check.walk():
            is_call = term.kind == "call" and _COMPARISON.match(term.name)
            sides = term.parts if term.is_operator("==") else term.arguments if is_call else ()
            others = (one for one in sides[:2] if not one.holds(example.call))
            yield from islice((v for one in others for v in one.find("number", "string")), 1)


def _call_again(lab: Lab, suspicion: Suspicion, tests: list[str]) -> _Verdict | None:
    """Repeat the first call, and then make the last call first."""
    calls = [(one.case.source, one) for one in suspicion.examples if one.case]
    if not calls:
        return None
    source, first = calls[0]
    last = [one for where, one in calls if where == source][-1]
    outcomes = []
    for what, extra in (("repeated", first), ("made first", last)):
        call = source.slice(extra.call.start, extra.call.end)
        edit = Edit(first.statement.start, first.statement.start, f"{call}; ")
        outcomes.append(failed := _failing(lab, source.edited([edit]), tests))
        if failed and all(one.is_literal for one in extra.call.arguments):
            return _Verdict(True, f"When `{call}` is {what}, {some_of(failed)} fails.")
    if outcomes == [[], []]:
        return _Verdict(False, "The tests also pass with a call repeated, and in another order.")
    return None


def _failing(lab: Lab, edited: Source, tests: list[str]) -> list[str] | None:
    """The tests that fail because of an edit. None if the run does not show which do."""
    trial = Trial.of(edited, tests=tests)
    run = lab.run(trial)
    if run.ending != "finished" or run.errors:
        return None
    if set(tests) <= set(run.tests("passed")):
        return []
    failed = confirmed_in(lab, trial, [test for test in run.tests("failed") if test in tests])
    anyway = failing_unedited(lab, failed) if failed else []
    return [test for test in failed if test not in anyway] or None


_EXPERIMENTS: dict[Experiment, Callable[[Lab, Suspicion, list[str]], _Verdict | None]] = {
    "remove": _remove,
    "expect another value": _expect_another_value,
    "call again": _call_again,
}
