import json

import pytest

from harness import deadload, snapshot


def test_check_writes_what_report_renders_from_the_saved_json(delivery, tmp_path):
    names = {"html": "a.html", "markdown": "a.MD", "sarif": "a.sarif.json", "terminal": "a.txt"}
    options = [f"--report={name}" for name in (*names.values(), "mutation-testing:m.json")]
    before = snapshot(delivery)
    ran = deadload("check", delivery, "-j1", *options, cwd=tmp_path)
    assert ran.code == 1
    assert "\x1b" not in ran.out + ran.err, "piped output has no colour, and no progress bar"
    assert ran.err.startswith("Found so far:\n  demo/desk.py:16  The demo runs its own copy")
    assert (tmp_path / "a.txt").read_text() == ran.out
    assert "self.waiting = {}" in (tmp_path / "a.html").read_text()
    (tmp_path / "saved.json").write_text(json.dumps(ran.report))
    assert json.loads((tmp_path / "m.json").read_text())["files"]
    for format in ("html", "terminal"):
        words = ("saved.json", "--format", format, "--project", delivery)
        again = deadload("report", *words, cwd=tmp_path, report=False)
        assert (again.code, again.out) == (0, (tmp_path / names[format]).read_text())
    assert snapshot(delivery) == before


def test_a_format_with_nothing_to_show_leaves_the_exit_code_to_the_checks(root):
    (root / "shop.py").write_text("def fee(n):\n    return n + 2\n")
    ran = deadload("check", "--report", "mutation-testing:../m.json", cwd=root)
    assert ran.code == 3
    assert "m.json was not written. The report has no mutants." in ran.err
    assert not (root.parent / "m.json").exists()


@pytest.mark.parametrize(
    ("words", "problem"),
    [
        ("check --report out.pdf", "its suffix names no format"),
        ("check --report absent/out.html", "a folder that exists"),
        ("report saved.json -o out.pdf", "Add --format"),
        ("report saved.json -o ./saved.json --format sarif", "would overwrite the report"),
        ("report saved.json -o absent/out.md", "Cannot write absent/out.md"),
        ("report demo.py", "is no deadload report"),
    ],
)
def test_a_mistake_is_explained_and_writes_nothing(root, document, words, problem):
    (root / "saved.json").write_text(json.dumps(document))
    before = snapshot(root)
    ran = deadload(*words.split(), cwd=root, report=False)
    assert (ran.code, ran.out) == (2, "")
    assert problem in ran.err
    assert snapshot(root) == before


@pytest.mark.parametrize("format", ["html", "markdown"])
def test_a_check_that_did_not_run_is_not_shown_as_clear(render, document, format):
    for name in ("audit", "lint", "relevance", "mutation", "study", "comparison"):
        del document[name]
    document["command"] = "ablate"
    text = render(format)
    assert "ablation was not evaluated" in text
    assert {"html": '<header class="note">', "markdown": "## ⚠️"}[format] in text
