"""A report with every kind of part, whose every name tries to be markup."""

import hashlib
import re
import shutil
from typing import get_args

import pytest

from deadload.cli.rendering import rendered
from deadload.core.findings.replay import Replay
from deadload.core.model.mutation import Status
from deadload.core.model.report import report_from
from harness import FIXTURES, ROOT, write

HOSTILE = (
    '</title></script><img src=x onerror="alert(1)">`` | [x](//x.invalid) **b** {0} {{ 7*7 }} '
    "@team #12 https://x.invalid \x1b[31m\u202e\n# heading"
)
LIBRARY = 'lib/<i a="b">`é #1.py'
FILES = {LIBRARY: "# <script>alert(1)</script>\nx = '🙂' + a\n", "demo.py": "a = 1\nown = []\n"}


def _document():
    def cell(name, verdict, role):
        places = [("library_state", LIBRARY), (role, "demo.py")]
        return {
            "subsystem": name,
            "verdict": verdict,
            "refs": int(role == "call"),
            "facts": {"library_owns": True, "demo_calls": False, "demo_copies": False},
            "evidence": [{"role": r, "file": f, "line": 2, "note": HOSTILE} for r, f in places],
        }

    span = {"file": LIBRARY, "line": 2, "column": 9, "end_line": 2, "end_column": 10}
    mutants = [
        {"id": status, "status": status, "operator": "sum", "replacement": "<u>", **span}
        | {"killed_by": "t.py::test_a[1]" if status == "killed" else None}
        for status in get_args(Status)
    ]
    gap = {"file": LIBRARY, "line": 2, "function": None, "advice": HOSTILE, "mutants": ["survived"]}
    finding = {"rule": "tautology", "file": "t.py", "line": 4, "test": "test_a", "message": HOSTILE}
    run = {"task": "t", "run": "1", "valid": True, "arm": HOSTILE}
    totals = {"runs": 3, "not_evaluated": 0, "mean": 0.5, "cost_per_correct": None}
    contrast = {"tasks": 3, "unpaired": [], "better": 2, "same": 1, "worse": 0, "difference": 0.25}
    contrast |= {"interval": [-0.1, 0.5], "p": 0.2, "p_holm": 0.2}
    return {
        "schema": 1,
        "version": "0.1.0",
        "command": "check",
        "settings": {},
        "inputs": {path: hashlib.sha256(text.encode()).hexdigest() for path, text in FILES.items()},
        "audit": {"cells": [cell("sort", "ND", "call"), cell(HOSTILE, "L2", "demo_state")]},
        "lint": {"tests": 2, "findings": [finding]},
        "relevance": {"tests": [{"id": HOSTILE, "verdict": "relevant", "message": HOSTILE}]},
        "ablation": {"state": "not_evaluated", "reason": HOSTILE},
        "mutation": {
            "score": 0.5,
            "fail_under": 90,
            "counts": dict.fromkeys(get_args(Status), 1),
            "mutants": mutants,
            "gaps": [gap],
            "notes": ["1. one", "# two", "    three", HOSTILE],
        },
        "load_map": {
            "files": {
                LIBRARY: [
                    {"name": HOSTILE, "line": 1, "end_line": 3, "load": "unchecked"}
                    | {"changed": True, "covering": 5, "covered_by": "0,2-3", "missed": 2}
                ]
            },
            "tests": ["first", "second", "third", HOSTILE],
        },
        "study": {
            "runs": [
                run | {"passed": True, "cells": {"sort": "ND", "page": "L1"}},
                *(run | {"run": n, "passed": False, "cells": {"sort": "L2"}} for n in "234"),
                run | {"arm": "plain", "passed": True},
            ]
        },
        "comparison": {
            "measure": HOSTILE,
            "baseline": {"arm": "plain", **totals},
            "arms": [{"arm": HOSTILE, **totals, **contrast}],
        },
    }


@pytest.fixture
def document(root):
    """As JSON, for a test to change. Its files are in `root`."""
    write(root, FILES)
    return _document()


@pytest.fixture
def render(root, document):
    return lambda format: rendered(format, report_from(document), root, Replay())


@pytest.fixture
def delivery(root):
    return shutil.copytree(FIXTURES / "partly-dead-library", root, dirs_exist_ok=True)


@pytest.fixture
def example():
    """The last block of code in a page of the manual."""

    def read(page):
        return re.findall(r"```\w+\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S)[-1]

    return read
