"""Splitting a change into tests and product code, and building versions of the base from them.

The base gets the change's test files, test folders, snapshots, fixtures, helpers, runner settings
and doctests. Where code changed too, it also gets the manifests, and the data and modules that only
tests name. It keeps its own `go.mod` and `go.sum`, since the old code needs its own dependencies. A
test that cannot be judged with those is tried again with the new ones. Everything else is reverted.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from ..core.change import Change, ChangedFile
from ..core.files import matcher
from ..core.project import Project
from ..core.source import Source, Unreadable
from ..languages.dialect import Stubbed, dialect_of
from ..languages.registry import languages
from ..languages.syntax import language_of
from ..project.cases import cases_in
from ..project.filenames import is_build_file, namespace_roots
from ..project.layout import layout_of
from ..project.support import is_support
from ..project.testfiles import may_hold_tests, tests_of
from ..rules.file_roles import HELPER, ILLUSTRATION, is_test_support
from ..trial.observe import Files


@dataclass(frozen=True)
class Sides:
    project: Project
    change: Change
    collected: frozenset[str] = frozenset()
    """The files in which the runner found tests."""
    new_dependencies: bool = False
    """Whether the base gets the change's `dependency_files`, which a new test may need."""

    @cached_property
    def tests(self) -> list[ChangedFile]:
        """The changed files that keep their new version when the rest is reverted to the base."""
        files = self.change.files
        sure = {file.name for file in files if self._belongs_to_tests(file.name)}
        rest = {file.name for file in files} - sure
        likely = {path for path in rest if is_build_file(path) or self._only_tests_name(path)}
        # If no product code changed, the manifest or data file is itself the change to test.
        laid_over = sure | likely if any(map(self.is_product_code, rest - likely)) else sure
        return [file for file in files if file.name in laid_over]

    @cached_property
    def reverted(self) -> list[ChangedFile]:
        tests = set(self.tests)
        return [file for file in self.change.files if file not in tests]

    @cached_property
    def code(self) -> list[ChangedFile]:
        """The reverted files that hold product code, and so need tests."""
        return [
            f for f in self.reverted if f.path in self._present and self.is_product_code(f.name)
        ]

    @cached_property
    def dependency_files(self) -> list[ChangedFile]:
        """The edited files, such as go.mod, without whose old version old code may not build."""
        names = {name for language in languages() for name in language.dialect().dependency_files}
        return [
            f
            for f in self.tests
            if f.old_path
            and PurePosixPath(f.name).name in names
            and not self._belongs_to_tests(f.name)
        ]

    def is_product_code(self, path: str) -> bool:
        place = _before_packages(path)
        if not language_of(path) or self._supports_tests(path) or ILLUSTRATION.search(place):
            return False
        return path in self._product if path in self._present else not is_support(path)

    def may_hold_tests(self, path: str) -> bool:
        return may_hold_tests(self.project, path) or path in self.collected

    def old(self, file: ChangedFile) -> Source | None:
        """The base's version of a file of code, if it has one that can be read."""
        path = file.old_path
        return _source(path, self.change.before(path)) if path else None

    def new(self, file: ChangedFile) -> Source | None:
        return _source(file.path, self.project.read(file.path)) if file.path else None

    def base(self) -> Files:
        """The edits that give the base as it was."""
        return self._undone(self.change.files)

    def base_with_tests(self) -> Files:
        restored = () if self.new_dependencies else self.dependency_files
        files = self._undone([*self.reverted, *restored])
        for file in self.reverted:
            old, new = self.old(file), self.new(file)
            in_place = new and file.old_path in (None, file.path)
            if new and in_place and (both := dialect_of(new.path).laid_over(old, new)):
                files[new.path] = both.encode()
        return files

    def base_with_stubs(self, follow_moves: bool) -> tuple[Files, frozenset[str]]:
        """Return the base with the new tests and a stub for each new name, and those names.

        With `follow_moves`, a file that was moved has its old code at its new path.
        """
        stubs = list(self._stubs(follow_moves))
        files = self.base_with_tests() | {s.source.path: s.source.encode() for s in stubs}
        return files, frozenset(name for stub in stubs for name in stub.names)

    def _stubs(self, follow_moves: bool) -> Iterator[Stubbed]:
        for file in self.reverted:
            if new := self.new(file):
                dialect = dialect_of(new.path)
                old = self.old(file) if follow_moves or file.old_path == file.path else None
                yield dialect.stubbed(dialect.laid_over(old, new), new)
        for file in self.tests:
            if new := self.new(file):
                yield dialect_of(new.path).stubbed(new, new)

    def _undone(self, files: Iterable[ChangedFile]) -> Files:
        files = list(files)
        removed: Files = {file.path: None for file in files if file.path}
        return removed | {f.old_path: self.change.before(f.old_path) for f in files if f.old_path}

    def _supports_tests(self, path: str) -> bool:
        is_aid = is_test_support(_before_packages(path))
        return is_aid or tests_of(self.project).includes(path, self.collected)

    def _belongs_to_tests(self, path: str) -> bool:
        if self._supports_tests(path) or self._is_parity(path):
            return True
        if path not in self.collected:
            return False
        source = _source(path, self.project.read(path))
        with suppress(Unreadable):
            if source is None:
                return True
            decided = dialect_of(path).is_test_file(source)
            return bool(cases_in(source)) if decided is None else decided
        return False

    @cached_property
    def _present(self) -> frozenset[str]:
        return frozenset(self.project.files)

    @cached_property
    def _product(self) -> frozenset[str]:
        return frozenset(layout_of(self.project).product)

    @cached_property
    def _is_parity(self) -> Callable[[str], bool]:
        return matcher(self.project.settings.parity or ())

    def _only_tests_name(self, path: str) -> bool:
        """Whether only tests mention a data file or helper module that lies beside the source."""
        file = PurePosixPath(path)
        if language_of(path) and not HELPER.fullmatch(file.stem):
            return False
        name = os.fsencode(file.stem if language_of(path) else file.name)
        readers = [p for p, text in self._code.items() if name in text and p != path]
        return bool(readers) and all(map(self._supports_tests, readers))

    @cached_property
    def _code(self) -> dict[str, bytes]:
        return {p: self.project.read(p) or b"" for p in self.project.files if language_of(p)}


def _before_packages(path: str) -> str:
    """The folders of a namespace, such as `com/example`, say nothing of a file's role."""
    for root in namespace_roots():
        if root in path:
            return path.partition(root)[0] + root
    return path


def _source(path: str, raw: bytes | None) -> Source | None:
    with suppress(Unreadable):
        if raw is not None and language_of(path):
            return Source.decode(path, raw)
    return None
