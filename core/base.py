"""The revision that a change is judged against when the user names none."""

from pathlib import Path

from .change import change_since
from .git import GitError, git

_DEFAULT_BRANCHES = ("origin/HEAD", "main", "master")


def default_base(root: Path) -> str | None:
    """The merge base with the default branch, or None where there is no change since then."""
    for branch in _DEFAULT_BRANCHES:
        try:
            base = git(root, "merge-base", "HEAD", branch).decode().strip()
        except GitError:
            continue
        return base if change_since(root, base).files else None
    return None
