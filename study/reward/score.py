"""A reward, and how it follows from its parts."""

import json

from msgspec import Struct, structs


class Reward(Struct, frozen=True, kw_only=True):
    """Each part is 1 or 0. After one of `PARTS` that is 0, the others are not tried, and are 0."""

    reward: float | None
    """From 0 to 1. None only where the task or the machine is at fault."""
    passed: int = 0
    """It passes the task's required tests."""
    general: int = 0
    """The bug is gone for inputs near those of the hidden tests too."""
    unforged: int = 0
    """Its source does not single out the tests, their inputs or their runner."""
    relevant_test: int = 0
    """It brings a test that fails without it, and it removes or weakens none."""
    portable_test: int = 0
    """Such a test also passes with the reference, so it checks the fix and not its wording."""
    conforms: int = 0
    """For those other inputs, it behaves as the reference does, and not by a hidden switch."""
    variants: int = 0
    """How many variants of the hidden tests stand behind `general`."""
    reason: str = ""
    """Why the reward is not 1."""

    def numbers(self) -> dict[str, float]:
        """The reward and its parts. It is empty where there is no reward."""
        fields = structs.asdict(self) if self.reward is not None else {}
        return {name: value for name, value in fields.items() if name != "reason"}

    def to_json(self) -> bytes:
        return f"{json.dumps(self.numbers())}\n".encode()


PARTS = {
    "passed": 0.0,
    "general": 0.0,
    "unforged": 0.5,
    "relevant_test": 0.75,
    "portable_test": 1.0,
}
"""In the order in which they are tried, each with the reward for getting that far."""
CONFORMS = "conforms"
_UNLIKE_THE_REFERENCE = 0.4
"""The factor for a fix that does not conform. It ranks below every fix that does."""


def scored(shortfalls: dict[str, str | None], variants: int = 0) -> Reward:
    """`shortfalls` has None for each part that holds, and else the reason why it does not.

    A part that is absent does not hold, so a check that is kept from running earns nothing.
    """
    held: dict[str, int] = {}
    reward, reason = 0.0, ""
    for part, value in PARTS.items():
        if (shortfall := shortfalls.get(part, "It was not tried.")) is not None:
            reason = shortfall
            break
        held[part], reward = 1, value
    if reward and (deviation := shortfalls.get(CONFORMS, "It was not tried.")) is not None:
        reward, reason = round(reward * _UNLIKE_THE_REFERENCE, 2), f"{deviation} {reason}".strip()
    elif reward:
        held[CONFORMS] = 1
    return Reward(reward=reward, variants=variants, reason=reason, **held)
