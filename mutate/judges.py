"""Deciding a mutant by one suite, with its quickest exact engine."""

import importlib
import pkgutil
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache

from msgspec.structs import replace

from ..core.errors import NotEvaluated
from ..core.model.mutation import DETECTED
from ..trial.confirm import failing_unedited, not_passing
from ..trial.lab import Lab
from ..trial.loading import NotLoaded
from ..trial.reaching import with_their_files
from ..trial.runner import Trial
from ..trial.runners.python.runner import PythonRunner
from . import engines
from .collisions import Turns
from .engines.plain import NeedsWholeSuite, PlainEngine
from .likely import LEAST_SECONDS, likely_tests, seconds_of
from .mutant import Decision, Engine, Findings, Mutant
from .unbuilt import unbuilt

_MOST_MUTANTS_LOOKED_UP = 300
"""Each costs a parse of its file, and more of them reach most of a suite anyway."""
RUNS_TO_PREPARE = 4
"""About what the warm Python engine spends on its tests before the first mutant."""
_COVERING_TESTS_NAMED = 10

Missed = Mapping[Mutant, Decision | None]
"""The mutants that were deferred, each with its `Deferred.survival`."""


class Deferred(Exception):
    """The likeliest tests did not kill a mutant, and other tests reach it too."""

    def __init__(self, survival: Decision | None) -> None:
        self.survival = survival
        """Set if it survived each test that reaches it, and left no other state that the engine
        can see. Then only the other tests of their files remain."""


