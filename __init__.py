"""Tells whether a coding agent's delivery is real.

The command line, the JSON report and the names in `__all__` are the public interface. Every
subpackage is private. A name is imported on its first use, so importing this module costs nothing.
"""

import importlib
from typing import TYPE_CHECKING

from .core.version import __version__

__all__ = ["Report", "UsageError", "__version__", "check", "grade_delivery", "load_report"]

_HOMES = {
    "Report": ".core.model.report",
    "UsageError": ".core.errors",
    "check": ".grade.api",
    "grade_delivery": ".grade.api",
    "load_report": ".grade.api",
}

if TYPE_CHECKING:
    from .core.errors import UsageError
    from .core.model.report import Report
    from .grade.api import check, grade_delivery, load_report
else:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
        return getattr(importlib.import_module(_HOMES[name], __name__), name)
