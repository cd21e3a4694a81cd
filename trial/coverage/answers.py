"""`Lab.coverage`: which tests run which functions, and through which callers.

None always means that the run did not show it. Then run every test, and conclude nothing.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Literal, NamedTuple

from ...core.source import Edit, Source
from ...languages.function import Function
from ...languages.probes import Site
from ...languages.syntax import language_of
from ..runner import Run
from .edits import edited_functions
from .probes import ProbedFile, Probes
from .recording import Recording
from .trace import Caller


class Place(NamedTuple):
    """A function, by `Function.line`. Line 0 is the top level of the file."""

    path: str
    line: int


TEST = Place("", 0)
"""As a caller: the code of a test or of its helpers, with no function of the project between."""

Target = Function | Site | Iterable[int]
"""One of `project.functions.functions`, the site of its probe, or the numbers of some lines."""


class Coverage:
    def __init__(self, baseline: Run, recordings: Sequence[Recording]) -> None:
        """A suite that was not recorded has a recording in which every test is unknown."""
        self._baseline, self._recordings = baseline, recordings

    def tests_reaching(self, path: str, target: Target) -> list[str] | None:
        """The tests that a trial must run when it edits this code, in the order of the baseline.

        It errs towards more, and includes each test that could not be recorded. It is None for a
        line that is not wholly inside a function's body.
        """
        if (found := self._find(path, target)) is None:
            return None
        tests = set().union(*(each.reaching(number) for each, number in found))
        return self._in_order(tests.union(*(each.unknown for each in self._suites_for(path))))

    def tests_affected(self, edited: Source, mutation: Edit | None = None) -> list[str] | None:
        """As `tests_reaching`, for all that differs in another version of a file.

        If that is one `mutation` in a changed statement, it leaves out the tests that skip it. Any
        other edit could bind a name, which has an effect in the whole function.
        """
        suites = self._suites_for(edited.path)
        tests = set[str]().union(*(each.unknown for each in suites))
        if not (recorded := [each for each in suites if each.trace.groups]):
            return None
        for each in recorded:
            file = each.probes.files.get(edited.path)
            if not file or (numbers := edited_functions(file, edited)) is None:
                return None
            for number in numbers:
                statement = mutation and _statement_around(each.probes, number, mutation)
                tests |= each.reaching(number, statement or None)
        return self._in_order(tests)

    def sharing_modules(self, tests: Iterable[str]) -> set[str]:
        """These tests, and those that can see what they leave in a module's variables."""
        found = set(tests)
        for groups in (each.trace.groups for each in self._recordings):
            own = {groups[test] for test in found if test in groups}
            found.update(test for test, group in groups.items() if group in own)
        return found

    def tests_using(self, path: str) -> set[str]:
        """The tests in which some function of a file was seen to run."""
        files = ((each, each.probes.files.get(path)) for each in self._recordings)
        return {
            test
            for each, file in files
            for number in (file.sites if file else ())
            for scope in each.scopes_by_function.get(number, ())
            for test in scope.tests or ()
        }

    def is_read(self, path: str) -> bool:
        """Whether a test may read a source file as text."""
        return any(
            each.unknown or any(path in scope.read for scope in each.trace.scopes)
            for each in self._suites_for(path)
        )

    def tests_running(self, path: str, target: Target) -> list[str] | None:
        """The tests for which this code was seen to run: in them, or in set-up that they share."""
        if (found := self._find(path, target)) is None:
            return None
        tests: set[str] = set()
        for each, number in found:
            for scope in each.scopes_by_function.get(number, ()):
                tests.update(each.run.results if scope.tests is None else scope.tests)
        is_unsure = any(each.unknown for each in self._suites_for(path))
        return None if is_unsure and not tests else self._in_order(tests)

    def functions_run_by(self, test: str, shared: bool = True) -> set[Place] | None:
        """Without `shared`, it leaves out what ran once for the whole suite, as imports do."""
        if not (recording := self._recording_of(test)):
            return None
        by_test = recording.scopes_by_test
        scopes = [*by_test.get(test, ()), *(by_test.get(None, ()) if shared else ())]
        return {_place(recording, number) for scope in scopes for number in scope.functions}

    def shared_functions(self) -> set[Place]:
        """Those that ran for several tests at once, as in an import or in shared set-up."""
        return {
            _place(each, number)
            for each in self._recordings
            for scope in each.trace.scopes
            if scope.tests is None or scope.tests[1:]
            for number in scope.functions
        }

    def callers(self, path: str, target: Target) -> set[Place] | None:
        """The nearest code of the project on the stack, which may be TEST.

        Only the first few calls in each test are looked at, so it may have had other callers.
        """
        if (found := self._find(path, target)) is None:
            return None
        return {_place(each, c) for each, number in found for c in each.callers.get(number, ())}

    def calls(self) -> Iterator[tuple[Place, Place]]:
        """Each caller that was seen, with the function that it called."""
        for each in self._recordings:
            for callee, callers in each.callers.items():
                yield from ((_place(each, caller), _place(each, callee)) for caller in callers)

    def seconds(self, test: str) -> float:
        return self._baseline.results[test].seconds

    def grain(self, test: str) -> Literal["test", "file"] | None:
        """`file` where a test is credited with all that the tests of its file or class ran."""
        if not (recording := self._recording_of(test)):
            return None
        return "test" if test in recording.trace.alone else "file"

    def _recording_of(self, test: str) -> Recording | None:
        return next((each for each in self._recordings if test in each.trace.groups), None)

    def _suites_for(self, path: str) -> list[Recording]:
        return [each for each in self._recordings if language_of(path) in each.probes.languages]

    def _find(self, path: str, target: Target) -> list[tuple[Recording, int]] | None:
        target = target if isinstance(target, Function | Site) else list(target)
        found = []
        for each in self._suites_for(path):
            if each.trace.groups:
                file = each.probes.files.get(path)
                if not file or not (numbers := _numbers(file, target)):
                    return None
                found += [(each, number) for number in numbers]
        return found or None

    def _in_order(self, tests: set[str]) -> list[str]:
        return [test for test in self._baseline.results if test in tests]


def _statement_around(probes: Probes, function: int, edit: Edit) -> str | None:
    """The key of a function's innermost changed statement that holds an edit."""
    own = (each for each in probes.statements.values() if each.function == function)
    around = [each for each in own if each.site.start <= edit.start and edit.end <= each.site.end]
    return max(around, key=lambda each: each.site.start).key if around else None


def _numbers(file: ProbedFile, target: Function | Site | list[int]) -> set[int] | None:
    if isinstance(target, Function | Site):
        sites = file.sites.items()
        own = (
            n for n, s in sites if s.line == target.line and target.start <= s.start < target.end
        )
        return set(islice(own, 1))
    source, numbers = file.source, set()
    for line in target:
        if not 0 < line <= source.line_count:
            return None
        text = source.line(line)
        start = source.offset(line, len(text) - len(text.lstrip()) + 1)
        # A function may end in the punctuation of the statement that holds it.
        end = max(start, source.offset(line, len(text.rstrip(" \t;,")) + 1))
        if (number := file.around(start, end)) is None:
            return None
        # A function that starts or ends on the line may be called by other tests than its parent.
        inner = (n for n, s in file.sites.items() if start <= s.start < end or start < s.end <= end)
        numbers |= {number, *inner}
    return numbers


def _place(recording: Recording, caller: Caller) -> Place:
    if isinstance(caller, str):
        return Place(caller, 0)
    return Place(recording.probes.owners[caller].source.path, recording.probes.site(caller).line)
