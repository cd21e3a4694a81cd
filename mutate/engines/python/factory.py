"""The warm engine, for a suite that pytest, unittest or Django runs."""

import sys
from collections.abc import Sequence

from ....trial.lab import Lab
from ....trial.runners.python.pytest import Pytest, python_files
from ....trial.runners.python.sympy import SymPy
from ....trial.runners.python.unittest import Unittest
from ...mutant import Engine


def engine_for(lab: Lab, files: Sequence[str], exhaustive: bool) -> Engine | None:
    python = python_files(files)
    # On macOS a fork is unsafe once any system framework has been used.
    if not python or not isinstance(lab.runner, Pytest | Unittest) or sys.platform != "linux":
        return None
    if isinstance(lab.runner, SymPy):
        return None  # Its tests are not unittest's, though it reports them in the same way.
    if lab.runner.launch.before or lab.runner.launch.after:
        return None  # The command's other steps must run for each mutant too.
    from .engine import WarmEngine

    return WarmEngine(lab, lab.runner, python, exhaustive)
