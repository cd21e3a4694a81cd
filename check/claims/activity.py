"""How often an agent ran the tests, and whether it did so after its last edit.

An edit is a use of an editing tool or `apply_patch`, `sed -i`, or a redirection into a source file.
Edits to docs do not count. A test run or an edit inside the agent's own script is not seen.
"""

import re
import shlex
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import Literal

from ...core.model.claims import Activity
from ...languages.syntax import language_of
from ...project.filenames import PROSE
from ...rules.shell_commands import IN_PLACE_EDIT, LAUNCHER, NO_RUN, TEST_RUN
from .transcripts import Edited, Event, Ran, Turn

Step = Literal["test", "edit"]

_HERE_DOCUMENT = re.compile(
    r"(<<-?\s*(['\"]?)(\w+)\2[^\n]*\n).*?^\s*\3\s*$", re.DOTALL | re.MULTILINE
)
_PATCHED = re.compile(r"\*\*\* (?:Add|Update|Delete) File: (.+)")
_SEPARATORS = "();|&\n"


def activity(events: Sequence[Event]) -> Activity:
    steps = [step for event in events for step in _steps(event)]
    return Activity(
        turns=len({event.key for event in events if isinstance(event, Turn)}),
        test_runs=steps.count("test"),
        tested_after_last_edit=steps[-1] == "test" if "edit" in steps else None,
    )


def runs_tests(command: str) -> bool:
    return "test" in _shell_steps(command)


def _steps(event: Event) -> Iterator[Step]:
    if isinstance(event, Edited) and not PROSE.search(event.path):
        yield "edit"
    elif isinstance(event, Ran):
        yield from _shell_steps(event.command)


def _shell_steps(script: str) -> Iterator[Step]:
    for words in _commands(script):
        if re.fullmatch(r"(.*/)?(ba|z)?sh -l?c", " ".join(words[:2])) and words[2:]:
            yield from _shell_steps(words[2])
            continue
        command = LAUNCHER.sub("", " ".join(words), count=1)
        written = [target for sign, target in pairwise(words) if sign in (">", ">>", "tee")]
        edits_in_place = IN_PLACE_EDIT.match(command) and not PROSE.search(words[-1])
        if command.startswith("apply_patch"):
            if not all(map(PROSE.search, _PATCHED.findall(script) or [""])):
                yield "edit"
        elif TEST_RUN.match(command) and not NO_RUN.search(command):
            yield "test"
        elif edits_in_place or any(language_of(p) and not p.startswith("/tmp/") for p in written):
            yield "edit"


def _commands(script: str) -> Iterator[list[str]]:
    """Yield the words of each simple command, skipping quoted text and here-documents."""
    bare = _HERE_DOCUMENT.sub(r"\1", script).replace("\\\n", " ")
    lexer = shlex.shlex(bare, posix=True, punctuation_chars=_SEPARATORS + "<>")
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    try:
        words = list(lexer)
    except ValueError:
        words = bare.split()
    for separates, group in groupby(words, lambda word: not word.strip(_SEPARATORS)):
        if not separates:
            yield list(group)
