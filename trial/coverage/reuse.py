"""Reusing a suite's recorded baseline after an edit.

Only two kinds of edit keep it: to the bodies of probed functions, and to test files that nothing
else imports. Any other difference in the tree or the environment has the whole suite run again.

An edit to a body reruns the tests that it reaches, with the rest of their files if the function
stores anything. Outside Python it also reruns each test that ran no function, since that may read
the source. If a test that passed before now fails, the whole suite runs, so that no test is blamed
for running alone. Of the environment, only the toolchains and the variables that a file of the
project names count, so that the gate can use a record made in a terminal.
"""

import posixpath
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from msgspec import Struct, structs

from ...core.cache import Journal, cache_folder
from ...project.imports import imports_of
from ...project.inputs import context_digest, digest, named_environment, stamp
from ...project.packages import judged_packages
from ...project.testfiles import tests_of
from ..runner import PREPARING, Learner, Run, Runner, whole_file
from .probes import ProbedFile, Probes
from .recording import Recording
from .trace import Caller, Trace, TraceScope

_KEPT_OUTPUT = 64 * 1024


class _Body(Struct, array_like=True):
    """An outermost function."""

    digest: str
    first: int
    count: int
    """It has this many numbers from `first` on: its own, and those of the functions in it."""
    stores: bool


class _Stored(Struct):
    key: str
    """The digest of all that must not change."""
    bodies: list[_Body]
    test_files: dict[str, str]
    inputs: dict[str, tuple[int, int] | None]
    trace: Trace
    run: Run


@dataclass(frozen=True)
class Earlier:
    """A stored recording, with today's numbers for the functions."""

    probes: Probes
    trace: Trace
    run: Run
    stale: list[str]
    """The tests, and the whole files, that have to run again."""

    @property
    def seconds(self) -> float:
        """The part of the suite's time that the stale tests took. Tests may have overlapped."""
        stale, results = set(self.stale), self.run.results
        own = (r for t, r in results.items() if t in stale or whole_file(r.file or "") in stale)
        return min(sum(result.seconds for result in own), self.run.usage.seconds)

    def merged(self, fresh: Recording | None) -> Recording | None:
        """None if the fresh run shows that more has changed than the stale tests."""
        if fresh is None:
            return Recording(self.probes, self.trace, self.run)
        old, new, stale = self.run, fresh.run, set(self.stale)
        files = {file for file in new.facts.get(PREPARING, ()) if whole_file(file) in stale}
        is_newly_red = not {*new.tests("failed")} <= {*old.tests("failed")}
        if is_newly_red or new.errors.keys() != old.errors.keys() or files:
            return None
        gone = {t for t, r in old.results.items() if whole_file(r.file or "") in stale}
        results = {t: r for t, r in old.results.items() if t not in gone} | dict(new.results)
        replaced = gone | new.results.keys()
        trace = Trace(
            scopes=_joined(self.trace.scopes, replaced, fresh.trace.scopes),
            groups={t: g for t, g in self.trace.groups.items() if t not in replaced}
            | fresh.trace.groups,
            alone=(self.trace.alone - replaced) | fresh.trace.alone,
            inputs=self.trace.inputs | fresh.trace.inputs,
            is_watched=self.trace.is_watched,
        )
        added = sum(result.seconds for t, result in new.results.items() if t not in old.results)
        usage = replace(
            old.usage,
            seconds=max(old.usage.seconds + added, new.usage.seconds),
            memory=max(old.usage.memory, new.usage.memory),
        )
        run = replace(new, results=results, usage=usage, facts=old.facts)
        return Recording(self.probes, trace, run)


