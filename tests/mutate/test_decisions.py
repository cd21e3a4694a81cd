"""Which runs the warm engine makes for a mutant, in which order, and what it concludes."""

import pytest

from deadload.mutate.engines.plain import ENDED_PROCESS, OVER_MEMORY, NeedsWholeSuite
from deadload.mutate.mutant import Decision
from harness import write
from situations.warm import ALL, warm_project

LIB = """
    import os, threading
    RATE, NAMES, STACK = 2, [], []
    def early(n):
        return n + 1
    def enrol(name):
        NAMES.append(name.lower())
    def gap(a, b):
        return abs(a - b)
    def sign(n):
        return n > -5
    def count(limit):
        while limit:
            limit -= 2
        return limit
    def render(text):
        STACK.append(text)
        return STACK.pop()
    def risky(size):
        worker = threading.Thread(target=lambda: 6 // size)
        worker.start(), worker.join()
        return b"x" * size
    def unused(a):
        return a * 7 == 1
    def numbers():
        yield 0
        yield 4 + 4
    STREAM = numbers()
    next(STREAM)
"""
TESTS = """
    import os, pathlib, pytest, lib, quoted
    def test_early(): assert lib.early(3) == 4
    def test_enrol(): lib.enrol("Ab")
    def test_a(): assert lib.gap(9, 1) > 0 and lib.early(1)
    def test_b(): assert lib.gap(8, 1) > 0
    def test_c(): assert lib.gap(7, 1) > 0
    def test_gap(): assert lib.gap(7, 2) == 5
    def test_zero(): assert lib.gap(2, 2) == 0
    def test_count(): assert lib.count(4) == 0
    def test_render(): assert lib.render("a") == "a"
    def test_state(): assert not lib.STACK and "AB" not in lib.NAMES
    def test_rate(): assert lib.RATE < 4
    def test_risky(): assert lib.risky(1)
    def test_quoted(): assert "(" + "3" not in pathlib.Path("quoted.py").read_text()
    def test_stream(): assert list(lib.numbers()) == [0, 8]
    @pytest.mark.parametrize("n", range(11))
    def test_sign(n): assert lib.sign(n)
    def test_moody():
        lib.gap(1, 1)
        for due in sorted(pathlib.Path({failures!r}).iterdir())[:1]:
            due.unlink()
            pytest.fail("by chance")
"""
EDITS = [
    INVALID := "return a * 7 => return return a",
    SAME_BYTECODE := "a * 7 => (a * 7)",
    UNCOVERED := "* 7 => * 8",
    WARNS := "7 == 1 => 7 is 1",
    QUOTED := "3 * n => (3 * n)",
    UNINFECTED := "n > => n >=",
    WRONG_GAP := "a - b => a + b",
    SAME_GAP := "abs(a - b) => max(a - b, b - a)",
    WRONG_EARLY := "n + 1 => n + 2",
    WRONG_NAME := "name.lower() => name.upper()",
    SAME_NAME := "name.lower() => format(name.lower())",
    NO_NAME := "name.lower() => name.missing()",
    LEAKS := "STACK.pop() => STACK[-1]",
    SAME_COUNT := "limit -= 2 => limit -= int(1)",
    WRONG_RATE := "2, [] => 4, []",
    SAME_RATE := "2, [] => 3, []",
    BREAKS_IMPORT := "2, [] => 2 // 0, []",
    LIVE_GENERATOR := "4 + 4 => 4 - 4",
    EXITS := 'b"x" * size => os._exit(0)',
    GROWS := 'b"x" * size => b"x" * size * 90_000_000',
    HANGS := 'b"x" * size => any(iter(int, 1))',
    RAISES_IN_A_THREAD := "6 // size => 6 // int(size - 1)",
]
GAP_TESTS = "enrol a b c gap zero moody"
"""Those that run `gap`, after the one writer of the suite."""


@pytest.fixture(scope="module")
def failures(tmp_path_factory):
    """`test_moody` fails once for each file in this folder."""
    return write(tmp_path_factory.mktemp("decisions"), {"failures/0": ""}) / "failures"


@pytest.fixture(scope="module")
def warm(failures):
    (failures / "0").unlink()
    files = {
        "lib.py": LIB,
        "quoted.py": "def triple(n):\n    return 3 * n\n",
        "test_lib.py": TESTS.format(failures=str(failures)),
        "pytest.ini": "[pytest]\nfilterwarnings = error::pytest.PytestWarning",
    }
    root = write(failures.parent / "project", files)
    with warm_project(root, ["lib.py", "quoted.py"], EDITS) as project:
        yield project


def ids(tests):
    return tuple(f"test_lib.py::test_{test}" for test in tests.split())


def killed(route, tests, reason=None):
    return Decision("killed", route, ids(tests), reason)


