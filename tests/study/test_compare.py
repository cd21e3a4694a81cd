import csv
import io
import json
from xml.etree import ElementTree

import pytest

from deadload.core.errors import UsageError
from deadload.study.sheets.writing import to_csv
from deadload.study.statistics.compare import compare
from harness import deadload

TABLE = """task,arm,passed,cost
a,plain,0,0.25
a,plain,1,0.25
a,told,1,0.5
b,plain,0,0.25
b,told,1,1.5
c,plain,1,0.25
c,told,1,0.5
d,plain,1,0.5
d,told,0,0.5
d,told,1,0.75
"""
SEMICOLONS = TABLE.replace(",", ";").replace(".", ",")


@pytest.fixture
def compared(tmp_path):
    def run(content, baseline="plain", **options):
        path = tmp_path / "runs.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return compare(path, baseline, **options).comparison

    return run


def test_the_task_is_the_unit(compared):
    section = compared(TABLE)
    (told,) = section.arms
    assert (told.difference, told.better, told.same, told.worse) == (0.25, 2, 1, 1)
    assert (section.baseline.mean, told.mean) == (0.625, 0.875)
    assert (section.baseline.cost_per_correct, told.cost_per_correct) == (0.5, 0.9375)
    assert (section.alternative, told.p) == ("two-sided", 0.75)
    assert compared(TABLE, alternative="greater").arms[0].p == 0.375


def test_what_was_not_evaluated_is_counted_apart(compared):
    table = TABLE.replace("\n", ",\n").replace("cost,", "cost,valid")
    table += "a,told,,9\nb,told,0,9,false\nc,told,not_evaluated,9\ne,told,NA,9\ne,plain,1,0.5\n"
    (told,) = compared(table).arms
    assert (told.runs, told.not_evaluated, told.tasks, told.unpaired) == (5, 4, 4, ("e",))
    assert (told.difference, told.cost_per_correct) == (0.25, 0.9375)


def test_a_run_with_no_cost_is_not_free(compared):
    assert compared(TABLE.replace("b,told,1,1.5", "b,told,1,")).arms[0].cost_per_correct is None


def test_an_arm_with_no_pair_has_no_figure_and_no_share_in_holm(compared):
    section = compared(TABLE + "z,lone,1,1\n")
    assert [(arm.difference, arm.p_holm) for arm in section.arms] == [(0.25, 0.75), (None, None)]
    assert section.is_incomplete()


@pytest.mark.parametrize(
    "saved",
    [
        SEMICOLONS,
        "sep=;\r\n" + SEMICOLONS.replace("\n", "\r\n"),
        TABLE.replace(",", "\t").encode("utf-16"),
        TABLE.encode("utf-8-sig"),
        ("Résultats, März\n\n" + TABLE).encode("cp1252"),
        TABLE.replace("\n", "\r"),
        TABLE.replace("\nb", "\n,,,\n\nb"),
        TABLE.replace(",1,", ",TRUE,").replace(",0,", ",no,"),
        TABLE.replace("task,arm,passed,cost", " Task , ARM,Passed,Cost (USD)"),
        TABLE.replace("b,told", "B, Told "),
        TABLE.replace("c,plain", "task,arm,passed,cost\nc,plain"),
        TABLE.replace(",0.", ",$0.").replace("1.5", "$1.50"),
        TABLE.replace("1.5", '"1.5"').replace("0.75", "7.5E-01"),
        SEMICOLONS.replace("1,5", "1,500"),
    ],
)
def test_it_reads_a_table_as_spreadsheets_save_it(compared, saved):
    assert compared(saved) == compared(TABLE)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no row of headings"),
        ("task,arm,passed\n", "no rows"),
        (TABLE.replace("passed", "pased"), "no column 'passed', only task, arm, pased, cost"),
        (TABLE.replace("cost", "Passed"), "line 1: two columns are 'passed'"),
        (TABLE.replace("plain", "plane"), "no arm 'plain'. Did you mean 'plane'"),
        (TABLE.replace("told", "plain"), "only the arm"),
        (TABLE.replace("b,told,1", "b,told,3"), "line 6: 'passed' is 3"),
        (TABLE.replace("b,told,1", "b,told,maybe"), "line 6: 'passed' is 'maybe'"),
        (TABLE.replace("1.5", "1,5"), "line 6: it has 5 cells under 4"),
        (TABLE.replace("1.5", '"1,5"'), "line 6: .* other decimal mark"),
        (TABLE.replace("1.5", '"1.5'), "line 6: a quote is never closed"),
        (TABLE.replace("1.5", "€1.5").replace("0.75", "$0.75"), "mixes"),
        (TABLE + "Total,,7,5.25\n", "line 12: 'arm' is empty"),
        ('task,arm,passed,cost\na,plain,1,"1,250"\n', "line 2: .* decimal or thousands"),
        ("task;arm;passed;cost\na;plain;1;1.250\n", "line 2: .* decimal or thousands"),
        ("task,arm,run,passed\na,x,1,1\nA,x,1,0\n", "line 3: run 1 of a in x is also at"),
        (b"PK\x03\x04", "Save its table as CSV"),
    ],
)
def test_it_names_what_it_cannot_read(compared, content, message):
    with pytest.raises(UsageError, match=message):
        compared(content)


