"""Builds and type checks under the warm engine.

A session's tests run on a build of the code with its switches. That cannot tell which mutants the
build would refuse, so each mutant is also put through those steps alone, without the tests.
"""

from collections.abc import Mapping, Sequence

from ....trial.lab import Lab
from ....trial.limits import Limits
from ....trial.runner import Trial
from ....trial.runners.node.runner import NodeRunner
from ....trial.runners.node.steps import ShellStep
from ....trial.workspace import Workspace
from ...mutant import Mutant


def is_compiled(runner: NodeRunner, path: str) -> bool:
    return bool(runner.launch.before) or runner.builds.reached_by(path)


def compiles(
    runner: NodeRunner, workspace: Workspace, files: Mapping[str, bytes], limits: Limits
) -> bool:
    """Make what the tests load, from `files` that are in place. Type errors do not count."""
    ready = runner.prepare(workspace, Trial(files), limits, runner.builds.needed or ())
    ready.run(step for step in runner.launch.before if "--noEmit" not in step.words)
    return not ready.failed


def accepts(lab: Lab, runner: NodeRunner, mutant: Mutant, steps: Sequence[ShellStep]) -> bool:
    """Whether the builds and these steps succeed on a mutant."""
    if not steps and not runner.builds.reached_by(mutant.file):
        return True
    data = lab.project.source(mutant.file).edited([mutant.edit]).encode()
    with lab.workspace() as workspace:
        workspace.mirror.write(mutant.file, data)
        trial = Trial({mutant.file: data})
        ready = runner.prepare(workspace, trial, lab.limits, runner.builds.needed or ())
        ready.run(steps)
    return not ready.failed and not ready.diagnostics
