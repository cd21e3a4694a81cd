"""A private copy of the project, and the processes that run in it."""

import os
import threading
import weakref
from collections.abc import Mapping, Sequence
from pathlib import Path

from ..core.errors import NotEvaluated
from ..core.files import belongs_to_a_tool
from .inside.mirror import Mirror, copy_entry, remove
from .limits import Limits
from .process import Finished, Process
from .sandbox import Sandbox
from .toolchains import clean_environment
from .traps import Traps, disarm, traps


class Cancelled(NotEvaluated):
    """The lab was closed, or its time ran out, while a trial was under way."""


class Workspace:
    """`root` is the copy. `private` is a folder beside it for reports and tools' caches."""

    def __init__(
        self, pristine: Path, folder: Path, kept: frozenset[str], sandbox: Sandbox | None = None
    ) -> None:
        self.sandbox = sandbox
        self._folder = folder
        self._harmless: Traps | None = None
        self.root = folder / "tree" / pristine.name
        self.private = folder / "private"
        self.temporary = folder / "tmp"
        for made in (self.root.parent, self.private, self.temporary):
            made.mkdir(parents=True)
        copy_tree(pristine, self.root)
        self.mirror = Mirror(str(pristine), str(self.root), kept)
        self._processes: weakref.WeakSet[Process] = weakref.WeakSet()
        self._lock = threading.Lock()
        self._cancelled: str | None = None

    def start(
        self,
        command: Sequence[str | Path],
        env: Mapping[str, str],
        pass_fds: Sequence[int] = (),
        folder: str = ".",
    ) -> Process:
        """Start a command in a folder of the copy, with `env` laid over our own environment.

        In a sandbox, the ids by which its processes know themselves are not the machine's.
        """
        cwd = self.root / folder
        env = {"PWD": str(cwd), "TMPDIR": str(self.temporary), **env}
        if self.sandbox:
            self._harmless = traps(self._folder) if self._harmless is None else self._harmless
            readable = (Path(self.mirror.pristine), self.root.parent)
            writable = (self.root, self.private, self.temporary)
            command = self.sandbox.wrap(command, env, readable, writable, cwd)
            env = clean_environment()
        else:
            # A git hook's variables would lead a test's git commands to the audited repository.
            env = {k: v for k, v in os.environ.items() if k not in _REPOSITORY_VARIABLES} | env
        with self._lock:
            self.raise_if_cancelled()
            process = Process(command, cwd, env, pass_fds)
            self._processes.add(process)
        return process

    def run(
        self,
        command: Sequence[str | Path],
        env: Mapping[str, str],
        limits: Limits,
        folder: str = ".",
    ) -> Finished:
        if self.sandbox and limits.memory is None:
            limits = Limits(limits.seconds, self.sandbox.memory)
        finished = self.start(command, env, folder=folder).wait(limits)
        self._disarm()
        self.raise_if_cancelled()
        return finished

    def restore(self) -> None:
        self._disarm()
        self.mirror.restore()
        # The folder itself stays, since a sandbox that is still running has it mounted.
        self.temporary.mkdir(exist_ok=True)
        self.temporary.chmod(0o700)
        for entry in self.temporary.iterdir():
            remove(str(entry))

    def _disarm(self) -> None:
        """We read and write here from outside the sandbox, so a new link could lead us anywhere."""
        if self._harmless is not None:
            disarm(self._folder, self._harmless)
            self._harmless = None

    def cancel(self, reason: str) -> None:
        """End whatever runs here, and refuse to start more."""
        with self._lock:
            self._cancelled = self._cancelled or reason
            processes = list(self._processes)
        for process in processes:
            process.stop()
        for process in processes:
            process.join()

    def raise_if_cancelled(self) -> None:
        if self._cancelled:
            raise Cancelled(self._cancelled)


_REPOSITORY_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")


def copy_tree(origin: Path, target: Path) -> None:
    """Copy a project, with the files that git ignores, since tests may need generated ones."""
    target.mkdir()
    pending = [""]
    while pending:
        folder = pending.pop()
        for entry in os.scandir(origin / folder):
            path = folder + entry.name
            if belongs_to_a_tool(entry.path) or Path(entry.path) in target.parents:
                continue
            if entry.is_symlink():
                (target / path).symlink_to(_link_target(origin, Path(entry.path)))
            elif os.access(entry.path, os.R_OK):
                copy_entry(entry.path, str(target / path))
                if entry.is_dir():
                    pending.append(path + "/")


def _link_target(root: Path, link: Path) -> str:
    """A link into the tree must lead into the copy, and one that leaves it must still arrive."""
    written = os.readlink(link)
    for end in (os.path.normpath(link.parent / written), os.path.realpath(link)):
        if Path(end).is_relative_to(root):
            return os.path.relpath(end, link.parent)
    return os.path.realpath(link)
