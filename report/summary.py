"""What a section has to say, in a form that any renderer can show."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

from ..core.model.section import Certainty


class Level(IntEnum):
    """Worst first. Only FINDING makes a command exit with 1."""

    FINDING = 0
    NOTE = 1
    CLEAR = 2


@dataclass(frozen=True)
class Item:
    """One thing that was found, where, how surely, and the command that shows it again."""

    level: Level
    file: str | None
    line: int | None
    text: str
    certainty: Certainty
    replay: str


@dataclass(frozen=True)
class Summary:
    level: Level
    headline: str
    """A clause for the line of verdict, such as "2 of 4 subsystems are dead". No percentage."""
    items: Sequence[Item] = ()
    remarks: Sequence[str] = ()
    """What was inferred, sampled or left out."""


@dataclass(frozen=True)
class Replay:
    """Writes commands that look at the same project in the same way."""

    arguments: tuple[str, ...] = ()
    """The project's path and the options that chose its settings, as the user gave them."""
    runner_args: tuple[str, ...] = ()
    pack: str | None = None

    def __call__(self, *words: str) -> str:
        """`replay("audit", "--explain", "sort")`, or `replay("show", id)`."""
        runner = ("--", *self.runner_args) if self.runner_args else ()
        pack = ("--pack", self.pack) if self.pack and words[0] in ("audit", "ablate") else ()
        return shlex.join(("deadload", *words, *self.arguments, *pack, *runner))


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number} {noun if number == 1 else plural or noun + 's'}"
