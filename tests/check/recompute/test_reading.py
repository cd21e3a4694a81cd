"""What is recomputed without running anything."""

import shutil

import pytest

from harness import commit, snapshot, write


def disagreements(ran):
    found = ran.report["recomputation"]["disagreements"]
    return [(d["subject"], d["aspect"], d["recorded"], d["derived"]) for d in found]


def changes(ran):
    return {c["file"]: c["change"] for c in ran.report["recomputation"]["changed_inputs"]}


def test_a_moved_tree_agrees_under_the_reports_own_settings(deadload, delivery, record, tmp_path):
    config = (delivery / "deadload.toml").rename(tmp_path / "elsewhere.toml")
    saved = record("audit", delivery, "--config", config)
    config.unlink()
    moved = delivery.rename(tmp_path / "déplacé ici")
    before = snapshot(moved)
    ran = deadload("recompute", saved, moved)
    assert (ran.code, ran.out) == (0, "2 of 2 agree.\n")
    assert snapshot(moved) == before


def test_a_forged_verdict_is_a_changed_verdict_on_the_same_source(deadload, delivery, record):
    def forge(report):
        report["audit"]["cells"][1]["verdict"] = "ND"

    ran = deadload("recompute", record("audit", delivery, tamper=forge), delivery)
    assert ran.code == 1
    assert disagreements(ran) == [
        ("total", "disposition", "1", "0"),
        ("quorum", "verdict", "ND", "L2"),
    ]
    assert ran.out.startswith("1 of 2 agree")
    assert (
        "verdict changed, on the same source\n  audit: quorum: recorded ND, derived L2" in ran.out
    )
    assert not changes(ran)


@pytest.mark.parametrize(
    ("forge", "aspect"),
    [
        (lambda cells: cells.pop(0), "verdict"),
        (lambda cells: cells.append(cells[0]), "verdict"),
        (lambda cells: cells[0].update(refs=9), "refs"),
        (lambda cells: cells[1].update(certainty="low"), "certainty"),
        (lambda cells: cells[1]["evidence"][0].update(line=1), "evidence"),
    ],
)
def test_any_other_forgery_of_a_cell_is_found(deadload, delivery, record, forge, aspect):
    saved = record("audit", delivery, tamper=lambda report: forge(report["audit"]["cells"]))
    ran = deadload("recompute", saved, delivery)
    assert (ran.code, [found[1] for found in disagreements(ran)]) == (1, [aspect])


def test_changed_source_is_no_changed_verdict(deadload, delivery, record):
    saved = record("audit", delivery)
    shifted = "# A comment moves every line.\n" + (delivery / "demo.py").read_text()
    write(delivery, {"demo.py": shifted, "deadload.toml": None, "new.py": "", "run.log": ""})
    ran = deadload("recompute", saved, delivery)
    assert (ran.code, disagreements(ran)) == (1, [])
    assert changes(ran) == {"deadload.toml": "removed", "demo.py": "changed", "new.py": "added"}
    assert ran.out.startswith("2 of 2 agree, and the source has changed in 3 inputs.")


def test_a_verdict_that_changed_with_the_source_says_so(deadload, delivery, record):
    saved = record("audit", delivery)
    write(delivery, {"demo.py": (delivery / "demo.py").read_text().replace("quorum.add", "print")})
    ran = deadload("recompute", saved, delivery)
    assert disagreements(ran) == [("quorum", "verdict", "L2", "UNUSED")]
    assert "verdict changed, with the source" in ran.out


def test_a_report_with_no_cell_agrees(deadload, root, record):
    write(root, {"rates/__init__.py": "RATE = 2\n", "deadload.toml": 'library = ["rates"]'})
    ran = deadload("recompute", record("audit", root), root)
    assert (ran.code, ran.out) == (0, "0 of 0 agree.\n")


def test_a_report_in_the_project_is_not_its_own_input(deadload, delivery):
    for _ in range(2):
        deadload("audit", "--json", "report.json", cwd=delivery, report=False)
    assert deadload("recompute", "report.json", cwd=delivery).code == 0


def test_a_dropped_lint_finding_is_found(deadload, delivery, record):
    assert deadload("recompute", record("lint", delivery), delivery).code == 0
    saved = record("lint", delivery, tamper=lambda report: report["lint"].update(findings=[]))
    [(subject, _, recorded, derived)] = disagreements(deadload("recompute", saved, delivery))
    assert (subject.split()[-1], recorded, derived) == ("test_demo.py::test_hollow", None, "found")


