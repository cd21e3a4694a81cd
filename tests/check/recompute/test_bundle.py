import inspect
import json
import shutil
import subprocess
import sys

import pytest

from deadload.audit.verdict.rule import verdict
from harness import snapshot, write


@pytest.fixture
def bundle(deadload, delivery, record, tmp_path):
    saved = record("audit", delivery)
    assert deadload("recompute", saved, delivery, "--export", tmp_path / "new/bundle").code == 0
    return tmp_path / "new/bundle"


def review(bundle, *arguments):
    """With -I and -S there is only the standard library."""
    command = [sys.executable, "-I", "-S", bundle / "recompute.py", *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    assert not done.stderr
    return done.returncode, done.stdout


def test_a_bundle_stands_alone(deadload, bundle, delivery):
    shutil.rmtree(delivery)
    code, said = review(bundle)
    assert code == 0
    assert said.startswith("2 of 2 agree.\n4 of 4 inputs are unchanged.\n")
    assert "does not parse the source again" in said
    assert inspect.getsource(verdict) in (bundle / "recompute.py").read_text()
    assert "quorum.add(seat)" in (bundle / "evidence.json").read_text()
    assert deadload("recompute", "report.json", "source", cwd=bundle).code == 0


def test_the_script_finds_changed_source_in_the_bundle_or_in_a_checkout(bundle, delivery):
    assert review(bundle, delivery)[0] == 0
    write(delivery, {"test_demo.py": None})
    write(bundle, {"source/deadload.toml": ""})
    assert review(bundle, delivery)[1].startswith("source changed: test_demo.py\n2 of 2 agree")
    code, said = review(bundle)
    assert (code, said.split("\n")[0]) == (1, "source changed: deadload.toml")


def test_the_script_finds_each_forgery(bundle, tmp_path):
    (tmp_path / "new/outside.py").write_text("x = 1\n")
    (bundle / "source/link.py").symlink_to(tmp_path / "new/outside.py")
    quoted = json.loads((bundle / "evidence.json").read_text())
    quoted |= {"../../outside.py:1": "x = 1", "link.py:1": "x = 1"}
    (bundle / "evidence.json").write_text(json.dumps(quoted))
    honest = (bundle / "report.json").read_text()
    for forged, message in [
        ({"verdict": "UNUSED"}, "quorum: recorded UNUSED, but its facts give L2"),
        ({"verdict": "ND"}, "disposition: recorded 1, counted 0"),
        ({"evidence": []}, "quorum: no evidence shows demo_copies"),
        ({"refs": 1, "subsystem": "\x1b[2J"}, r"\u001b[2J: 1 refs, but demo_calls is False"),
        *(
            ({"evidence": [{"role": "call", "file": f, "line": n}]}, f"{f}:{n} is not the line")
            for f, n in [("demo.py", 2), ("demo.py", 99), ("../../outside.py", 1), ("link.py", 1)]
        ),
    ]:
        report = json.loads(honest)
        report["audit"]["cells"][1] |= forged
        (bundle / "report.json").write_text(json.dumps(report))
        code, said = review(bundle)
        assert code == 1
        assert message in said
        assert "1 of 2 agree" in said
    (bundle / "report.json").write_text(honest[:99])
    assert review(bundle)[0] == 2


def test_nothing_is_exported_over_other_files_or_from_a_changed_tree(
    deadload, delivery, record, tmp_path
):
    saved, before = record("audit", delivery), snapshot(delivery)
    assert deadload("recompute", saved, delivery, "--export", delivery).code == 2
    assert snapshot(delivery) == before
    write(delivery, {"test_demo.py": ""})
    assert deadload("recompute", saved, delivery, "--export", tmp_path / "bundle").code == 1
    assert not (tmp_path / "bundle").exists()


def test_a_bundle_inside_the_project_is_no_part_of_it(deadload, delivery, record):
    saved = record("audit", delivery)
    assert deadload("recompute", saved, "--export", "bundle", cwd=delivery).code == 0
    assert deadload("recompute", saved, cwd=delivery).code == 0
    assert deadload("recompute", "report.json", "source", cwd=delivery / "bundle").code == 0
