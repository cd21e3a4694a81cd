"""One Angular table, delivered three ways, under one Playwright suite in a real browser."""

import shutil
import subprocess

import pytest

from deadload.core.project import open_project
from deadload.project.functions import emptied, functions
from deadload.trial.lab import Lab
from harness import FIXTURES, deadload

NODE = FIXTURES / "node"
VERDICTS = {
    "angular-library-routed": ["ND", "ND", "ND", "ND"],
    "angular-dead-library": ["L2", "L2", "L2", "ND"],
    "angular-absent-library": ["L1", "L1", "L1", "L1"],
}
SUBSYSTEMS = ["selection", "sort", "resize", "grid-navigation"]
EXPECTED = {"ND": ("load-bearing", 2, 0, "agrees"), "L2": ("inert", 2, 2, "agrees")}


def test_the_suite_is_the_same_in_each():
    for path in ("parity/table.spec.ts", "playwright.config.ts", "deadload.toml"):
        assert len({(NODE / name / path).read_bytes() for name in VERDICTS}) == 1


@pytest.mark.parametrize("name", VERDICTS)
def test_the_audit_tells_them_apart(name):
    cells = deadload("audit", NODE / name).report["audit"]["cells"]
    verdicts = {cell["subsystem"]: cell["verdict"] for cell in cells}
    assert verdicts == dict(zip(SUBSYSTEMS, VERDICTS[name], strict=True))


@pytest.mark.toolchain
@pytest.mark.parametrize("name", ["angular-library-routed", "angular-dead-library"])
def test_every_dead_cell_is_inert_and_every_used_one_bears_load(name):
    cells = deadload("ablate", NODE / name, "--jobs", "1").report["ablation"]["cells"]
    keys = ("outcome", "passed_before", "passed_after", "agreement")
    rows = {cell["subsystem"]: tuple(cell[key] for key in keys) for cell in cells}
    assert rows == dict(zip(SUBSYSTEMS, map(EXPECTED.get, VERDICTS[name]), strict=True))


@pytest.mark.toolchain
def test_the_suite_passes_with_no_library_at_all():
    with Lab(open_project(NODE / "angular-absent-library"), jobs=1) as lab:
        assert len(lab.baseline.tests("passed")) == 2 * len(SUBSYSTEMS)


@pytest.mark.toolchain
def test_angulars_strict_compiler_takes_the_emptied_library(tmp_path):
    root = shutil.copytree(NODE / "angular-library-routed", tmp_path / "table")
    (root / "node_modules").symlink_to(NODE / "node_modules")
    project = open_project(root)
    for path in (path for path in project.files if path.startswith("src/lib/")):
        source = project.source(path)
        (root / path).write_bytes(emptied(source, functions(source)).encode())
    done = subprocess.run(["node_modules/.bin/ngc"], cwd=root, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "if (true)" in (root / "dist/lib/sort.service.js").read_text()
