"""A tree of files as a value, so that it can be edited, compared and sent to another machine."""

import hashlib
import os
import stat
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Literal

from ...core.errors import NotEvaluated
from ...core.files import belongs_to_a_tool
from ...core.git import answer, blobs, tree_entries
from ...core.source import Source, Unreadable

LARGEST_TREE = 2 << 30


@dataclass(frozen=True, slots=True)
class File:
    data: bytes
    """For a link, where it leads: an absolute path if and only if that is outside the tree."""
    kind: Literal["plain", "executable", "link"] = "plain"

    @property
    def leads_out(self) -> bool:
        return self.kind == "link" and os.path.isabs(self.data)


Tree = Mapping[str, File]
Edits = Mapping[str, File | None]
"""None deletes the file."""


def read_tree(folder: Path) -> dict[str, File]:
    """Without version control, caches and installed packages. No link is followed."""
    return _read(folder, _walk(folder.resolve()))


def read_ignored(checkout: Path) -> dict[str, File]:
    """The files that git ignores in a checkout, such as a compiled extension."""
    listed = answer(checkout, "ls-files", "-z", "--others", "--ignored", "--exclude-standard")
    root, names = checkout.resolve(), set((listed or "").split("\0")) - {""}
    paths = _walk(root) if names else ()
    return _read(checkout, (one for one in paths if one.relative_to(root).as_posix() in names))


def _read(folder: Path, paths: Iterable[Path]) -> dict[str, File]:
    root, tree, size = folder.resolve(), {}, 0
    for path in paths:
        status, name = path.lstat(), path.relative_to(root).as_posix()
        if (size := size + status.st_size) > LARGEST_TREE:
            raise NotEvaluated(f"{folder} holds over 2 GiB. Remove its build output and data.")
        if stat.S_ISLNK(status.st_mode):
            end = Path(os.path.realpath(path))
            target = os.path.relpath(end, path.parent) if end.is_relative_to(root) else end
            tree[name] = File(os.fsencode(target), "link")
        elif stat.S_ISREG(status.st_mode):
            tree[name] = File(
                path.read_bytes(), "executable" if status.st_mode & 0o100 else "plain"
            )
    return tree


def read_revision(repository: Path, commit: str) -> dict[str, File]:
    entries = tree_entries(repository, commit)
    listed = {path: entry for path, entry in entries.items() if entry[1] == "blob"}
    contents = blobs(repository, (name for _, _, name in listed.values()))
    return {
        path: File(
            contents[name],
            "link" if mode == "120000" else "executable" if mode == "100755" else "plain",
        )
        for path, (mode, _, name) in listed.items()
    }


def source_in(tree: Edits, path: str) -> Source | None:
    """A file as source text, or None if it is absent, a link or unreadable."""
    with suppress(Unreadable):
        if (file := tree.get(path)) and file.kind != "link":
            return Source.decode(path, file.data)
    return None


def write_tree(tree: Tree, folder: Path) -> None:
    """Links come last, so that nothing is written through one."""
    folder.mkdir(exist_ok=True)
    for name, file in sorted(tree.items(), key=lambda entry: entry[1].kind == "link"):
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if file.kind == "link":
            path.symlink_to(os.fsdecode(file.data))
        else:
            path.write_bytes(file.data)
            path.chmod(0o755 if file.kind == "executable" else 0o644)


def edited(tree: Tree, edits: Edits) -> dict[str, File]:
    """An edit also displaces a file that stands where it needs a folder, and the reverse."""
    folders = {folder for path, file in edits.items() if file for folder in _folders(path)}
    kept = {
        path: file
        for path, file in tree.items()
        if path not in folders and not any(map(edits.get, _folders(path)))
    }
    return {path: file for path, file in {**kept, **edits}.items() if file}


def difference(old: Tree, new: Tree) -> dict[str, File | None]:
    return {path: new.get(path) for path in sorted({*old, *new}) if old.get(path) != new.get(path)}


def digest(*trees: Edits) -> str:
    whole = hashlib.sha256()
    for number, tree in enumerate(trees):
        for path, file in sorted(tree.items()):
            content = file and (file.kind, hashlib.sha256(file.data).hexdigest())
            whole.update(ascii((number, path, content)).encode())
    return whole.hexdigest()


def _walk(folder: Path) -> Iterator[Path]:
    pending = [folder]
    while pending:
        for entry in os.scandir(pending.pop()):
            if belongs_to_a_tool(entry.path) or entry.name == ".venv":
                continue
            if entry.is_dir(follow_symlinks=False):
                pending.append(Path(entry))
            else:
                yield Path(entry)


def _folders(path: str) -> Iterator[str]:
    return map(str, PurePosixPath(path).parents[:-1])
