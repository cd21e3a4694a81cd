"""The tests in the changed files, each with what the base had in its place."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain

from ..core.project import Project
from ..core.source import Unreadable
from ..languages.testcases import Case
from ..project.case_pairs import pair_unedited_cases
from ..project.cases import cases_in, readable_cases
from ..project.testfiles import may_hold_tests
from ..trial.case_ids import CaseIds
from .sides import Sides


@dataclass(frozen=True, eq=False)
class Written(CaseIds):
    former: Case | None
    """The base's test with the same code, in any file and under any name."""
    namesake: Case | None
    """The base's test with the same name in this file, if this test's code is new."""

    @property
    def keeps_its_body(self) -> bool:
        """Whether only its decorators or its table were edited."""
        return self.namesake is not None and _body(self.namesake) == _body(self.case)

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
    """Return the tests of the changed files, by path."""
    files = [f for f in sides.change.files if sides.may_hold_tests(f.name)]
    old = {file: readable_cases(sides.old(file)) for file in files}
    new = {file: readable_cases(sides.new(file)) for file in files}
    new_paths = {file.old_path: file.name for file in files if file.old_path}
    pairs = pair_unedited_cases([*chain(*old.values())], [*chain(*new.values())], new_paths)
    former = {pair.after: pair.before for pair in pairs}
    found: dict[str, list[Written]] = defaultdict(list)
    for file in files:
        names = {case.qualified: case for case in old[file]}
        for case in new[file]:
            namesake = None if case in former else names.get(case.qualified)
            found[case.source.path].append(Written(case, former.get(case), namesake))
    return dict(found)


def files_with_tests(project: Project) -> Iterator[str]:
    for path in (path for path in project.files if may_hold_tests(project, path)):
        with suppress(Unreadable):
            if cases_in(project.source(path)):
                yield path


def _body(case: Case) -> list[str]:
    return [part.shape for part in case.function.parts[1:]]
