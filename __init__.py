"""Tells whether a coding agent's delivery is real.

The command line, the JSON report and the names in `__all__` are the public interface. Every
subpackage is private. A name is imported on its first use, so importing this module costs nothing.
"""

import importlib
import sys
from types import ModuleType
from typing import TYPE_CHECKING

from .core.version import __version__

__all__ = [
    "Report",
    "Reward",
    "UsageError",
    "__version__",
    "check",
    "grade_delivery",
    "inspect_scorer",
    "load_report",
    "reward",
]

_HOMES = {
    "Report": ".core.model.report",
    "Reward": ".study.reward.score",
    "UsageError": ".core.errors",
    "check": ".check.api",
    "grade_delivery": ".study.api",
    "inspect_scorer": ".study.api",
    "load_report": ".check.api",
    "reward": ".study.api",
}

if TYPE_CHECKING:
    from .check.api import check, load_report
    from .core.errors import UsageError
    from .core.model.report import Report
    from .study.api import grade_delivery, inspect_scorer, reward
    from .study.reward.score import Reward
else:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
        return getattr(importlib.import_module(_HOMES[name], __name__), name)

    class _Root(ModuleType):
        def __setattr__(self, name: str, value: object) -> None:
            # Importing the subpackage `check` would bind its name here, and hide the function.
            if name not in _HOMES or not isinstance(value, ModuleType):
                super().__setattr__(name, value)

    sys.modules[__name__].__class__ = _Root
