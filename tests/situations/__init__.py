"""Suites that could mislead a shortcut. Each edit lists its true status and expected route."""

from . import calls, comparisons, order, processes, state
from .registry import SITUATIONS

__all__ = ["SITUATIONS", "calls", "comparisons", "order", "processes", "state"]
