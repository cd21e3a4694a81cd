"""Small bug fixes, written as SWE-bench's records."""

import json

from harness import commit, deadload, git

SOURCE = '"""Fees."""\n\n\ndef fee(n):\n    return n + 2\n\n\nCURRENCY = "EUR"\n'
FIX = ("n + 2", "min(n + 2, 20)")


def record_of(clone, repo, base, fixed, tested, fail_to_pass, pass_to_pass):
    """The clone is left at the base."""
    commits = [commit(clone, files) for files in (base, fixed, tested)]
    patch, test_patch = (git(clone, "diff", *commits[at : at + 2]) + "\n" for at in (0, 1))
    git(clone, "checkout", "-q", commits[0])
    return {
        "instance_id": repo.replace("/", "__") + "-1",
        "repo": repo,
        "base_commit": commits[0],
        "patch": patch,
        "test_patch": test_patch,
        "FAIL_TO_PASS": json.dumps(fail_to_pass),
        "PASS_TO_PASS": json.dumps(pass_to_pass),
    }


def imported(record, folder, python):
    """Import a record whose clone is `folder/clone`, and return its task's folder."""
    (folder / "records.jsonl").write_text(json.dumps(record))
    options = ("--out", "tasks", "--checkout", "clone", "--python", python)
    assert deadload("swebench", "records.jsonl", *options, cwd=folder, report=False).code == 0
    return folder / "tasks" / record["instance_id"]
