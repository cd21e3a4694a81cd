import hashlib
import json
import shutil
import subprocess
from pathlib import Path

import pytest


@pytest.mark.toolchain
def test_a_hostile_report_of_20000_mutants_and_functions_works_offline_by_keyboard(
    render, document, root
):
    source = b"total = price + tax\n" * 5000
    (root / "long.py").write_bytes(source)
    document["inputs"]["long.py"] = hashlib.sha256(source).hexdigest()
    missed = document["mutation"]["mutants"][2] | {"file": "long.py"}
    lines = [*range(1, 5001)] * 4
    document["mutation"]["mutants"] += [missed | {"line": n, "end_line": n} for n in lines]
    dead = {"name": "f", "line": 1, "end_line": 2, "load": "dead"}
    document["load_map"]["files"] |= {f"old/{n}.py": [dead] * 100 for n in range(200)}
    page = root.parent / "report.html"
    page.write_text(render("html"), encoding="utf-8")
    command = ["node", Path(__file__).with_name("browse.cjs"), shutil.which("chromium")]
    seen = json.loads(subprocess.check_output([*command, page.as_uri()], timeout=300))
    assert seen["trouble"] == []
    assert (seen["light"], seen["dark"]) == ("rgb(255, 255, 255)", "rgb(18, 22, 28)")
    assert seen["edges"] == ["dead", "live"]
    assert seen["visited"] == ["f0-2", "f1-2", "f0-2", "f2-5000"]
    assert seen["mutants"] == 20_002
    assert 0 < seen["laidOut"] < 2000
    assert 200 <= seen["tiles"] < 300
    assert seen["first"]["code"] == ["# <script>alert(1)</script>", "x = '🙂' + a"]
    assert seen["first"]["tests"][:2] == ["first", "third"]
    assert seen["first"]["tests"][2].startswith("</title></script><img src=x")
    assert "Run by 5 tests" in seen["first"]["text"]
    assert "and 2 more" in seen["first"]["text"]
    assert seen["first"]["mutants"] == 2
    assert (seen["zoomed"], seen["back"]) == (100, 200)
    assert seen["second"]["text"].startswith("f old/")
    assert "Dead. " in seen["second"]["text"]
    assert seen["changed"] == 1
