"""The change from a base revision to the working tree: committed, staged, unstaged, untracked.

Ignored files, caches, virtual environments, `node_modules`, deadload's own reports, links and file
modes are left out. A changed submodule is named, and stays as it is in every run. Worktrees, sparse
checkouts, `core.autocrlf` and Git LFS are supported.
"""

import hashlib
import io
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from .bounds import LARGEST_SOURCE
from .errors import UsageError
from .git import NO_REPOSITORY, GitError, answer, commit_named, git, is_shallow, why_no_history
from .temporary import locked_folder
from .worktree import differences

_DIFF = (
    *("diff", "--no-index", "--no-ext-diff", "--no-color", "--src-prefix=a/", "--dst-prefix=b/"),
    *("--text", "--find-renames", "--histogram", "--unified=0", "--inter-hunk-context=0"),
)
_FILE_HEADER = re.compile(rb"^diff --git a/(old|new)/(\d+) b/(old|new)/(\d+)$", re.MULTILINE)
_HUNK_HEADER = re.compile(rb"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)
# Removing the markers leaves both sides of a conflict. In diff3 style, the ancestor goes too.
_CONFLICT_MARK = re.compile(rb"(?m)^(?:<{7} .*|>{7} .*|(?:\|{7} (?s:.*?)^)?={7}\r?)\n")


@dataclass(frozen=True, slots=True)
class Hunk:
    """The lines that were replaced, and those that replace them. Either range may be empty."""

    old: range
    new: range


@dataclass(frozen=True, slots=True)
class ChangedFile:
    """`old_path` is None for an added file, and `path` for a deleted one.

    A binary or very large file has no hunks.
    """

    path: str | None
    old_path: str | None
    hunks: tuple[Hunk, ...]

    @property
    def name(self) -> str:
        """The last path that the file had."""
        return self.path or self.old_path or ""


@dataclass(frozen=True)
class Change:
    root: Path
    base: str
    """The commit's full name."""
    files: tuple[ChangedFile, ...]
    submodules: tuple[str, ...] = ()
    """The submodules that differ from the base. Their files are not part of the change."""
    _old: Mapping[str, bytes] = field(default_factory=dict, repr=False, compare=False)
    _merged: str | None = None
    """The tree that stands for the base while a merge is being concluded."""

    def before(self, path: str) -> bytes | None:
        """A file as the base has it."""
        if path in self._old or path in self._hunks:
            return self._old.get(path)
        try:
            return git(self.root, "cat-file", "blob", f"{self._merged or self.base}:./{path}")
        except GitError:
            return None

    def lines(self, path: str) -> frozenset[int]:
        """The lines of a file that were added or rewritten."""
        return frozenset(line for hunk in self._hunks.get(path, ()) for line in hunk.new)

    @cached_property
    def _hunks(self) -> dict[str, tuple[Hunk, ...]]:
        return {file.path: file.hunks for file in self.files if file.path}


def change_since(root: Path, revision: str) -> Change:
    base = commit_named(root, revision)
    if base is None:
        raise UsageError(f"--base {revision}: {why_no_history(root) or _why_unknown(root)}")
    merged = _automatic_merge(root, base)
    found = differences(root, merged or base)
    old = found.old
    if merged:
        conflicts = {path: text for path, text in old.items() if b"\n>>>>>>> " in text}
        old = old | {path: _CONFLICT_MARK.sub(b"", text) for path, text in conflicts.items()}
    files = sorted(_compare(root, old, found.new), key=lambda file: file.name)
    return Change(root, base, tuple(files), tuple(found.submodules), old, merged)


def _automatic_merge(root: Path, base: str) -> str | None:
    """Return the tree of git's automatic merge into `base`, if a merge is in progress.

    The other branch's work is not part of the change. Only edits to the merged tree are.
    """
    if not commit_named(root, "MERGE_HEAD") or commit_named(root, "HEAD") != base:
        return None
    return answer(root, "rev-parse", "--quiet", "--verify", "AUTO_MERGE^{tree}")


def _why_unknown(root: Path) -> str:
    if is_shallow(root):
        return "This shallow clone has no such commit. Fetch it, or run `git fetch --unshallow`."
    return "The repository has no such commit. Name a branch, tag or commit that `git log` shows."


def _compare(root: Path, old: Mapping[str, bytes], new: list[str]) -> Iterator[ChangedFile]:
    """Have git find hunks and renames between two folders that lie outside any repository."""
    paths = sorted({*old, *new})
    present, opaque = set(new), set()
    with locked_folder() as scratch:
        for side in ("old", "new"):
            Path(scratch, side).mkdir()
        for number, path in enumerate(paths):
            versions: dict[str, io.BytesIO | io.BufferedReader] = {}
            if path in old:
                versions["old"] = io.BytesIO(old[path])
            if path in present:
                versions["new"] = (root / path).open("rb")
            for side, content in versions.items():
                with content:
                    if (text := _lines(content)) is None:
                        opaque.add(path)
                        text = hashlib.file_digest(content, "sha256").hexdigest().encode()
                Path(scratch, side, str(number)).write_bytes(text)
        diff = git(scratch, *_DIFF, "old", "new", env=NO_REPOSITORY, accept=(0, 1))
    parts = _FILE_HEADER.split(diff)[1:]
    unlisted = present & old.keys()
    for start in range(0, len(parts), 5):
        first_side, first, second_side, second, body = parts[start : start + 5]
        old_path = paths[int(first)] if first_side == b"old" else None
        new_path = paths[int(second)] if second_side == b"new" else None
        unlisted.discard(new_path or "")
        yield ChangedFile(new_path, old_path, () if {old_path, new_path} & opaque else _hunks(body))
    yield from (ChangedFile(path, path, ()) for path in unlisted)  # Only their line ends differ.


def _lines(content: io.BytesIO | io.BufferedReader) -> bytes | None:
    """Return the text with LF line ends, or None for a binary or very large file."""
    raw = content.read(LARGEST_SOURCE + 1)
    content.seek(0)
    if len(raw) > LARGEST_SOURCE or b"\0" in raw:
        return None
    return b"".join(line + b"\n" for line in raw.splitlines())


def _hunks(diff: bytes) -> tuple[Hunk, ...]:
    return tuple(
        Hunk(_range(old, old_count), _range(new, new_count))
        for old, old_count, new, new_count in _HUNK_HEADER.findall(diff)
    )


def _range(start: bytes, count: bytes) -> range:
    """Convert a hunk's range. Git numbers an empty one by the line before it, we by the next."""
    length = int(count or 1)
    first = int(start) + (length == 0)
    return range(first, first + length)
