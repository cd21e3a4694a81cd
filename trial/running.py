"""Running one trial in a workspace that the caller holds."""

import time
from dataclasses import replace

from .limits import Limits
from .runner import Run, Runner, Trial
from .sandbox import sandbox_remark
from .scratch import has_free_space
from .stall import Stall
from .suites import OutOfTime
from .workspace import Workspace
from .workspaces import require_room


def run_in(workspace: Workspace, runner: Runner, trial: Trial, limits: Limits) -> Run:
    workspace.apply(trial.files)
    run = runner.run(workspace, trial, limits)
    if not has_free_space(workspace.private):
        workspace.restore()  # A trial that filled the disk itself keeps its outcome.
        require_room()
    return run


def run_watched(
    workspace: Workspace, runner: Runner, trial: Trial, limits: Limits, stall_seconds: float | None
) -> Run:
    """Run a suite whose duration is unknown, and end it once it stops reporting for that long.

    Raises OutOfTime at `limits.end`, with the test files that had failed by then.
    """
    stall = Stall(workspace.private, stall_seconds) if stall_seconds else None
    run = run_in(workspace, runner, trial, replace(limits, stall=stall))
    if run.ending == "timeout" and time.monotonic() > limits.end:
        raise OutOfTime(run.failing_files)
    return replace(run, stalled=run.ending == "timeout" and bool(stall and stall.seen))


def remark_on(run: Run) -> str:
    """What to add where a run that should have passed failed in the sandbox."""
    messages = [result.message for result in run.results.values()]
    return sandbox_remark("\n".join([*messages, *run.errors.values(), run.output]))
