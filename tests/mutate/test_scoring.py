import pytest
from msgspec.structs import astuple

from deadload.core.model.mutation import Matrix, MutantResult
from deadload.mutate.score import count, interval, matrix, score, scored, tallies

UNSCORED = {"equivalent": 11, "invalid": 13, "ignored": 17, "not_evaluated": 19}


def mutant(status, file="a.py", function=None, killers=()):
    span = {"line": 1, "column": 1, "end_line": 1, "end_column": 2}
    edit = {"id": "m", "operator": "number", "replacement": "2", "killed_by": None}
    return MutantResult(
        status=status, file=file, function=function, killers=killers, **span, **edit
    )


def test_counts_come_in_the_order_of_the_statuses_and_leave_out_zeros():
    found = count(map(mutant, ("ignored", "survived", "killed", "survived")))
    assert list(found.items()) == [("killed", 1), ("survived", 2), ("ignored", 1)]


def test_timeouts_are_detected_and_uncovered_mutants_are_missed():
    counts = {"killed": 5, "timeout": 1, "survived": 3, "no_coverage": 7, **UNSCORED}
    assert scored(counts) == (6, 16)
    assert score(counts) == 0.375
    assert scored({"killed": 2, "survived": 1}) == (2, 3)


def test_nothing_to_score_is_not_a_score_of_zero():
    assert (score(UNSCORED), interval(UNSCORED)) == (None, None)
    assert score({"survived": 1}) == 0


@pytest.mark.parametrize(("killed", "total"), [(81, 263), (15, 148), (1, 29), (2, 3)])
def test_each_end_of_the_interval_is_where_the_score_test_just_rejects(killed, total):
    low, high = interval({"killed": killed, "survived": total - killed})
    z = [(killed / total - p) / (p * (1 - p) / total) ** 0.5 for p in (low, high)]
    assert z == pytest.approx([1.96, -1.96], abs=0.001)


def test_the_interval_of_a_perfect_or_a_zero_score_has_width_and_stays_a_rate():
    # With no success, the upper end is z^2 / (n + z^2).
    assert repr(interval({"survived": 20})) == "(0.0, 0.161125)"
    assert interval({"killed": 20}) == (0.838875, 1)


RESULTS = (
    mutant("killed", "a.py", "f"),
    mutant("survived", "a.py", "g"),
    mutant("ignored", "b.py", "f"),
    mutant("killed", "a.py", "f"),
    mutant("timeout", "a.py", "g"),
)
RUNS = {("a.py", "f"): [True, False, True], ("a.py", None): [True], ("a.py", "g"): [False]}


def test_a_file_sums_its_functions_and_unmeasured_lines_are_not_zero():
    assert [astuple(tally) for tally in tallies(RESULTS, RUNS, by_function=False)] == [
        ("a.py", None, 0.75, {"killed": 2, "timeout": 1, "survived": 1}, 5, 3),
        ("b.py", None, None, {"ignored": 1}, None, None),
    ]


def test_functions_of_one_name_in_two_files_are_tallied_apart():
    assert [astuple(tally) for tally in tallies(RESULTS, RUNS, by_function=True)] == [
        ("a.py", "f", 1, {"killed": 2}, 3, 2),
        ("a.py", "g", 0.5, {"timeout": 1, "survived": 1}, 1, 0),
        ("b.py", "f", None, {"ignored": 1}, None, None),
    ]


def test_a_test_has_a_kill_of_its_own_only_where_it_alone_fails():
    kills = [("echo", "sole"), ("sole",), (), ("twin", "echo", "sole")]
    results = [mutant("killed", killers=killers) for killers in kills]
    assert matrix(results, ["twin", "idle", "sole", "echo", "asleep"]) == Matrix(
        kill_nothing=("idle", "asleep"), no_kill_of_their_own=("twin", "echo")
    )
