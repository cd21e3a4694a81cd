"""Changes that are judged in the middle of a merge, or where git refuses to help."""

import os
import shutil
import subprocess

import pytest

from deadload.core.base import default_base
from deadload.core.change import change_since
from harness import commit, deadload, git, write


@pytest.mark.parametrize("style", ["merge", "diff3"])
def test_a_merge_changes_only_what_was_done_to_gits_own_result(root, style):
    commit(root, {"both": "a\nold\nz\n", "gone": "1\n"})
    git(root, "branch", "work")
    tip = commit(root, {"both": "a\ntheirs\nz\n", "gone": None, "theirs": "2\n"})
    git(root, "switch", "-q", "work")
    commit(root, {"both": "a\nours\nz\n"})
    with pytest.raises(subprocess.CalledProcessError):
        git(root, "-c", f"merge.conflictStyle={style}", "merge", "main")
    write(root, {"both": "a\nours\ntheirs\nnew\nz\n"})

    change = change_since(root, "HEAD")

    assert ([file.name for file in change.files], change.lines("both")) == (["both"], {4})
    before = [change.before(name) for name in ("both", "theirs", "gone")]
    assert before == [b"a\nours\ntheirs\nz\n", b"2\n", None]
    assert default_base(root) == tip


def test_a_repository_that_git_refuses_is_not_judged_as_a_plain_folder(root, tmp_path):
    commit(root, {"a.py": "A = 1\n"})
    script = f'#!/bin/sh\nGIT_TEST_ASSUME_DIFFERENT_OWNER=1 exec {shutil.which("git")} "$@"\n'
    (write(tmp_path, {"bin/git": script}) / "bin/git").chmod(0o755)
    env = {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}", "GIT_CONFIG_NOSYSTEM": "1"}

    ran = deadload("check", root, env=env)

    assert ran.code == 2
    assert "--add safe.directory" in " ".join(ran.err.split())
    assert deadload("lint", root, "--all", env=env).code == 0
