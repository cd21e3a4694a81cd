import hashlib
import json
import shutil
import subprocess
from pathlib import Path

import pytest


@pytest.mark.toolchain
def test_a_hostile_report_of_20000_mutants_works_offline_by_keyboard(render, document, root):
    source = b"total = price + tax\n" * 5000
    (root / "long.py").write_bytes(source)
    document["inputs"]["long.py"] = hashlib.sha256(source).hexdigest()
    missed = document["mutation"]["mutants"][2] | {"file": "long.py"}
    lines = [*range(1, 5001)] * 4
    document["mutation"]["mutants"] += [missed | {"line": n, "end_line": n} for n in lines]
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
