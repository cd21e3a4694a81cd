"""The tests of the changed files as they are written, and which of the runner's tests each is."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from ..core.project import Project
from ..core.source import Source, Unreadable
from ..languages.testcases import Case
from ..project.cases import cases_in
from ..project.testfiles import may_hold_tests
from ..trial.runner import Result
from .sides import Sides

_PLACEHOLDER = re.compile(r"\$\{[^}]*\}|\$[\w.#]+|%[sdifjop#$]")
_SEPARATOR = r"(?:^|::| > |[ .#$/])"
_PARAMETERS = r"(?:\[.*\]|\(.*\)|/.*| \(\d+\))*$"


@dataclass(frozen=True, eq=False)
class Written:
    case: Case
    former: Case | None
    """The same text in the base, wherever it stood and whatever its name."""
    namesake: Case | None
    """What the base has under its name, where that is other text."""

    @property
    def keeps_its_body(self) -> bool:
        """Whether only its decorators or its table were edited."""
        return self.namesake is not None and _body(self.namesake) == _body(self.case)

    @cached_property
    def by_name(self) -> re.Pattern[str]:
        return _pattern([self.case.name])

    @cached_property
    def by_full_name(self) -> re.Pattern[str]:
        return _pattern(self.case.qualified)

    def former_id(self, test: str) -> str:
        """The id that a test of this case had before it was moved or renamed."""
        if self.former:
            test = test.replace(self.case.source.path, self.former.source.path, 1)
            for separator in ("::", " > ", " "):
                now, then = (separator.join(c.qualified) for c in (self.case, self.former))
                head, found, tail = test.rpartition(now)
                if found:
                    return head + then + tail
        return test


def written_tests(sides: Sides) -> dict[str, list[Written]]:
    """By path. Each text of the base accounts for one test, so a copy is new and a move is not."""
    files = [f for f in sides.change.files if sides.may_hold_tests(f.name)]
    pairs = [(_cases(sides.old(file)), _cases(sides.new(file))) for file in files]
    spare: dict[str, list[Case]] = defaultdict(list)
    former: dict[Case, Case] = {}
    for old, new in pairs:
        places = {(case.qualified, case.fingerprint): case for case in new}
        for case in old:
            if same := places.pop((case.qualified, case.fingerprint), None):
                former[same] = case
            else:
                spare[case.fingerprint].append(case)
    found: dict[str, list[Written]] = defaultdict(list)
    for old, new in pairs:
        names = {case.qualified: case for case in old}
        for case in new:
            if case not in former and spare[case.fingerprint]:
                former[case] = spare[case.fingerprint].pop(0)
            namesake = None if case in former else names.get(case.qualified)
            found[case.source.path].append(Written(case, former.get(case), namesake))
    return dict(found)


def files_with_tests(project: Project) -> Iterator[str]:
    for path in (path for path in project.files if may_hold_tests(project, path)):
        with suppress(Unreadable):
            if cases_in(project.source(path)):
                yield path


def locate(test: str, result: Result, written: dict[str, list[Written]]) -> Written | None:
    if result.file:
        nearby = written.get(result.file, [])
    else:
        nearby = [one for tests in written.values() for one in tests]

    def holds_line(one: Written) -> bool:
        return result.line is not None and result.line in one.case.lines

    def likeness(one: Written) -> tuple[bool, bool, int, int]:
        # Of two functions with one name, the later is the one that runs.
        full = bool(one.by_full_name.search(test))
        return holds_line(one), full, len(one.by_full_name.pattern), one.case.start

    named = [one for one in nearby if one.by_name.search(test)]
    return max(named or filter(holds_line, nearby), key=likeness, default=None)


def _body(case: Case) -> list[str]:
    return [part.shape for part in case.function.parts[1:]]


def _pattern(names: Iterable[str]) -> re.Pattern[str]:
    parts = (".*".join(map(re.escape, _PLACEHOLDER.split(name))) for name in names)
    return re.compile(_SEPARATOR + _SEPARATOR.join(parts) + _PARAMETERS, re.DOTALL)


def _cases(source: Source | None) -> list[Case]:
    with suppress(Unreadable):
        return cases_in(source) if source else []
    return []