def survived(route, tests):
    return Decision("survived", route, covered_by=ids(tests), covering=len(ids(tests)))


@pytest.mark.parametrize(
    ("edit", "decision"),
    [
        (INVALID, Decision("invalid", "compile")),
        (SAME_BYTECODE, Decision("equivalent", "compile")),
        (UNCOVERED, Decision("no_coverage", "probe", covering=0)),
    ],
)
def test_compiling_or_the_probes_decide_some_mutants_with_no_run(warm, edit, decision):
    assert (warm.decide(edit), warm.runs) == (decision, [])


def test_a_survivor_names_ten_of_its_tests_and_counts_them_all(warm):
    named = ids(" ".join(f"sign[{n}]" for n in range(10)))
    decision = Decision("survived", "probe", covered_by=named, covering=11, differs=False)
    assert (warm.decide(UNINFECTED), warm.runs) == (decision, [])


def test_the_same_bytecode_is_not_equivalent_for_a_test_that_reads_the_source(warm):
    assert warm.decide(QUOTED) == killed("fork", "quoted")


def test_a_confirmed_failure_in_the_swap_worker_needs_no_fork(warm):
    decision = warm.decide(WRONG_GAP, killers="gap", can_swap=True)
    assert (decision, warm.runs) == (killed("swap", "gap"), [])


@pytest.mark.parametrize(("seconds", "killers"), [({"early": 0.5}, ""), ({"a": 0}, "early")])
def test_a_swap_failure_of_a_test_that_sees_other_state_is_repeated_alone_in_a_fork(
    warm, seconds, killers
):
    decision = warm.decide(WRONG_EARLY, seconds, killers=killers, can_swap=True)
    assert (decision, warm.runs) == (killed("fork", "early"), [("fork", "early")])


def test_a_kill_is_remembered_for_the_next_mutant_of_the_statement(warm):
    assert warm.decide(WRONG_GAP) == killed("fork", "gap")
    assert (warm.runs, warm.recent_killers) == ([("fork", GAP_TESTS)], ["gap"])


def test_a_mutant_survives_its_own_tests_if_they_leave_the_same_state(warm):
    decision = warm.decide(SAME_GAP, {"gap": 100}, has_whole_suite=False)
    assert (decision, warm.runs) == (survived("fork", GAP_TESTS[6:]), [("fork", GAP_TESTS)])


def test_the_last_three_killers_that_can_detect_the_mutant_go_first(warm):
    assert warm.decide(WRONG_GAP, {"moody": 9}, killers="c a b gap") == killed("fork", "gap")
    assert warm.runs == [("fork", "enrol a b c"), ("fork", GAP_TESTS)]
    assert warm.decide(WRONG_GAP, killers="count zero") == killed("fork", "zero")
    assert warm.runs == [("fork", "enrol zero")]


@pytest.mark.parametrize(("others", "first"), [(0.995, GAP_TESTS), (1.01, "enrol gap")])
def test_a_likely_killer_gets_a_fork_only_if_twice_its_time_is_less_than_the_rest(
    warm, others, first
):
    seconds = dict.fromkeys(GAP_TESTS.split(), 0) | {"gap": 1, "a": others + 0.005}
    assert warm.decide(WRONG_GAP, seconds, killers="gap") == killed("fork", "gap")
    assert warm.runs == [("fork", first)]


def test_a_test_that_passed_in_the_swap_worker_is_a_likely_killer_only_after_an_import(warm):
    warm.decide(WRONG_GAP, killers="a zero", can_swap=True)
    assert warm.runs == [("fork", "enrol zero")]
    warm.decide(WRONG_GAP, {"enrol": 50}, killers="a zero", can_swap=True, can_fork=False)
    assert warm.runs == [("import", "enrol a zero")]


def test_no_likely_killer_goes_first_near_a_loop(warm):
    decision = warm.decide(SAME_COUNT, killers="count", can_fork=False)
    assert (decision, warm.runs) == (survived("import", "count"), [("import", "enrol count")])


def test_an_exhaustive_run_names_every_killer_and_tries_none_first(warm):
    decision = warm.decide(WRONG_GAP, killers="zero", exhaustive=True)
    assert (decision, warm.runs) == (killed("fork", "gap zero"), [("fork", GAP_TESTS)])


def test_a_mutant_that_leaves_other_state_meets_the_whole_suite(warm):
    assert warm.decide(LEAKS) == killed("fork", "state")
    assert warm.runs == [("fork", "enrol render"), ("fork", ALL)]


@pytest.mark.parametrize(
    ("edit", "decision", "runs"),
    [
        (SAME_NAME, survived("fork", "enrol"), ["enrol"]),
        (WRONG_NAME, killed("fork", "state"), ["enrol", ALL]),
    ],
)
def test_a_writer_must_leave_what_it_leaves_without_the_mutant(warm, edit, decision, runs):
    assert (warm.decide(edit), warm.runs) == (decision, [("fork", tests) for tests in runs])


