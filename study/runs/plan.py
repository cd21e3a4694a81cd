"""A study's options, and how each of its runs becomes a job."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from ...core.errors import NotEvaluated, UsageError
from ...core.model.study import Check, StudyRun
from ...core.settings import Settings
from ..grading.patches import delivery_digest, read_delivery
from ..grading.staging import Setup, installed_modules
from ..grading.task import Task, digest_of, load_task
from .job import Job
from .manifest import Entry

READ_ONLY: tuple[Check, ...] = ("audit", "lint")


@dataclass(frozen=True)
class StudyPlan:
    manifests: tuple[Path, ...]
    tasks: Path | None
    checks: tuple[Check, ...]
    settings: Settings | None = None
    """Replaces each task's own settings. A delivery's settings are never read."""
    python: Path | None = None
    sandbox: bool = True
    pack: str | None = None
    """Replaces only the pack of each task's own settings, where `settings` is None."""

    @property
    def needs_sandbox(self) -> bool:
        return self.sandbox and not set(self.checks) <= set(READ_ONLY)

    def task(self, name: str) -> Task | None:
        if self.tasks is None:
            return None
        if Path(name).is_absolute() or ".." in Path(name).parts:
            raise NotEvaluated(f"The task's name leads out of {self.tasks}. Use its folder's name.")
        try:
            return load_task(
                self.tasks / name, sandbox=self.sandbox, python=self.python, settings=self.settings
            )
        except UsageError as error:
            raise NotEvaluated(str(error)) from None

    def job(self, entry: Entry, task: Task | None) -> Job:
        if entry.delivery is None:
            raise NotEvaluated("The manifest gives it no folder or patch. Fill one in.")
        source = entry.delivery
        delivery = source if isinstance(source, bytes) else read_delivery(source)
        if isinstance(delivery, bytes) and not task:
            raise NotEvaluated("A patch needs its task's base. Give --tasks.")
        setup = (
            task.setup if task else Setup(self.settings or Settings(), self.python, self.sandbox)
        )
        if isinstance(source, Path) and isinstance(delivery, Mapping):
            setup = replace(setup, modules={**setup.modules, **installed_modules(source, delivery)})
        digest = digest_of(task.digest if task else setup.settings, delivery_digest(delivery))
        if self.pack:
            setup = replace(setup, settings=msgspec.structs.replace(setup.settings, pack=self.pack))
            digest = digest_of(digest, self.pack)
        row = StudyRun(task=entry.task, arm=entry.arm, run=entry.run, valid=False, digest=digest)
        return Job(row, delivery, self.checks, setup)
