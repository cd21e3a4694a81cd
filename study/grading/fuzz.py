"""The further ways in which SWE-bench's harness applies a patch that `git apply` refuses."""

import subprocess
from contextlib import suppress
from pathlib import Path

from ...core.errors import NotEvaluated
from ...core.git import NO_REPOSITORY, NO_USER_SETTINGS, GitError, git, tools_path
from ...trial.scratch import scratch_folder
from ...trial.traps import disarm, is_too_deep, traps
from .tree import Tree, read_tree, write_tree

_PATCH = ("patch", "--batch", "--forward", "--fuzz=5", "--strip=1", "--get=0")
_NO_LEFTOVERS = ("--no-backup-if-mismatch", "--reject-file=-")
_CONTEXT_HUNK = b"\n***************"
_SECONDS = 60


def applied_with_fuzz(base: Tree, patch: bytes) -> Tree | None:
    """None if no way applies it. The merge has no history, which might hold the fix."""
    with scratch_folder() as scratch:
        for apply in (_merged, _patched):
            write_tree(base, folder := scratch / apply.__name__)
            if apply(folder, patch):
                return read_tree(folder)
    return None


def _merged(folder: Path, patch: bytes) -> bool:
    for step in ("init --template=", "add --all --force"):
        git(folder, *step.split(), env=NO_USER_SETTINGS)
    with suppress(GitError):
        git(folder, "apply", "--3way", stdin=patch, env=NO_USER_SETTINGS)
        return True
    return False


def _patched(folder: Path, patch: bytes) -> bool:
    """A patch also counts as applied if `patch` skips a part of it that the base already has."""
    # If it were left to guess the format, `patch` could hand a script to `ed`.
    format_option = "--context" if _CONTEXT_HUNK in patch else "--unified"
    try:
        done = subprocess.run(
            [*_PATCH, *_NO_LEFTOVERS, format_option],
            cwd=folder,
            env={"PATH": tools_path()},
            input=patch,
            capture_output=True,
            timeout=_SECONDS,
        )
    except FileNotFoundError:
        raise NotEvaluated("The patch needs GNU patch, which is missing. Install it.") from None
    except subprocess.TimeoutExpired:
        return False
    if any(is_too_deep(path) for path, _ in traps(folder)):
        disarm(folder, set())
        return False
    with suppress(GitError):
        if done.returncode:
            git(folder, "apply", "--check", "--reverse", stdin=patch, env=NO_REPOSITORY)
        return True
    return False
