"""The workspaces of one run, which are made when they are first needed and then reused."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property

from ..core.bounds import LEAST_ROOM, in_mebibytes
from ..core.errors import NotEvaluated
from ..core.project import Project
from ..core.temporary import temporary_home
from .containment import Containment
from .control import ControlWorkspace
from .inside.mirror import remove
from .pool import Pool
from .sandbox import Sandbox, sandbox_for
from .scratch import has_free_space, scratch_folder
from .snapshot import Snapshot
from .workspace import Cancelled, Workspace


class Workspaces:
    """Lends copies of the project, and cancels what runs in them. Any thread may use it."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._cleanup = ExitStack()
        self._lock = threading.Lock()
        self._workspaces: list[Workspace] = []
        self._pool: Pool[Workspace] | None = None
        self._made = 0
        self._ended: str | None = None
        self._paused: str | None = None

    @property
    def cancelled(self) -> str | None:
        return self._ended or self._paused

    @cached_property
    def sandbox(self) -> Sandbox | None:
        return sandbox_for(self._project) if self._project.sandbox else None

    def cancel(self, reason: str) -> None:
        self._ended = self._ended or reason
        self.pause(reason)

    def pause(self, reason: str) -> None:
        """End every trial, and start none until `resume`."""
        self._paused = reason
        for workspace in list(self._workspaces):
            workspace.cancel(reason)

    def resume(self) -> None:
        """Allow trials again, in new workspaces. A thread may not have left an old one yet."""
        with self._lock:
            if self._paused and not self._ended:
                self._workspaces, self._pool, self._paused = [], None, None

    def close(self) -> None:
        with self._lock:
            self._cleanup.close()

    @contextmanager
    def workspace(
        self, kept: frozenset[str], containment: Containment | None = None
    ) -> Iterator[Workspace]:
        """A workspace that equals the project, for the caller alone."""
        with self._explaining_errors():
            with self._lock:
                self._raise_if_cancelled()
                pool = self._pool = self._pool or Pool(lambda _: self._make(Workspace, kept))
            with pool.take() as workspace:
                workspace.containment = containment
                workspace.restore()
                require_room()
                yield workspace

    @contextmanager
    def control(self, kept: frozenset[str]) -> Iterator[Workspace]:
        """A workspace for a control run, which resembles the project's own folder as
        closely as it can.
        """
        with self._explaining_errors():
            workspace = self._make(ControlWorkspace, kept)
            require_room()
            yield workspace
            remove(str(workspace.top))

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self._raise_if_cancelled()
            raise NotEvaluated(
                f"Cannot work in a copy of the project: {error}. Free some space, or set TMPDIR."
            ) from error

    def _make(self, kind: type[Workspace], kept: frozenset[str]) -> Workspace:
        with self._lock:
            self._raise_if_cancelled()
            snapshot = self._snapshot
            self._made += 1
            folder = snapshot.folder.with_name(str(self._made))
            workspace = kind(snapshot, folder, kept, self.sandbox)
            self._workspaces.append(workspace)
            self._raise_if_cancelled()
            return workspace

    def _raise_if_cancelled(self) -> None:
        if reason := self.cancelled:
            raise Cancelled(reason) from None

    @cached_property
    def _snapshot(self) -> Snapshot:
        """Workspaces are copied from this, so the user can go on editing during a run."""
        with ExitStack() as unfinished:
            scratch = unfinished.enter_context(scratch_folder())
            snapshot = Snapshot(self._project, scratch, self._raise_if_cancelled)
            unfinished.callback(snapshot.placeholders.close)
            snapshot.take()
            self._cleanup.push(unfinished.pop_all())
        return snapshot


def require_room() -> None:
    if not has_free_space(home := temporary_home()):
        raise NotEvaluated(
            f"The disk that holds {home} is full: trials need {in_mebibytes(LEAST_ROOM)} "
            "beside the copies of the project. Free some space, or set TMPDIR."
        )
