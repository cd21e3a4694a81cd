"""The commands that show an item again."""

import shlex
from dataclasses import dataclass
from pathlib import Path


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


def arguments(project: Path, base: str | None, **options: object) -> tuple[str, ...]:
    """The words of a command line. A true option is a flag, and a false one is left out."""
    words = [] if project == Path() else [str(project)]
    for name, value in (options | {"base": base and base[:10]}).items():
        if value:
            words += [f"--{name}"] if value is True else [f"--{name}", str(value)]
    return tuple(words)
