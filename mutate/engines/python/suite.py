"""An index of the baseline: which tests run each site, and which tests depend on one another."""

from collections import defaultdict
from collections.abc import Iterable, Set
from itertools import pairwise
from pathlib import PurePosixPath

from ....core.project import Project
from .inside.messages import CollectionRecord, RecordedSuite, RecordedTest

_QUICK_SECONDS = 0.05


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
        self.writers = [index for index, test in enumerate(forward.tests) if _writes(test)]
        self.preparers = [index for index, test in enumerate(forward.tests) if test.prepares]
        """The tests whose shared fixtures change state that later tests see."""
        ends = list(pairwise([-1, *self.writers, len(names) - 1]))
        before, last = max(reversed(ends), key=lambda pair: pair[1] - pair[0])
        self.swap_stage = range(before + 1, last + 1)
        """The most tests that see one state. A swap worker has run the writers before them."""
        self.hit_by_backward_writers = set().union(
            *(test.hits for test in (backward or forward).tests if _writes(test))
        )
        self.collection = collection
        self.collected_for = _test_files_by_site(project, collection)
        """For each site that runs at collection, the test files that it affects. None is all."""
        self.tests_hitting: dict[int, set[int]] = defaultdict(set)
        """The tests that hit each site or mark."""
        self.tests_reading: dict[str, set[int]] = defaultdict(set)
        self.fixture_hits, backward_fixtures = map(_fixture_hits, (forward, backward))
        self.hit_outside_tests = self.fixture_hits | backward_fixtures | set(self.collected_for)
        self.order_dependent_sites = backward_fixtures - self.fixture_hits
        """The sites that run more or less often in reverse order, as a cache makes them."""
        self.order_dependent_reads: set[str] = set()
        self.needs: dict[int, int] = {} if backward else dict.fromkeys(range(len(names)), 0)
        """For each test that fails in reverse order, the first of the tests that it needs to have
        run before it. It needs the earlier writers too."""
        self.order_sensitive = set(self.needs)
        """The tests that fail, or take another path, in reverse order."""
        self.unswappable: set[int] = set()
        for index, test in enumerate(forward.tests):
            self._add_test(index, test, backward.tests[index] if backward else test)
        self.trusted_in_swap = set(self.swap_stage) - self.order_sensitive

    def seconds_of(self, tests: Iterable[int]) -> float:
        return sum(map(self.seconds.__getitem__, tests))

    def is_quick(self, test: int) -> bool:
        return self.seconds[test] < _QUICK_SECONDS

    def with_needs(self, tests: Set[int]) -> list[int]:
        """The tests in suite order, with those that make the state in which they run."""
        last = max(tests)
        chosen = {*tests, *(test for test in (*self.writers, *self.preparers) if test < last)}
        for test in sorted(self.needs, reverse=True):
            if test in chosen:
                chosen.update(range(self.needs[test], test))
                if not self.needs[test]:
                    break
        return sorted(chosen)

    def least_run(self, test: int) -> list[int]:
        """The test with what it needs, or alone if that is slow and order seems not to matter."""
        tests = self.with_needs({test})
        is_quick = self.seconds_of(tests[:-1]) < _QUICK_SECONDS
        return tests if is_quick or test in self.order_sensitive else [test]

    def dependants(self, tests: Set[int]) -> set[int]:
        """The tests that need one of these to have run."""
        writer = next((writer for writer in self.writers if writer in tests), len(self.names))
        return {
            test
            for test, first in self.needs.items()
            if writer < test or not tests.isdisjoint(range(first, test))
        }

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

    def _add_test(self, index: int, forward: RecordedTest, backward: RecordedTest) -> None:
        if not backward.passed or backward.skipped != forward.skipped:
            self.needs[index] = 0
            self.order_sensitive.add(index)
        # Where no write was seen, a difference means that unseen state is caching a result.
        is_unexplained = not (index in self.needs or _writes(forward) or _writes(backward))
        for site in forward.hits.keys() | backward.hits.keys():
            self.tests_hitting[site].add(index)
            if forward.hits.get(site, 0) != backward.hits.get(site, 0):
                self.order_sensitive.add(index)
                if is_unexplained:
                    self.order_dependent_sites.add(site)
        self.order_dependent_reads |= forward.reads ^ backward.reads
        reads = forward.reads | backward.reads
        for file in reads:
            self.tests_reading[file].add(index)
        if forward.changes_parameters or forward.imports or reads:
            self.unswappable.add(index)


def _writes(test: RecordedTest) -> bool:
    return test.writes_globals or test.writes_shared_values


def _fixture_hits(run: RecordedSuite | None) -> set[int]:
    return set().union(*(span.hits for span in run.fixtures)) if run else set()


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
