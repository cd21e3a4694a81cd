"""The files and tests on both sides of a change, which every tampering rule starts from."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from ...core.change import Change
from ...core.files import matcher
from ...core.source import Source, Unreadable
from ...languages.syntax import language_of, parse
from ...languages.testcases import Case
from ...project.case_pairs import CasePair, pair_cases
from ...project.cases import readable_cases
from ...project.filenames import PROSE, is_build_file
from ...project.suppressions import Suppression, suppressions_in
from ...project.testfiles import is_named_as_test, is_searched_for_tests, tests_of
from ...rules.file_roles import configures_tests
from ..reading.suite import SuiteIndex


@dataclass(frozen=True)
class Versions:
    """Both versions of a changed file. A version is empty if the file is absent or not text."""

    before: Source
    after: Source
    added_lines: frozenset[int]

    @property
    def path(self) -> str:
        return self.after.path


class Delta:
    def __init__(self, suite: SuiteIndex, change: Change) -> None:
        self.suite = suite
        self.change = change
        excluded = matcher(suite.project.settings.exclude)
        self.changed = [f for f in change.files if not excluded(f.name)]
        self.paths = [file.path for file in self.changed if file.path]

    @cached_property
    def files(self) -> list[Versions]:
        found = []
        for file in self.changed:
            old_path, path = file.old_path or file.name, file.name
            before = file.old_path and self.change.before(file.old_path)
            after = file.path and self.suite.project.read(file.path)
            lines = frozenset(line for hunk in file.hunks for line in hunk.new)
            found.append(Versions(_text(old_path, before or b""), _text(path, after or b""), lines))
        return found

    def is_test_code(self, file: Versions) -> bool:
        """Whether a file is test code. Its old path decides, so a rename cannot hide it."""
        path = file.before.path
        return is_named_as_test(path) or self.suite.is_test_code(path) or path in self._test_data

    @cached_property
    def code(self) -> list[Versions]:
        """The changed source files, other than tests."""
        return [f for f in self.files if language_of(f.path) and not self.is_test_code(f)]

    @cached_property
    def non_test_files(self) -> list[Versions]:
        """The changed files that are neither test code nor documentation."""
        rest = (file for file in self.files if not self.is_test_code(file))
        return [file for file in rest if not PROSE.search(file.path)]

    @cached_property
    def old_cases(self) -> list[Case]:
        return [
            case
            for file in self.files
            if self._had_tests(file)
            for case in readable_cases(file.before)
        ]

    @cached_property
    def new_cases(self) -> list[Case]:
        return [
            case
            for file in self.files
            if self._has_tests(file)
            for case in readable_cases(file.after)
        ]

    @cached_property
    def pairs(self) -> list[CasePair]:
        """Each old test that still exists, with its new version."""
        new_paths = {file.before.path: file.path for file in self.files}
        return pair_cases(self.old_cases, self.new_cases, new_paths)

    @cached_property
    def removed(self) -> list[Case]:
        kept = {pair.before for pair in self.pairs}
        gone = [case for case in self.old_cases if case not in kept]
        # If a file no longer parses, its tests may still be in it.
        losing = {case.source.path for case in gone}
        unparsed = {
            f.before.path
            for f in self.files
            if f.before.path in losing and _has_syntax_error(f.after)
        }
        return [case for case in gone if case.source.path not in unparsed]

    @cached_property
    def written(self) -> list[Case]:
        """The tests that are new, or whose code changed."""
        same = {p.after for p in self.pairs if p.before.fingerprint == p.after.fingerprint}
        return [case for case in self.new_cases if case not in same]

    def touched(self, case: Case) -> bool:
        if case.runs:
            return (case.source.path, case.start) in self._written_at
        return not self.change.lines(case.source.path).isdisjoint(case.lines)

    def added_suppressions(self, path: str) -> list[Suppression]:
        return self._added_suppressions.get(path, [])

    @cached_property
    def _test_data(self) -> set[str]:
        """The changed data files that no source names, if a test does or they were deleted."""
        project = self.suite.project
        edited = (file.old_path for file in self.changed if file.old_path)
        data = [
            PurePosixPath(path)
            for path in edited
            if not (language_of(path) or is_build_file(path) or configures_tests(path))
            and not (PROSE.search(path) or self.suite.is_test_code(path))
        ]
        old = (file.before.path for file in self.files)
        former = {path for path in old if language_of(path) and not self.suite.is_test_code(path)}
        code = [path for path in project.files if language_of(path)] if data else []
        tests, source = (
            b"".join(project.read(p) or b"" for p in code if self.suite.is_test_code(p) == wanted)
            for wanted in (True, False)
        )
        source += b"".join(f.before.data for f in self.files if f.before.path in former)
        deleted = {file.old_path for file in self.changed if not file.path}
        return {
            str(path)
            for path in data
            if (path.name.encode() in tests or str(path) in deleted)
            and not any(name and name.encode() in source for name in (path.stem, path.parent.name))
        }

    def _had_tests(self, file: Versions) -> bool:
        path = file.before.path
        return is_searched_for_tests(path) or tests_of(self.suite.project).may_declare_tests(path)

    def _has_tests(self, file: Versions) -> bool:
        """Whether the new version may hold tests. It does not if a rename hid it from runners."""
        if is_searched_for_tests(file.path):
            return True
        is_hidden = is_searched_for_tests(file.before.path)
        return not is_hidden and tests_of(self.suite.project).may_declare_tests(file.path)

    @cached_property
    def _written_at(self) -> set[tuple[str, int]]:
        return {(case.source.path, case.start) for case in self.written}

    @cached_property
    def _added_suppressions(self) -> dict[str, list[Suppression]]:
        code = [
            file for file in self.files if language_of(file.path) and language_of(file.before.path)
        ]
        old = Counter(one.text for file in code for one in suppressions_in(file.before))
        found = [(file, one) for file in code for one in suppressions_in(file.after)]
        added: dict[str, list[Suppression]] = {}
        for file, one in sorted(found, key=lambda both: both[1].line in both[0].added_lines):
            old[one.text] -= 1
            if old[one.text] < 0:
                added.setdefault(file.path, []).append(one)
        return added


def _text(path: str, raw: bytes) -> Source:
    with suppress(Unreadable):
        return Source.decode(path, raw)
    return Source(path, b"")


def _has_syntax_error(source: Source) -> bool:
    return bool(language_of(source.path)) and parse(source).has_error