class Store:
    """The last recording of one suite."""

    def __init__(self, probes: Probes, runner: Runner, number: int) -> None:
        self._probes, self._project = probes, probes.project
        project = probes.project
        packages = [package.folder for package in judged_packages(project)]
        suite = digest(project.root, project.settings.test, packages, number, runner.advice)
        self._journal = Journal[_Stored](cache_folder("coverage", suite), _Stored)
        # The tree is read before the run, since it may be edited meanwhile.
        alone = filter(self._stands_alone, probes.tests if isinstance(runner, Learner) else ())
        self._test_files = {path: digest(project.read(path)) for path in alone}
        outlines = [(path, _outline(file)) for path, file in probes.files.items()]
        apart = {*probes.files, *self._test_files}
        self._key = digest(context_digest(project, apart, named_environment(project)), outlines)
        self._bodies = [body for file in probes.files.values() for body in _bodies(file)]

    def save(self, recording: Recording) -> None:
        run, trace = recording.run, recording.trace
        is_whole = run.ending in ("finished", "broken") and not run.tests("missing")
        if not (is_whole and trace.groups and run.errors.keys() <= self._test_files.keys()):
            self._journal.replace([])
            return
        inputs = {path: stamp(path) for path in trace.inputs}
        run = replace(run, output=run.output[-_KEPT_OUTPUT:])
        stored = _Stored(self._key, self._bodies, self._test_files, inputs, trace, run)
        self._journal.replace([stored])

    @property
    def seconds(self) -> float:
        """How long the whole suite took when it was last recorded, or 0 if it never was."""
        return max((each.run.usage.seconds for each in self._stored), default=0)

    def load(self) -> Earlier | None:
        """None if nothing is stored that still holds for some of the tests."""
        stored = next((each for each in self._stored if each.key == self._key), None)
        if not stored or any(stamp(path) != known for path, known in stored.inputs.items()):
            return None
        numbers: dict[int, int] = {}
        edited: dict[int, bool] = {}
        for old, new in zip(stored.bodies, self._bodies, strict=True):
            same = old.digest == new.digest
            numbers |= {old.first + n: new.first + n * same for n in range(old.count)}
            edited |= {} if same else {new.first: old.stores or new.stores}
        scopes = [_renumbered(scope, numbers) for scope in stored.trace.scopes]
        earlier = Recording(self._probes, structs.replace(stored.trace, scopes=scopes), stored.run)
        tests, files = self._stale_tests(earlier, edited), self._stale_files(stored)
        if tests is None or files is None:
            return None
        results = stored.run.results
        stale = [t for t in results if t in tests and results[t].file not in files]
        if all(test in tests or result.file in files for test, result in results.items()):
            return None
        stale += [whole_file(file) for file in sorted(files)]
        return Earlier(self._probes, earlier.trace, stored.run, stale)

    def _stale_tests(self, earlier: Recording, edited: Mapping[int, bool]) -> set[str] | None:
        """`edited` tells of each edited function whether it stores anything, or did before."""
        results = earlier.run.results
        tests = {*earlier.run.tests("failed"), *earlier.unknown}
        for number, stores in edited.items():
            file = self._probes.owners[number]
            reaching = earlier.reaching(number)
            # A test may check what an earlier one of its file had this function store.
            if stores:
                files = {results[test].file for test in reaching}
                reaching |= {test for test in results if results[test].file in files}
            if not (loading := _loading(earlier, file)):
                return None
            tests |= reaching | loading
        if edited and not earlier.trace.is_watched:  # Such a test may read the source as text.
            tests |= earlier.trace.groups.keys() - earlier.scopes_by_test.keys()
        return tests

    def _stale_files(self, stored: _Stored) -> set[str] | None:
        now, then = self._test_files, stored.test_files
        files = {path for path in {*now, *then} if now.get(path) != then.get(path)}
        collected = {result.file for result in stored.run.results.values()} | {*stored.run.errors}
        # A runner runs any file that it is given, even one that it would not have found itself.
        siblings = {_kind_of(path) for path in collected if path}
        is_found = all(p in collected or (p not in then and _kind_of(p) in siblings) for p in files)
        is_shared = not files.isdisjoint(stored.run.facts.get(PREPARING, ()))
        if files - now.keys() or is_shared or not is_found:
            return None
        return files | {*stored.run.errors}

    def _stands_alone(self, path: str) -> bool:
        """Whether a file holds tests, and nothing that other files use."""
        return path not in self._imported and tests_of(self._project).holds_tests(path)

    @cached_property
    def _stored(self) -> list[_Stored]:
        return self._journal.read()

    @cached_property
    def _imported(self) -> set[str]:
        return set(imports_of(self._project).importers(self._probes.tests))


def _kind_of(test_file: str) -> tuple[str, str]:
    folder, name = posixpath.split(test_file)
    return folder, name.partition(".")[2]


def _loading(earlier: Recording, file: ProbedFile) -> set[str]:
    """Tests that show that a file still builds and loads: each folder's quickest to use it."""
    results = earlier.run.results
    scopes = (scope for n in file.sites for scope in earlier.scopes_by_function.get(n, ()))
    users = {test for scope in scopes for test in scope.tests or ()} & {
        *earlier.run.tests("passed")
    }
    slowest_first = sorted(users, key=lambda test: (-results[test].seconds, test))
    return set({posixpath.dirname(results[t].file or ""): t for t in slowest_first}.values())


def _outermost(file: ProbedFile) -> Iterator[int]:
    end = 0
    for number, site in file.sites.items():
        if site.start >= end:
            end = site.end
            yield number


def _bodies(file: ProbedFile) -> Iterator[_Body]:
    firsts = [*_outermost(file), max(file.sites, default=0) + 1]
    for first, following in pairwise(firsts):
        site = file.sites[first]
        code = digest(file.source.data[site.start : site.end])
        stores = not file.storing.isdisjoint(range(first, following))
        yield _Body(code, first, following - first, stores)


def _outline(file: ProbedFile) -> str:
    """The digest of a file without the bodies of its functions."""
    sites = [file.sites[number] for number in _outermost(file)]
    edges = [0, *(edge for site in sites for edge in (site.start, site.end)), None]
    pieces = [
        file.source.data[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)
    ]
    return digest(pieces, [site.is_generator for site in sites])


def _renumbered(scope: TraceScope, numbers: Mapping[int, int]) -> TraceScope:
    """The functions inside an edited one all get its number."""

    def caller(old: Caller) -> Caller:
        return old if isinstance(old, str) else numbers[old]

    return structs.replace(
        scope,
        functions={numbers[number] for number in scope.functions},
        calls={(caller(old), numbers[callee]) for old, callee in scope.calls},
        at_import={numbers[number] for number in scope.at_import},
    )


def _joined(old: list[TraceScope], replaced: set[str], fresh: list[TraceScope]) -> list[TraceScope]:
    """The old scopes of the other tests, and the fresh ones. The whole suite keeps only one."""
    whole = TraceScope(tests=None)
    for scope in (scope for scope in (*old, *fresh) if scope.tests is None):
        whole.functions |= scope.functions
        whole.calls |= scope.calls
        whole.read |= scope.read
    kept = (structs.replace(s, tests=[t for t in s.tests or () if t not in replaced]) for s in old)
    return [whole, *(scope for scope in (*kept, *fresh) if scope.tests)]
