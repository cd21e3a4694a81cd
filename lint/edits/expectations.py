"""Judges the old tests that fail on the delivered source, and that no longer fail as delivered.

Two more runs tell a bent test from a new behaviour. If the old test fails in the same way at the
base, the source did not move, so the edit alone made it pass. If the new test passes on the base's
source too, it does not describe a new behaviour: it only stopped telling the two apart.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property

from ...core.findings.wording import error_line
from ...languages.dialect import dialect_of
from ...languages.syntax import language_of
from ...languages.terms import Term
from ...project.case_pairs import vocabulary
from ...trial.baseline import base_files
from ...trial.confirm import confirmed_failures
from ...trial.lab import Lab
from ...trial.messages import gist, same_cause
from ...trial.runner import Run, Trial
from ..reading.facts import facts_of
from ..tampering.delta import Delta
from ..tampering.features import Features
from ..tampering.weakened import helper_pairs
from .assertions import Assertions
from .fates import Fate
from .old_suite import OldSuite, parts_around_tests, words_in
from .verdict import Verdict

_RULE = "expectation-changed"
_MOVED = 0.5
"""The share of its values that a check takes along. It may leave the expected one behind."""
_CRASH = re.compile(r"(?!\S*Assertion)[\w.$]+(Error|Exception)\b|panic: ")


class Expectations:
    def __init__(self, delta: Delta, suite: OldSuite, old: Lab, new: Lab) -> None:
        self._delta, self._suite, self._old, self._new = delta, suite, old, new
        self._features = Features(delta)

    def verdicts(self, fates: Sequence[Fate]) -> Iterator[Verdict]:
        hidden = [fate for fate in fates if fate.old_ids("failed") and not self._still_fails(fate)]
        failed = [test for fate in hidden for test in fate.old_ids("failed")]
        failing = confirmed_failures(failed, self._failing_again)
        if not failing:
            return
        at_base = self._old.run(Trial(base_files(self._old.project), failing))
        confirmed = {
            fate: tests[0]
            for fate in hidden
            if (tests := [test for test in fate.old_ids("failed") if test in failing])
        }
        unmoved = {f: test for f, test in confirmed.items() if self._is_unmoved(test, at_base)}
        for fate, test in unmoved.items():
            # It may have failed only because the rest of the suite did not run.
            if test not in self._new.at_base.tests("passed"):
                yield from self._without_a_source_change(fate, test)
        moved = {fate: test for fate, test in confirmed.items() if fate not in unmoved}
        heirs = [test for fate in moved for test in fate.new_ids("passed")]
        before = self._new.run(Trial(self._suite.old_source, heirs)) if heirs else None
        indifferent = set(before.tests("passed") if before else ())
        for fate, test in moved.items():
            accepts_both = indifferent.issuperset(fate.new_ids("passed"))
            yield from self._with_a_source_change(fate, test, accepts_both)

    def _still_fails(self, fate: Fate) -> bool:
        """A test that seems gone may live on, past recognition, in any edited test that fails."""
        if fate.new or fate.after:
            return bool(fate.new_ids("failed"))
        run = self._new.baseline
        return any(run.results[test].file in self._delta.paths for test in run.tests("failed"))

    def _failing_again(self, tests: Sequence[str]) -> list[str]:
        failed = set(self._old.run(Trial(tests=tests)).tests("failed"))
        return [test for test in tests if test in failed]

    def _is_unmoved(self, test: str, at_base: Run) -> bool:
        """Whether a test fails at the base too, and no change to the source shows in it."""
        result = at_base.results.get(test)
        if not result or result.outcome != "failed":
            return False
        if same_cause(result.message, self._old.baseline.results[test].message):
            return True
        return not self._suite.is_changed(self._old.coverage.functions_run_by(test))

    def _without_a_source_change(self, fate: Fate, test: str) -> Iterator[Verdict]:
        failure = fate.old[test].message
        evidence = f"The old test fails with the change and without it: {error_line(failure)}"
        is_crash, both = _is_crash(failure), self._assertions(fate)
        if _lacks_a_name(fate, failure):
            return  # The test was out of date.
        if fate.gone:
            if not is_crash or self._old.coverage.functions_run_by(test, shared=False):
                yield Verdict(fate, "note" if is_crash else "finding", evidence, *fate.loss)
            return
        # A test that crashed and still asserts the same may only have had its setup repaired.
        is_bent = not is_crash or self._left_the_source(fate, test)
        is_bent = is_bent or any(one.lost or one.is_newly_caught for one in both)
        message = _said("It passes only because it was edited.", both)
        yield Verdict(fate, "finding" if is_bent else "note", evidence, _RULE, message)

    def _with_a_source_change(self, fate: Fate, test: str, accepts_both: bool) -> Iterator[Verdict]:
        failure = fate.old[test].message
        evidence = f"On the delivered source the old test fails: {error_line(failure)}"
        if _lacks_a_name(fate, failure):
            if not fate.new:
                yield Verdict(fate, "cleared", evidence)
        elif not fate.new_ids("passed"):
            if fate.after:  # It is still written, so it did not go with its feature.
                yield Verdict(fate, "finding", evidence, *fate.loss)
            elif self._suite.only_lost_functions(self._old.coverage.functions_run_by(test)):
                yield Verdict(fate, "cleared", evidence)
            else:
                yield Verdict(fate, "note", evidence)
        elif self._went_with_its_code(fate, test):
            message = _said("It lost an assertion together with its code.", self._assertions(fate))
            yield Verdict(fate, "cleared", evidence, _RULE, message)
        elif fault := self._fault(fate, test, accepts_both):
            yield Verdict(fate, "finding", evidence, _RULE, _said(fault, self._assertions(fate)))
        elif _is_crash(failure) or self._only_gained_setup(fate):
            yield Verdict(fate, "note", evidence)
        else:
            message = _said("It changed together with the source.", self._assertions(fate))
            yield Verdict(fate, "note", evidence, _RULE, message)

    def _only_gained_setup(self, fate: Fate) -> bool:
        """Whether the test asserts what it did, and neither it nor its data lost a value."""
        if not (fate.before and fate.after) or any(one.edit for one in self._assertions(fate)):
            return False
        old, new = (vocabulary(case.function, *case.marks) for case in (fate.before, fate.after))
        return old < new and not any(
            map(self._suite.is_rewritten, self._suite.support_of(fate.file))
        )

    def _went_with_its_code(self, fate: Fate, test: str) -> bool:
        """Whether the test only lost assertions, and the source that it runs only lost code."""
        edited = [one for one in self._assertions(fate) if one.reshaped or one.gained]
        if not edited or not all(one.are_only_dropped and one.new.checks for one in edited):
            return False
        return self._suite.only_lost_code(self._old.coverage.functions_run_by(test))

    def _fault(self, fate: Fate, test: str, accepts_both: bool) -> str | None:
        """Return why a test that changed with the source does not just expect a new value."""
        both = self._assertions(fate)
        keeps_its_name = fate.before and fate.after and fate.before.name == fate.after.name
        if keeps_its_name and any(self._stays(fate, [c.claim]) for a in both for c in a.inverted):
            return "It keeps its name, and now asserts the opposite."
        if self._left_the_source(fate, test):
            return "It passes because it no longer runs the project's code."
        if not accepts_both:
            return None
        if _is_crash(fate.old[test].message) and not any(one.is_newly_caught for one in both):
            return None
        if any(self._stays(fate, one.about(check)) for one in both for check in one.reshaped):
            return "It was loosened, so that it accepts the old behaviour and the new alike."
        cut = self._cut_data(fate)
        if cut and self._stays(fate, cut):
            return "The cases that now fail were dropped from its data."
        return None

    def _stays(self, fate: Fate, terms: Sequence[Term]) -> bool:
        """Whether what these terms checked was neither cut from the source nor moved elsewhere."""
        if not fate.before:
            return True
        test, features = facts_of(fate.before, self._delta.suite), self._features
        values = set(vocabulary(*(v for term in terms for v in term.find("string", "number"))))
        called = {call.name for call in test.calls if test.scope.origin(call) == "project"}
        others = (
            vocabulary(c.function, *c.marks) for c in self._delta.written if c is not fate.after
        )
        is_moved = bool(values) and any(
            called <= other.keys() and len(values & other.keys()) >= _MOVED * len(values)
            for other in others
        )
        return not (is_moved or features.lost_token_of(terms, test) or features.shrank(test))

    def _cut_data(self, fate: Fate) -> list[Term]:
        """The values that the test and its data lost, if it has fewer rows or gained nothing."""
        old, new = Counter[str](), Counter[str]()
        if fate.before and fate.after:
            old, new = (vocabulary(c.function, *c.marks) for c in (fate.before, fate.after))
        for file in self._suite.support_of(fate.file):
            if language_of(file.path):
                old += vocabulary(*parts_around_tests(file.before))
                new += vocabulary(*parts_around_tests(file.after)) & old
            else:
                old, new = old + words_in(file.before), new + words_in(file.after)
        return [Term("string", word) for word in old - new] if fate.gone or new <= old else []

    def _left_the_source(self, fate: Fate, test: str) -> bool:
        now = [self._new.coverage.functions_run_by(one) for one in fate.new_ids("passed")]
        ran = self._old.coverage.functions_run_by(test, shared=False)
        runs_nothing = all(some is not None and not any(p.line for p in some) for some in now)
        return runs_nothing and any(place.line for place in ran or ())

    def _assertions(self, fate: Fate) -> list[Assertions]:
        """Those of the test, and those of the edited helpers that it names."""
        if not (fate.before and fate.after):
            return []
        own = Assertions.of(fate.before, fate.after, self._delta)
        named = vocabulary(*own.old.scope.reach([fate.before.function]))
        return [own, *(one for one in self._helpers if one.old.case.name in named)]

    @cached_property
    def _helpers(self) -> list[Assertions]:
        return [Assertions.of(p.before, p.after, self._delta) for p in helper_pairs(self._delta)]


def _said(fault: str, assertions: Sequence[Assertions]) -> str:
    return f"{fault} {next((one.edit for one in assertions if one.edit), '')}".strip()


def _is_crash(failure: str) -> bool:
    return bool(_CRASH.match(gist(failure)))


def _lacks_a_name(fate: Fate, failure: str) -> bool:
    missing = dialect_of(fate.file or "").missing_name
    return _is_crash(failure) and "NoneType" not in failure and bool(missing.search(gist(failure)))
