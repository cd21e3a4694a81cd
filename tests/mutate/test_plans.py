"""The plan for a mutant, as a function of what the baseline recorded. No test is run here."""

import pytest

from deadload.core.project import open_project
from deadload.mutate.engines.python.inside.messages import (
    CollectionRecord,
    FixtureSpan,
    MutantEdit,
    MutantLocation,
    RecordedSuite,
    RecordedTest,
)
from deadload.mutate.engines.python.plan import plan_for
from deadload.mutate.engines.python.suite import SuiteProfile

ENTRY, SITE, OTHER_SITE, MARK = 20, 21, 22, 30
EDIT = MutantEdit("lib.py", 5, 6, "-")
CHECKED = {"expression": MARK}
WRITES = {"writes_globals": True}
READS = {"reads": {"lib.py"}}


def ran(*sites, **facts):
    """A test that passed, and that ran each of these sites once."""
    plain = RecordedTest(True, False, 1.0, dict.fromkeys(sites, 1), *[False] * 5, set())
    return plain._replace(**facts)


@pytest.fixture
def profile(root):
    """The first two tests are in test_a.py, and the others in test_b.py."""

    def make(tests, backward=None, at_import=(), by_file=(), collection_reads=(), **facts):
        names = [f"test_{'a' if at < 2 else 'b'}.py::test_{at}" for at in range(len(tests))]
        collection = CollectionRecord(
            set(at_import), dict(by_file), set(collection_reads), False, {}, False, {}
        )
        forward = RecordedSuite(tests, [], set(), True, None, 0, set(), 0, [])._replace(**facts)
        reverse = forward._replace(tests=backward or tests)
        return SuiteProfile(open_project(root), names, collection, forward, reverse)

    return make


@pytest.fixture
def plan(profile):
    def make(tests, sites=(SITE,), entry=ENTRY, marks=(), **facts):
        location = MutantLocation(list(sites), entry, dict(marks), False)
        return plan_for(profile(tests, **facts), EDIT, location)

    return make


def test_an_ordinary_mutant_meets_the_tests_of_its_statement_on_any_route(plan):
    made = plan([ran(OTHER_SITE), ran(SITE), ran(), ran(SITE, OTHER_SITE)])
    assert vars(made) == {
        "edit": EDIT,
        "location": MutantLocation([SITE], ENTRY, {}, False),
        "tests": {1, 3},
        "writers": [],
        "swappable": {1, 3},
        "needs_fresh_run": set(),
        "why_import": None,
        "why_whole_suite": None,
        "covering": [1, 3],
        "runs_outside_tests": False,
        "is_read": False,
        "differs": None,
    }


def test_a_mutant_with_two_sites_meets_the_tests_of_either(plan):
    assert plan([ran(OTHER_SITE), ran(), ran(SITE)], sites=[SITE, OTHER_SITE]).tests == {0, 2}


def test_a_test_that_is_not_infected_covers_the_mutant_but_is_not_run(plan):
    made = plan([ran(SITE), ran(SITE, MARK), ran(MARK)], marks=CHECKED)
    assert (made.tests, made.swappable, made.covering) == ({1}, {1}, [0, 1])


def test_an_abandoned_infection_check_excuses_no_test(plan):
    made = plan([ran(SITE), ran(), ran(SITE)], marks=CHECKED, abandoned_marks={MARK})
    assert made.tests == {0, 2}


@pytest.mark.parametrize(
    ("hits", "facts", "differs"),
    [
        ((SITE,), {}, False),
        ((SITE, MARK), {}, True),
        ((SITE,), {"at_import": {MARK}}, True),
        ((SITE,), {"abandoned_marks": {MARK}}, True),
        ((SITE, MARK), {"collection_reads": {"lib.py"}}, None),
        ((SITE, MARK), {"marks": {"default": MARK}}, None),
    ],
)
def test_an_expression_differs_unless_its_check_shows_otherwise(plan, hits, facts, differs):
    assert plan([ran(*hits)], **{"marks": CHECKED, **facts}).differs is differs


