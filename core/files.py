"""Which files make up a project."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from pathspec import PathSpec

from .errors import UsageError
from .git import answer
from .ignore import IgnoreRule, is_ignored, read_rules

_CACHES = frozenset(
    {".angular", ".hypothesis", ".mypy_cache", ".pytest_cache", ".ruff_cache", "__pycache__"}
)
_TOOL_FOLDERS = _CACHES | {".git", ".hg", ".nox", ".svn", ".tox", "node_modules"}
_ENVIRONMENT_MARKERS = ("pyvenv.cfg", "conda-meta")
_IGNORE_FILES = "--exclude-per-directory=.gitignore"
_UNDECODED = re.compile("[\udc80-\udcff]")


def belongs_to_a_tool(path: str) -> bool:
    """Whether a path is version control, a cache, or installed packages: no part of a delivery."""
    return os.path.basename(path) in _TOOL_FOLDERS or _is_environment(path) or is_a_cache(path)


def is_a_cache(path: str) -> bool:
    """Whether a tool would make this folder again by itself."""
    folder, name = os.path.split(path)
    if name in _CACHES or (name == "target" and os.path.exists(f"{folder}/pom.xml")):
        return True
    is_tagged = name not in _TOOL_FOLDERS and os.path.exists(f"{path}/CACHEDIR.TAG")
    return is_tagged and not _is_environment(path)


def _is_environment(path: str) -> bool:
    return any(os.path.exists(f"{path}/{marker}") for marker in _ENVIRONMENT_MARKERS)


def matcher(patterns: Iterable[str]) -> Callable[[str], bool]:
    """A test of paths against globs that start at the project's root. A folder has its files.

    The last glob that matches decides, and one that starts with `!` leaves files out.
    """
    spec = PathSpec.from_lines("gitignore", [])
    for pattern in patterns:
        sign, glob = ("!", pattern[1:]) if pattern.startswith("!") else ("", pattern)
        glob = glob.replace("\\", "/").removeprefix("./").lstrip("/")
        glob = "**" if glob in ("", ".") else glob
        readings = {glob, glob.replace("[", r"\[")}  # Web frameworks name folders like `[id]`.
        try:
            spec += PathSpec.from_lines("gitignore", [f"{sign}/{one}" for one in readings])
        except (ValueError, re.error) as error:
            raise UsageError(f"'{pattern}' is not a glob ({error}). Correct it.") from None
    return spec.match_file


def project_files(root: Path) -> list[str]:
    """The files to read, sorted: no links, and no untracked file that git would ignore.

    A name that is not UTF-8 is left out too, since no report could hold it.
    """
    found = {*_walk(root, "", (), _ignored_by_git(root)), *_tracked_but_ignored(root)}
    return sorted(path for path in found if not _UNDECODED.search(path))


def _walk(
    root: Path, folder: str, rules: tuple[IgnoreRule, ...], ignored: set[str]
) -> Iterator[str]:
    """Each `.gitignore` is read here too, since a project need not be in a repository."""
    try:
        entries = list(os.scandir(root / folder))
    except OSError:
        return
    if any(each.name == ".gitignore" and each.is_file(follow_symlinks=False) for each in entries):
        rules = (*rules, *read_rules(root, folder))
    for entry in entries:
        path, is_folder = folder + entry.name, entry.is_dir(follow_symlinks=False)
        if entry.name == ".git" or path in ignored or is_ignored(path, is_folder, rules):
            continue
        if is_folder and not belongs_to_a_tool(entry.path):
            yield from _walk(root, path + "/", rules, ignored)
        elif entry.is_file(follow_symlinks=False):
            yield path


def is_ignored_as_a_whole(root: Path) -> bool:
    """Whether an enclosing repository ignores the project's whole folder."""
    is_top = os.path.lexists(root / ".git")
    return not is_top and bool(answer(root, "check-ignore", str(root.resolve())))


def _ignored_by_git(root: Path) -> set[str]:
    """Ask git what it ignores, including by `.git/info/exclude`, global and parent patterns."""
    if is_ignored_as_a_whole(root):
        return set()
    listed = answer(
        root, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"
    )
    return {path.removesuffix("/") for path in (listed or "").split("\0")}


def _tracked_but_ignored(root: Path) -> Iterator[str]:
    """Yield committed files that match a `.gitignore`, such as a `lib/` in a Python project."""
    listed = answer(root, "ls-files", "-z", "--cached", "--ignored", _IGNORE_FILES) or ""
    home = root.resolve()
    for path in listed.split("\0")[:-1]:
        file, folders = home / path, Path(path).parents[:-1]
        is_plain = os.path.isfile(file) and os.path.realpath(file) == str(file)
        if is_plain and not any(belongs_to_a_tool(str(home / folder)) for folder in folders):
            yield path
