"""Which files of a working tree differ from a commit."""

import hashlib
import os
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from .files import belongs_to_a_tool
from .git import blobs, commit_named, fields, git, tree_entries, without_filters

# What running or installing a project leaves behind, where nobody told git to ignore it.
_LEFTOVERS = (
    *("*.pyc", "*.egg-info/", ".eggs/", "**/build/lib/", ".coverage", ".coverage.*", "htmlcov/"),
    *("node_modules/", "lcov-report/", ".nyc_output/", ".next/", "*.tsbuildinfo"),
    *("playwright-report/", "test-results/", ".DS_Store"),
)
_LFS_POINTER = re.compile(rb"version https://git-lfs\S+\noid sha256:(\w+)\n")
_REPORT = re.compile(rb'\{\s*"schema": \d+,\s*"version": "[^"]+",\s*"command"')
_FILE, _SUBMODULE = "100", "160"


@dataclass(frozen=True)
class Differences:
    """The regular files that differ, by their paths from the given root."""

    old: dict[str, bytes]
    """What the commit has, for each file that was altered or deleted."""
    new: list[str]
    """The files that were altered or added."""
    submodules: list[str]

    def __bool__(self) -> bool:
        return bool(self.old or self.new or self.submodules)


def differences(root: Path, commit: str) -> Differences:
    settings = without_filters(root)
    tree = tree_entries(root, commit)
    names = {path: name for path, (mode, _, name) in tree.items() if mode.startswith(_FILE)}
    candidates = _candidates(root, commit, settings)
    present = [path for path in candidates if _is_readable_file(root / path)]
    kept = [path for path in present if path in names]
    stored = _stored_names(root, kept, settings)
    same = {path for path, name in zip(kept, stored, strict=True) if names[path] == name}
    contents = blobs(
        root, (names[path] for path in candidates if path in names and path not in same)
    )
    same |= {p for p in kept if p not in same and _has_same_content(contents[names[p]], root / p)}
    return Differences(
        {path: contents[names[path]] for path in candidates if path in names and path not in same},
        [path for path in present if path not in same],
        [
            path
            for path, (mode, _, name) in tree.items()
            if mode.startswith(_SUBMODULE) and _has_moved(root / path, name)
        ],
    )


def _candidates(root: Path, commit: str, settings: dict[str, str]) -> list[str]:
    """List the paths that may differ according to git's index, so the rest need not be read."""

    def listed(*arguments: str) -> list[str]:
        return fields(git(root, *arguments, settings=settings))

    @cache
    def in_a_tool(folder: str) -> bool:
        return bool(folder) and (
            in_a_tool(os.path.dirname(folder)) or belongs_to_a_tool(str(root / folder))
        )

    compared = ("--name-only", "--relative", "--no-renames", "--ignore-submodules", commit, "--")
    paths = listed("diff-index", "-z", *compared)
    leftovers = (f"--exclude={pattern}" for pattern in _LEFTOVERS)
    untracked = listed("ls-files", "-z", "--others", "--exclude-standard", *leftovers)
    paths += [path for path in untracked if not _is_our_report(root / path)]
    # Git does not check files marked assume-unchanged or skip-worktree, so they are added here.
    # Files that a sparse checkout leaves out are not.
    hidden = {entry[2:]: entry[0] for entry in listed("ls-files", "-zv") if entry[0] != "H"}
    paths += [path for path, mark in hidden.items() if mark not in "Ss" or (root / path).exists()]
    return sorted({path for path in paths if not in_a_tool(os.path.dirname(path))})


def _is_our_report(path: Path) -> bool:
    """One run's `--json` must not become the change that the next run judges."""
    if path.suffix != ".json" or not _is_readable_file(path):
        return False
    with path.open("rb") as file:
        return bool(_REPORT.match(file.read(100)))


def _is_readable_file(path: Path) -> bool:
    return os.path.isfile(path) and not os.path.islink(path) and os.access(path, os.R_OK)


def _stored_names(root: Path, paths: list[str], settings: dict[str, str]) -> list[str]:
    """The object that each file would become, after git's own conversion of line ends."""
    if not paths:
        return []
    top = os.fsdecode(git(root, "rev-parse", "--show-prefix")).removesuffix("\n")
    quoted = ("".join(f"\\{byte:03o}" for byte in os.fsencode(top + path)) for path in paths)
    listing = "".join(f'"{path}"\n' for path in quoted).encode()
    settings = {**settings, "core.safecrlf": "false"}
    return (
        git(root, "hash-object", "--stdin-paths", stdin=listing, settings=settings).decode().split()
    )


def _has_same_content(blob: bytes, file: Path) -> bool:
    if pointer := _LFS_POINTER.match(blob):
        with file.open("rb") as content:
            if hashlib.file_digest(content, "sha256").hexdigest() == pointer[1].decode():
                return True
    return len(blob) == file.stat().st_size and blob == file.read_bytes()


def _has_moved(submodule: Path, commit: str) -> bool:
    if not (submodule / ".git").exists():
        return False
    return commit_named(submodule, "HEAD") != commit or bool(differences(submodule, commit))
