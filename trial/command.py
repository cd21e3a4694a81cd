"""A test command as the user wrote it."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from ..core.errors import UsageError

_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_QUOTED = re.compile(r"""'[^']*'|"(?:\\.|[^"\\$`])*"|\\.""")
_SHELL_SYNTAX = re.compile(r"[;&|<>$`()*?\n]|(^|\s)[~#]")
_ANY_QUOTED = r"""'[^']*'|"(?:\\.|[^"\\])*"|\\."""
_SIMPLE_COMMAND = re.compile(rf"(?:{_ANY_QUOTED}|\$\([^)]*\)|[<>]&|[^;&|()\n])+")
_COMMENT = re.compile(rf"({_ANY_QUOTED})|(?<!\S)#.*")
_REDIRECTION = re.compile(rf"({_ANY_QUOTED})|(?:(?<!\S)\d)?[<>]+&?\s*(?:{_ANY_QUOTED}|\S)+")
_SHELL = ("sh", "-c")


@dataclass(frozen=True)
class Command:
    """`words` is the program and its arguments. What needs a shell becomes `sh -c ...`."""

    words: tuple[str, ...]
    env: dict[str, str]

    def followed_by(self, arguments: tuple[str, ...]) -> "Command":
        if arguments and self._is_script():
            return Command((*_SHELL, f"{self.words[2]} {shlex.join(arguments)}"), self.env)
        return Command((*self.words, *arguments), self.env)

    def replace(self, old: str, new: str) -> "Command":
        """The command with the path `new` for `old`, which a shell reads as one word too."""
        words = [word.replace(old, new) for word in self.words]
        if self._is_script():
            words[2] = re.sub(
                f"{re.escape(old)}|{_ANY_QUOTED}",
                lambda found: shlex.quote(new) if found[0] == old else found[0].replace(old, new),
                self.words[2],
            )
        return Command(tuple(words), {name: v.replace(old, new) for name, v in self.env.items()})

    def _is_script(self) -> bool:
        return self.words[:-1] == _SHELL


def parse_command(written: str) -> Command:
    written = written.strip()
    if "\0" in written:
        raise UsageError("The test command holds a NUL character. Remove it.")
    try:
        words = shlex.split(written)
    except ValueError as error:
        raise UsageError(f"The test command cannot be read ({error}). Check its quotes.") from None
    if _SHELL_SYNTAX.search(_QUOTED.sub("", written)):
        return Command((*_SHELL, written), {})
    command = _assigning(words)
    if not command.words or not command.words[0]:
        raise UsageError(
            "The test command is empty. Give one, or leave it out to have it detected."
        )
    if "\xa0" in command.words[0]:
        raise UsageError("The test command holds a no-break space, as pasted text may. Retype it.")
    return command


def simple_commands(script: str) -> Iterator[Command]:
    """Each program that a shell script starts, without its redirections. Nothing is expanded."""
    for part in _SIMPLE_COMMAND.findall(_COMMENT.sub(r"\1", script.replace("\\\n", " "))):
        try:
            command = _assigning(shlex.split(_REDIRECTION.sub(r"\1", part)))
        except ValueError:
            continue
        if command.words or command.env:
            yield command


def _assigning(words: list[str]) -> Command:
    assignments = list(takewhile(_ASSIGNMENT.match, words))
    env = dict(assignment.split("=", 1) for assignment in assignments)
    return Command(tuple(words[len(assignments) :]), env)
