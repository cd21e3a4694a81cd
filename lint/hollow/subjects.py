"""The tests to try, each with the runner's ids for it and the functions that it runs."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import chain
from typing import NamedTuple

from ...core.errors import NotEvaluated
from ...core.model.lint import Finding, Lint
from ...core.project import Project
from ...core.source import Source
from ...languages.function import Function
from ...languages.testcases import Case
from ...project.cases import readable_cases
from ...project.functions import functions, functions_near
from ...project.suppressions import suppressions_in
from ...project.testfiles import is_outside_the_suite, tests_of
from ...rules.testcode.facts import Facts
from ...rules.testcode.shallow import is_shallow
from ...trial.baseline import some_of
from ...trial.case_ids import CaseIds, locate
from ...trial.coverage.answers import Place
from ...trial.lab import Lab
from ..catalogue import hollow_rules
from ..judge import flaws_of, sound_checks
from ..reading.facts import facts_of
from ..reading.suite import SuiteIndex
from ..suppressions import covers
from ..tampering.delta import Delta


class CalledFunction(NamedTuple):
    source: Source
    function: Function

    @property
    def place(self) -> Place:
        return Place(self.source.path, self.function.line)


@dataclass(frozen=True, eq=False)
class Subject:
    test: Facts
    ids: tuple[str, ...]
    """The ids under which the runner reports the test. Each passes in the baseline."""
    findings: tuple[Finding, ...]
    """What reading found in it that a run can prove."""
    runs: frozenset[CalledFunction]
    is_recorded: bool
    """If not, `runs` has the functions that it names. That can only prove what reading found."""
    is_new: bool
    """False for a test that the change only edited, which may have been hollow before."""
    is_sound: bool
    """Whether reading sees an assertion that checks more than that nothing is raised."""

    @property
    def names(self) -> str:
        return some_of(sorted({routine.function.name for routine in self.runs}))

    @property
    def runs_nothing(self) -> bool:
        return self.is_recorded and not self.runs

    @property
    def is_cleared_by_a_crash(self) -> bool:
        """A crash keeps an assertion from running. One of a value might have failed otherwise."""
        checks = self.test.checks
        return self.is_sound and not (checks and all(is_shallow(one.claim) for one in checks))

    @property
    def has_a_finding(self) -> bool:
        return any(finding.level == "finding" for finding in self.findings)

    @property
    def may_be_refuted(self) -> bool:
        """Whether reading says that no assertion of it can fail."""
        rules = (hollow_rules()[finding.rule] for finding in self.findings)
        return not self.is_sound and any(rule.emptying == "decides" for rule in rules)

    def has(self, rule: str) -> bool:
        return any(finding.rule == rule for finding in self.findings)


def subjects(
    lab: Lab, suite: SuiteIndex, lint: Lint, cleared: set[str], wanted: Callable[[Case], bool]
) -> Iterator[Subject]:
    """The tests that a change wrote, or else all. A sound one that is `cleared` is left out."""
    project, rules = lab.project, hollow_rules()
    delta = Delta(suite, project.change) if project.change else None
    written = {source.path: list(map(CaseIds, cases)) for source, cases in _files(project, delta)}
    if not written:
        return
    ids: dict[CaseIds | None, list[str]] = defaultdict(list)
    for test in lab.baseline.tests("passed"):
        ids[locate(test, lab.baseline.results[test], written)].append(test)
    old = {(p.after.source.path, p.after.start) for p in delta.pairs if p.certain} if delta else ()
    provable = [f for f in lint.findings if f.rule in rules and rules[f.rule].emptying]
    judged = [
        c for c in filter(None, ids) if wanted(c.case) and (not delta or delta.touched(c.case))
    ]
    at = _functions_run_by(lab, (test for one in judged for test in ids[one]))
    for one in judged:
        case, path = one.case, one.case.source.path
        if _is_suppressed(case, project, delta):
            continue
        with suppress(NotEvaluated, RecursionError):  # The lint names what cannot be read.
            facts = facts_of(case, suite)
            findings = tuple(f for f in provable if f.file == path and f.line in case.lines)
            places = [lab.coverage.functions_run_by(test, shared=False) for test in ids[one]]
            is_recorded, is_sound = None not in places, _is_sound(facts)
            if findings or not (is_sound and cleared.intersection(ids[one])):
                ran = {place for some in places for place in some or ()}
                named = _named(facts, suite) if findings else ()
                runs = frozenset(chain(*map(at, ran)) if is_recorded else named)
                is_new = (path, case.start) not in old
                yield Subject(facts, tuple(ids[one]), findings, runs, is_recorded, is_new, is_sound)


def _is_sound(test: Facts) -> bool:
    flaws = flaws_of(test)
    if any(flaw.check is None for found in flaws.values() for flaw in found):
        return False
    checks = sound_checks(test, flaws)
    return test.checked_elsewhere or any(not c.claim.is_operator("completes") for c in checks)


def _files(project: Project, delta: Delta | None) -> Iterator[tuple[Source, list[Case]]]:
    tests = tests_of(project)
    for path in delta.paths if delta else project.files:
        if not is_outside_the_suite(path) and tests.may_declare_tests(path):
            with suppress(NotEvaluated):
                cases = readable_cases(source := project.source(path))
                if any(not delta or delta.touched(case) for case in cases):
                    yield source, cases


def _is_suppressed(case: Case, project: Project, delta: Delta | None) -> bool:
    added = delta.added_suppressions(case.source.path) if delta else ()
    return project.suppressions and any(
        one.reason and one not in added and covers(case, one.line) and rule in hollow_rules()
        for one in suppressions_in(case.source)
        for rule in one.rules
    )


def _functions_run_by(lab: Lab, tests: Iterable[str]) -> Callable[[Place], list[CalledFunction]]:
    """Return a look-up for the places that these tests ran. It lists each file at most once."""
    lines = defaultdict(set)
    for test in tests:
        for path, line in lab.coverage.functions_run_by(test, shared=False) or ():
            lines[path].add(line)

    @cache
    def at(place: Place) -> list[CalledFunction]:
        source = lab.project.source(place.path)
        listed = functions_near(source, frozenset(lines[place.path]))
        return [CalledFunction(source, each) for each in listed if each.line == place.line]

    return at


def _named(test: Facts, suite: SuiteIndex) -> Iterator[CalledFunction]:
    calls = (term for term in test.scope.reach([test.body]) if term.kind == "call")
    for name in {call.name for call in calls if test.scope.origin(call) != "plain"}:
        for source, _ in suite.definitions(name, test.language):
            found = (each for each in functions(source) if each.name.rpartition(".")[2] == name)
            yield from (CalledFunction(source, each) for each in found)
