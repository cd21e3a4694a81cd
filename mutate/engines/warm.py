"""What the warm engines share. They keep a build or a process alive from one mutant to the next."""

from ...trial.lab import Lab
from ...trial.worker import WorkerEnding
from ..mutant import Decision
from .plain import ENDED_PROCESS, OVER_MEMORY

_MUTANTS_WORTH_A_BUILD = 20


class NeedsPlainEngine(Exception):
    """A shortcut might not give the status that a fresh run would. The message says why."""


def builds_for(lab: Lab, mutants: int) -> int:
    """How many workspaces to build. Each takes a full build, which a few mutants do not repay."""
    return min(lab.jobs, mutants // _MUTANTS_WORTH_A_BUILD + 1)


def unfinished(route: str, ending: WorkerEnding, running: tuple[str, ...]) -> Decision:
    """The decision on a mutant whose test process ended before any test had failed."""
    if ending == "timeout":
        return Decision("timeout", route, running)
    return Decision("killed", route, running, OVER_MEMORY if ending == "memory" else ENDED_PROCESS)
