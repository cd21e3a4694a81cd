"""The project as it was when a run began. Nothing runs in it, and each workspace is made from it.

Small files are copied for each workspace. The rest are placeholders, which all workspaces share
through hard links. No file is ever linked to the original, so no test can write to that.

After a test has written to a shared file, each worker gets its own copy. A trial that runs during
that first write can see it. The kernel waits 45 seconds for a placeholder to be filled
(`fs.lease-break-time`). If that takes longer, or the original is gone, the check is not evaluated.
A program that opens a placeholder with `O_NONBLOCK` is told to try again.
"""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from ..core.bounds import LARGEST_SOURCE, MEBIBYTE, MOST_COPIED
from ..core.files import is_ignored_as_a_whole
from ..core.project import Project
from .inside.mirror import Mirror, copy_entry, signature_of
from .inventory import Extent, Inventory, take_inventory
from .placeholders import Placeholders
from .repository import Repository, objects_in, overlook, repository_of, write_private

_FEW_OBJECTS = 200


class Snapshot:
    """`top` is the copy of the repository, or of a project that has none. It lies in `folder`."""

    def __init__(
        self, project: Project, scratch: Path, raise_if_cancelled: Callable[[], None]
    ) -> None:
        self._project, self._raise_if_cancelled = project, raise_if_cancelled
        self._repository = _enclosing_repository(project)
        self.original = self._repository.top if self._repository else project.root
        self.prefix = "".join(f"{name}/" for name in project.root.relative_to(self.original).parts)
        self.folder = scratch / "pristine"
        self.top = self.folder / "tree" / (self.original.name or "project")
        self.placeholders = Placeholders()
        self.left_out: list[str] = []
        self.has_environment = False
        self._shared: dict[str, tuple[int, int, int]] = {}

    def take(self) -> None:
        """Copy the project. Close `placeholders` afterwards, even if this raises."""
        tracked = self._repository.tracked() if self._repository else []
        extent = Extent(
            self.original, self.prefix, tracked, self.folder.parent, not self._project.sandbox
        )
        found = take_inventory(extent, self._raise_if_cancelled)
        self.left_out = found.left_out
        self.top.mkdir(parents=True)
        for folder in found.folders:
            (self.top / folder).mkdir()
        shared = {f"{self.top}/{path}": f"{self.original}/{path}" for path in self._large(found)}
        for path in found.files:
            if (target := f"{self.top}/{path}") not in shared:
                self._copy(f"{self.original}/{path}", target)
        moved = [path for path in found.links if not self._link(path)]
        for path in found.left_out:
            self.has_environment |= _layer_environment(self.original / path, self.top / path)
        self._lay_over()
        objects = self._write_repositories(found.checkouts)
        if self._repository:
            absent = tuple(f"{path}/" for path in found.left_out)
            unlike = [path for path in tracked if path.startswith(absent) or path in moved]
            overlook(self.top, unlike)
        self.placeholders.make(shared | objects, self._raise_if_cancelled)
        self._shared = {path: signature_of(path)[:3] for path in shared if os.path.exists(path)}
        for folder in ["", *found.folders]:
            _copy_times(self.original / folder, self.top / folder)

    def mirror_at(self, top: Path, kept: frozenset[str]) -> Mirror:
        """Make a working copy, which has its project at `top / prefix`."""
        folders = [""]
        top.mkdir(parents=True)
        for folder in folders:
            for entry in os.scandir(self.top / folder):
                self._raise_if_cancelled()
                self._place(entry.path, f"{top}/{folder}{entry.name}")
                if entry.is_dir(follow_symlinks=False):
                    folders.append(f"{folder}{entry.name}/")
            _copy_times(self.top / folder, top / folder)
        pristine, root = str(self.top / self.prefix), str(top / self.prefix)
        return Mirror(pristine, root, kept, self.prefix.count("/"), self._place)

    def _large(self, found: Inventory) -> list[str]:
        """The files to share, with the largest first. Source is never among them."""
        source = {self.prefix + path for path in self._project.files}
        sizes = found.files
        rest = [path for path in sizes if path not in source or sizes[path] > LARGEST_SOURCE]
        rest = [p for p in rest if p.removeprefix(self.prefix) not in self._project.overlay]
        rest.sort(key=sizes.__getitem__, reverse=True)
        room = MOST_COPIED
        while rest and (room := room - sizes[rest[-1]]) >= 0:
            rest.pop()
        return rest

    def _lay_over(self) -> None:
        if overlay := self._project.overlay:
            root = os.path.realpath(self.top / self.prefix)
            mirror = Mirror(root, root, frozenset())
            for path, data in overlay.items():
                with suppress(ValueError):  # It lies behind a link, outside the copy.
                    mirror.write(path, data)

    def _copy(self, original: str, target: str) -> None:
        self._raise_if_cancelled()
        with suppress(FileNotFoundError):  # The user goes on working.
            copy_entry(original, target)

    def _link(self, path: str) -> bool:
        """Copy a link, and return whether it reads as the original does."""
        link = self.original / path
        (self.top / path).symlink_to(target := _link_target(self.original, link))
        return target == os.readlink(link)

    def _write_repositories(self, checkouts: list[str]) -> dict[str, str]:
        """Give each checkout a private `.git`. Return the objects that need a placeholder."""
        stores: dict[Path, Path] = {}
        for folder in checkouts:
            repository = repository_of(self.original / folder) if folder else self._repository
            if repository and repository.top == self.original / folder:
                borrowed = [
                    stores.setdefault(store, self.folder / f"objects-{len(stores)}")
                    for store in repository.object_stores()
                ]
                write_private(repository, self.top / folder / ".git", borrowed)
        objects = dict(self._objects(stores))
        sizes = {path: entry.stat().st_size for path, entry in objects.items()}
        if len(sizes) > _FEW_OBJECTS or sum(sizes.values()) > MOST_COPIED:
            return {path: objects[path].path for path in sorted(sizes, key=lambda p: -sizes[p])}
        for path, entry in objects.items():
            self._copy(entry.path, path)
        return {}

    def _objects(self, stores: dict[Path, Path]) -> Iterator[tuple[str, os.DirEntry[str]]]:
        for store, copy in stores.items():
            copy.mkdir()
            for entry in objects_in(store):
                self._raise_if_cancelled()
                target = str(copy) + entry.path.removeprefix(str(store))
                os.makedirs(os.path.dirname(target), exist_ok=True)
                yield target, entry

    def _place(self, pristine: str, target: str) -> None:
        """A shared file that a test has written to is copied for each workspace from then on."""
        if pristine not in self._shared:
            copy_entry(pristine, target)
        elif not (self._is_intact(pristine) and _hard_link(pristine, target)):
            original = self.original / os.path.relpath(pristine, self.top)
            with original.open("rb") as source, open(target, "wb") as copy:
                while chunk := source.read(MEBIBYTE):
                    self._raise_if_cancelled()
                    copy.write(chunk)
            shutil.copystat(original, target)
            os.chmod(target, os.stat(target).st_mode | 0o200)

    def _is_intact(self, shared: str) -> bool:
        if signature_of(shared)[:3] == self._shared[shared]:
            return True
        with suppress(PermissionError):
            open(shared, "rb").close()  # It may only be half filled. This waits for the rest.
        return signature_of(shared)[:3] == self._shared[shared]


