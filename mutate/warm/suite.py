"""What the baseline shows of a suite, and which shortcuts that allows for a mutant."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Set
from dataclasses import dataclass
from pathlib import PurePosixPath

from ...core.project import Project
from .observations import Collection, Comparisons, Observation, Pass, Place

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
        self.seconds = [test.seconds for test in (backward or forward).tests]
        self.writers = [index for index, test in enumerate(forward.tests) if test.writes]
        self.comparisons = Comparisons()
        self._collection, self._forward = collection, forward
        self._at_import = _widened(project, collection)
        self._hits: dict[int, set[int]] = defaultdict(set)
        self._readers: dict[str, set[int]] = defaultdict(set)
        self._once = forward.shared | (backward.shared if backward else set())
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
            if comparable and test.hits.get(site) != other.hits.get(site):
                self._once.add(site)
        for file in test.reads | other.reads:
            self._readers[file].add(index)
        if test.used_up or test.loads or test.reads or other.reads or other.skipped != test.skipped:
            self._unsteady.add(index)

    def coverage(self) -> dict[str, dict[int, bool]]:
        """Left out where a process that we did not watch may have run the file."""
        ran = self._hits.keys() | self._once | self._at_import.keys()
        unwatched = self._readers.keys() | self._forward.shared_reads | self._collection.reads
        lines: dict[str, dict[int, bool]] = defaultdict(dict)
        for site, (file, line) in self._collection.lines.items():
            lines[file][line] = lines[file].get(line, False) or site in ran
        return {f: of for f, of in lines.items() if f not in unwatched or all(of.values())}

    def comparable(self, places: Iterable[Place]) -> list[int]:
        """The tests that can be repeated after the baseline, in the state that they had in it."""
        reaching = {test for place in places for test in self._hits.get(place.sites[0], ())}
        last = len(self.writers), 0
        return sorted(test for test in reaching if self.stages.get(test) == last)

    def reach(self, mutant: str, file: str, place: Place) -> Reach:
        covering = set().union(*(self._hits.get(site, ()) for site in place.sites))
        importers = [self._at_import[site] for site in place.sites if site in self._at_import]
        once = place.entry is None or place.entry in self._forward.shared
        once = once or not self._once.isdisjoint(place.sites)
        unwatched = file in self._collection.reads or file in self._forward.shared_reads
        readers = self._readers.get(file, set())
        first_writer = next((w for w in self.writers if w in covering or w in readers), None)
        tests, differs = covering, None
        if not (once or unwatched or importers or first_writer is not None):
            tests, differs = self._infected(mutant, covering)
        swappable = set() if once or unwatched or None in importers else tests & self.stages.keys()
        if first_writer is not None:
            swappable = {test for test in swappable if test < first_writer}
        if importers and swappable:
            files = set().union(*filter(None, importers))
            swappable = {test for test in swappable if self.file_of(test) not in files}
        tests = tests | readers
        followed = bool(tests and self.dependent) and min(tests) <= max(self.dependent)
        ran_once = not self._once.isdisjoint(place.sites) or (once and bool(covering))
        return Reach(
            tests=frozenset(tests),
            swappable=frozenset(swappable),
            covering=sorted(covering | readers),
            at_import=bool(importers) or file in self._collection.reads,
            is_read=unwatched or bool(readers),
            spreads=ran_once or unwatched or followed or first_writer is not None,
            loops=place.loops,
            differs=None if readers else differs,
        )

    def with_writers(self, tests: Set[int]) -> list[int]:
        """The tests, after those that make the state in which they run."""
        last = max(tests)
        return sorted({*tests, *(writer for writer in self.writers if writer < last)})

    def file_of(self, test: int) -> str:
        return self.names[test].partition("::")[0]

    def sites_run(self, tests: Iterable[int]) -> set[int]:
        """By these tests, or by anything that could leave a result for them."""
        runs = [self._forward.tests[test].hits for test in (*tests, *self.writers)]
        return set().union(*runs, self._once, self._at_import)

    def _infected(self, mutant: str, covering: set[int]) -> tuple[set[int], bool | None]:
        known = self.comparisons
        if mutant not in known.differs:
            return covering, None
        last = known.gave_up.get(mutant, len(self.names))
        same = {test for test in known.compared if test <= last}.difference(known.differs[mutant])
        tests = covering - same
        return tests, True if known.differs[mutant] else None if tests else False

    def _stages(self) -> dict[int, Stage]:
        """The stage of each test that a worker may run. Only the largest stages get a worker."""
        stages = {}
        for test in sorted(set(range(len(self.names))) - self._unsteady - self.dependent):
            before = bisect_left(self.writers, test)
            nearness = 0
            if before and self.file_of(writer := self.writers[before - 1]) == self.file_of(test):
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
