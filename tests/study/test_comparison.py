import hashlib
from fractions import Fraction

import pytest
from msgspec.structs import asdict

from deadload.core.errors import UsageError
from deadload.study.statistics import paired
from deadload.study.statistics.compare import compare

SCORES = """task,arm,score
a,base,1
b,base,4
c,base,2
d,base,7
e,base,3
gone,base,1
a,new,2
a,new,6
b,new,4
c,new,1.5
d,new,8
e,new,3.5
extra,new,5
"""


@pytest.fixture
def table(tmp_path):
    def write(text):
        (path := tmp_path / "runs.csv").write_text(text)
        return path

    return write


def test_an_arm_is_set_against_the_baseline_task_by_task(table):
    section = compare(table(SCORES), " BASE ", "Score", seed=3).comparison
    differences = [Fraction(halves, 2) for halves in (6, 0, -1, 2, 1)]
    assert asdict(section.arms[0]) == {
        "arm": "new",
        "runs": 7,
        "not_evaluated": 0,
        "mean": 26 / 6,
        "cost_per_correct": None,
        "against": None,
        "tasks": 5,
        "unpaired": ("extra", "gone"),
        "better": 3,
        "same": 1,
        "worse": 1,
        # Of the 16 ways to sign 3, 1, 0.5 and 0.5, three reach 4 and three reach -4.
        "difference": 0.8,
        "p": 6 / 16,
        "p_holm": 6 / 16,
        "exact": True,
        "interval": paired.bootstrap_interval(differences, 3),
    }
    assert (section.baseline.arm, section.baseline.mean) == ("base", 3)
    assert (section.measure, section.alternative, section.seed) == ("score", "two-sided", 3)
    assert section.state == "evaluated"


def test_the_one_sided_test_has_one_tail(table):
    section = compare(table(SCORES), "base", "score", "greater").comparison
    assert (section.arms[0].p, section.alternative, section.seed) == (3 / 16, "greater", 0)


def test_the_report_has_the_digest_of_its_table(table):
    report = compare(table(SCORES), "base", "score")
    assert report.command == "compare"
    assert report.inputs == {"runs.csv": hashlib.sha256(SCORES.encode()).hexdigest()}


@pytest.mark.parametrize(("value", "is_rate"), [(0, True), (1, True), (-0.1, False), (1.1, False)])
def test_a_rate_lies_between_zero_and_one(table, value, is_rate):
    path = table(f"task,arm,score\na,base,0.5\na,new,{value}\nb,new,\n")
    assert compare(path, "base", "score").comparison.is_rate is is_rate


def test_holm_is_over_the_arms_that_have_a_pair_and_one_task_gives_no_interval(table):
    rows = [f"{task},base,no" for task in "abcd"] + ["z,alone,yes", "a,one,yes"]
    rows += [f"{task},all,yes" for task in "abcd"] + ["a,two,yes", "b,two,yes"]
    section = compare(table("\n".join(["task,arm,passed", *rows])), "base").comparison
    assert [(arm.arm, arm.p, arm.p_holm, arm.interval) for arm in section.arms] == [
        ("alone", None, None, None),
        ("one", 1, 1, None),
        ("all", 1 / 8, 3 / 8, (1, 1)),
        ("two", 1 / 2, 1, (1, 1)),
    ]
    assert section.state == "evaluated"


def test_an_invalid_run_is_neither_a_failure_nor_a_cost(table):
    text = """task,arm,passed,valid,cost
        a,base,yes,yes,1
        a,base,no,yes,2
        b,base,yes,,4
        b,base,no,no,100
        a,unpriced,yes,yes,1
        b,unpriced,no,yes,
        a,hopeless,no,yes,1
        a,void,yes,no,1
    """
    section = compare(table(text), "base").comparison
    assert [
        (arm.runs, arm.not_evaluated, arm.mean, arm.cost_per_correct)
        for arm in (section.baseline, *section.arms)
    ] == [(3, 1, 0.75, 3.5), (2, 0, 0.5, None), (1, 0, 0, None), (0, 1, None, None)]


def test_arms_with_no_task_in_common_are_not_evaluated(table):
    section = compare(table("task,arm,passed\na,base,yes\nb,new,no\n"), "base").comparison
    assert section.state == "not_evaluated"
    assert section.reason.startswith("No task has 'passed' in both base and another arm.")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a,bass,yes\na,new,no", r"runs.csv has no arm 'base'.*bass"),
        ("a,base,yes\nb,base,no", r"runs.csv has only the arm 'base'"),
    ],
)
def test_a_comparison_needs_the_baseline_and_another_arm(table, rows, message):
    with pytest.raises(UsageError, match=message):
        compare(table(f"task,arm,passed\n{rows}\n"), "base")


def test_a_task_is_the_same_only_where_nothing_differs(table):
    path = table("task,arm,passed\na,base,no\nb,base,no\nc,base,no\na,new,no\nb,new,no\nc,new,yes")
    arm = compare(path, "base").comparison.arms[0]
    assert (arm.better, arm.same, arm.worse) == (1, 2, 0)


NUMBERED = "task,arm,run,passed\na,base,1,yes\na,base,2,no\nb,base,1,no\na,new,1,no\n"


def test_runs_are_numbered_within_a_task_and_an_arm(table):
    section = compare(table(NUMBERED), "base").comparison
    assert (section.baseline.runs, section.arms[0].runs) == (3, 1)


def test_a_run_that_is_listed_twice_is_not_counted_twice(table):
    path = table(f"{NUMBERED}a,base,2.0,no\n")
    with pytest.raises(UsageError) as refusal:
        compare(path, "base")
    assert str(refusal.value) == (
        f"{path}, line 6: run 2 of a in base is also at {path}, line 3. "
        "Delete one, or give each its own number."
    )


@pytest.mark.parametrize("column", ["run", "valid", "passed", "cost"])
def test_two_columns_of_one_meaning_are_refused(table, column):
    path = table(f"task,arm,score,{column},{column}\na,base,1,1,0\na,new,0,1,0\n")
    with pytest.raises(UsageError, match=f"two columns are '{column}'"):
        compare(path, "base", "score")
