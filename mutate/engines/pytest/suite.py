"""An index of the baseline: which tests run each site, and which tests depend on one another."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Set
from pathlib import PurePosixPath
from typing import Literal, NamedTuple

from ....core.project import Project
from .inside.messages import CollectionRecord, RecordedSuite, RecordedTest

_MOST_STAGES = 4


class SuiteStage(NamedTuple):
    """A group of tests that see the same shared state, and so can share a swap worker."""

    writers_before: int
    last_writer: Literal["same parent", "same file", "elsewhere"]
    """Where that writer is, which decides whether its shared fixtures are still set up."""


class SuiteProfile:
    def __init__(
        self,
        project: Project,
        names: list[str],
        collection: CollectionRecord,
        forward: RecordedSuite,
        backward: RecordedSuite | None,
    ) -> None:
        """`backward` ran in reverse order in another process, but lists its tests forward."""
        self.names, self.forward = names, forward
        self.index = {name: index for index, name in enumerate(names)}
        self.files = [name.partition("::")[0] for name in names]
        self.seconds = [test.seconds for test in (backward or forward).tests]
        self.total_seconds = sum(self.seconds)
        self.writers = [index for index, test in enumerate(forward.tests) if test.writes]
        self.collection = collection
        self.collected_for = _test_files_by_site(project, collection)
        """For each site that runs at collection, the test files that it affects. None is all."""
        self.tests_hitting: dict[int, set[int]] = defaultdict(set)
        """The tests that hit each site or mark."""
        self.tests_reading: dict[str, set[int]] = defaultdict(set)
        backward_fixtures = backward.fixture_hits if backward else set()
        self.hit_outside_tests = forward.fixture_hits | backward_fixtures | set(self.collected_for)
        self.order_dependent_sites = backward_fixtures - forward.fixture_hits
        """The sites that run more or less often in reverse order, as a cache makes them."""
        self.order_dependent_tests = set() if backward else set(range(len(names)))
        self._unswappable = set(self.writers)
        for index, test in enumerate(forward.tests):
            self._add_test(index, test, backward.tests[index] if backward else test)
        self.stages = self._stages()
        """The stage of each test that a swap worker may run."""

    def seconds_of(self, tests: Iterable[int]) -> float:
        return sum(map(self.seconds.__getitem__, tests))

    def with_writers(self, tests: Set[int]) -> list[int]:
        """The tests in suite order, with the writers that make the state in which they run."""
        last = max(tests)
        return sorted({*tests, *(writer for writer in self.writers if writer < last)})

    def sites_run(self, tests: Iterable[int]) -> set[int]:
        """The sites run by these tests, or by anything that could leave a result for them."""
        runs = [self.forward.tests[test].hits for test in (*tests, *self.writers)]
        return set().union(*runs, self.order_dependent_sites, self.hit_outside_tests)

    def is_read_outside_tests(self, file: str) -> bool:
        return file in self.collection.reads or file in self.forward.fixture_reads

    def coverage(self) -> dict[str, dict[int, bool]]:
        """Line coverage. A file is left out if a process without probes may have run more of it."""
        ran = self.tests_hitting.keys() | self.hit_outside_tests
        read = self.tests_reading.keys() | self.forward.fixture_reads | self.collection.reads
        lines: dict[str, dict[int, bool]] = defaultdict(dict)
        for site, (file, line) in self.collection.lines.items():
            lines[file][line] = lines[file].get(line, False) or site in ran
        return {file: of for file, of in lines.items() if file not in read or all(of.values())}

    def order_dependent_groups(self) -> dict[int, list[int]]:
        """The tests that fail in reverse order, by the number of writers that precede them."""
        groups = defaultdict(list)
        for test in sorted(self.order_dependent_tests - self._unswappable):
            groups[bisect_left(self.writers, test)].append(test)
        return groups

    def clear_order_dependence(self, tests: Iterable[int]) -> None:
        """Record that these tests pass in any order once the writers before them have run."""
        self.order_dependent_tests.difference_update(tests)
        self.stages = self._stages()

    def _add_test(self, index: int, forward: RecordedTest, backward: RecordedTest) -> None:
        skipped_once = backward.skipped != forward.skipped
        if not backward.passed or skipped_once:
            self.order_dependent_tests.add(index)
        comparable = not (index in self.order_dependent_tests or forward.writes or backward.writes)
        for site in forward.hits.keys() | backward.hits.keys():
            self.tests_hitting[site].add(index)
            # Unequal counts mean that state which the snapshots do not see is caching a result.
            if comparable and forward.hits.get(site, 0) != backward.hits.get(site, 0):
                self.order_dependent_sites.add(site)
        reads = forward.reads | backward.reads
        for file in reads:
            self.tests_reading[file].add(index)
        if forward.changes_parameters or forward.imports or reads or skipped_once:
            self._unswappable.add(index)

    def _stages(self) -> dict[int, SuiteStage]:
        """Each stage costs a process, so only the largest ones are kept."""
        tests = set(range(len(self.names))) - self._unswappable - self.order_dependent_tests
        stages = {test: self._stage_of(test) for test in sorted(tests)}
        largest = dict(Counter(stages.values()).most_common(_MOST_STAGES))
        return {test: stage for test, stage in stages.items() if stage in largest}

    def _stage_of(self, test: int) -> SuiteStage:
        before = bisect_left(self.writers, test)
        if not before or self.files[writer := self.writers[before - 1]] != self.files[test]:
            return SuiteStage(before, "elsewhere")
        parents = {
            self.names[each].partition("[")[0].rpartition("::")[0] for each in (writer, test)
        }
        return SuiteStage(before, "same parent" if len(parents) == 1 else "same file")


def _test_files_by_site(
    project: Project, collection: CollectionRecord
) -> dict[int, set[str] | None]:
    """A site that ran for one test file affects all tests if any module may import that file."""
    texts = [project.read(path) or b"" for path in project.files if path.endswith(".py")]
    affected: dict[int, set[str] | None] = dict.fromkeys(collection.global_sites)
    for file, sites in collection.sites_by_test_file.items():
        name = PurePosixPath(file).stem.encode()
        lines = (line for text in texts if name in text for line in text.split(b"\n"))
        imported = any(name in line and b"import" in line for line in lines)
        for site in sites:
            files = None if imported else affected.get(site, set())
            affected[site] = None if files is None else files | {file}
    return affected
