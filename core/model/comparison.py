"""The comparison section: each arm of a study against the baseline, or chosen pairs."""

from typing import Literal

from msgspec import Struct

from .section import Section

Alternative = Literal["two-sided", "greater"]


class Totals(Struct, frozen=True, kw_only=True):
    arm: str
    runs: int
    """Those that were evaluated."""
    not_evaluated: int
    mean: float | None
    """Of the tasks' means, so that each task weighs the same."""
    cost_per_correct: float | None
    """Null where no run passed, or a graded run has no cost."""


class Arm(Totals, frozen=True, kw_only=True):
    against: Totals | None = None
    """Its own baseline, where pairs of arms were chosen. The section then has none."""
    tasks: int
    """How many have an evaluated run both here and in the baseline."""
    unpaired: tuple[str, ...]
    better: int
    """Tasks on which the measure is higher than in the baseline."""
    same: int
    worse: int
    difference: float | None = None
    interval: tuple[float, float] | None = None
    """Two-sided, at 95%, whichever the alternative. One task gives none."""
    p: float | None = None
    p_holm: float | None = None
    exact: bool | None = None
    """False where `p` comes from a sample of the sign flips."""

    @property
    def label(self) -> str:
        return f"{self.arm} vs {self.against.arm}" if self.against else self.arm


class Comparison(Section, frozen=True, kw_only=True):
    measure: str | None = None
    is_rate: bool = False
    """Whether every value lies between 0 and 1."""
    alternative: Alternative | None = None
    seed: int | None = None
    baseline: Totals | None = None
    arms: tuple[Arm, ...] = ()

    def is_incomplete(self) -> bool:
        return super().is_incomplete() or any(not arm.tasks for arm in self.arms)
