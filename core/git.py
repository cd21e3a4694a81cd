"""Asking git about a tree, without writing to it."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

from .errors import UsageError


class GitError(UsageError):
    """Git refused. The message is its own last line."""


def git(root: Path, *arguments: str, env: Mapping[str, str] | None = None) -> bytes:
    # The repository's own settings must not start a program or refresh its index.
    command = ["git", "-c", "core.fsmonitor=false", "--no-optional-locks", *arguments]
    try:
        done = subprocess.run(
            command,
            cwd=root,
            env={**os.environ, "LC_ALL": "C", **(env or {})},
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
    except FileNotFoundError:
        raise GitError("git is not installed. Install it, or judge the tree with --all.") from None
    if done.returncode:
        lines = done.stderr.decode(errors="replace").strip().splitlines()
        raise GitError(f"git {arguments[0]} failed: {lines[-1] if lines else done.returncode}")
    return done.stdout
