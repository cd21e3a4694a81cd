"""A test command as the user wrote it."""

import re
import shlex
from dataclasses import dataclass

from ..core.errors import UsageError

_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_QUOTED = re.compile(r"""'[^']*'|"(?:\\.|[^"\\$`])*"|\\.""")
_SHELL_SYNTAX = re.compile(r"[;&|<>$`()*\n]")


@dataclass(frozen=True)
class Command:
    """`words` is the program and its arguments. What needs a shell becomes `sh -c ...`."""

    words: tuple[str, ...]
    env: dict[str, str]


def parse_command(written: str) -> Command:
    try:
        words = shlex.split(written)
    except ValueError as error:
        raise UsageError(f"The test command cannot be read ({error}). Check its quotes.") from None
    if _SHELL_SYNTAX.search(_QUOTED.sub("", written)):
        return Command(("sh", "-c", f'{written} "$@"', "sh"), {})
    env = {}
    while words and _ASSIGNMENT.match(words[0]):
        name, _, value = words.pop(0).partition("=")
        env[name] = value
    if not words:
        raise UsageError(
            "The test command is empty. Give one, or leave it out to have it detected."
        )
    return Command(tuple(words), env)
