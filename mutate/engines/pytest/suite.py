"""What the baseline shows of a suite, and which shortcuts that allows for a mutant."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Set
from dataclasses import dataclass
from pathlib import PurePosixPath

from ....core.project import Project
from .observations import Collection, Observation, Pass, Place

_MOST_STAGES = 4

Stage = tuple[int, int]
"""Tests that see the same shared state: how many writers precede them, and whether the last of
those is beside them (2), in their file (1) or elsewhere (0), which says whose fixtures are up."""


@dataclass(frozen=True)
class Reach:
    tests: frozenset[int]
    """The tests that could notice the mutant by themselves."""
    swappable: frozenset[int]
    """Those of them whose verdict on swapped code is the suite's."""
    covering: list[int]
    runs_elsewhere: bool
    """Whether anything but a test may run its statement."""
    at_import: bool
    is_read: bool
    """Whether its file is read as text, or could be by a child process."""
    spreads: bool
    """Whether its effect could reach other tests, so that it survives only the whole suite."""
    loops: bool
    differs: bool | None


class Suite:
    def __init__(
        self, project: Project, collection: Collection, forward: Pass, backward: Pass | None
    ) -> None:
        """`backward` ran in another process, in reverse order. Its tests are listed forward."""
        self.names = collection.tests
        self._files = [name.partition("::")[0] for name in self.names]
        self.seconds = [test.seconds for test in (backward or forward).tests]
        self.writers = [index for index, test in enumerate(forward.tests) if test.writes]
        self._collection, self._forward = collection, forward
        self._at_import = _widened(project, collection)
        self._hits: dict[int, set[int]] = defaultdict(set)
        self._readers: dict[str, set[int]] = defaultdict(set)
        shared = backward.shared if backward else set()
        self._outside_tests = forward.shared | shared | self._at_import.keys()
        self._uneven = shared - forward.shared
        """The sites whose runs depend on the order of the tests."""
        self.dependent = set() if backward else set(range(len(self.names)))
        """The tests that fail in another order."""
        self._unsteady = set(self.writers)
        for index, test in enumerate(forward.tests):
            self._note(index, test, backward.tests[index] if backward else test)
        self.stages = self._stages()

    def dependent_by_stage(self) -> dict[int, list[int]]:
        """By how many writers precede them. Those alone may be what they need."""
        groups = defaultdict(list)
        for test in sorted(self.dependent - self._unsteady):
            groups[bisect_left(self.writers, test)].append(test)
        return groups

    def explain(self, tests: Iterable[int]) -> None:
        """These tests need only their writers before them."""
        self.dependent.difference_update(tests)
        self.stages = self._stages()

    def _note(self, index: int, test: Observation, other: Observation) -> None:
        if not other.passed or other.skipped != test.skipped:
            self.dependent.add(index)
        comparable = index not in self.dependent and not test.writes and not other.writes
        for site in test.hits.keys() | other.hits.keys():
            self._hits[site].add(index)
            # Something that the snapshots do not see is keeping a result.
            if comparable and test.hits.get(site, 0) != other.hits.get(site, 0):
                self._uneven.add(site)
        for file in test.reads | other.reads:
            self._readers[file].add(index)
        if test.used_up or test.loads or test.reads or other.reads or other.skipped != test.skipped:
            self._unsteady.add(index)

    def coverage(self) -> dict[str, dict[int, bool]]:
        """Left out where a process that we did not watch may have run the file."""
        ran = self._hits.keys() | self._outside_tests
        unwatched = self._readers.keys() | self._forward.shared_reads | self._collection.reads
        lines: dict[str, dict[int, bool]] = defaultdict(dict)
        for site, (file, line) in self._collection.lines.items():
            lines[file][line] = lines[file].get(line, False) or site in ran
        return {f: of for f, of in lines.items() if f not in unwatched or all(of.values())}

    def reach(self, file: str, place: Place) -> Reach:
        covering = set().union(*(self._hits.get(site, ()) for site in place.sites))
        marks = [mark for mark in place.marks.values() if mark not in self._forward.abandoned]
        importers = self._importers(place.sites, marks)
        in_fixture = not self._forward.shared.isdisjoint(place.sites)
        in_fixture = in_fixture and self._forward.shared.issuperset(marks)
        tests = covering.intersection(*(self._hits.get(mark, ()) for mark in marks))
        acts = bool(tests) or in_fixture or importers != set()
        kept = in_fixture or (acts and not self._uneven.isdisjoint(place.sites))
        once = kept or place.entry is None or place.entry in self._forward.shared
        unwatched = file in self._collection.reads or file in self._forward.shared_reads
        readers = self._readers.get(file, set())
        first_writer = next((w for w in self.writers if w in tests or w in readers), None)
        swappable = set() if once or unwatched or importers is None else tests & self.stages.keys()
        if first_writer is not None:
            swappable = {test for test in swappable if test < first_writer}
        if importers:
            swappable = {test for test in swappable if self._files[test] not in importers}
        ran_once = kept or (once and bool(tests))
        tests |= readers
        followed = bool(tests and self.dependent) and min(tests) <= max(self.dependent)
        return Reach(
            tests=frozenset(tests),
            swappable=frozenset(swappable),
            covering=sorted(covering | readers),
            runs_elsewhere=unwatched or not self._outside_tests.isdisjoint(place.sites),
            at_import=importers != set() or file in self._collection.reads,
            is_read=unwatched or bool(readers),
            spreads=ran_once or unwatched or followed or first_writer is not None,
            loops=place.loops,
            differs=None if unwatched or readers else self._differs(place.marks.get("expression")),
        )

    def with_writers(self, tests: Set[int]) -> list[int]:
        """The tests, after those that make the state in which they run."""
        last = max(tests)
        return sorted({*tests, *(writer for writer in self.writers if writer < last)})

    def sites_run(self, tests: Iterable[int]) -> set[int]:
        """By these tests, or by anything that could leave a result for them."""
        runs = [self._forward.tests[test].hits for test in (*tests, *self.writers)]
        return set().union(*runs, self._uneven, self._outside_tests)

    def _importers(self, sites: list[int], marks: list[int]) -> set[str] | None:
        """The test files whose collection the mutant could alter, or None for all."""
        reached = [self._at_import[site] for site in sites if site in self._at_import]
        bounds = [] if None in reached else [set().union(*filter(None, reached))]
        differing = (self._at_import.get(mark, set()) for mark in marks)
        bounds += (files for files in differing if files is not None)
        return set.intersection(*bounds) if bounds else None

    def _differs(self, mark: int | None) -> bool | None:
        if mark is None:
            return None
        return mark in self._hits or mark in self._outside_tests or mark in self._forward.abandoned

    def _stages(self) -> dict[int, Stage]:
        """The stage of each test that a worker may run. Only the largest stages get a worker."""
        stages = {}
        for test in sorted(set(range(len(self.names))) - self._unsteady - self.dependent):
            before = bisect_left(self.writers, test)
            nearness = 0
            if before and self._files[writer := self.writers[before - 1]] == self._files[test]:
                parents = (
                    self.names[t].partition("[")[0].rpartition("::")[0] for t in (writer, test)
                )
                nearness = 3 - len(set(parents))
            stages[test] = before, nearness
        largest = dict(Counter(stages.values()).most_common(_MOST_STAGES))
        return {test: stage for test, stage in stages.items() if stage in largest}


def _widened(project: Project, collection: Collection) -> dict[int, set[str] | None]:
    """For each site that runs at collection, the test files that it concerns, or None for all."""
    others = {path: project.read(path) or b"" for path in project.files if path.endswith(".py")}
    concerned: dict[int, set[str] | None] = dict.fromkeys(collection.everyone)
    for file, sites in collection.by_file.items():
        name = PurePosixPath(file).stem.encode()
        imported = any(
            name in line and b"import" in line
            for text in others.values()
            if name in text
            for line in text.split(b"\n")
        )
        for site in sites:
            files = None if imported else concerned.get(site, set())
            concerned[site] = None if files is None else files | {file}
    return concerned
