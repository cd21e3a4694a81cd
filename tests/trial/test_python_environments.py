"""Which interpreter runs a package's tests, and what it imports and writes in a trial."""

import base64
import hashlib
import os
import shutil
import sys
from pathlib import Path

import pytest

from deadload.core.project import open_project
from deadload.project.environments import interpreter
from deadload.trial.lab import Lab
from deadload.trial.runner import Trial
from harness import commit, git, snapshot, write
from pythons import bare_environment, environment_with_pytest, install_editable

FEES = {
    "pyproject.toml": "[project]\nname = 'fees'",
    "lib/fees.py": "RATE = 2\n",
    "tests/test_fees.py": "import fees\ndef test_rate():\n    assert fees.RATE == 2\n",
}
RATE = "tests/test_fees.py::test_rate"


def home_of(root, folder=".", **options):
    return interpreter(open_project(root, **options), folder).parent.parent


def test_the_nearest_environment_wins_and_the_users_wins_over_all(root):
    write(root, {"backend/app.py": ""})
    assert home_of(root, "backend") == Path(sys.prefix)
    for name in ("env311", "venv", ".venv", "backend/.env"):
        bare_environment(root / name)
        assert home_of(root, "backend") == root / name
    assert home_of(root) == root / ".venv"
    assert home_of(root, "backend", python=str(root / "venv")) == root / "venv"


def test_an_environment_for_the_tests_wins_over_one_for_the_docs(root):
    bare_environment(root / "a-docs")
    (bare_environment(root / "b-dev") / "pytest").mkdir()
    assert home_of(root) == root / "b-dev"


def test_a_member_of_a_uv_workspace_uses_the_workspaces_environment(root):
    bare_environment(write(root, {"pyproject.toml": "", "libs/a/a.py": ""}) / ".venv")
    assert home_of(root / "libs/a") == Path(sys.prefix)
    write(root, {"pyproject.toml": "[tool.uv.workspace]\nmembers = ['libs/*']"})
    assert home_of(root / "libs/a") == root / ".venv"


def test_poetrys_environment_is_found_by_the_hash_of_the_folder(root, tmp_path, monkeypatch):
    monkeypatch.setenv("POETRY_CACHE_DIR", str(tmp_path / "poetry"))
    store = tmp_path / "poetry/virtualenvs"
    name = "fees-" + base64.urlsafe_b64encode(hashlib.sha256(bytes(root)).digest()).decode()[:8]
    for folder in ("fees-AAAAAAAA-py3.10", f"{name}-py3.11", f"{name}-py3.12"):
        bare_environment(store / folder)
    assert home_of(write(root, FEES)) == store / f"{name}-py3.11"
    write(store, {"envs.toml": f'["{name}"]\nminor = "3.12"'})
    assert home_of(root) == store / f"{name}-py3.12"


def test_a_worktree_uses_the_main_checkouts_environment_and_its_own_code(root):
    commit(root, FEES | {".gitignore": ".venv\ntrees", "lib/fees.py": "RATE = 1\n"})
    install_editable(environment_with_pytest(root / ".venv"), root, "lib")
    git(root, "worktree", "add", "-q", "trees/work")
    worktree = write(root / "trees/work", FEES)
    assert home_of(worktree) == root / ".venv"
    with Lab(open_project(worktree), jobs=1) as lab:
        assert lab.baseline.tests("passed") == [RATE]
        assert lab.run(Trial({"lib/fees.py": b"RATE = 3"})).tests("failed") == [RATE]


@pytest.mark.parametrize(
    ("command", "outcome"), [(None, "failed"), ("PYTHONPATH=. pytest", "passed")]
)
def test_a_sitecustomize_at_the_root_loads_only_as_under_the_plain_command(root, command, outcome):
    files = {
        "sitecustomize.py": "import os\nos.environ['PATCHED'] = '1'",
        "test_it.py": "import os\ndef test_it():\n    assert 'PATCHED' in os.environ",
    }
    with Lab(open_project(write(root, files), test=command), jobs=1) as lab:
        assert lab.baseline.tests(outcome) == ["test_it.py::test_it"]


def test_each_sitecustomize_runs_once_where_one_passes_on_to_the_next(root):
    """Tracing agents install such a module, and the next one that it finds is deadload's."""
    note = "import os\nos.environ['RAN'] = os.environ.get('RAN', '') + '{}'\n"
    passes_on = (
        "import importlib.machinery, importlib.util, sys\n"
        "others = [p for p in sys.path if p != os.path.dirname(__file__)]\n"
        "spec = importlib.machinery.PathFinder.find_spec('sitecustomize', others)\n"
        "spec.loader.exec_module(importlib.util.module_from_spec(spec))\n"
    )
    files = {
        "agent/sitecustomize.py": note.format("a") + passes_on,
        "local/sitecustomize.py": note.format("b"),
        "test_it.py": "import os\ndef test_it():\n    assert os.environ['RAN'] == 'ab'",
    }
    project = open_project(write(root, files), test="PYTHONPATH=agent:local pytest")
    with Lab(project, jobs=1) as lab:
        assert lab.baseline.tests("passed") == ["test_it.py::test_it"]


@pytest.mark.parametrize(
    ("command", "ending"), [("pytest", "broken"), ("python -bEm pytest", "finished")]
)
def test_an_installed_project_has_its_root_on_the_path_only_if_the_command_puts_it_there(
    root, command, ending
):
    write(root, FEES | {"script.py": "", "tests/test_script.py": "import script"})
    install_editable(environment_with_pytest(root / ".venv"), root, "lib")
    with Lab(open_project(root, test=command), jobs=1) as lab:
        assert lab.baseline.ending == ending


def test_a_folder_in_src_does_not_hide_an_installed_package_where_src_is_the_package(root):
    test = "import src.yaml, yaml\ndef test_it():\n    assert yaml.safe_load('1') == 1"
    write(root, {"src/yaml/__init__.py": "", "tests/test_it.py": test})
    with Lab(open_project(root), jobs=1) as lab:
        assert lab.baseline.green


def test_an_environment_in_the_tree_is_compiled_once_and_never_written(root):
    packages = environment_with_pytest(root / ".venv")
    test = "import slow\ndef test_it():\n    assert slow.A == 1"
    write(root, {"pytest.ini": "[pytest]\naddopts = -p plugin", "test_it.py": test})
    write(packages, {"slow.py": "A = 1", "plugin.py": "assert True"})
    before, status = snapshot(root), (packages / "slow.py").stat()
    with Lab(open_project(root), jobs=1) as lab:
        assert lab.baseline.green
        assert snapshot(root) == before
        # Python trusts bytecode while the source keeps its size and its time.
        write(packages, {"slow.py": "A = 2"})
        os.utime(packages / "slow.py", ns=(status.st_atime_ns, status.st_mtime_ns))
        assert lab.run(Trial()).green
        write(packages, {"slow.py": "A = 33"})
        assert not lab.run(Trial()).green
    assert list(Path(os.environ["DEADLOAD_CACHE"]).rglob("plugin.*pytest*.pyc"))
    shutil.rmtree(root / ".venv")
    with Lab(open_project(write(root, {"pytest.ini": None})), jobs=1) as lab:
        assert not lab.baseline.green
    assert not list(Path(os.environ["DEADLOAD_CACHE"]).rglob("plugin.*pytest*.pyc"))
