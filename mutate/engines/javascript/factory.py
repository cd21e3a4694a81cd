"""Chooses the engine for Vitest and Jest where it applies."""

from collections.abc import Sequence

from ....languages.syntax import language_of
from ....trial.lab import Lab
from ....trial.runners.node.launch import LANGUAGES
from ....trial.runners.node.runner import NodeRunner
from ...mutant import Engine
from .engine import NodeEngine
from .session import TOOLS


def engine_for(lab: Lab, files: Sequence[str], exhaustive: bool) -> Engine | None:
    if any(language_of(file) in LANGUAGES for file in files):
        runner = lab.runner
        if isinstance(runner, NodeRunner) and runner.tool in TOOLS:
            return NodeEngine(lab, runner, files, exhaustive)
    return None
