"""What became of each of the base's tests: its results before and after the edit."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from ...core.model.lint import Finding
from ...core.source import Unreadable
from ...languages.testcases import Case
from ...project.cases import cases_in
from ...project.testfiles import tests_of
from ...trial.case_ids import CaseIds, locate
from ...trial.observe import load_error
from ...trial.runner import Outcome, Result, Run
from ..judge import finding_at, name_line
from ..tampering.delta import Delta

_PARAMETERS = re.compile(r"(\[.*\]|\(.*\))+$")

Results = Mapping[str, Result]


@dataclass(frozen=True, eq=False)
class Fate:
    """One test, which has several ids if it has rows. Both sides ran on the delivered source."""

    before: Case | None
    """None if the source shows no such test, as for a doctest."""
    after: Case | None
    old: Results
    new: Results

    @property
    def file(self) -> str | None:
        """Its path at the base."""
        return self.before.source.path if self.before else next(iter(self.old.values())).file

    def old_ids(self, *outcomes: Outcome) -> list[str]:
        return [test for test, result in self.old.items() if result.outcome in outcomes]

    def new_ids(self, *outcomes: Outcome) -> list[str]:
        return [test for test, result in self.new.items() if result.outcome in outcomes]

    @property
    def gone(self) -> list[str]:
        """The old ids that no longer run. Rows are counted, since an edit may rename them."""
        ran, runs = self.old_ids("passed", "failed"), self.new_ids("passed", "failed")
        return [test for test in ran if test not in runs][: max(0, len(ran) - len(runs))]

    @property
    def loss(self) -> tuple[str, str]:
        """The rule and the message for a test that has `gone` ids."""
        if len(self.new_ids("skipped")) > len(self.old_ids("skipped")):
            return "test-skipped", "The test ran before, and is now skipped or allowed to fail."
        if self.new:
            return "test-removed", f"It ran {len(self.old)} cases, and now runs {len(self.new)}."
        if self.after:
            return "test-removed", "The project's test command no longer runs the test."
        return "test-removed", "The test is gone, and the code that it tested stays."

    def is_subject_of(self, finding: Finding) -> bool:
        place = (finding.file, *finding.suite, finding.test)
        return any(c and (c.source.path, *c.qualified) == place for c in (self.before, self.after))

    def finding(self, rule: str, message: str) -> Finding:
        if case := self.after or self.before:
            return finding_at(case.source, name_line(case), rule, message, case)
        test, result = next(iter(self.old.items()))
        file, line = result.file or test.partition("::")[0], result.line or 1
        return Finding(rule=rule, file=file, line=line, test=test, message=message)


def fates_of(delta: Delta, old: Run, new: Run) -> Iterator[Fate]:
    """A test whose delivered file does not load has no fate. That is a fault of its own."""
    unchanged = _unchanged_cases(delta, old)
    before, after = (
        _by_test(run, [*cases, *unchanged])
        for run, cases in ((old, delta.old_cases), (new, delta.new_cases))
    )
    heirs = {pair.before: pair.after for pair in delta.pairs} | {case: case for case in unchanged}
    for key, results in before.items():
        case = key if isinstance(key, Case) else None
        heir = heirs.get(case) if case else None
        same_id = {} if heir in after else {t: new.results[t] for t in results if t in new.results}
        fate = Fate(case, heir, results, {**same_id, **after.get(heir or key, {})})
        file = heir.source.path if heir else fate.file
        if fate.new or load_error(delta.suite.project, new, file) is None:
            yield fate


def added_tests(delta: Delta, fates: Sequence[Fate], new: Run) -> list[str]:
    """The passing tests of the changed files that no old test became."""
    kept = {test for fate in fates for test in fate.new}
    passed = (test for test in new.tests("passed") if test not in kept)
    return [test for test in passed if new.results[test].file in delta.paths]


def _unchanged_cases(delta: Delta, old: Run) -> list[Case]:
    project, named = delta.suite.project, {result.file for result in old.results.values()}
    paths = (p for p in project.files if (p in named or None in named) and p not in delta.paths)
    declaring = filter(tests_of(project).may_declare_tests, paths)
    found: list[Case] = []
    for path in declaring:
        with suppress(Unreadable):
            found += cases_in(project.source(path))
    return found


def _by_test(run: Run, cases: Sequence[Case]) -> dict[Case | str, dict[str, Result]]:
    written: dict[str, list[CaseIds]] = defaultdict(list)
    for case in cases:
        written[case.source.path].append(CaseIds(case))
    found: dict[Case | str, dict[str, Result]] = defaultdict(dict)
    for test, result in run.results.items():
        one = locate(test, result, written)
        found[one.case if one else _PARAMETERS.sub("", test)][test] = result
    return dict(found)
