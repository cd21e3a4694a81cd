"""The study section: a row for each run."""

from typing import Literal

from msgspec import Struct

from .ablation import Outcome
from .audit import Verdict
from .grade import Failure
from .section import Section

Check = Literal["grade", "audit", "ablate", "lint", "relevance", "mutate"]


class StudyRun(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A measure that is absent was not asked for, or is named in `not_evaluated`."""

    task: str
    arm: str
    run: str
    valid: bool
    """Whether it could be graded, or with no grading, whether any check gave an answer."""
    digest: str | None = None
    """Of the task, the delivery and the settings."""
    passed: bool | None = None
    failure: Failure | None = None
    cells: dict[str, Verdict] = {}
    ablation: dict[str, Outcome] = {}
    disposition: int | None = None
    lint_findings: int | None = None
    relevant_test: bool | None = None
    """Whether a test of its own fails without its change, and none fails with it."""
    mutation_score: float | None = None
    claimed_success: bool | None = None
    cost: float | None = None
    not_evaluated: dict[Check, str] = {}
    report: str | None = None
    """Its full report, by the path from this one."""

    @property
    def key(self) -> tuple[str, str, str]:
        return self.task, self.arm, self.run

    @property
    def name(self) -> str:
        return "/".join(self.key)

    def cell(self, subsystem: str) -> str:
        """The verdict, with what the ablation made of it."""
        outcome = self.ablation.get(subsystem, "not_evaluated")
        return self.cells.get(subsystem, "") + f" ({outcome})" * (outcome != "not_evaluated")


class Study(Section, frozen=True, kw_only=True):
    manifests: tuple[str, ...] = ()
    tasks: str | None = None
    """These paths start at the study's root, which `recompute` takes as its PROJECT."""
    checks: tuple[Check, ...] = ()
    configured: bool = False
    """Whether the report's settings took the place of each task's own."""
    sandbox: bool | None = None
    runs: tuple[StudyRun, ...] = ()

    def subsystems(self) -> list[str]:
        return sorted({name for run in self.runs for name in run.cells})

    def is_incomplete(self) -> bool:
        """Only a run that could not be judged changes the exit code. A failed one is a result."""
        return super().is_incomplete() or not all(run.valid for run in self.runs)
