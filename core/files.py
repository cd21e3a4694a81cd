"""Which files make up a project."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from pathspec import GitIgnoreSpec

_TOOL_FOLDERS = frozenset(
    {
        ".angular",
        ".git",
        ".hg",
        ".hypothesis",
        ".mypy_cache",
        ".nox",
        ".pytest_cache",
        ".ruff_cache",
        ".svn",
        ".tox",
        "__pycache__",
        "node_modules",
    }
)


def belongs_to_a_tool(path: str) -> bool:
    """Whether a path is version control, a cache, or installed packages: no part of a delivery."""
    return os.path.basename(path) in _TOOL_FOLDERS or any(
        os.path.exists(os.path.join(path, marker)) for marker in ("pyvenv.cfg", "conda-meta")
    )


def matcher(patterns: Iterable[str]) -> Callable[[str], bool]:
    """A test of paths against globs that start at the project's root. A folder has its files."""
    lines = []
    for pattern in patterns:
        sign, glob = ("!", pattern[1:]) if pattern.startswith("!") else ("", pattern)
        glob = glob.replace("\\", "/").removeprefix("./").lstrip("/")
        lines.append(f"{sign}/{'**' if glob in ('', '.') else glob}")
    return GitIgnoreSpec.from_lines(lines).match_file


def project_files(root: Path) -> list[str]:
    """The files to read, sorted: no links, and nothing that a `.gitignore` in it leaves out."""
    return sorted(_walk(root, "", ()))


def _walk(root: Path, folder: str, ignores: tuple[tuple[str, GitIgnoreSpec], ...]) -> Iterator[str]:
    try:
        entries = list(os.scandir(root / folder))
        if any(entry.name == ".gitignore" and entry.is_file() for entry in entries):
            ignores = ((folder, _ignore_file(root / folder / ".gitignore")), *ignores)
    except PermissionError:
        return
    for entry in entries:
        path = folder + entry.name
        if entry.is_dir(follow_symlinks=False):
            if not belongs_to_a_tool(entry.path) and not _ignored(path + "/", ignores):
                yield from _walk(root, path + "/", ignores)
        elif entry.is_file(follow_symlinks=False) and not _ignored(path, ignores):
            yield path


def _ignore_file(path: Path) -> GitIgnoreSpec:
    """Git passes over a pattern that it cannot read, and so do we."""
    spec = GitIgnoreSpec([])
    lines = path.read_text(encoding="utf-8-sig", errors="replace").splitlines()
    try:
        return GitIgnoreSpec.from_lines(lines)
    except ValueError:
        for line in lines:
            with suppress(ValueError):
                spec += GitIgnoreSpec.from_lines([line])
    return spec


def _ignored(path: str, ignores: tuple[tuple[str, GitIgnoreSpec], ...]) -> bool:
    for folder, spec in ignores:
        if (verdict := spec.check_file(path[len(folder) :]).include) is not None:
            return verdict
    return False
