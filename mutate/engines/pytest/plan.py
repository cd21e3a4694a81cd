"""The plan for one mutant: which tests can detect it, and which routes are exact for it.

A plan is made from the baseline alone. Nothing here runs a test.
"""

from dataclasses import dataclass
from typing import NamedTuple

from .inside.messages import MutantEdit, MutantLocation
from .suite import SuiteProfile


@dataclass(frozen=True)
class MutantPlan:
    edit: MutantEdit
    location: MutantLocation
    tests: frozenset[int]
    """The tests that could detect the mutant by themselves."""
    swappable: frozenset[int]
    """Those of them whose result in a swap worker is their result in the suite."""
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


class _InfectedCode(NamedTuple):
    """Where the mutant runs, and the infection checks did not show that it changes nothing."""

    tests: set[int]
    in_shared_fixture: bool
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
    tests = frozenset(infected.tests | readers)
    first_writer = next((writer for writer in suite.writers if writer in tests), None)
    why_kept = _why_result_is_kept(suite, location, infected)
    can_swap = not why_kept and not read_outside_tests
    return MutantPlan(
        edit,
        location,
        tests,
        swappable=_swappable_tests(suite, infected, first_writer) if can_swap else frozenset(),
        why_import=_why_import(suite, edit.file, infected),
        why_whole_suite=why_kept or _why_others_see_it(suite, edit.file, tests, first_writer),
        covering=sorted(covering | readers),
        runs_outside_tests=read_outside_tests
        or not suite.hit_outside_tests.isdisjoint(location.sites),
        is_read=is_read,
        differs=None if is_read else _expression_differs(suite, location),
    )


def _infected_code(
    suite: SuiteProfile, location: MutantLocation, covering: set[int]
) -> _InfectedCode:
    """Any one check that finds no difference clears a test, so an infected one has every mark."""
    marks = [mark for mark in location.marks.values() if mark not in suite.forward.abandoned_marks]
    fixtures = suite.forward.fixture_hits
    return _InfectedCode(
        tests=covering.intersection(*(suite.tests_hitting.get(mark, ()) for mark in marks)),
        in_shared_fixture=not fixtures.isdisjoint(location.sites) and fixtures.issuperset(marks),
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


def _why_result_is_kept(
    suite: SuiteProfile, location: MutantLocation, infected: _InfectedCode
) -> str | None:
    """Why a result of the mutated code may outlive a test. A swap would not recompute it."""
    if infected.in_shared_fixture:
        return "a shared fixture runs it"
    has_effect = infected.tests or infected.at_collection
    if has_effect and not suite.order_dependent_sites.isdisjoint(location.sites):
        return "how often it runs depends on the order of the tests"
    if infected.tests and location.entry is None:
        return "it is outside any function, so it runs once"
    if infected.tests and location.entry in suite.forward.fixture_hits:
        return "a shared fixture calls the function around it"
    return None


def _why_others_see_it(
    suite: SuiteProfile, file: str, tests: frozenset[int], first_writer: int | None
) -> str | None:
    if suite.is_read_outside_tests(file):
        return "collection or a shared fixture reads its file"
    if first_writer is not None:
        return "one of its tests changes shared state"
    dependent = suite.order_dependent_tests
    if tests and dependent and min(tests) <= max(dependent):
        return "one of its tests comes before a test that depends on order"
    return None


def _why_import(suite: SuiteProfile, file: str, infected: _InfectedCode) -> str | None:
    if infected.at_collection:
        return "it runs during collection"
    if file in suite.collection.reads:
        return "collection reads its file"
    return None


def _swappable_tests(
    suite: SuiteProfile, infected: _InfectedCode, first_writer: int | None
) -> frozenset[int]:
    """A swap worker collected the suite and ran the writers unmutated. So it cannot run a test
    whose collection the mutant alters, or one that follows a writer which the mutant infects."""
    if infected.collected_files is None:
        return frozenset()
    tests = infected.tests & suite.stages.keys()
    if first_writer is not None:
        tests = {test for test in tests if test < first_writer}
    if infected.collected_files:
        tests = {test for test in tests if suite.files[test] not in infected.collected_files}
    return frozenset(tests)


def _expression_differs(suite: SuiteProfile, location: MutantLocation) -> bool | None:
    if (mark := location.marks.get("expression")) is None:
        return None
    hit = mark in suite.tests_hitting or mark in suite.hit_outside_tests
    return hit or mark in suite.forward.abandoned_marks
