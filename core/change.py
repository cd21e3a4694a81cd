"""The change from a base revision to the working tree: committed, staged, unstaged, untracked."""

import difflib
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

from .errors import UsageError
from .git import GitError, git


@dataclass(frozen=True, slots=True)
class Hunk:
    """The lines that were replaced, and those that replace them. Either range may be empty."""

    old: range
    new: range


@dataclass(frozen=True, slots=True)
class ChangedFile:
    """`old_path` is None for an added file, and `path` for a deleted one."""

    path: str | None
    old_path: str | None
    hunks: tuple[Hunk, ...]


@dataclass(frozen=True)
class Change:
    root: Path
    base: str
    """The commit's full name."""
    files: tuple[ChangedFile, ...]

    def before(self, path: str) -> bytes | None:
        """A file as the base has it."""
        return _blob(self.root, self.base, path)

    def lines(self, path: str) -> frozenset[int]:
        """The lines of a file that were added or rewritten."""
        hunks = (hunk for file in self.files if file.path == path for hunk in file.hunks)
        return frozenset(line for hunk in hunks for line in hunk.new)


def change_since(root: Path, revision: str) -> Change:
    try:
        name = git(root, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
    except GitError as error:
        raise UsageError(f"--base {revision} is no commit here ({error}). Name one.") from None
    base = name.decode().strip()
    files = []
    for old_path, path in _changed_paths(root, base):
        old = (old_path and _blob(root, base, old_path)) or b""
        new = (root / path).read_bytes() if path and (root / path).is_file() else b""
        files.append(ChangedFile(path, old_path, _hunks(old, new)))
    return Change(root, base, tuple(files))


def _changed_paths(root: Path, base: str) -> list[tuple[str | None, str | None]]:
    """Stage the tree in a scratch index and object store, where git can find the renames."""
    objects = os.fsdecode(git(root, "rev-parse", "--git-path", "objects").rstrip(b"\n"))
    with tempfile.TemporaryDirectory() as scratch:
        env = {
            "GIT_INDEX_FILE": os.path.join(scratch, "index"),
            "GIT_OBJECT_DIRECTORY": scratch,
            "GIT_ALTERNATE_OBJECT_DIRECTORIES": str(root / objects),
        }
        git(root, "read-tree", base, env=env)
        git(root, "add", "--all", ".", env=env)
        diff = ("diff-index", "--cached", "--relative", "--name-status", "-M", "-z", base)
        words = iter(os.fsdecode(git(root, *diff, env=env)).split("\0")[:-1])
    pairs: list[tuple[str | None, str | None]] = []
    for status in words:
        first = next(words)
        second = next(words) if status[0] == "R" else first
        pairs.append((None if status == "A" else first, None if status == "D" else second))
    return pairs


def _blob(root: Path, base: str, path: str) -> bytes | None:
    try:
        return git(root, "cat-file", "blob", f"{base}:./{path}")
    except GitError:
        return None


def _hunks(old: bytes, new: bytes) -> tuple[Hunk, ...]:
    steps = difflib.SequenceMatcher(None, old.splitlines(), new.splitlines()).get_opcodes()
    return tuple(
        Hunk(range(old_start + 1, old_end + 1), range(new_start + 1, new_end + 1))
        for kind, old_start, old_end, new_start, new_end in steps
        if kind != "equal"
    )
