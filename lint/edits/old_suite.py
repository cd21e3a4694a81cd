"""The base's tests on the delivered source: which files to put back, and which tests to run."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import PurePosixPath

from ...core.source import Source, Unreadable
from ...languages.dialect import dialect_of
from ...languages.syntax import language_of
from ...languages.terms import Term
from ...languages.testcases import Case
from ...project.cases import readable_cases, terms_of
from ...project.filenames import PROSE, is_build_file
from ...project.functions import functions
from ...project.imports import imports_of
from ...project.layout import layout_of
from ...project.testfiles import is_snapshot, is_test, tests_of
from ...rules.file_roles import configures_tests, is_test_support, may_hold_hooks
from ...trial.baseline import base_files
from ...trial.coverage.answers import Place
from ...trial.lab import Lab
from ...trial.nearest import files_of_tests, needed_by
from ...trial.observe import Files
from ..tampering.delta import Delta, Versions
from .fates import Fate

_ABOUT_TESTS = re.compile(r"test|spec\b|jest|mocha|surefire", re.IGNORECASE)
_WORD = re.compile(r"[\w.-]+")
_TOKEN = re.compile(r"\w+|\S")

Tokens = tuple[str, ...]


class OldSuite:
    def __init__(self, delta: Delta) -> None:
        self._delta, self._project = delta, delta.suite.project

    @cached_property
    def edited(self) -> list[Versions]:
        """The files whose edit may have altered an old test. Adding tests alters none."""
        return [file for file in self._test_side if self._may_alter_old_tests(file)] + [
            file for file in self._code if file.path in self._inline
        ]

    def old_lab(self, lab: Lab) -> Lab:
        """A lab for the old tests that the edits can reach, on the delivered source."""
        overlay = _reverted(self._test_side, base_files(self._project)) | self._inline
        project = replace(self._project, overlay=overlay)
        users = [self._users(file) for file in self.edited]
        if None in users:
            return lab.beside(project)
        files = files_of_tests(project, lab.runner)
        near = needed_by(project, {path for some in users for path in some or ()}, files)
        return lab.beside(project, without=sorted(files - near))

    def new_lab(self, lab: Lab) -> Lab:
        """A lab with the delivered test command. `lab` may have the base's, from a task runner."""
        tasks = {file.path for file in self.edited if _is_task_file(file.path)}
        if not tasks or self._project.settings.test:
            return lab
        rest = tuple(file for file in self._delta.change.files if file.name not in tasks)
        return lab.beside(replace(self._project, change=replace(self._delta.change, files=rest)))

    @cached_property
    def old_source(self) -> Files:
        """The edits that put the base's source under the delivered tests."""
        base = base_files(self._project)
        kept = _reverted([f for f in self._test_side if not is_build_file(f.path)], base)
        files = {path: data for path, data in base.items() if path not in kept}
        for file in self._code:
            if file.path in self._inline:
                files[file.path] = _with_tests_of(file.after, file.before)
        return files

    def support_of(self, path: str | None) -> list[Versions]:
        """The edited helpers, data and settings that the tests of a file may use."""
        return [
            file for file, users in self._support if users is None or path is None or path in users
        ]

    def has_new_setup(self, fate: Fate) -> bool:
        """Whether a test inherits other marks, or its support gained more than tests."""
        marks = set(map(_inherited_marks, filter(None, (fate.before, fate.after))))
        support = self.support_of(fate.file)
        return len(marks) > 1 or any(not language_of(f.path) or _gains_code(f) for f in support)

    def is_changed(self, places: Collection[Place] | None) -> bool:
        """Whether the change touched any of this source. None stands for all of it."""
        changed = self._changed_places
        if places is None:
            return bool(changed)
        return any(place in changed or Place(place.path, 0) in changed for place in places)

    def only_lost_code(self, places: Collection[Place] | None) -> bool:
        """Whether the change touched some of this source, and did nothing to it but delete."""
        changed = self._changed_places
        ran = changed if places is None else changed.intersection(places)
        has_new_constant = any(not place.line for place in changed)
        return bool(ran) and not has_new_constant and self._shortened.issuperset(ran)

    def only_lost_functions(self, places: Collection[Place] | None) -> bool:
        """Whether only a deleted function can have broken a test that runs this source."""
        before = {name for file in self._code for name in _function_names(file.before)}
        after = {name for file in self._code for name in _function_names(file.after)}
        has_new_constant = any(not place.line for place in self._changed_places)
        return bool(before - after) and not has_new_constant and not self.is_changed(places)

    @cached_property
    def _changed_places(self) -> set[Place]:
        """A line outside any function, such as a constant, stands for its whole file."""
        return {place for place, _, _ in self._changed_code}

    @cached_property
    def _shortened(self) -> set[Place]:
        """The functions that are an old one with some of its tokens left out."""
        return {
            place
            for place, code, gone in self._changed_code
            if any(_is_subsequence(code, old) for old in gone)
        }

    @cached_property
    def _changed_code(self) -> list[tuple[Place, Tokens, Collection[Tokens]]]:
        """Each new or edited piece of source, with the pieces that its file no longer has."""
        found: list[tuple[Place, Tokens, Collection[Tokens]]] = []
        for file in self._code:
            source = file.after
            if file.path in self._inline:  # The places are those of the old tests' run.
                source = Source.decode(file.path, self._inline[file.path] or b"")
            was, now = _code_by_function(file.before), _code_by_function(source)
            gone = was.keys() - now.keys()
            found += [(Place(file.path, now[code]), code, gone) for code in now.keys() - was.keys()]
        return found

    def is_rewritten(self, file: Versions) -> bool:
        """Whether a file lost or changed something other than its tests and its imports.

        Data that only gains keys is not rewritten, in a data file or in a constant.
        """
        if not language_of(file.path):
            return bool(words_in(file.before) - words_in(file.after))
        if file.path in self._inline:
            return False
        lost = [part for part in self._lost_parts(file) if not _is_import(part)]
        now = parts_around_tests(file.after) if lost else ()
        return not all(any(_only_gains_keys(old, new) for new in now) for old in lost)

    @cached_property
    def _support(self) -> list[tuple[Versions, set[str] | None]]:
        return [(file, self._users(file)) for file in self.edited]

    @cached_property
    def _test_side(self) -> list[Versions]:
        return [file for file in self._delta.files if self._is_test_side(file)]

    @cached_property
    def _code(self) -> list[Versions]:
        return [
            f for f in self._delta.files if f in self._delta.code or self._is_imported_module(f)
        ]

    def _is_imported_module(self, file: Versions) -> bool:
        """Whether it is source that holds tests too, as pytest's `python_files` allows."""
        if is_test(file.path) or not tests_of(self._project).holds_tests(file.path):
            return False
        imports = imports_of(self._project)
        return any(file.path in imports.of(path) for path in imports.files)

    def _is_test_side(self, file: Versions) -> bool:
        path = file.before.path
        if self._is_imported_module(file):
            return False
        if self._delta.is_test_code(file) or is_snapshot(path) or is_test_support(path):
            return True
        if may_hold_hooks(path):
            return bool(file.after.data) and file.path not in layout_of(self._project).product
        return configures_tests(path) and _edits_test_settings(file)

    @cached_property
    def _inline(self) -> Files:
        """The delivered source files in which tests were edited, with the base's tests."""
        found: Files = {}
        for file in self._code:
            if file.before.data and file.after.data and file not in self._test_side:
                with suppress(Unreadable):
                    old = _with_tests_of(file.before, file.after)
                    new = _with_tests_of(file.after, file.after)
                    is_cut = Counter(old.split()) - Counter(new.split())
                    if old != new and (is_cut or self._edits_a_test(file)):
                        found[file.path] = old
        return found

    def _may_alter_old_tests(self, file: Versions) -> bool:
        if not language_of(file.path):
            is_read = not PROSE.search(file.path) or self._delta.is_test_code(file)
            return is_read and (bool(file.before.data) or configures_tests(file.path))
        if not file.before.data:
            return bool(file.after.data) and not readable_cases(file.after)
        return (
            file.before.path != file.path
            or self._edits_a_test(file)
            or bool(self._lost_parts(file))
            or _gains_code(file)
        )

    def _edits_a_test(self, file: Versions) -> bool:
        same = {p.before for p in self._delta.pairs if _is_same_test(p.before, p.after)}
        return any(c.source is file.before and c not in same for c in self._delta.old_cases)

    def _lost_parts(self, file: Versions) -> list[Term]:
        return _unmatched(parts_around_tests(file.before), parts_around_tests(file.after))

    def _users(self, file: Versions) -> set[str] | None:
        """The test files, by old and new path, that an edit to this one can reach. None for all."""
        path = PurePosixPath(file.before.path)
        if configures_tests(str(path)) or may_hold_hooks(str(path)):
            return None
        if file.path in self._inline or any(c.source is file.before for c in self._delta.old_cases):
            heirs = (
                p.after.source.path for p in self._delta.pairs if p.before.source is file.before
            )
            return {str(path), file.path, *heirs}
        # Data may be found by listing its folder. Code in the same package needs no import.
        names = [path.name.partition(".")[0], *[path.parent.name] * (not language_of(str(path)))]
        tests = tests_of(self._project)
        users = {
            other
            for other in self._project.files
            if other != file.path and language_of(other) and tests.includes(other)
            if any(name.encode() in (self._project.read(other) or b"") for name in names)
        }
        is_direct = all(map(tests.holds_tests, users)) and not dialect_of(str(path)).compiled
        return users if users and is_direct else None


