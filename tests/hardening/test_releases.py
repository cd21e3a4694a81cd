"""What each release wrote, and read, still means the same. These files are never regenerated."""

import json
from pathlib import Path

import pytest

from deadload.cli.rendering import rendered
from deadload.core.findings.replay import Replay
from deadload.core.model.report import load_report
from deadload.core.settings import Settings, Subsystem, load_settings
from harness import write

FIRST = Path(__file__).with_name("releases") / "0.1.0"


def leaves(value, path=()):
    if not isinstance(value, dict | list):
        return {(path, value)}
    parts = value.items() if isinstance(value, dict) else enumerate(value)
    return {leaf for key, part in parts for leaf in leaves(part, (*path, key))}


def test_no_field_of_a_saved_report_is_lost():
    """The loader passes over a field that it does not know, so a renamed one would go unseen."""
    report = load_report(FIRST / "report.json")
    saved = json.loads((FIRST / "report.json").read_bytes())
    assert leaves(saved) - leaves(json.loads(report.to_json())) == set()
    assert (report.exit_code(), report.mutation.score, len(report.sections())) == (1, 0.6, 6)


@pytest.mark.parametrize("format", ["html", "markdown", "sarif", "terminal"])
def test_a_saved_report_is_still_rendered(root, format):
    shown = rendered(format, load_report(FIRST / "report.json"), root, Replay())
    assert "The assertion cannot fail" in shown


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_report_is_read_as_powershell_saves_it(root, encoding):
    text = (FIRST / "report.json").read_text(encoding="utf-8")
    write(root, {"report.json": text.replace("\n", "\r\n").encode(encoding)})
    assert load_report(root / "report.json") == load_report(FIRST / "report.json")


def test_saved_settings_keep_their_meaning():
    loans = Subsystem(("loan", "lend"), ("shelfwise/loans.py:Loans",), "lend|return")
    assert load_settings(FIRST / "deadload.toml") == Settings(
        library=("shelfwise/**",),
        demo=("demo/**",),
        parity=("tests/test_desk.py",),
        exclude=("build/**",),
        subsystems={"loans": loans},
        pack="data-table",
        test="python -m pytest -q",
        timeout=600,
        memory=512,
        source=("shelfwise/waitlist.py",),
        operators="native",
        fail_under=87.5,
    )
