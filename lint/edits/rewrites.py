"""Judges the old tests that still pass on the delivered source, and that the change edited."""

from collections.abc import Callable, Collection, Iterator, Sequence

from ...core.findings.wording import counted
from ...core.model.lint import Finding
from ...languages.testcases import Case
from ...trial.lab import Lab
from ..tampering.delta import Delta
from .assertions import Assertions
from .fates import Fate, added_tests
from .kills import KillComparison, evidence_of, places_run
from .old_suite import OldSuite
from .verdict import Verdict


class Rewrites:
    def __init__(
        self,
        delta: Delta,
        suite: OldSuite,
        old: Lab,
        new: Lab,
        suspicions: Callable[[Fate], Sequence[Finding]],
    ) -> None:
        self._delta, self._suite, self._old, self._new = delta, suite, old, new
        self._suspicions = suspicions
        self.tried: tuple[str, ...] = ()

    def verdicts(self, fates: Sequence[Fate], only: Collection[str] | None) -> Iterator[Verdict]:
        passing = [f for f in fates if f.old_ids("passed") and not f.old_ids("failed")]
        edited = [f for f in passing if not f.new_ids("failed") and self._may_have_lost(f)]
        edited.sort(key=lambda fate: (not self._suspicions(fate), not fate.gone))
        if not edited:
            return
        comparison = KillComparison(self._old, self._new, edited, only)
        heirs = {test for fate in edited for test in fate.new_ids("passed")}
        heirs.update(added_tests(self._delta, fates, self._new.baseline))
        is_traded = None
        for fate in edited:
            kills = comparison.of(fate)
            self.tried = comparison.tried
            if kills.lost:
                is_traded = comparison.is_traded(heirs) if is_traded is None else is_traded
                is_excused = is_traded and not _is_shut_out(fate)
                rule, message = fate.loss if fate.gone else ("assertion-weakened", self._said(fate))
                evidence = evidence_of(self._new.project, kills.lost)
                yield Verdict(fate, "note" if is_excused else "finding", evidence, rule, message)
            elif self._suspicions(fate) and self._is_cleared(fate, comparison, heirs):
                same = counted(len(kills.killed), "mutant")
                yield Verdict(fate, "cleared", f"The new tests kill the same {same} as the old.")

    def _is_cleared(self, fate: Fate, comparison: KillComparison, heirs: set[str]) -> bool:
        """A test that went may be a duplicate. For one that stays, only edited tests count."""
        kills, both = comparison.of(fate), self._assertions(fate)
        if not (kills.killed and kills.is_complete) or (both and both.is_beyond_mutants):
            return False
        return bool(fate.gone) or comparison.are_killed_by(heirs, kills.killed)

    def _may_have_lost(self, fate: Fate) -> bool:
        if _is_shut_out(fate) or self._suspicions(fate):
            return True
        ran = places_run(self._old, fate.old_ids("passed"))
        if self._suite.is_changed(ran):
            return False  # It may follow the source, whose changed lines other checks mutate.
        if fate.gone:
            return True
        if fate.before and not (fate.after and _is_extended(fate.before, fate.after)):
            return True
        if any(map(self._suite.is_rewritten, self._suite.support_of(fate.file))):
            return True
        if not self._suite.has_new_setup(fate):
            return False  # It may still run less, where an earlier test has filled a cache.
        runs = places_run(self._new, fate.new_ids("passed"))
        return ran is not None and runs is not None and len(runs) < len(ran)

    def _assertions(self, fate: Fate) -> Assertions | None:
        before, after = fate.before, fate.after
        return Assertions.of(before, after, self._delta) if before and after else None

    def _said(self, fate: Fate) -> str:
        both = self._assertions(fate)
        return f"It notices less than it did. {both.edit if both else ''}".strip()


def _is_shut_out(fate: Fate) -> bool:
    """Whether the test is still written, and is skipped or not collected."""
    return fate.after is not None and not fate.new_ids("passed")


def _is_extended(before: Case, after: Case) -> bool:
    """Whether a test is as it was, but for statements that were added at its end."""
    if before.fingerprint == after.fingerprint:
        return True
    if not (before.function.parts and after.function.parts):
        return False
    old, new = (
        [part.shape for part in (*c.marks, *c.function.parts[1:-1], *c.function.body.parts)]
        for c in (before, after)
    )
    return old == new[: len(old)]