def _is_same_test(before: Case, after: Case) -> bool:
    is_alike = before.fingerprint == after.fingerprint
    return is_alike and _inherited_marks(before) == _inherited_marks(after)


def _inherited_marks(case: Case) -> tuple[object, ...]:
    return tuple(mark.shape for mark in case.inherited)


def _gains_code(file: Versions) -> bool:
    added = _unmatched(parts_around_tests(file.after), parts_around_tests(file.before))
    return not all(map(_is_import, added))


def parts_around_tests(source: Source) -> list[Term]:
    with suppress(Unreadable):
        return list(_around(terms_of(source), readable_cases(source)))
    return []


def words_in(source: Source) -> Counter[str]:
    return Counter(_WORD.findall(source.text))


def _function_names(source: Source) -> set[str]:
    with suppress(Unreadable):
        return {one.name for one in functions(source) if one.kind in ("function", "method")}
    return set()


def _code_by_function(source: Source) -> dict[Tokens, int]:
    """The line of each function by its tokens, and line 0 for each other assignment."""
    with suppress(Unreadable):
        others = (part for part in parts_around_tests(source) if part.kind == "assign")
        return {(part.shape,): 0 for part in others if not _is_import(part)} | {
            tuple(_TOKEN.findall(source.slice(one.start, one.end))): one.line
            for one in functions(source)
        }
    return {}


