"""Suites that mislead a shortcut. Each edit has its true status, and the route that may find it."""

from . import calls, comparisons, processes, state
from .registry import SITUATIONS

__all__ = ["SITUATIONS", "calls", "comparisons", "processes", "state"]
