"""The revision that a change is judged against when the user names none."""

from pathlib import Path

from .errors import UsageError
from .git import answer, commit_named, is_shallow, top_of, why_no_history
from .worktree import differences

_USUAL_NAMES = ("main", "master", "trunk", "develop")


def default_base(root: Path, started_at: str | None = None) -> str | None:
    """The merge base with the default branch, or None where there is no change since then.

    Work on the default branch itself begins at `started_at`, else where it left the upstream
    branch, else at the last commit. Raises GitError where git refuses to read the repository.
    """
    if not top_of(root) or not commit_named(root, "HEAD"):
        return None
    current = answer(root, "symbolic-ref", "--quiet", "HEAD")
    branches = _default_branches(root)
    if current in branches or not branches:
        if started_at and answer(root, "merge-base", "HEAD", started_at) == started_at:
            branches = [started_at]
        elif upstream := commit_named(root, "@{upstream}"):
            branches = [upstream]
        else:
            branches = [branch for branch in branches if branch != current] or ["HEAD"]
    # The local branch or a remote copy may be stale. Given all, git takes the nearest base.
    base = answer(root, "merge-base", "HEAD", *branches)
    if base is None and is_shallow(root):
        raise UsageError(
            "This shallow clone does not reach back to where the work left the default branch. "
            "Run `git fetch --unshallow`, or give --base REV or --all."
        )
    # While the default branch is being merged in, the base is the commit that is being merged.
    merged = answer(root, "merge-base", "MERGE_HEAD", *branches)
    if base and merged and answer(root, "merge-base", base, merged) == base:
        base = merged
    base = base or commit_named(root, "HEAD")
    return base if base and differences(root, base) else None


def why_no_change(root: Path) -> str:
    """What to tell someone who asked about the change, where there is none to judge."""
    if reason := why_no_history(root):
        return reason
    if is_shallow(root):
        return (
            "There is no change to judge in this shallow clone. "
            "Run `git fetch --unshallow`, and name the commit before the work with --base."
        )
    names = " or ".join(ref.split("/", 2)[-1] for ref in _default_branches(root)) or "HEAD"
    return f"There is no change to judge since {names}. Name the commit before it with --base."


def _default_branches(root: Path) -> list[str]:
    """The full names of the default branch, here and on each remote."""
    listing = answer(
        root, "for-each-ref", "--format=%(refname) %(symref)", "refs/heads", "refs/remotes"
    )
    targets = dict(line.split(" ") for line in (listing or "").split("\n") if line)
    heads = sorted(
        (ref for ref, target in targets.items() if target),
        key=lambda ref: ref != "refs/remotes/origin/HEAD",
    )
    declared = [_short(targets[ref]) for ref in heads]
    for name in (*declared, *_USUAL_NAMES, answer(root, "config", "init.defaultBranch")):
        if found := [ref for ref in targets if _short(ref) == name]:
            return found
    return []


def _short(ref: str) -> str:
    return ref.split("/", 3 if ref.startswith("refs/remotes/") else 2)[-1]
