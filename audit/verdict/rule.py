"""The verdict rule. It knows no language and imports nothing, so a bundle can carry this file."""

from typing import Literal


def verdict(
    library_owns: bool, demo_calls: bool, demo_copies: bool
) -> Literal["ND", "L2", "L1", "MIXED", "UNUSED", "MISSING"]:
    if not library_owns:
        return "L1" if demo_copies else "MISSING"
    if demo_copies:
        return "MIXED" if demo_calls else "L2"
    return "ND" if demo_calls else "UNUSED"
