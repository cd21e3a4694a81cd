"""Chooses the JVM engine where it applies."""

from collections.abc import Sequence

from ....trial.lab import Lab
from ....trial.runners.jvm.maven import Maven
from ...mutant import Engine


def engine_for(lab: Lab, files: Sequence[str], exhaustive: bool) -> Engine | None:
    # A sandbox is checked for planted links only between processes, and this one stays.
    if exhaustive or lab.project.sandbox or not isinstance(lab.runner, Maven):
        return None
    from .engine import JvmEngine

    return JvmEngine(lab)