def test_an_older_report_is_not_faulted_for_later_rules(deadload, delivery, record):
    def as_the_first_release(report, kept=("tautology",)):
        found = [one for one in report["lint"]["findings"] if one["rule"] in kept]
        report["lint"].update(findings=found, fake_work=[])
        del report["findings"]

    stub = "def is_seated(seat):\n    return True\n\n\nOPEN = is_seated(1)\n"
    bare = "from demo import meeting\n\n\ndef test_bare():\n    meeting('a')\n"
    write(delivery, {"tally/seats.py": stub, "test_bare.py": bare})
    ran = deadload("recompute", record("lint", delivery, tamper=as_the_first_release), delivery)
    assert (ran.code, disagreements(ran)) == (0, [])
    [left_out] = ran.report["recomputation"]["left_out"]
    assert "stub in tally/seats.py, no-assertion in test_bare.py::test_bare" in left_out["reason"]

    saved = record("lint", delivery, tamper=lambda report: as_the_first_release(report, ()))
    ran = deadload("recompute", saved, delivery)
    assert disagreements(ran) == [
        ("tautology in test_demo.py::test_hollow", "verdict", None, "found")
    ]
    assert "An earlier deadload wrote the report" in ran.out

    saved = record("lint", delivery, tamper=lambda report: report["lint"].update(fake_work=[]))
    assert deadload("recompute", saved, delivery).code == 1


def test_a_change_needs_its_base(deadload, delivery, record):
    base = commit(delivery, {})
    write(delivery, {"test_more.py": "def test_more():\n    pass\n"})
    saved = record("lint", delivery, "--base", base)
    assert deadload("recompute", saved, delivery).out == "2 of 2 agree.\n"
    shutil.rmtree(delivery / ".git")
    ran = deadload("recompute", saved, delivery)
    assert ran.code == 3
    assert f"lint: It judges the change since {base[:10]}, and this tree has no such" in ran.out


def test_a_comparison_is_recomputed_from_its_table(deadload, root, record):
    rows = "task,arm,passed\n1,a,0\n1,b,1\n2,a,1\n2,b,1\n3,a,0\n3,b,1\n"
    write(root, {"runs.csv": rows, ".gitignore": "*.csv", "unrelated.py": ""})
    compare = ("compare", root / "runs.csv", "--baseline", "a")
    assert deadload("recompute", record(*compare), root).out == "1 of 1 agree.\n"
    saved = record(*compare, tamper=lambda report: report["comparison"]["arms"][0].update(p=0.01))
    assert disagreements(deadload("recompute", saved, root)) == [("b", "p", "0.01", "0.5")]


def test_a_reports_paths_lead_nowhere_and_its_text_stays_text(deadload, delivery, record, tmp_path):
    def plant(report):
        digest = report["inputs"]["demo.py"]
        report["inputs"] |= dict.fromkeys(outside, digest)
        report["version"] = "\x1b[2J"

    shutil.copy(delivery / "demo.py", tmp_path / "outside.txt")
    (delivery / "link.txt").symlink_to(tmp_path / "outside.txt")
    outside = ["../outside.txt", str(tmp_path / "outside.txt"), "link.txt", "\0"]
    ran = deadload("recompute", record("audit", delivery, tamper=plant), delivery)
    assert changes(ran) == dict.fromkeys(outside, "removed")
    assert r"deadload \x1b[2J wrote the report" in ran.out


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "Cannot read"),
        (b"", "is no deadload report"),
        (b'{"schema": 1, "audit": {"cel', "is no deadload report"),
        (b"[1]", "is no deadload report"),
        (b'{"schema": 2}', "Upgrade deadload"),
    ],
)
def test_a_file_that_is_no_report_is_wrong_usage(deadload, root, content, message):
    write(root, {} if content is None else {"r.json": content})
    ran = deadload("recompute", "r.json", cwd=root)
    assert ran.code == 2
    assert message in ran.err


def test_the_wrong_folder_is_wrong_usage_and_the_report_is_never_overwritten(
    deadload, delivery, record
):
    saved = record("audit", delivery)
    for arguments, message in {
        (delivery / "tally",): "has none of the files",
        (delivery / "absent",): "is not a folder",
        (delivery, "--json", saved): "would overwrite the report",
    }.items():
        ran = deadload("recompute", saved, *arguments, report=False)
        assert ran.code == 2
        assert message in ran.err
