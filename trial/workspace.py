"""A private copy of the project, and the processes that run in it."""

import os
import threading
import weakref
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from ..core.errors import NotEvaluated
from .containment import Containment
from .inside.mirror import remove
from .limits import Limits
from .process import Finished, Process
from .sandbox import Mounts, Sandbox
from .snapshot import Snapshot
from .toolchains import clean_environment
from .traps import Traps, disarm, traps

Words = Sequence[str | Path]

# A git hook sets these, and they would lead a test's git commands to the audited repository.
_REPOSITORY_VARIABLES = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"),
    *("GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_SHALLOW_FILE"),
)


class Cancelled(NotEvaluated):
    """The lab was closed, or its time ran out, while a trial was under way."""


class Workspace:
    """`root` is the copy of the project, and `top` that of its repository, which may be the same.

    `private` is a folder beside them for reports and tools' caches.
    """

    def __init__(
        self, snapshot: Snapshot, folder: Path, kept: frozenset[str], sandbox: Sandbox | None = None
    ) -> None:
        self.sandbox = sandbox
        self._snapshot, self._folder = snapshot, folder
        self._harmless: Traps | None = None
        self.top = folder / "tree" / snapshot.top.name
        self.root = self.top / snapshot.prefix
        self.private = folder / "private"
        self.temporary = folder / "tmp"
        for made in (self.private, self.temporary):
            made.mkdir(parents=True)
        self.trace: Path | None = None
        """The folder into which the run under way is recorded, if it is."""
        self.containment: Containment | None = None
        """It is set while the workspace is lent for mutants."""
        self.mirror = snapshot.mirror_at(self.top, kept)
        self._processes: weakref.WeakSet[Process] = weakref.WeakSet()
        self._lock = threading.Lock()
        self._cancelled: str | None = None

    def apply(self, files: Mapping[str, bytes | None]) -> None:
        for path, data in files.items():
            try:
                self.mirror.write(path, data)
            except ValueError as error:
                raise NotEvaluated(f"{error}, behind a link. Leave it out.") from None

    @contextmanager
    def uncontained(self) -> Iterator[None]:
        """For a run without a mutant, whose writes outside the copy must last."""
        containment, self.containment = self.containment, None
        try:
            yield
        finally:
            self.containment = containment

    def start(
        self,
        command: Words,
        env: Mapping[str, str],
        pass_fds: Sequence[int] = (),
        folder: str = ".",
    ) -> Process:
        """Start a command in a folder of the copy, with `env` laid over our own environment.

        In a sandbox, the ids by which its processes know themselves are not the machine's.
        """
        cwd = self.root / folder
        usual = {
            "PWD": str(cwd),
            "TMPDIR": str(self.temporary),
            # The temporary folder, and with it this copy, may lie in the audited repository.
            "GIT_CEILING_DIRECTORIES": str(self._folder),
        }
        if self._snapshot.has_environment:  # Its packages are the audited tree's.
            usual["PYTHONDONTWRITEBYTECODE"] = "1"
        usual["DEADLOAD_TRACE"] = str(self.trace or "")
        command, env = self._launch(command, {**usual, **env}, cwd, {})
        prefix = self.containment.prefix(self._folder, cwd) if self.containment else ()
        with self._lock:
            self.raise_if_cancelled()
            process = Process(command, cwd, env, pass_fds, prefix)
            self._processes.add(process)
        return process

    def _launch(
        self, command: Words, env: Mapping[str, str], cwd: Path, mounts: Mounts
    ) -> tuple[Words, Mapping[str, str]]:
        """The whole command line and environment. A sandbox gets `mounts` besides its own."""
        if not self.sandbox:
            inherited = {k: v for k, v in os.environ.items() if k not in _REPOSITORY_VARIABLES}
            return command, {**inherited, **env}
        self._harmless = traps(self._folder) if self._harmless is None else self._harmless
        readable = (self._snapshot.folder, self.top.parent)
        outer_git = [self.top / ".git"] if self.top != self.root else []
        writable = (self.root, self.private, self.temporary, *outer_git)
        own = {path: ("--ro-bind", path, path) for path in readable}
        own |= {path: ("--bind", path, path) for path in writable}
        return self.sandbox.wrap(command, env, {**own, **mounts}, cwd), clean_environment()

    def run(
        self, command: Words, env: Mapping[str, str], limits: Limits, folder: str = "."
    ) -> Finished:
        if self.sandbox and limits.memory is None:
            limits = replace(limits, memory=self.sandbox.memory)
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
        """Remove links and pipes that a sandboxed test left, which we would follow from
        outside it.
        """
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
        self._snapshot.placeholders.raise_if_failed()