def _enclosing_repository(project: Project) -> Repository | None:
    """The repository to copy with the project, unless it ignores the project or lies
    around a task.
    """
    repository = repository_of(project.root)
    if repository is None or repository.top == project.root:
        return repository
    is_inside = project.root.is_relative_to(repository.top)
    if project.secrets or not is_inside or is_ignored_as_a_whole(project.root):
        return None
    return repository


def _link_target(top: Path, link: Path) -> str:
    """A link into the tree must lead into the copy, and one that leaves it must still arrive."""
    written = os.readlink(link)
    for end in (os.path.normpath(link.parent / written), os.path.realpath(link)):
        if Path(end).is_relative_to(top):
            inside = os.path.normpath(link.parent.relative_to(top) / written)
            stays = not os.path.isabs(inside) and top / inside == Path(end) and inside[:2] != ".."
            return written if stays else os.path.relpath(end, link.parent)
    return os.path.realpath(link)


def _layer_environment(original: Path, copy: Path) -> bool:
    """For a virtual environment, make one that finds its packages and installs into itself."""
    if not (os.path.isfile(original / "pyvenv.cfg") and os.path.isdir(original / "bin")):
        return False
    (copy / "bin").mkdir(parents=True)
    shutil.copyfile(original / "pyvenv.cfg", copy / "pyvenv.cfg")
    if (original / ".gitignore").is_file():
        shutil.copyfile(original / ".gitignore", copy / ".gitignore")
    for program in (original / "bin").iterdir():
        if not program.is_dir():
            (copy / "bin" / program.name).symlink_to(program)
    for packages in original.glob("lib/*/site-packages"):
        (layer := copy / packages.relative_to(original)).mkdir(parents=True)
        (layer / "_original.pth").write_text(f"import site; site.addsitedir({str(packages)!a})\n")
    return True


def _hard_link(existing: str, new: str) -> bool:
    with suppress(OSError):
        os.link(existing, new)
        return True
    return False


def _copy_times(original: Path, copy: Path) -> None:
    with suppress(FileNotFoundError):
        status = original.stat()
        os.utime(copy, ns=(status.st_atime_ns, status.st_mtime_ns))
