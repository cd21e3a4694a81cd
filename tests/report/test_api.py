import subprocess
import sys

import pytest

import deadload
from harness import write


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


def test_the_manuals_reward_function_pays_for_a_fix_alone(tmp_path, example):
    names = {}
    exec(example("api.md"), names)
    task = write(tmp_path / "task", {"task.toml": 'test = "python -m pytest"'})
    write(task, {"base/shop.py": "FEE = 0\n", "reference/shop.py": "FEE = 3\n"})
    write(task, {"hidden/test_fee.py": "import shop\ndef test_fee(): assert shop.FEE == 3\n"})
    patch = "--- a/shop.py\n+++ b/shop.py\n@@ -1 +1 @@\n-FEE = 0\n+FEE = 3\n"
    assert names["reward"](task, patch, sandbox=False) == 0.5
    assert names["reward"](task, str(task / "reference"), sandbox=False) == 0
    assert names["reward"](tmp_path, patch, sandbox=False) is None
