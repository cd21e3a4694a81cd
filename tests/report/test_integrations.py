import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from harness import ROOT, commit, deadload, git, write

HOOKS = {hook["id"]: hook for hook in yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())}
TEST = "import shop\n\ndef test_fee():\n    assert shop.fee(1) == 3\n"
HOLLOW = "\ndef test_new():\n    assert True\n"
SHOP = {"shop.py": "def fee(n):\n    return n + 2\n", "test_shop.py": TEST}


def run_hook(name, root):
    words = [*shlex.split(HOOKS[name]["entry"])[1:], *HOOKS[name]["args"]]
    return deadload(*words, cwd=root, report=False).code


def test_the_lint_hook_refuses_only_a_new_hollow_test(root):
    commit(root, SHOP | {"test_old.py": "def test_old():\n    assert True\n"})
    write(root, {"README.md": "Fees."})
    assert run_hook("deadload-lint", root) == 0
    write(root, {"test_shop.py": TEST + "\ndef test_new():\n    assert True\n"})
    assert run_hook("deadload-lint", root) == 1


def test_the_audit_hook_refuses_only_a_new_copy(delivery):
    demo = (delivery / "demo/desk.py").read_bytes()
    commit(delivery, {"demo/desk.py": None})
    write(delivery, {"demo/desk.py": demo})
    assert run_hook("deadload-audit", delivery) == 1
    commit(delivery, {})
    write(delivery, {"README.md": "Loans."})
    assert run_hook("deadload-audit", delivery) == 0


def run_action(root, tmp_path, base, arguments, pull_request=("", "")):
    (tmp_path / "deadload").symlink_to(sys.prefix)
    step = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"][-1]
    inputs = {"PROJECT": str(root), "BASE": base, "ARGS": arguments}
    inputs["PULL_REQUEST_BASE"], inputs["PULL_REQUEST_HEAD"] = pull_request
    assert inputs.keys() == step["env"].keys()
    files = {name: str(tmp_path / name) for name in ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY")}
    env = os.environ | inputs | files | {"RUNNER_TEMP": str(tmp_path)}
    return subprocess.run(
        ["bash", "-eo", "pipefail", "-c", step["run"]], env=env, capture_output=True
    )


@pytest.mark.parametrize("checkout", ["merge", "branch"])
def test_the_action_does_not_judge_what_others_have_added_to_the_base(root, tmp_path, checkout):
    fork = commit(root, SHOP)
    git(root, "switch", "-qc", "work")
    head = commit(root, {"README.md": "Fees."})
    git(root, "switch", "-q", "main")
    tip = commit(root, {"test_theirs.py": HOLLOW})
    git(root, "switch", "-q", "--detach", "main" if checkout == "merge" else "work")
    git(root, "merge", "-q", "--no-edit", "work")
    named, meant = (fork, tip) if checkout == "merge" else (tip, fork)

    done = run_action(root, tmp_path, named, "--test=true", (named, head))

    assert done.returncode != 1, done.stdout
    assert f"the change since {meant[:10]}" in (tmp_path / "GITHUB_STEP_SUMMARY").read_text()


def test_the_lint_hook_does_not_blame_the_branch_that_is_being_merged(root):
    commit(root, SHOP | {"notes.txt": "1"})
    git(root, "switch", "-qc", "theirs")
    commit(root, {"test_theirs.py": HOLLOW})
    git(root, "switch", "-q", "main")
    commit(root, {"notes.txt": "2"})
    git(root, "merge", "-q", "--no-commit", "theirs")
    assert run_hook("deadload-lint", root) == 0
    write(root, {"test_theirs.py": HOLLOW + HOLLOW.replace("new", "mine")})
    assert run_hook("deadload-lint", root) == 1


def test_the_action_writes_its_reports_and_fails_on_a_finding(root, tmp_path):
    base = commit(root, SHOP)
    write(root, {"test_shop.py": TEST + HOLLOW})
    done = run_action(root, tmp_path, base, "-j1\n--test\npython -m pytest\n")
    assert done.returncode == 1, done.stderr
    reports = Path((tmp_path / "GITHUB_OUTPUT").read_text().strip().removeprefix("reports="))
    assert {path.suffix for path in reports.iterdir()} == {".json", ".html", ".md", ".sarif"}
    summary = (tmp_path / "GITHUB_STEP_SUMMARY").read_text()
    assert f"the change since {base[:10]}" in summary
    assert "--test 'python -m pytest'" in summary


@pytest.mark.toolchain
@pytest.mark.parametrize(("given", "code"), [("args:", 0), ("arguments:", 1)])
def test_actionlint_checks_the_example_workflow_against_the_action(root, example, given, code):
    workflow = example("ci.md").replace("OWNER/deadload@COMMIT", "./").replace("args:", given)
    shutil.copy(ROOT / "action.yml", write(root, {".github/workflows/check.yml": workflow}))
    git(root, "init", "-q")
    done = subprocess.run(["actionlint"], cwd=root, capture_output=True, text=True)
    assert done.returncode == code, done.stdout
