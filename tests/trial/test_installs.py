"""However the project is installed, a trial imports the workspace's copy of it."""

import subprocess
import sys
import sysconfig

import pytest

from deadload.core.project import open_project
from deadload.trial.lab import Lab
from deadload.trial.runner import Trial
from harness import snapshot, write

pytestmark = pytest.mark.toolchain

SUITE = """
import subprocess, sys
from fees.rates import RATE

def test_here():
    assert RATE == 2

def test_in_a_child():
    child = [sys.executable, "-c", "from fees.rates import RATE; assert RATE == 2"]
    subprocess.run(child, cwd="/", check=True)
"""
SETUPTOOLS, HATCHLING, FLIT = "setuptools.build_meta", "hatchling.build", "flit_core.buildapi"
MAPPED = '[tool.setuptools]\npackages = ["fees"]\npackage-dir = { fees = "odd/place" }'
HATCH = '[tool.hatch.build.targets.wheel]\npackages = ["odd/fees"]'
INSTALLS = {
    "setuptools finder": (SETUPTOOLS, MAPPED, "odd/place", ["-e"]),
    "setuptools strict": (SETUPTOOLS, MAPPED, "odd/place", ["-Ceditable_mode=strict", "-e"]),
    "hatchling": (HATCHLING, HATCH, "odd/fees", ["-e"]),
    "hatchling exact": (HATCHLING, f"{HATCH}\ndev-mode-exact = true", "odd/fees", ["-e"]),
    "flit": (FLIT, "", "src/fees", ["-e"]),
    "installed copy": (FLIT, "", "src/fees", []),
    "installed copy, own layout": (HATCHLING, HATCH, "odd/fees", []),
}


def pip_install(*arguments):
    command = [sys.executable, "-m", "pip", "install", "-q", "--disable-pip-version-check"]
    subprocess.run([*command, *arguments], check=True)


@pytest.fixture(scope="module")
def backends(tmp_path_factory):
    folder = tmp_path_factory.mktemp("backends")
    pip_install("--no-compile", "--target", folder, "hatchling", "editables", "flit_core")
    return folder


def installed(root, backends, backend, tools, folder, how):
    manifest = (
        f'[build-system]\nrequires = []\nbuild-backend = "{backend}"\n'
        f'[project]\nname = "fees"\nversion = "1"\ndescription = ""\n{tools}\n'
    )
    package = {f"{folder}/__init__.py": "", f"{folder}/rates.py": "RATE = 2\n"}
    write(root, {"pyproject.toml": manifest, "tests/test_fees.py": SUITE, **package})
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", root / ".venv"], check=True)
    packages = next(root.glob(".venv/lib/*/site-packages"))
    (packages / "_tools.pth").write_text(f"{sysconfig.get_path('purelib')}\n{backends}\n")
    install = ["install", "-q", "--no-index", "--no-deps", "--no-build-isolation", *how, root]
    subprocess.run([root / ".venv/bin/python", "-m", "pip", *install], check=True)
    return f"{folder}/rates.py"


@pytest.mark.parametrize("style", INSTALLS)
def test_an_edit_reaches_the_tests_and_their_children(root, backends, style):
    rates = installed(root, backends, *INSTALLS[style])
    before = snapshot(root)
    with Lab(open_project(root), jobs=1) as lab:
        assert len(lab.baseline.tests("passed")) == 2
        assert len(lab.run(Trial({rates: b"RATE = 3\n"})).tests("failed")) == 2
    assert snapshot(root) == before