def test_a_test_that_reads_the_file_is_run_but_never_in_a_swap_worker(plan):
    tests = [ran(**READS), ran(SITE), ran(SITE, **READS), ran(reads={"other.py"})]
    made = plan(tests)
    assert (made.tests, made.swappable, made.covering) == ({0, 1, 2}, {1}, [0, 1, 2])
    assert (made.is_read, made.runs_outside_tests, made.why_whole_suite) == (True, False, None)


def test_a_test_that_fails_in_reverse_order_runs_after_a_mutant_in_an_earlier_one(plan):
    backward = [ran(passed=False), ran(SITE), ran(passed=False), ran(SITE, passed=False), ran()]
    made = plan([ran(), ran(SITE), ran(), ran(SITE), ran()], backward=backward)
    assert (made.tests, made.swappable, made.needs_fresh_run) == ({1, 2, 3}, {1, 3}, {3})


@pytest.mark.parametrize(
    ("span", "tests"),
    [
        (FixtureSpan(1, 2, {SITE, MARK}), {1, 2, 3}),
        (FixtureSpan(3, 4, {SITE, MARK, OTHER_SITE}), {3, 4}),
        (FixtureSpan(1, 2, {SITE}), set()),
        (FixtureSpan(1, 2, {MARK}), set()),
    ],
)
def test_an_infected_shared_fixture_brings_its_tests_and_the_next_one(plan, span, tests):
    uninfected = FixtureSpan(0, 0, {SITE})
    made = plan([ran()] * 5, marks=CHECKED, fixtures=[uninfected, span])
    assert (made.tests, made.covering, made.runs_outside_tests) == (tests, [], True)


def test_a_test_infected_in_several_ways_is_still_run(plan):
    tests = [ran(SITE), ran(**READS), ran(SITE, **READS), ran(), ran(), ran()]
    made = plan(tests, by_file={"test_a.py": {SITE}}, fixtures=[FixtureSpan(0, 2, {SITE})])
    assert made.tests == {0, 1, 2, 3}


def test_a_function_that_a_shared_fixture_enters_is_never_swapped(plan):
    made = plan([ran(SITE), ran()], fixtures=[FixtureSpan(1, 1, {ENTRY})])
    assert (made.tests, made.swappable, made.runs_outside_tests) == ({0}, set(), False)


def test_code_outside_any_function_is_never_swapped(plan):
    assert plan([ran(SITE)], entry=None).swappable == set()


def test_a_mutant_that_runs_as_one_file_is_collected_meets_all_tests_of_that_file(plan):
    by_file = {"test_a.py": {SITE}, "test_b.py": {OTHER_SITE}}
    made = plan([ran(), ran(SITE), ran(SITE), ran()], by_file=by_file)
    assert (made.tests, made.swappable, made.needs_fresh_run) == ({0, 1, 2}, {1, 2}, {1})
    assert (made.why_import, made.why_whole_suite) == ("it runs during collection", None)
    assert made.runs_outside_tests


@pytest.mark.parametrize(
    ("at_import", "by_file", "tests"),
    [
        ((), {"test_a.py": {SITE}, "test_b.py": {SITE, MARK}}, {2}),
        ({SITE}, {"test_a.py": {MARK}}, {0, 1}),
        ({MARK}, {"test_b.py": {SITE}}, {2}),
        ({SITE}, {}, set()),
        ((), {"test_a.py": {SITE}, "test_b.py": {MARK}}, set()),
    ],
)
def test_only_a_file_whose_collection_is_infected_needs_an_import(plan, at_import, by_file, tests):
    made = plan([ran()] * 3, marks=CHECKED, at_import=at_import, by_file=by_file)
    assert (made.tests, bool(made.why_import), made.why_whole_suite) == (tests, bool(tests), None)