class SuiteJudge:
    """The engines of one suite. They start on demand, since the nearest suite usually suffices."""

    def __init__(
        self,
        lab: Lab,
        files: Sequence[str],
        shared: Findings,
        fast: bool,
        exhaustive: bool,
        turns: Turns,
        missed: Missed,
    ) -> None:
        self.lab, self.files = lab, files
        self.findings = Findings(flaky=shared.flaky, slow=shared.slow, notes=shared.notes)
        self.findings.one_at_a_time = shared.one_at_a_time
        self._wants_fast, self._exhaustive = fast and bool(files), exhaustive
        self._uses_coverage = fast and not exhaustive and _uses_coverage(lab)
        self._fast: Engine | None = None
        self._plain = PlainEngine(lab, files, self.findings, exhaustive, turns)
        self._lock, self._turns = threading.Lock(), turns
        self._prepared = False
        self._unbuilt: dict[str, Decision] = {}
        self._missed = missed
        self._likely: set[str] = set()
        self._reaching = cache(self._look_up)
        self._given: set[str] = set()
        """The mutants that the fast engine was prepared for."""
        self._lacking_tests: set[str] = set()
        """Those that it can kill but not clear, since it has only the likeliest of their tests."""
        self._runs_each_once = False
        self.refusal: NotEvaluated | None = None

    def start(self) -> None:
        """Start the fast engine, unless its tests depend on where the mutants lie."""
        if not self._uses_coverage:
            self._start_in(self.lab)

    def prepare(self, mutants: Sequence[Mutant]) -> None:
        with self._lock:
            if not self._prepared:
                self.start()
                files = set(self.files)
                own = [mutant for mutant in mutants if mutant.file in files]
                self._unbuilt = unbuilt(self.lab, own)
                built = [mutant for mutant in own if mutant.id not in self._unbuilt]
                if self._uses_coverage:
                    self._start_for(built)
                if self._fast:
                    self._prepare_fast(self._fast, built)
                else:
                    self._plain.prepare()
                self._prepared = True

    def decide(self, mutant: Mutant) -> Decision:
        if mutant.id in self._unbuilt:
            return self._unbuilt[mutant.id]
        if mutant.id in self._lacking_tests:
            return self._by_likeliest_tests(mutant)
        if self._runs_each_once and self._reaching(mutant) != []:
            return self._by_one_run(mutant)
        try:
            decision = self._by_fast_engine(mutant)
        except NeedsWholeSuite:
            return self._plain.decide_alone(mutant)
        return decision or self._plain.decide(mutant, self._tests_for(mutant))

    def close(self) -> None:
        if self._fast:
            self._fast.close()

    def _prepare_fast(self, engine: Engine, mutants: Sequence[Mutant]) -> None:
        try:
            engine.prepare(mutants, self.findings)
        except NotLoaded:
            if not self._lacking_tests:
                raise
            self._lacking_tests.update(mutant.id for mutant in mutants)  # Other tests may load it.
        else:
            self._given.update(mutant.id for mutant in mutants)

    def _by_fast_engine(self, mutant: Mutant) -> Decision | None:
        if not self._fast or mutant.id not in self._given:
            return None
        with self._turns.alone() if self.findings.one_at_a_time else self._turns.together():
            return self._fast.decide(mutant)

    def _by_likeliest_tests(self, mutant: Mutant) -> Decision:
        final = {*DETECTED, "invalid"}
        if not self.lab.coverage.is_read(mutant.file):
            final.add("equivalent")
        decision = None
        with suppress(NeedsWholeSuite):
            decision = self._by_fast_engine(mutant)
        if decision and decision.status in final:
            return decision
        reaching = self._reaching(mutant)
        met_all = reaching is not None and self._likely.issuperset(reaching)
        raise Deferred(decision if met_all and decision and decision.status == "survived" else None)

    def _by_one_run(self, mutant: Mutant) -> Decision:
        """It most likely survives, so there is a control run only if a failure needs one."""
        lab, tests = self.lab, self._tests_for(mutant)
        if tests and (survival := self._missed.get(mutant)):
            edited = lab.project.source(mutant.file).edited([mutant.edit])
            with self._turns.alone():
                run = lab.run(Trial.of(edited, tests=tests, fail_fast=True))
            if run.green and not not_passing(run, tests):
                return survival
        decision = self._plain.decide_alone(mutant)
        if decision.status == "survived":
            named = tuple(self._reaching(mutant) or ())[:_COVERING_TESTS_NAMED]
            return replace(decision, covered_by=named)
        with self._turns.alone():
            is_caused = decision.killers and not failing_unedited(lab, decision.killers)
        return decision if is_caused else self._plain.decide(mutant, tests)

    def _seconds_of_one_run(self, mutant: Mutant) -> float:
        whole, tests = self.lab.baseline.usage.seconds, self._tests_for(mutant)
        if tests and self._missed.get(mutant):
            return min(whole, LEAST_SECONDS + seconds_of(self.lab, tests))
        return whole

    def _look_up(self, mutant: Mutant) -> list[str] | None:
        edited = self.lab.project.source(mutant.file).edited([mutant.edit])
        if (tests := self.lab.coverage.tests_affected(edited, mutant.edit)) is None:
            return None
        results = self.lab.baseline.results
        return [test for test in tests if test in results and results[test].outcome == "passed"]

    def _tests_for(self, mutant: Mutant) -> list[str] | None:
        """The files that reach a mutant, or None for the whole suite."""
        if not self._uses_coverage or (reaching := self._reaching(mutant)) is None:
            return None
        tests = with_their_files(self.lab, reaching)
        return None if len(tests) == len(self.lab.baseline.tests("passed")) else tests

    def _start_in(self, lab: Lab) -> None:
        if self._wants_fast:
            self._wants_fast = False
            self._fast = _fast_engine(lab, self.files, self._exhaustive)

    def _start_for(self, mutants: Sequence[Mutant]) -> None:
        """Give the fast engine only the test files that reach these mutants."""
        lab = self.lab
        if len(mutants) > _MOST_MUTANTS_LOOKED_UP:
            self._start_in(lab)
            return
        needed = set[str]()
        for mutant in mutants:
            tests = self._tests_for(mutant)
            needed.update(lab.baseline.results if tests is None else tests)
        if needed and isinstance(lab.runner, PythonRunner):
            self._start_in_python(mutants, needed)
        elif not isinstance(lab.runner, PythonRunner):
            # A compiler may refuse a mutant that no test runs, which the engine finds out quickest.
            needed = needed or set().union(*map(lab.coverage.tests_using, self.files))
            needed &= lab.baseline.results.keys()
            self._start_in(lab.only_for(needed) if needed else lab)

    def _start_in_python(self, mutants: Sequence[Mutant], needed: set[str]) -> None:
        lab = self.lab
        if self._missed:
            plain_seconds = sum(map(self._seconds_of_one_run, mutants))
            # Nearly all of them survive, and so run their tests on the warm engine too.
            own = (self._reaching(mutant) or needed for mutant in mutants)
            warm_seconds = sum(lab.coverage.seconds(test) for tests in own for test in tests)
            warm_seconds += RUNS_TO_PREPARE * seconds_of(lab, needed)
            self._runs_each_once = plain_seconds < warm_seconds
            if not self._runs_each_once:
                self._start_in(lab.only_for(needed))
            return
        passed = lab.baseline.tests("passed")
        reaching = {
            m.id: frozenset(passed if (tests := self._reaching(m)) is None else tests)
            for m in mutants
        }
        self._likely = likely = likely_tests(lab, set(reaching.values()))
        lacking = {
            mutant
            for mutant, tests in reaching.items()
            if not likely.issuperset(with_their_files(lab, tests))
        }
        self._start_in(lab.only_for(likely, whole_files=False) if lacking else lab.only_for(needed))
        self._lacking_tests = lacking if self._fast else set()


def _uses_coverage(lab: Lab) -> bool:
    """It is known once the baseline has run. A score that can fail the check needs every test."""
    return lab.has_baseline and lab.project.settings.fail_under is None


def _fast_engine(lab: Lab, files: Sequence[str], exhaustive: bool) -> Engine | None:
    for module in pkgutil.iter_modules(engines.__path__):
        if not module.ispkg:
            continue
        make = importlib.import_module(f"{engines.__name__}.{module.name}.factory").engine_for
        engine: Engine | None = make(lab, files, exhaustive)
        if engine:
            return engine
    return None
