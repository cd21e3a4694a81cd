"""Suites that could mislead a shortcut. Each edit lists its true status and expected route."""

from . import calls, comparisons, processes, state
from .registry import SITUATIONS

__all__ = ["SITUATIONS", "calls", "comparisons", "processes", "state"]
