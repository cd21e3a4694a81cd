"""The plan for one mutant: which tests can detect it, and which routes are exact for it.

A plan is made from the baseline alone. Nothing here runs a test.
"""

from dataclasses import dataclass
from typing import NamedTuple

from .inside.messages import MutantEdit, MutantLocation
from .suite import SuiteProfile

_MOST_WRITERS_COMPARED = 8


@dataclass(frozen=True)
class MutantPlan:
    edit: MutantEdit
    location: MutantLocation
    tests: frozenset[int]
    """The tests that could detect the mutant."""
    writers: list[int]
    """The writers among them. Other tests could detect it too if one leaves another state."""
    swappable: frozenset[int]
    """The tests that are worth trying in a swap worker."""
    needs_fresh_run: frozenset[int]
    """Those of them whose failure there could come from state that the suite never has."""
    why_import: str | None
    """Why only a new import of the mutated file shows that the mutant survives, if so."""
    why_whole_suite: str | None
    """Why the mutant could affect other tests too, so that it must survive all of them, if so."""
    covering: list[int]
    """The tests that run its statement or read its file, whether or not it infects them."""
    runs_outside_tests: bool
    is_read: bool
    """Whether its file is read as text, or could be by a child process."""
    differs: bool | None
    """Whether the mutated expression ever had another value, where that is known."""

    def seconds_to_survive(self, suite: SuiteProfile) -> float:
        return suite.total_seconds if self.why_whole_suite else suite.seconds_of(self.tests)


class _InfectedCode(NamedTuple):
    """Where the mutant runs, and the infection checks did not show that it changes nothing."""

    tests: set[int]
    through_fixtures: set[int]
    """The tests that a shared fixture which it infects can affect."""
    collected_files: set[str] | None
    """The test files whose collection it could alter. None is all of them."""

    @property
    def at_collection(self) -> bool:
        return self.collected_files != set()


def plan_for(suite: SuiteProfile, edit: MutantEdit, location: MutantLocation) -> MutantPlan:
    covering = set().union(*(suite.tests_hitting.get(site, ()) for site in location.sites))
    readers = suite.tests_reading.get(edit.file, set())
    read_outside_tests = suite.is_read_outside_tests(edit.file)
    is_read = read_outside_tests or bool(readers)
    infected = _infected_code(suite, location, covering)
    files = infected.collected_files
    collected = {test for test, file in enumerate(suite.files) if file in files} if files else set()
    tests = infected.tests | infected.through_fixtures | collected | readers
    writers = [writer for writer in suite.writers if writer in tests]
    why_whole_suite = _why_whole_suite(suite, edit.file, location, infected, writers)
    # What a shared fixture makes with a mutant in place would stay in the worker.
    can_swap = location.entry is not None and location.entry not in suite.fixture_hits
    swappable = frozenset(infected.tests - suite.unswappable if can_swap else ())
    # In reverse order the same state is made, often by another test. If that one does not run the
    # mutant, the mutant has no part in the state.
    is_kept = why_whole_suite or (
        writers and not suite.hit_by_backward_writers.isdisjoint(location.sites)
    )
    return MutantPlan(
        edit,
        location,
        frozenset(tests | suite.dependants(tests)),
        writers,
        swappable,
        needs_fresh_run=swappable if is_kept else swappable - (suite.trusted_in_swap - collected),
        why_import=_why_import(suite, edit.file, infected),
        why_whole_suite=why_whole_suite,
        covering=sorted(covering | readers),
        runs_outside_tests=read_outside_tests
        or not suite.hit_outside_tests.isdisjoint(location.sites),
        is_read=is_read,
        differs=None if is_read else _expression_differs(suite, location),
    )


def _infected_code(
    suite: SuiteProfile, location: MutantLocation, covering: set[int]
) -> _InfectedCode:
    marks = [mark for mark in location.marks.values() if mark not in suite.forward.abandoned_marks]
    fixtures = () if suite.fixture_hits.isdisjoint(location.sites) else suite.forward.fixtures
    return _InfectedCode(
        tests=covering.intersection(*(suite.tests_hitting.get(mark, ()) for mark in marks)),
        through_fixtures={
            test
            for first, last, hits in fixtures
            if not hits.isdisjoint(location.sites) and hits.issuperset(marks)
            # The test after the last is the one that tears the fixture down.
            for test in range(first, min(last + 2, len(suite.names)))
        },
        collected_files=_infected_test_files(suite, location.sites, marks),
    )


def _infected_test_files(
    suite: SuiteProfile, sites: list[int], marks: list[int]
) -> set[str] | None:
    """The test files whose collection hits one of the sites and every mark. None is all."""
    by_site = [suite.collected_for.get(site, set()) for site in sites]
    covered = None if None in by_site else set().union(*filter(None, by_site))
    by_mark = (suite.collected_for.get(mark, set()) for mark in marks)
    bounds = [files for files in (covered, *by_mark) if files is not None]
    return set.intersection(*bounds) if bounds else None


def _why_whole_suite(
    suite: SuiteProfile,
    file: str,
    location: MutantLocation,
    infected: _InfectedCode,
    writers: list[int],
) -> str | None:
    if infected.collected_files is None:
        return "it runs as the project is imported"
    if suite.is_read_outside_tests(file):
        return "collection or a shared fixture reads its file"
    if file in suite.order_dependent_reads:
        return "which tests read its file depends on their order"
    has_effect = infected.tests or infected.through_fixtures or infected.at_collection
    if has_effect and not suite.order_dependent_sites.isdisjoint(location.sites):
        return "how often it runs depends on the order of the tests"
    if has_effect and location.entry is None:
        return "it is outside any function, so it runs once"
    if any(suite.forward.tests[writer].writes_shared_values for writer in writers):
        return "one of its tests changes a shared fixture"
    if len(writers) > _MOST_WRITERS_COMPARED:
        return "many of its tests change shared state"
    return None


def _why_import(suite: SuiteProfile, file: str, infected: _InfectedCode) -> str | None:
    if infected.at_collection:
        return "it runs during collection"
    if file in suite.collection.reads:
        return "collection reads its file"
    return None


def _expression_differs(suite: SuiteProfile, location: MutantLocation) -> bool | None:
    if (mark := location.marks.get("expression")) is None:
        return None
    hit = mark in suite.tests_hitting or mark in suite.hit_outside_tests
    return hit or mark in suite.forward.abandoned_marks