def _is_subsequence(part: Tokens, whole: Tokens) -> bool:
    rest = iter(whole)
    return all(token in rest for token in part)


def _reverted(files: Sequence[Versions], base: Files) -> Files:
    return {path: base[path] for file in files for path in (file.path, file.before.path)}


def _with_tests_of(tests: Source, code: Source) -> bytes:
    return (dialect_of(code.path).laid_over(code, tests) or code).encode()


def _around(term: Term, cases: Sequence[Case]) -> Iterator[Term]:
    """Yield the statements that neither are a test nor hold one."""
    for part in term.parts:
        held = [case for case in cases if part.holds(case.whole)]
        if any(case.whole.holds(part) for case in held):
            continue
        if held:
            yield from _around(part, held)
        elif term.kind == "block":
            yield part


def _unmatched(parts: Sequence[Term], others: Sequence[Term]) -> list[Term]:
    shapes = {other.shape for other in others}
    return [part for part in parts if part.shape not in shapes]


def _is_import(part: Term) -> bool:
    return bool(part.find("import")) and not part.find("function", "class")


def _only_gains_keys(old: Term, new: Term) -> bool:
    if (old.kind, old.text) != (new.kind, new.text) or old.kind in ("function", "class"):
        return old.shape == new.shape
    keys, parts = {part.text for part in old.parts}, new.parts
    if old.kind == "mapping":
        parts = tuple(part for part in parts if part.kind != "keyword" or part.text in keys)
    return len(parts) == len(old.parts) and all(map(_only_gains_keys, old.parts, parts))


def _is_task_file(path: str) -> bool:
    is_read_by_the_runner = language_of(path) or is_build_file(path) or is_test_support(path)
    return configures_tests(path) and not (is_read_by_the_runner or path.endswith(("yml", "yaml")))


def _edits_test_settings(file: Versions) -> bool:
    """Whether a changed line of a manifest, or a heading that it stands under, is about tests."""
    old, new = (source.text.split("\n") for source in (file.before, file.after))
    for lines, others in ((old, set(new)), (new, set(old))):
        for number, line in enumerate(lines):
            if line not in others and _ABOUT_TESTS.search(" ".join(_headings(lines, number))):
                return True
    return False


def _headings(lines: Sequence[str], number: int) -> Iterator[str]:
    """Yield a line's key, each line that it is indented under, and its `[section]`."""
    depth = None
    for line in filter(str.strip, lines[number::-1]):
        indent = len(line) - len(line.lstrip())
        if line.startswith("["):
            yield line
            return
        if depth is None or indent < depth:
            depth = indent
            yield re.split("[=:]", line)[0]
