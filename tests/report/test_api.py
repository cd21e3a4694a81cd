import subprocess
import sys

import pytest

import deadload
from harness import commit, write

BASE = {"shop.py": "def fee(n):\n    return 0\n"}
SOLVED = {"shop.py": "def fee(n):\n    return n + 2 if n < 9 else 0\n"}
TEST = "import shop\n\ndef test_fee():\n    assert shop.fee(1) == 3\n"


def test_importing_the_package_loads_only_its_version():
    code = "import sys, deadload; print(*(m for m in sys.modules if m.startswith('deadload')))"
    loaded = subprocess.check_output([sys.executable, "-P", "-c", code], text=True).split()
    assert sorted(loaded) == ["deadload", "deadload.core", "deadload.core.version"]


def test_the_public_names_exist_and_no_others():
    assert all(hasattr(deadload, name) for name in deadload.__all__)
    assert not hasattr(deadload, "Lab")


def test_a_report_has_only_the_chosen_checks_and_loads_again(delivery, tmp_path):
    report = deadload.check(str(delivery), checks=["audit"])
    assert isinstance(report, deadload.Report)
    assert (report.audit.disposition, report.lint, report.exit_code()) == (1, None, 1)
    (tmp_path / "report.json").write_bytes(report.to_json())
    assert deadload.load_report(str(tmp_path / "report.json")) == report


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        ({"checks": ["mutate"]}, "Did you mean 'mutation'"),
        ({"checks": "audit"}, "is a list"),
        ({"checks": []}, "is a list"),
        ({"jobs": 0}, "above 0"),
    ],
)
def test_wrong_arguments_are_explained(root, arguments, problem):
    with pytest.raises(deadload.UsageError, match=problem):
        deadload.check(root, **arguments)


def test_the_manuals_reward_function_ranks_deliveries(root, tmp_path, example):
    names = {}
    exec(example("api.md"), names)
    task = write(tmp_path / "task", {"task.toml": 'test = "python -m pytest"'})
    for folder, files in {
        "base": BASE,
        "reference": SOLVED,
        "hidden": {"test_fee.py": TEST},
    }.items():
        write(task / folder, files)
    base = commit(root, BASE)

    def reward(files):
        return names["reward"](task, write(root, files), base, sandbox=False)

    assert reward({}) == 0
    assert reward(SOLVED) == 0.25
    assert 0.5 < reward({"test_shop.py": TEST}) < 1
    write(task / "reference", {"shop.py": "def fee(n):\n    return -1\n"})
    assert reward({}) is None
