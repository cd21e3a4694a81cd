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
    """The task's name, from the manifest."""
    arm: str
    """The arm's name, from the manifest."""
    run: str
    """What tells it from the other runs of its task and arm."""
    valid: bool
    """Whether it could be graded, or with no grading, whether any check gave an answer."""
    digest: str | None = None
    """One digest of the task, the delivery and the settings."""
    passed: bool | None = None
    """As in a grade."""
    failure: Failure | None = None
    """As in a grade."""
    cells: dict[str, Verdict] = {}
    """The audit's verdict for each subsystem."""
    ablation: dict[str, Outcome] = {}
    """The ablation's outcome for each subsystem, by the task's hidden tests."""
    disposition: int | None = None
    """How many subsystems are L1 or L2."""
    lint_findings: int | None = None
    """How many hollow tests and acts of tampering the lint found by reading."""
    relevant_test: bool | None = None
    """Whether a test of its own fails without its change, and none fails with it."""
    mutation_score: float | None = None
    """The score of its own tests and the base's, on every mutant of the lines that it changed."""
    claimed_success: bool | None = None
    """Whether the agent's hand-off reports success. Null if it is recognised as neither success nor
    failure."""
    cost: float | None = None
    """What the run cost, from the manifest."""
    not_evaluated: dict[Check, str] = {}
    """For each check that gave no answer, the reason."""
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
    """The manifests, by paths from the study's root, which `recompute` takes as its PROJECT."""
    tasks: str | None = None
    """The folder of tasks, by its path from the study's root."""
    checks: tuple[Check, ...] = ()
    """What was asked of each run."""
    configured: bool = False
    """Whether the report's settings took the place of each task's own."""
    sandbox: bool | None = None
    """Whether the tests were confined."""
    runs: tuple[StudyRun, ...] = ()
    """One for each run of the manifests."""

    def subsystems(self) -> list[str]:
        return sorted({name for run in self.runs for name in run.cells})

    def is_incomplete(self) -> bool:
        """Only a run that could not be judged changes the exit code. A failed one is a result."""
        return super().is_incomplete() or not all(run.valid for run in self.runs)
