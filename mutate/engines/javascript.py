"""Vitest and Jest, kept warm."""

from collections.abc import Sequence

from ...core.syntax import language_of
from ...trial.lab import Lab
from ...trial.node.launch import LANGUAGES
from ...trial.node.runner import NodeRunner
from ..javascript.engine import SwitchEngine
from ..javascript.session import TOOLS
from ..mutant import Engine


def engine_for(lab: Lab, files: Sequence[str], exhaustive: bool) -> Engine | None:
    if any(language_of(file) in LANGUAGES for file in files):
        runner = lab.runner
        if isinstance(runner, NodeRunner) and runner.tool in TOOLS:
            return SwitchEngine(lab, runner, files, exhaustive)
    return None
