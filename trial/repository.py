"""A private `.git` that answers as the original does, and has no way to write to it.

It has its own references, index and settings. The objects are in a store that all workers share.
That store is a copy too, since git updates the times of files in a store that it only borrows.

A test may commit, tag or collect garbage, and the next trial starts without that. The copy has no
hooks, and a push to one of the user's remotes fails. Git sees a trial's edit as a change.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..core.git import GitError, answer, commit_named, fields, git

_OF_THE_CHECKOUT = ("index", "sharedindex.*", "*_HEAD", "logs/HEAD", "info/sparse-checkout")
_OF_THE_REPOSITORY = ("shallow", "info/exclude", "info/attributes", "logs/refs/stash")
# These lead to the original's files, or describe a layout that the copy does not have.
_DROPPED = (
    *("core.worktree", "core.bare", "core.fsmonitor", "core.untrackedcache", "lfs.storage"),
    *("extensions.worktreeconfig", "extensions.refstorage", "include.", "includeif."),
)
_ADDED = (
    # A copied file keeps its size and its time, so the copied index still vouches for it.
    ("core.checkstat", "minimal"),
    ("core.trustctime", "false"),
    ("gc.auto", "0"),
    ("maintenance.auto", "false"),
)


@dataclass(frozen=True)
class Repository:
    top: Path
    own: Path
    """The git folder of this checkout."""
    common: Path
    """The git folder that linked worktrees share."""

    def tracked(self) -> list[str]:
        return fields(git(self.top, "ls-files", "-z"))

    def object_stores(self) -> list[Path]:
        """The repository's own object store and its alternates."""
        stores = [(self.common / "objects").resolve()]
        for store in stores:
            with suppress(OSError):
                lines = os.fsdecode((store / "info/alternates").read_bytes()).splitlines()
                named = ((store / line).resolve() for line in lines if line and line[0] != "#")
                stores.extend(path for path in named if path not in stores)
        return stores


def repository_of(folder: Path) -> Repository | None:
    try:
        found = git(folder, "rev-parse", "--show-toplevel", "--git-dir", "--git-common-dir")
    except GitError:
        return None
    top, own, common = ((folder / line).resolve() for line in os.fsdecode(found).split("\n")[:3])
    return Repository(top, own, common)


def objects_in(store: Path) -> Iterator[os.DirEntry[str]]:
    for folder in store.glob("*/"):
        if folder.name != "info" and folder.is_dir():
            yield from (entry for entry in os.scandir(folder) if entry.is_file())


def write_private(repository: Repository, folder: Path, stores: list[Path]) -> None:
    """Make `folder` a git folder that finds its objects in `stores`."""
    files = {
        "objects/info/alternates": "".join(f"{store}\n" for store in stores),
        "config": "".join(_setting(key, value) for key, value in _settings(repository)),
        **_references(repository.top),
    }
    for name in ("refs/heads", "refs/tags", "hooks"):
        (folder / name).mkdir(parents=True)
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(os.fsencode(text))
    for home, globs in (repository.own, _OF_THE_CHECKOUT), (repository.common, _OF_THE_REPOSITORY):
        for file in (file for glob in globs for file in home.glob(glob)):
            (copy := folder / file.relative_to(home)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(file, copy)
            copy.chmod(0o644)


def overlook(checkout: Path, paths: list[str]) -> None:
    """Have a private repository take tracked files as unchanged, whatever the copy holds there."""
    if paths:
        listing = b"".join(os.fsencode(path) + b"\0" for path in paths)
        with suppress(GitError):
            git(checkout, "update-index", "-z", "--skip-worktree", "--stdin", stdin=listing)


def _references(top: Path) -> dict[str, str]:
    """List the references through git, which has more than one format for storing them."""
    listing = answer(top, "for-each-ref", "--format=%(objectname) %(refname) %(symref)") or ""
    references = [line.split(" ") for line in listing.split("\n") if line]
    branch = answer(top, "symbolic-ref", "--quiet", "HEAD")
    return {
        "HEAD": f"ref: {branch}\n" if branch else f"{commit_named(top, 'HEAD')}\n",
        "packed-refs": "".join(f"{name} {ref}\n" for name, ref, target in references if not target),
        **{ref: f"ref: {target}\n" for _, ref, target in references if target},
    }


def _settings(repository: Repository) -> Iterator[tuple[str, str]]:
    for file in filter(
        Path.exists, (repository.common / "config", repository.own / "config.worktree")
    ):
        listed = git(repository.top, "config", "-z", "--includes", "--list", "--file", str(file))
        for key, has_value, value in (entry.partition("\n") for entry in fields(listed)):
            if not key.startswith(_DROPPED):
                yield key, value if has_value else "true"
            if key.startswith("remote.") and key.endswith(".url"):
                # A remote may be the audited repository. A push ends before it gets there.
                yield f"{key.removesuffix('.url')}.receivepack", "false"
    yield from _ADDED


def _setting(key: str, value: str) -> str:
    def quoted(text: str) -> str:
        return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'

    place, _, name = key.rpartition(".")
    section, has_subsection, subsection = place.partition(".")
    header = f"{section} {quoted(subsection)}" if has_subsection else section
    return f"[{header}]\n\t{name} = {quoted(value)}\n"
