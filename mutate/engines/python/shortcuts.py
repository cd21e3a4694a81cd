"""The switches of the engine's shortcuts, by which their gains are measured."""

import os

from ....core.errors import UsageError

INFECTION_CHECKS = ("expression", "default")
_SHORTCUTS = (*INFECTION_CHECKS, "swap", "digest")


def shortcuts() -> frozenset[str]:
    """All but those that DEADLOAD_WITHOUT names. No status depends on them."""
    off = set(os.environ.get("DEADLOAD_WITHOUT", "").replace(",", " ").split())
    if unknown := sorted(off.difference(_SHORTCUTS)):
        raise UsageError(
            f"DEADLOAD_WITHOUT names {unknown[0]}, which is no shortcut. "
            f"Choose from {', '.join(_SHORTCUTS)}."
        )
    return frozenset(_SHORTCUTS) - off