@pytest.mark.parametrize(
    ("conditions", "runs"),
    [
        ({"seconds": {"enrol": 25}}, ["enrol", ALL]),
        ({"seconds": {"enrol": 26}}, [ALL]),
        ({"exhaustive": True}, [ALL]),
    ],
)
def test_tests_that_cannot_clear_a_mutant_go_first_if_they_are_half_the_suite_or_less(
    warm, conditions, runs
):
    assert warm.decide(SAME_NAME, has_digests=False, **conditions) == survived("fork", "enrol")
    assert warm.runs == [("fork", tests) for tests in runs]


def test_tests_that_cannot_clear_a_mutant_can_still_kill_it(warm):
    decision = warm.decide(NO_NAME, has_digests=False)
    assert (decision, warm.runs) == (killed("fork", "enrol"), [("fork", "enrol")])


def test_the_state_of_a_writer_is_not_compared_after_an_import(warm):
    decision = warm.decide(SAME_NAME, can_fork=False)
    assert (decision, warm.runs) == (survived("import", "enrol"), [("import", ALL)])


def test_part_of_a_suite_cannot_clear_a_mutant_that_needs_all_of_it(warm):
    with pytest.raises(NeedsWholeSuite):
        warm.decide(SAME_NAME, has_digests=False, has_whole_suite=False)


def test_a_mutant_that_only_the_import_runs_survives_with_no_count_of_tests(warm):
    decision = warm.decide(SAME_RATE)
    assert (decision.status, decision.route, decision.covering) == ("survived", "import", None)
    assert warm.runs == [("import", ALL)]


def test_any_recent_killer_goes_first_for_a_mutant_that_runs_at_import(warm):
    decision = warm.decide(WRONG_RATE, killers="rate")
    assert (decision, warm.runs) == (killed("import", "rate"), [("import", "enrol rate")])


def test_a_mutant_that_warns_as_it_compiles_meets_the_whole_suite_though_no_test_runs_it(warm):
    assert (warm.decide(WARNS).status, warm.runs) == ("no_coverage", [("import", ALL)])


def test_a_mutant_that_cannot_be_swapped_into_a_fork_is_imported(warm):
    assert warm.decide(LIVE_GENERATOR) == killed("import", "stream")
    assert warm.runs == [("fork", "enrol stream"), ("import", "enrol stream")]


def test_a_broken_import_kills_with_its_error_as_the_reason(warm):
    decision = warm.decide(BREAKS_IMPORT)
    assert (decision.status, decision.route, decision.killers) == ("killed", "import", ())
    assert decision.reason.startswith("it breaks an import: ")
    assert "ZeroDivisionError" in decision.reason


@pytest.mark.parametrize(("edit", "reason"), [(EXITS, ENDED_PROCESS), (GROWS, OVER_MEMORY)])
def test_a_run_that_ends_early_kills_with_the_reason(warm, edit, reason):
    decision = warm.decide(edit)
    assert (decision.status, decision.route, decision.reason) == ("killed", "fork", reason)


def test_a_hang_is_a_timeout_of_the_test_that_was_running(warm):
    assert warm.decide(HANGS, cpu=0.4) == Decision("timeout", "fork", ids("risky"))


def test_an_error_that_pytest_may_report_at_exit_is_left_to_the_plain_engine(warm):
    assert warm.decide(RAISES_IN_A_THREAD) is None
    assert warm.runs == [("fork", "enrol risky"), ("fork", ALL)]


def test_a_failure_by_chance_in_the_mutants_own_tests_does_not_kill(warm, failures):
    write(failures, {"0": ""})
    assert warm.decide(SAME_GAP) == survived("fork", GAP_TESTS[6:])
    assert warm.runs == [("fork", GAP_TESTS), ("fork", GAP_TESTS), ("fork", ALL)]


def test_the_whole_suite_runs_again_after_a_failure_by_chance(warm, failures):
    write(failures, {"0": ""})
    assert warm.decide(SAME_NAME, {"enrol": 99}, has_digests=False) == survived("fork", "enrol")
    assert warm.runs == [("fork", ALL)] * 3


def test_a_mutant_is_left_to_the_plain_engine_if_the_suite_fails_without_it(warm, failures):
    write(failures, dict.fromkeys(map(str, range(40)), ""))
    try:
        decision = warm.decide(SAME_NAME, {"enrol": 99}, has_digests=False)
    finally:
        write(failures, dict.fromkeys(due.name for due in failures.iterdir()))
    assert (decision, warm.runs) == (None, [("fork", ALL)])
