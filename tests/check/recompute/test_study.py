import shutil

import pytest

from harness import write


@pytest.fixture
def study(delivery, tmp_path):
    """The root of a study of two runs, and the arguments that judge them."""
    for name in ("a", "b"):
        shutil.copytree(delivery, tmp_path / "study" / name)
    root = write(tmp_path / "study", {"runs.csv": "task,arm,run,folder\nt,x,1,a\nt,y,1,b\n"})
    options = ["--config", delivery / "deadload.toml", "--no-sandbox", "--jobs", "1"]
    return root, ["study", root / "runs.csv", "--out", tmp_path / "out", *options]


def test_a_changed_run_is_told_apart_from_a_forged_cell(deadload, record, study):
    def forge(report):
        report["study"]["runs"][0]["cells"]["quorum"] = "ND"

    root, arguments = study
    saved = record(*arguments, tamper=forge)
    write(root, {"b/notes.txt": "added"})
    ran = deadload("recompute", saved, root.rename(root.with_name("moved")), "--jobs", "1")
    assert ran.code == 1
    assert ran.out.startswith("3 of 4 agree, and the source has changed in 1 input.")
    assert "changed  t/y/1" in ran.out
    assert "audit: t/x/1 quorum: recorded ND, derived L2" in ran.out


def test_a_studys_tests_run_only_when_asked(deadload, record, study):
    def claim_an_ablation(report):
        report["study"]["checks"] = ["ablate"]
        report["study"]["runs"][0]["ablation"] = {"votes": "load-bearing", "quorum": "inert"}

    root, arguments = study
    write(root, {"runs.csv": "task,arm,run,folder\nt,x,1,a\n"})
    saved = record(*arguments, tamper=claim_an_ablation)
    ran = deadload("recompute", saved, root)
    assert ran.code == 3
    assert "left out\n  ablate: Add --run" in ran.out
    ran = deadload("recompute", saved, root, "--jobs", "1", "--run")
    assert (ran.out, ran.err) == ("2 of 2 agree.\n", "")


def test_a_studys_manifest_must_lie_in_its_root(deadload, record, study):
    root, arguments = study
    saved = record(*arguments, tamper=lambda r: r["study"].update(manifests=["../runs.csv"]))
    ran = deadload("recompute", saved, root / "a")
    assert ran.code == 2
    assert "../runs.csv, which is outside" in ran.err
