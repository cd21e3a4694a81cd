"""What is recomputed with --run."""

import pytest

from harness import commit, write

FEES = {
    "fees.py": "def fee(n):\n    return n + 2\n\ndef unused():\n    return 7\n",
    "test_fees.py": "from fees import fee\n\ndef test_fee():\n    assert fee(1) == 3\n",
}


@pytest.fixture
def rerun(deadload):
    def rerun(saved, project):
        ran = deadload("recompute", saved, project, "--run", "--jobs", "1")
        return ran, ran.report["recomputation"]

    return rerun


def test_the_reports_command_runs_only_when_asked(deadload, rerun, root, record, tmp_path):
    def plant(report):
        report["settings"]["test"] = f"touch {tmp_path / 'ran'}"

    saved = record("mutate", write(root, FEES), "--jobs", "1", tamper=plant)
    ran = deadload("recompute", saved, root)
    assert ran.code == 3
    assert "mutation: Add --run if you trust the report and the project. It runs: touch" in ran.out
    assert not (tmp_path / "ran").exists()
    ran, section = rerun(saved, root)
    assert (tmp_path / "ran").exists()
    assert (ran.code, section["verdicts"], section["left_out"][0]["attempted"]) == (3, None, True)


def test_only_a_mutants_status_must_be_the_same(rerun, root, record):
    def forge(report):
        mutants = report["mutation"]["mutants"]
        for mutant in mutants:
            mutant["killed_by"] = "another test"
            if mutant["function"] == "unused":
                mutant["status"] = "equivalent"
        assert mutants[0]["status"] == "killed"
        mutants[0]["status"] = "survived"
        report["mutation"]["score"] = 0.99
        forged.extend(mutants)

    forged = []
    ran, section = rerun(record("mutate", write(root, FEES), "--jobs", "1", tamper=forge), root)
    assert (ran.code, section["agreeing"], section["verdicts"]) == (1, len(forged) - 1, len(forged))
    assert [(d["subject"], d["aspect"]) for d in section["disagreements"]] == [
        ("total", "counts"),
        ("total", "score"),
        (f"mutant {forged[0]['id']} in fees.py", "verdict"),
    ]


def test_a_sample_is_recomputed_on_the_same_mutants(rerun, root, record, tmp_path):
    def sample(report):
        section = report["mutation"]
        taken, *rest = section["mutants"]
        for mutant in rest:
            mutant.update(status="not_evaluated", route=None)
        section["sample"] = {"seed": 0, "taken": 1, "of": 1 + len(rest), "interval": None}
        section.update(counts={taken["status"]: 1, "not_evaluated": len(rest)}, score=1)
        (tmp_path / "seen").write_text("")

    log = f"def test_log():\n    print(unused(), file=open({str(tmp_path / 'seen')!r}, 'a'))\n"
    write(root, FEES | {"test_log.py": f"from fees import unused\n{log}"})
    ran, _ = rerun(record("mutate", root, "--jobs", "1", tamper=sample), root)
    assert (ran.code, ran.out) == (0, "1 of 1 agree.\n")
    assert set((tmp_path / "seen").read_text().split()) == {"7"}


def test_only_the_functions_that_were_emptied_are_emptied_again(rerun, root, record):
    saved = record("ablate", write(root, FEES), "--each", "--only", "fee", "--jobs", "1")
    assert rerun(saved, root)[0].out == "1 of 1 agree.\n"


def test_relevance_is_judged_against_the_recorded_base(rerun, root, record):
    def forge(report):
        report["relevance"]["tests"][0]["verdict"] = "irrelevant"

    base = commit(
        root, FEES | {"fees.py": FEES["fees.py"].replace("+ 2", "+ 1"), "test_fees.py": ""}
    )
    saved = record("relevance", write(root, FEES), "--base", base, "--jobs", "1", tamper=forge)
    commit(root, {})
    ran, _ = rerun(saved, root)
    assert ran.code == 1
    assert "test_fees.py::test_fee: recorded irrelevant, derived relevant" in ran.out