def test_no_cell_is_a_formula_and_names_come_back(compared):
    rows = [
        ("task", "arm", "passed"),
        ("@t", "=1+1", True),
        ("@t", "-x", False),
        ("a;=b", "-x", -0.0),
    ]
    written = to_csv(rows)
    cells = list(csv.reader(io.StringIO(written.decode("utf-8-sig"))))
    assert cells[1:] == [
        ["'@t", "'=1+1", "true"],
        ["'@t", "'-x", "false"],
        ["a;'=b", "'-x", "-0.0"],
    ]
    assert [(arm.arm, arm.difference) for arm in compared(written, "-x").arms] == [("=1+1", 1)]


def test_the_command_says_which_test_it_made_and_draws_the_plot(tmp_path):
    (tmp_path / "runs.csv").write_text(TABLE.replace("told", "<b>[red]"))
    options = ("--baseline", "PLAIN", "--measure", "Cost", "--plot", "forest.svg")
    ran = deadload("compare", "runs.csv", *options, cwd=tmp_path, env={"PYTHONIOENCODING": "ascii"})
    assert ran.code == 0
    assert "p is two-sided" in ran.out
    assert "<b>[red]" in ran.out
    assert ran.report["comparison"]["arms"][0]["difference"] == 0.46875
    plot = ElementTree.parse(tmp_path / "forest.svg")
    assert "<b>[red]" in [text.text for text in plot.findall("{*}text")]
    bar = plot.find("{*}path[@stroke='#000']").get("d").removeprefix("M")
    low, high = float(bar.split()[0]), float(bar.partition("H")[2])
    assert low < float(plot.find("{*}circle").get("cx")) < high


def test_chosen_pairs_are_one_holm_family(tmp_path):
    passes = {"none": "0000000", "told": "1111110", "gate": "1111111", "idle": "0000001"}
    rows = [f"{task},{arm},{one}" for arm, all in passes.items() for task, one in enumerate(all)]
    (tmp_path / "runs.csv").write_text("\n".join(["task,arm,passed", *rows]))
    pairs = ("--pair", "told", "none", "--pair", "GATE", "told", "--pair", "gate", "none")
    options = ("--alternative", "greater", "--plot", "forest.svg")
    ran = deadload("compare", "runs.csv", *pairs, *options, cwd=tmp_path)
    arms = ran.report["comparison"]["arms"]
    assert [(a["arm"], a["against"]["arm"], a["better"], a["p"], a["p_holm"]) for a in arms] == [
        ("told", "none", 6, 1 / 64, 2 / 64),
        ("gate", "told", 1, 1 / 2, 1 / 2),
        ("gate", "none", 7, 1 / 128, 3 / 128),
    ]
    assert "gate vs told" in ran.out
    assert "gate vs told" in (tmp_path / "forest.svg").read_text()

    saved = tmp_path / "report.json"
    saved.write_text(json.dumps(ran.report))
    assert deadload("recompute", saved, tmp_path).report["recomputation"]["agreeing"] == 3
    arms[2]["p_holm"] = arms[2]["p"]
    saved.write_text(json.dumps(ran.report))
    (found,) = deadload("recompute", saved, tmp_path).report["recomputation"]["disagreements"]
    assert (found["subject"], found["aspect"]) == ("gate vs none", "p_holm")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "either --baseline"),
        ("--baseline plain --pair told plain", "either --baseline"),
        ("--pair told tolt", "Did you mean 'told'"),
        ("--pair told Told", "paired with itself"),
        ("--pair told plain --pair Told plain", "given twice"),
    ],
)
def test_pairs_that_make_no_family_are_refused(tmp_path, options, message):
    (tmp_path / "runs.csv").write_text(TABLE)
    ran = deadload("compare", "runs.csv", *options.split(), cwd=tmp_path)
    assert (ran.code, message in ran.err) == (2, True)
