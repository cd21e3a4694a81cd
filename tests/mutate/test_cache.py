import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from deadload.core.project import open_project
from deadload.project.inputs import context_digest, whole_environment
from harness import DEADLOAD, deadload, write

LIB = """
def fee(n):
    if n > 50:
        return surcharge(n)
    return n + 2

def surcharge(n):
    return 9

def area(w, h):
    return w * h
"""
PROJECT = {
    "lib.py": LIB,
    "sizes.txt": "12",
    "test_lib.py": """
        import os, lib
        def test_fee():
            assert lib.fee(5) == 7
        def test_area():
            assert lib.area(3, 4) == int(open("sizes.txt").read()) + int(os.getenv("EXTRA", 0))
    """,
}


def mutation(root, *options, **keywords):
    return deadload("mutate", root, "--jobs", 1, *options, **keywords).report["mutation"]


def statuses(section):
    return {m["id"]: m["status"] for m in section["mutants"]}


@pytest.fixture
def first(root):
    section = mutation(write(root, PROJECT))
    assert section["reused"] == 0
    return section


def test_an_unchanged_rerun_reuses_everything_even_beside_its_own_report(root, first):
    deadload("mutate", "--json", "report.json", cwd=root, report=False)
    assert mutation(root) == first | {"reused": len(first["mutants"])}
    assert mutation(root, "--no-cache")["reused"] == 0


def test_a_change_costs_only_the_mutants_that_could_depend_on_it(root, first):
    """No test runs `surcharge`, but the mutant `if True` does, and now survives."""
    write(root, {"lib.py": LIB.replace("return 9", "return 7")})
    second, fresh = mutation(root), mutation(root, "--no-cache")
    assert statuses(second) == statuses(fresh)
    forced = next(m["id"] for m in first["mutants"] if m["replacement"] == "True")
    assert (statuses(first)[forced], statuses(second)[forced]) == ("killed", "survived")
    assert second["reused"] == sum(m["function"] == "area" for m in second["mutants"]) > 0


@pytest.mark.parametrize(
    ("files", "env"),
    [
        ({"sizes.txt": "012"}, {}),
        ({"conftest.py": ""}, {}),
        ({"lib.py": "LIMIT = 1\n" + LIB}, {}),
        ({"deadload.toml": "memory = 500"}, {}),
        ({}, {"EXTRA": "0"}),
    ],
)
def test_any_other_input_voids_every_status(root, first, files, env):
    assert mutation(write(root, files), env=env)["reused"] == 0


CALLBACKS = {
    "a test's table": (
        "def pick(n, table):\n    return table[n > 50](n)\n",
        "assert lib.pick(5, [lambda n: 7, lib.surcharge]) == 7",
    ),
    "a template": (
        "def pick(n, names):\n    return open('page.txt').read().split()[n > 50].format(**names)\n",
        "assert lib.pick(5, {'order': lib.Order()}) == '7'",
    ),
    "another name": (
        "def pick(n, table):\n    return table[n > 50](n)\n",
        "from lib import surcharge as s; assert lib.pick(5, [lambda n: 7, s]) == 7",
    ),
    "a computed name": (
        "def pick(n, module):\n    return getattr(module, 'sur' + 'charge')(n) if n > 50 else 7\n",
        "assert lib.pick(5, lib) == 7",
    ),
}


@pytest.mark.parametrize("through", CALLBACKS)
def test_an_edit_counts_for_a_function_that_only_a_mutant_reaches(root, through):
    pick, check = CALLBACKS[through]
    edited = "class Order:\n    @property\n    def extra(self):" if "template" in through else None
    lib = f"{pick}{edited or 'def surcharge(n):'}\n        return 9\n"
    tests = f"import lib\ndef test_pick():\n    {check}"
    first = mutation(
        write(root, {"lib.py": lib, "test_lib.py": tests, "page.txt": "7 {order.extra}"})
    )
    second = mutation(write(root, {"lib.py": lib.replace("return 9", "return 7")}))
    negated = next(m["id"] for m in first["mutants"] if m["replacement"] == "<=")
    assert (statuses(first)[negated], statuses(second)[negated]) == ("killed", "survived")


def test_modes_links_programs_and_any_variable_are_inputs(root, tmp_path, monkeypatch):
    write(tmp_path, {"one/a.txt": "1", "two/a.txt": "1", "tools/run": "1"})
    (write(root, PROJECT) / "data").symlink_to(tmp_path / "one")
    (tmp_path / "two/loop").symlink_to(tmp_path / "two")
    changes = [
        lambda: (root / "sizes.txt").chmod(0o755),
        lambda: (root / "lib.py").chmod(0o755),
        lambda: (root / "empty").mkdir(),
        lambda: (root / "data").unlink() or (root / "data").symlink_to(tmp_path / "two"),
        lambda: write(tmp_path, {"two/a.txt": "22"}),
        lambda: monkeypatch.setenv("PATH", str(tmp_path / "tools"), prepend=os.pathsep),
        lambda: write(tmp_path, {"tools/run": "22"}),
        lambda: monkeypatch.setenv("SHOP_" + "RATE", "2"),
    ]
    digests = [context_digest(open_project(root), ["lib.py"], whole_environment())]
    for change in changes:
        change()
        digests.append(context_digest(open_project(root), ["lib.py"], whole_environment()))
    assert len(set(digests)) == len(changes) + 1
    monkeypatch.setenv("OLDPWD", str(tmp_path))
    edited = open_project(write(root, {"lib.py": ""}))
    assert context_digest(edited, ["lib.py"], whole_environment()) == digests[-1]


def test_a_changed_dependency_voids_every_status(root, tmp_path):
    env = {"PYTHONPATH": str(write(tmp_path / "outside", {"dependency.py": "A = 1"}))}
    mutation(write(root, PROJECT | {"conftest.py": "import dependency"}), env=env)
    assert mutation(root, env=env)["reused"] > 0
    write(tmp_path / "outside", {"dependency.py": "A = 22"})
    assert mutation(root, env=env)["reused"] == 0


def test_a_damaged_cache_is_rebuilt(root, first):
    for path in Path(os.environ["DEADLOAD_CACHE"], "mutation").glob("*/*"):
        path.write_bytes(path.read_bytes().replace(b'"killed"', b'"survived"')[:-9])
    assert statuses(mutation(root)) == statuses(first)
    assert mutation(root)["reused"] == len(first["mutants"])


def test_a_killed_run_resumes(root):
    slow = PROJECT | {"conftest.py": "import time\ndef pytest_runtest_call(): time.sleep(0.05)"}
    run = subprocess.Popen([DEADLOAD, "mutate", write(root, slow), "--jobs", "1"])
    cache = Path(os.environ["DEADLOAD_CACHE"])
    while sum(p.read_bytes().count(b"_Decided") for p in cache.glob("*/*/decisions")) < 2:
        assert run.poll() is None
        time.sleep(0.02)
    run.send_signal(signal.SIGKILL)
    run.wait()
    resumed = mutation(root)
    assert 2 <= resumed["reused"] < len(resumed["mutants"])
    assert statuses(resumed) == statuses(mutation(root, "--no-cache"))
