"""The order of the trials, and what each outcome shows about a test.

A test leaves the experiment at the first edit that it notices, which for most is the first trial.
An accusation rests only on trials that the test passed, so a failure by chance accuses nobody.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial

from ...core.findings.wording import counted
from ...core.model.item import Level
from ...project.testfiles import is_end_to_end
from ...rules.lint.conditional_assertion import is_up_to_the_code
from ...rules.testcode.facts import Check, Facts
from ...trial.lab import Lab
from ...trial.runner import Trial
from . import faults
from .references import ProjectUses
from .subjects import CalledFunction, Subject
from .trials import FaultyEdit, Seen, attempt, confirmed, seen_in

MOST_MUTANTS_ALONE = 12
"""A test with a sound assertion is noted only after this many mutants, or all, had a trial each."""

_SKIPPING = ("branch", "loop", "handler")
_PASSES_APART = "It passes with all of the project's source and data broken."
_RAN_NOTHING = "It runs no function of the project."


@dataclass(frozen=True)
class Proof:
    """The findings that reading has for the test are true."""

    subject: Subject
    evidence: str


@dataclass(frozen=True)
class Refutation:
    """The test has an assertion that fails, though reading saw none that could."""

    subject: Subject
    evidence: str


@dataclass(frozen=True)
class Accusation:
    subject: Subject
    rule: str
    level: Level
    message: str
    evidence: str


Verdict = Proof | Refutation | Accusation


class HollowExperiment:
    def __init__(self, lab: Lab, references: ProjectUses, subjects: Iterable[Subject]) -> None:
        self._lab, self._references = lab, references
        self._open = dict.fromkeys(subjects)
        """The tests that have noticed nothing so far, and that are not yet accused."""
        self._crashed: list[Subject] = []
        self._refuted: dict[Subject, tuple[Collection[FaultyEdit], str]] = {}

    def verdicts(self, notes: bool) -> Iterator[Verdict]:
        """Those that can be findings come first, in case the time runs out."""
        yield from self._stand_ins(one for one in self._open if one.runs_nothing)
        # What ran for several tests at once is emptied later, since their files may need it.
        shared = self._lab.coverage.shared_functions()
        own = {one: [r for r in one.runs if r.place not in shared] for one in self._open}
        self._empty(own)
        yield from self._stand_ins(one for one in self._open if not one.runs_nothing)
        self._empty({one: one.runs for one in self._open if len(own[one]) < len(one.runs)})
        yield from self._proofs()
        yield from self._refutations()
        yield from self._skipped_assertions()
        self._keep(one for one in self._open if one.runs and self._may_be_accused(one))
        self._try(self._open, lambda one: faults.noops(one.runs, value=1))
        errors = {one: faults.errors(own[one] or one.runs) for one in self._open}
        raised = dict(attempt(self._lab, errors))
        yield from self._with_mutants([one for one in raised if raised[one].passes], crashes=False)
        crashing = [one for one in raised if raised[one].failure is not None]
        yield from self._with_mutants([one for one in crashing if notes or one.findings], True)
        yield from self._refutations()

    def _empty(self, routines: Mapping[Subject, Collection[CalledFunction]]) -> None:
        """Keep only the tests that pass with these functions emptied."""
        seen = self._try(routines, lambda one: faults.noops(routines[one]))
        for subject in (one for one in seen if not seen[one].passes):
            self._open.pop(subject, None)
            if not seen[subject].fails_an_assertion:
                self._crashed.append(subject)

    def _proofs(self) -> Iterator[Verdict]:
        guessed = [one for one in self._open if not one.is_recorded]
        # Without a recording, only a forced failure shows that the test runs these functions.
        raised = dict(attempt(self._lab, {one: faults.errors(one.runs) for one in guessed}))
        for subject in (one for one in self._open if one.runs):
            if subject.is_recorded or (subject in raised and raised[subject].failure is not None):
                yield Proof(subject, f"It passes with {subject.names} emptied.")
        for subject in [one for one in self._open if one.is_recorded and one.has("mocked-subject")]:
            del self._open[subject]
            emptied = f"It passes with {subject.names} emptied."
            evidence = emptied if subject.runs else _RAN_NOTHING
            yield Accusation(subject, "mocked-subject", "finding", "", evidence)
        self._keep(
            one for one in self._open if one.is_recorded and not (one.runs and one.has_a_finding)
        )

    def _skipped_assertions(self) -> Iterator[Verdict]:
        def is_the_codes_doing(one: Subject) -> bool:
            checks = one.test.checks
            return all(any(is_up_to_the_code(g, c, one.test) for g in c.guards) for c in checks)

        tests = (*self._open, *filter(is_the_codes_doing, self._crashed))
        guarded = (one for one in tests if all(map(_may_be_skipped, one.test.checks)))
        given = {one: list(faults.failing_assertions(one.test)) for one in guarded}
        for subject, seen in attempt(self._lab, given):
            if seen.passes:
                self._open.pop(subject, None)
                level: Level = "finding" if is_the_codes_doing(subject) else "note"
                # `for error in errors: assert error != x` rightly has nothing to check.
                denies = any(check.claim.is_operator("not") for check in subject.test.checks)
                if level == "finding" or not denies:
                    evidence = "It passes with a forced failure in front of each assertion."
                    message = "None of its assertions runs."
                    yield Accusation(subject, "conditional-assertion", level, message, evidence)

    def _stand_ins(self, subjects: Iterable[Subject]) -> Iterator[Verdict]:
        """Compiled source cannot be emptied. It has to raise, unless the test ran none of it."""
        apart = list(filter(self._may_be_a_stand_in, subjects))
        unsure = [one for one in apart if not (one.runs_nothing or _can_lose_its_source(one.test))]
        yield from self._without_the_project([one for one in apart if one not in unsure], False)
        yield from self._without_the_project(unsure, errors=True)

    def _without_the_project(self, subjects: list[Subject], errors: bool) -> Iterator[Verdict]:
        if not subjects:
            return
        tests = [test for subject in subjects for test in subject.ids]
        run = self._lab.run(Trial(self._references.without_the_project(errors), tests))
        seen = seen_in(run, subjects)
        # If no test ran any of the project, an unknown import may be another copy of it.
        is_loaded = any(map(self._lab.coverage.functions_run_by, self._lab.baseline.results))
        for subject in subjects:
            test, outcome = subject.test, seen.get(subject)
            is_plain = test.has_known_origins and not test.may_reach_project
            evidence = [_RAN_NOTHING] * subject.runs_nothing
            if outcome == Seen(None) and (is_loaded or is_plain):
                evidence += [_PASSES_APART] * (errors or _can_lose_its_source(test))
            elif outcome or not (is_plain and evidence):  # With none, its file did not load.
                continue
            del self._open[subject]
            # An end-to-end test may drive a build or a server that no trial can edit.
            path = test.case.source.path
            is_doubtful = self._references.uses_a_helper(test) or is_end_to_end(path)
            message = "It tests no project code."
            if test.has_known_origins and self._references.types_in(test):
                is_doubtful, message = True, "It runs no project code, and only names its types."
            level: Level = "note" if is_doubtful else "finding"
            yield Accusation(subject, "stand-in", level, message, " ".join(evidence))

    def _may_be_a_stand_in(self, subject: Subject) -> bool:
        """One that asserts only in a branch may use the project on another machine."""
        test = subject.test
        if subject.has("mocked-subject") or (
            _can_lose_its_source(test) and not subject.is_recorded
        ):
            return False
        is_conditional = test.checks and all(check.guard("branch") for check in test.checks)
        return not is_conditional and not self._references.may_use_project(test)

    def _may_be_accused(self, subject: Subject) -> bool:
        """A sound assertion may be about something that no edit of a function changes."""
        test, references = subject.test, self._references
        if test.type_level or not subject.is_sound:
            return not test.type_level
        made = [
            r.function.name.split(".") for r in subject.runs if r.function.kind == "constructor"
        ]
        if len(made) == len(subject.runs) and any(c.claim.is_operator("==") for c in test.checks):
            return False  # The class may declare the value, or inherit it.
        unedited = references.declarations_in(test).difference(*made, references.types_in(test))
        return not unedited and not references.may_read_files(test)

    def _with_mutants(self, subjects: list[Subject], crashes: bool) -> Iterator[Verdict]:
        """Try tests that passed the no-ops. `crashes` says that they fail if a function raises."""
        alone = {
            one: _spread(faults.mutants(one.runs)) for one in subjects if crashes and one.is_sound
        }
        asserting = [one for one in subjects if not crashes or _asserts(one)]
        for operators, variant in faults.MUTANT_GROUPS:
            self._try(asserting, partial(_group, operators, variant))
        for at in range(MOST_MUTANTS_ALONE):
            self._try(alone.keys() & asserting, partial(_single, alone, at))
        for subject in (one for one in subjects if one in self._open):
            yield _accusation(subject, crashes, len(alone.get(subject, ())))

    def _try(
        self, subjects: Iterable[Subject], given: Callable[[Subject], Collection[FaultyEdit]]
    ) -> dict[Subject, Seen]:
        """Drop the tests that notice their faults. A crash counts only for some tests."""
        chosen = {subject: given(subject) for subject in subjects if subject in self._open}
        found = dict(attempt(self._lab, chosen))
        for subject in (one for one in chosen if chosen[one]):
            if not (seen := found.get(subject)):
                del self._open[subject]  # Its file did not load, so nothing more can be shown.
            elif seen.failure is not None and (
                subject.is_cleared_by_a_crash or seen.fails_an_assertion
            ):
                del self._open[subject]
                if subject.may_be_refuted:
                    self._refuted[subject] = chosen[subject], seen.failure.partition("\n")[0][:200]
        return found

    def _refutations(self) -> Iterator[Verdict]:
        failed, self._refuted = self._refuted, {}
        for one in confirmed(self._lab, {one: given for one, (given, _) in failed.items()}):
            yield Refutation(one, f"With {one.names} edited it fails: {failed[one][1]}")

    def _keep(self, subjects: Iterable[Subject]) -> None:
        self._open = dict.fromkeys(subjects)


def _spread(mutants: list[FaultyEdit]) -> list[FaultyEdit]:
    count = min(len(mutants), MOST_MUTANTS_ALONE)
    return [mutants[at * len(mutants) // count] for at in range(count)]


def _single(
    mutants: Mapping[Subject, list[FaultyEdit]], at: int, subject: Subject
) -> list[FaultyEdit]:
    return mutants[subject][at : at + 1]


def _group(operators: Collection[str], variant: int, subject: Subject) -> list[FaultyEdit]:
    return faults.mutants(subject.runs, operators, variant)


def _can_lose_its_source(test: Facts) -> bool:
    return test.language.idioms.empty_module is not None


def _asserts(subject: Subject) -> bool:
    """Whether a wrong value could matter to it. If not, mutants can only crash it."""
    claims = (check.claim for check in subject.test.checks)
    return subject.is_sound or any(not (c.is_operator("completes") or c.truth) for c in claims)


def _may_be_skipped(check: Check) -> bool:
    is_swallowed = check.guard("swallowed", "floating")
    return bool(check.guard(*_SKIPPING)) and not is_swallowed and check.claim.truth is not False


def _accusation(subject: Subject, crashes: bool, mutants: int) -> Accusation:
    if not crashes:
        evidence = f"It passes with {subject.names} emptied, mutated, and raising an error."
        message = "It passes whatever is done to the functions that it runs."
        return Accusation(subject, "detects-nothing", "finding", message, evidence)
    evidence = f"It passes with {subject.names} emptied"
    if subject.has("accepts-anything"):
        evidence += ", and no mutant fails its assertion."
        return Accusation(subject, "accepts-anything", "finding", "", evidence)
    evidence += f", and with {counted(mutants, 'mutant')}." if mutants else "."
    return Accusation(subject, "no-assertion", "note", "It notices only a crash.", evidence)
