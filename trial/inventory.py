"""What a copy of a project holds: its own files, and as much of its repository as is cheap.

Files keep their modes and times, and ignored ones are included. A file that git tracks is there
even in a folder such as `node_modules`. Caches, `.tox`, and the `target` of Cargo or Maven are left
out. A link into the tree leads into the copy. A virtual environment becomes a thin one, which finds
the original's packages and takes what a test installs. If the repository around the project is too
large, its untracked folders are left out first, and then the farthest.
"""

import heapq
import os
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path

from ..core.bounds import MOST_AROUND
from ..core.files import belongs_to_a_tool


@dataclass
class Inventory:
    """Paths from the top of the copy. A folder comes before what it holds."""

    folders: list[str] = field(default_factory=list)
    files: dict[str, int] = field(default_factory=dict)
    """The size of each file, by path."""
    links: list[str] = field(default_factory=list)
    checkouts: list[str] = field(default_factory=list)
    """The folders that have a `.git`, each ending in `/` unless it is the top."""
    left_out: list[str] = field(default_factory=list)
    """Installed packages, caches, and folders of a large repository far from the project."""


@dataclass(frozen=True)
class Extent:
    top: Path
    prefix: str
    """The path from the top of the copy to the project: empty, or ending in `/`."""
    tracked: Collection[str]
    scratch: Path
    """Our own folder, which lies in the project if the temporary folder does."""
    untracked_around: bool
    """Whether files outside the project are taken even if git does not track them."""


def take_inventory(extent: Extent, raise_if_cancelled: Callable[[], None]) -> Inventory:
    """List what to copy. From a tool's folder, only the files that git tracks are taken."""
    found, prefix = Inventory(), extent.prefix
    tracked = _with_folders(extent.tracked)
    around = 0
    # The project comes first, then the tracked folders around it, with the nearest first.
    pending = [(False, False, 0, "", False)]
    while pending:
        is_outside, _, _, folder, tracked_only = heapq.heappop(pending)
        if is_outside and around > MOST_AROUND:
            found.left_out.append(folder[:-1])
            continue
        raise_if_cancelled()
        found.folders += [folder[:-1]] * bool(folder)
        for entry in _entries(extent.top / folder):
            path = folder + entry.name
            is_near = path.startswith(prefix) or prefix.startswith(path + "/")
            around += not is_near
            if entry.name == ".git":
                found.checkouts += [folder] * (is_near or not folder or extent.untracked_around)
                continue
            is_a_tools = not prefix.startswith(path + "/") and _is_a_tools(entry)
            restricted = tracked_only or not (is_near or extent.untracked_around)
            if path not in tracked and (restricted or is_a_tools):
                found.left_out += [path] * (not restricted)
            elif entry.is_symlink():
                found.links.append(path)
            elif not os.access(entry.path, os.R_OK) or entry.path == str(extent.scratch):
                continue
            elif entry.is_dir():
                steps = os.path.relpath(f"/{path}", f"/{prefix}").count("/")
                order = not is_near, path not in tracked, steps
                heapq.heappush(pending, (*order, path + "/", tracked_only or is_a_tools))
            elif entry.is_file():
                found.files[path] = entry.stat().st_size
    return found


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except (FileNotFoundError, PermissionError):
        return []


def _is_a_tools(entry: os.DirEntry[str]) -> bool:
    return not entry.is_file(follow_symlinks=False) and belongs_to_a_tool(entry.path)


def _with_folders(paths: Collection[str]) -> set[str]:
    found = set(paths)
    for path in paths:
        while (path := path.rpartition("/")[0]) and path not in found:
            found.add(path)
    return found
