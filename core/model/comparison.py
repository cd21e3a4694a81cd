"""The comparison section: each arm of a study against the baseline, or chosen pairs."""

from typing import Literal

from msgspec import Struct

from .section import Section

Alternative = Literal["two-sided", "greater"]


class Totals(Struct, frozen=True, kw_only=True):
    arm: str
    """The arm's name."""
    runs: int
    """How many of its runs were evaluated."""
    not_evaluated: int
    """How many were not. They are in no mean."""
    mean: float | None
    """The mean of the tasks' means, so that each task weighs the same."""
    cost_per_correct: float | None
    """The cost of its graded runs, failed ones included, over the number that passed. Null where no
    run passed, or a graded run has no cost."""


class Arm(Totals, frozen=True, kw_only=True):
    against: Totals | None = None
    """Its own baseline, where pairs of arms were chosen. The section then has none."""
    tasks: int
    """How many tasks have an evaluated run both here and in the baseline."""
    unpaired: tuple[str, ...]
    """The names of the other tasks, which are left out."""
    better: int
    """Tasks on which the measure is higher than in the baseline. For a cost, that is not better."""
    same: int
    """Tasks on which it is equal."""
    worse: int
    """Tasks on which it is lower."""
    difference: float | None = None
    """The mean over the tasks of the arm's mean less the baseline's."""
    interval: tuple[float, float] | None = None
    """The difference's 95% bootstrap interval. It is two-sided under either alternative, and not
    adjusted for the number of arms. One task gives none."""
    p: float | None = None
    """The share of all ways to flip the signs of the differences whose sum is at least as
    extreme."""
    p_holm: float | None = None
    """`p` with Holm's adjustment over the section's `arms`."""
    exact: bool | None = None
    """Whether every flip was counted. That holds for any 32 tasks, and for thousands where the
    differences take few values, as pass rates do. Otherwise 100,000 flips are sampled."""

    @property
    def label(self) -> str:
        return f"{self.arm} vs {self.against.arm}" if self.against else self.arm


class Comparison(Section, frozen=True, kw_only=True):
    measure: str | None = None
    """The column that was compared."""
    is_rate: bool = False
    """Whether every value lies between 0 and 1. Differences are then shown in percentage points."""
    alternative: Alternative | None = None
    """The test's alternative hypothesis."""
    seed: int | None = None
    """The seed of the bootstrap, and of a sampled test."""
    baseline: Totals | None = None
    """The arm that each other is compared with. Null with --pair."""
    arms: tuple[Arm, ...] = ()
    """Each other arm, or with --pair one for each pair."""

    def is_incomplete(self) -> bool:
        return super().is_incomplete() or any(not arm.tasks for arm in self.arms)
