"""The switches of the engine's shortcuts, by which their gains are measured.

- `swap` looks for a killer before any fork is made.
- `expression` checks the expression around the edit for infection, if it is made of names, stored
  attributes, constants, operators, `len`, `isinstance` and string methods, on built-in values.
- `default` skips a test in which every call passes its own value for a mutated default.
- `digest` compares the state that an infected writer leaves with the original's, which spares a run
  of the whole suite.
"""

import os

from ....core.errors import UsageError

INFECTION_CHECKS = ("expression", "default")
_SHORTCUTS = (*INFECTION_CHECKS, "swap", "digest")
_LEAST_SECONDS, _FACTOR = 0.05, 5


def shortcut_seconds(usual: float) -> float:
    """When to give up a shortcut, given the time that its tests take unmutated."""
    return _LEAST_SECONDS + _FACTOR * usual


def shortcuts() -> frozenset[str]:
    """All but those that DEADLOAD_WITHOUT names. No status depends on them."""
    off = set(os.environ.get("DEADLOAD_WITHOUT", "").replace(",", " ").split())
    if unknown := sorted(off.difference(_SHORTCUTS)):
        raise UsageError(
            f"DEADLOAD_WITHOUT names {unknown[0]}, which is no shortcut. "
            f"Choose from {', '.join(_SHORTCUTS)}."
        )
    return frozenset(_SHORTCUTS) - off