@pytest.mark.parametrize(
    ("facts", "why_whole_suite", "why_import"),
    [
        ({"at_import": {SITE}}, "it runs as the project is imported", "it runs during collection"),
        (
            {"collection_reads": {"lib.py"}},
            "collection or a shared fixture reads its file",
            "collection reads its file",
        ),
        ({"fixture_reads": {"lib.py"}}, "collection or a shared fixture reads its file", None),
    ],
)
def test_a_use_outside_the_tests_needs_the_whole_suite(plan, facts, why_whole_suite, why_import):
    made = plan([ran(), ran(SITE)], **facts)
    assert (made.why_whole_suite, made.why_import) == (why_whole_suite, why_import)
    assert (made.needs_fresh_run, made.runs_outside_tests) == ({1}, True)
    assert made.is_read is ("at_import" not in facts)


def test_a_file_that_is_read_in_one_order_only_needs_the_whole_suite(plan):
    made = plan([ran(**READS), ran()], backward=[ran(), ran(**READS)])
    assert made.why_whole_suite == "which tests read its file depends on their order"


EFFECTS = [
    ((SITE, MARK), {}, True),
    ((SITE,), {"fixtures": [FixtureSpan(0, 0, {SITE, MARK})]}, True),
    ((SITE,), {"by_file": {"test_a.py": {SITE, MARK}}}, True),
    ((SITE,), {}, False),
]


@pytest.mark.parametrize(("hits", "facts", "infects"), EFFECTS)
def test_a_cached_statement_needs_the_whole_suite_if_it_infects(plan, hits, facts, infects):
    made = plan([ran(*hits), ran()], backward=[ran(), ran(*hits)], marks=CHECKED, **facts)
    why = "how often it runs depends on the order of the tests"
    assert made.why_whole_suite == (why if infects else None)


@pytest.mark.parametrize(("hits", "facts", "infects"), EFFECTS)
def test_a_top_level_statement_needs_the_whole_suite_if_it_infects(plan, hits, facts, infects):
    made = plan([ran(*hits), ran()], entry=None, marks=CHECKED, **facts)
    why = "it is outside any function, so it runs once"
    assert made.why_whole_suite == (why if infects else None)


def test_a_change_to_a_shared_fixture_matters_only_in_one_of_the_mutants_tests(plan):
    tests = [ran(SITE, **WRITES), ran(OTHER_SITE, writes_shared_values=True)]
    assert plan(tests).why_whole_suite is None
    why = plan(tests, sites=[SITE, OTHER_SITE]).why_whole_suite
    assert why == "one of its tests changes a shared fixture"


@pytest.mark.parametrize(
    ("count", "why"), [(8, None), (9, "many of its tests change shared state")]
)
def test_the_state_of_at_most_eight_writers_is_compared(plan, count, why):
    made = plan([ran(**WRITES), *[ran(SITE, **WRITES)] * count, ran(SITE)])
    assert (made.writers, made.why_whole_suite) == (list(range(1, count + 1)), why)


@pytest.mark.parametrize(
    ("first", "first_in_reverse", "last_in_reverse", "needs_fresh_run"),
    [
        (ran(SITE, **WRITES), ran(SITE, **WRITES), ran(), {0, 1}),
        (ran(SITE, **WRITES), ran(SITE), ran(**WRITES), {0}),
        (ran(**WRITES), ran(), ran(SITE, **WRITES), {2}),
    ],
)
def test_a_swap_is_not_trusted_if_the_mutant_makes_state_in_both_orders(
    plan, first, first_in_reverse, last_in_reverse, needs_fresh_run
):
    made = plan([first, ran(SITE), ran()], backward=[first_in_reverse, ran(SITE), last_in_reverse])
    assert made.needs_fresh_run == needs_fresh_run


@pytest.mark.parametrize(("entry", "seconds"), [(ENTRY, 5), (None, 7)])
def test_surviving_takes_the_time_of_the_tests_that_must_pass(profile, entry, seconds):
    suite = profile([ran(SITE, seconds=1), ran(seconds=2), ran(SITE, seconds=4)])
    made = plan_for(suite, EDIT, MutantLocation([SITE], entry, {}, False))
    assert made.seconds_to_survive(suite) == seconds
