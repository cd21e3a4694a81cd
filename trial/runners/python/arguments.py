"""The arguments of pytest, unittest and Django: which say what to run, and which are only noise."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from .launch import Tool

Option = tuple[str, ...]
"""An option's name, and its value if it has one."""

_VALUED: dict[Tool, re.Pattern[str]] = {
    "pytest": re.compile(
        r"-[mkpcoWnr]|--(ignore(-glob)?|deselect|rootdir|confcutdir|config-file|override-ini"
        r"|import-mode|basetemp|junit-?xml|html|alluredir|cov(-config|-report)?|tb|dist|color)"
    ),
    "unittest": re.compile(r"-[kspt]|--(start-directory|pattern|top-level-directory|durations)"),
    "Django": re.compile(
        r"-[kptv]|--(settings|pythonpath|(exclude-)?tag|pattern|top-level-directory|testrunner"
        r"|verbosity|configuration|durations)"
    ),
}
# These options report, measure, stop early, retry, or spread tests over processes or machines.
_NOISE: dict[Tool, re.Pattern[str]] = {
    "pytest": re.compile(
        r"-[vqxls]+|-[nr].*|--(verbose|quiet|(no-)?cov.*|numprocesses|maxprocesses|dist|splits|group"
        r"|(shard|num-shards|test-group|junit|reruns|json-report|durations|report-|log-file).*"
        r"|html|self-contained-html|alluredir|maxfail|exitfirst|tb|color|basetemp|benchmark-json)"
    ),
    "unittest": re.compile(r"-[vqfc]+|--(verbose|quiet|failfast|catch|durations)"),
    "Django": re.compile(r"-v.*|--(verbosity|timing|durations|force-color)"),
}
_SPOILS_DJANGO = ("--parallel", "--keepdb", "--failfast", "--shuffle", "--pdb")
_NUMBER = re.compile(r"[\d.]+|auto")


@dataclass(frozen=True)
class PythonArguments:
    options: tuple[Option, ...]
    targets: tuple[str, ...]
    """Paths, ids or dotted names of tests."""

    @classmethod
    def parse(
        cls, tool: Tool, words: Sequence[str], folder: Path | None = None
    ) -> "PythonArguments":
        """A plugin's option is taken to have a value unless the next word is a path in `folder`."""
        options: list[Option] = []
        targets, pending = [], list(words)
        while pending:
            word = pending.pop(0)
            if not word.startswith("-"):
                targets.append(word)
            elif word.startswith("--") and "=" in word:
                options.append(tuple(word.split("=", 1)))
            elif pending and _is_value(tool, word, pending[0], folder):
                options.append((word, pending.pop(0)))
            elif word != "--":
                options.append((word,))
        return cls(tuple(options), tuple(targets))

    def values(self, *names: str) -> list[str]:
        return [value for name, *values in self.options if name in names for value in values]

    def words(self) -> tuple[str, ...]:
        """The targets come first, where no option can take one for its value."""
        options = (["=".join(one)] if one[0].startswith("--") else one for one in self.options)
        return (*self.targets, *(word for option in options for word in option))

    def without_noise(self, tool: Tool) -> "PythonArguments":
        kept = (option for option in self.options if not _NOISE[tool].fullmatch(option[0]))
        return PythonArguments(tuple(kept), self.targets)

    @property
    def picks_a_few(self) -> bool:
        """Whether it keeps only the tests that have some mark, tag or name."""
        marks = self.values("-m", "-k", "--tag")
        return any(not mark.lstrip("( ").startswith("not ") for mark in marks)


def for_django(words: Sequence[str]) -> tuple[str, ...]:
    """Rewrite arguments for one process, the usual order, a new database and no prompts."""
    kept = (
        word
        for previous, word in pairwise(["", *words])
        if word.partition("=")[0] not in _SPOILS_DJANGO
        and not (previous in _SPOILS_DJANGO and _NUMBER.fullmatch(word))
    )
    return (*kept, "--noinput")


def _is_value(tool: Tool, option: str, word: str, folder: Path | None) -> bool:
    if word.startswith("-"):
        return False
    if _VALUED[tool].fullmatch(option):
        return True
    if not option.startswith("--") or option == "--pyargs":
        return False
    if tool != "pytest":
        return bool(_NUMBER.fullmatch(word))
    path = word.partition("::")[0]
    return not (path.endswith((".py", "/")) or (folder and os.path.exists(folder / path)))
