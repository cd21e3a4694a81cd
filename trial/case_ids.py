"""Finds the test in the source that a runner's test id refers to."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from ..languages.testcases import Case
from .runner import Result

_PLACEHOLDER = re.compile(r"\$\{[^}]*\}|\$[\w.#]+|%[sdifjop#$]")
_SEPARATOR = r"(?:^|::| > |[ .#$/])"
_PARAMETERS = r"(?:\[.*\]|\(.*\)|/.*| \(\d+\))*$"


@dataclass(frozen=True, eq=False)
class CaseIds:
    """A test in the source, with patterns for the ids that a runner may give it."""

    case: Case

    @cached_property
    def by_name(self) -> re.Pattern[str]:
        return _pattern([self.case.name])

    @cached_property
    def by_full_name(self) -> re.Pattern[str]:
        return _pattern(self.case.qualified)


_Ids = TypeVar("_Ids", bound=CaseIds)


def locate(test: str, result: Result, by_path: Mapping[str, Sequence[_Ids]]) -> _Ids | None:
    """Return the case that the id `test` names, or else the one at the result's line."""
    if result.file:
        nearby = by_path.get(result.file, [])
    else:
        nearby = [one for tests in by_path.values() for one in tests]

    def holds_line(one: _Ids) -> bool:
        return result.line is not None and result.line in one.case.lines

    def rank(one: _Ids) -> tuple[bool, bool, int, int]:
        # Of two functions with one name, the later is the one that runs.
        full = bool(one.by_full_name.search(test))
        return holds_line(one), full, len(one.by_full_name.pattern), one.case.start

    named = [one for one in nearby if one.by_name.search(test)]
    return max(named or filter(holds_line, nearby), key=rank, default=None)


def _pattern(names: Iterable[str]) -> re.Pattern[str]:
    parts = (".*".join(map(re.escape, _PLACEHOLDER.split(name))) for name in names)
    return re.compile(_SEPARATOR + _SEPARATOR.join(parts) + _PARAMETERS, re.DOTALL)
