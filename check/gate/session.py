"""What an agent has done to one project since its session began, and whether to judge that now."""

import os
from dataclasses import dataclass
from pathlib import Path

from ...core.base import default_base
from ...core.bounds import LARGEST_SOURCE
from ...core.errors import NotEvaluated
from ...core.git import commit_named, top_of
from ...core.worktree import differences
from ...project.filenames import PROSE, is_build_file
from .memory import Memory, digest
from .protocol import Event


@dataclass(frozen=True)
class Work:
    root: Path
    base: str


class Session:
    """A session in one folder. Its methods raise NotEvaluated with a message for the user."""

    def __init__(self, event: Event, folder: Path) -> None:
        self._event, self._folder = event, folder
        self._top = top_of(folder) if folder.is_dir() else None
        # Workspace roots are fixed, but an agent with one folder may change directory within its
        # repository. Its state is therefore stored under the repository's root.
        self.memory = Memory(
            self._top if self._top and len(event.folders) == 1 else folder, event.session
        )

    def record_start(self) -> None:
        """Record the starting commit. A resumed or compacted session keeps its first record."""
        if self._top is None:
            return
        memory, root = self.memory, _project_root(self._folder, self._top)
        if not self._event.session:
            for name in ("root", "commit", "state"):
                memory.forget(name)
        is_first = memory.note("root", os.path.relpath(root, self._top))
        if is_first and (head := commit_named(root, "HEAD")):
            memory.note("commit", head)
            memory.note("state", _state(root))

    def work_to_judge(self) -> Work | None:
        event, memory = self._event, self.memory
        is_waiting = not all(task.may_never_end for task in event.tasks)
        if is_waiting or memory.forget("sent back") or event.sent_back or not event.finished:
            return None
        if self._top is None or not commit_named(self._top, "HEAD"):
            self._say_once(f"{self._folder} is not in a git repository that has a commit.")
            return None
        recorded = memory.recall("root")
        root = (
            (self._top / recorded).resolve() if recorded else _project_root(self._folder, self._top)
        )
        base = default_base(root, memory.recall("commit"))
        if not base or not _code_differences(root, base):
            return None
        state = _state(root)
        if state == memory.recall("state") or self._may_be_paused(state):
            return None
        return Work(root, base)

    def _may_be_paused(self, state: str) -> bool:
        """Whether the agent may only be waiting for background commands.

        Commands that are still running after a further change are taken to be servers.
        """
        if not (names := sorted(task.name for task in self._event.tasks)):
            return False
        tasks = f"tasks {digest(*map(os.fsencode, names))}"
        if self.memory.note(tasks, state):
            raise NotEvaluated(
                "Background commands are still running. It will check when they end, or after the "
                "next change."
            )
        return self.memory.recall(tasks) == state

    def _say_once(self, reason: str) -> None:
        if self.memory.note(f"said {digest(os.fsencode(reason))}"):
            raise NotEvaluated(reason)


def _project_root(folder: Path, top: Path) -> Path:
    """Find the nearest project root at or above the working directory, within the repository."""
    folder = folder.resolve()
    for candidate in (folder, *folder.parents):
        if candidate == top or any(
            is_build_file(name) or name in ("deadload.toml", "setup.py", "pytest.ini")
            for name in os.listdir(candidate)
        ):
            return candidate
    return top


def _code_differences(root: Path, commit: str) -> list[str]:
    found = differences(root, commit)
    return sorted(path for path in {*found.old, *found.new} if not PROSE.search(path))


def _state(root: Path) -> str:
    """A digest of HEAD and the uncommitted changes. Edits to documentation do not affect it."""
    parts = [(head := commit_named(root, "HEAD") or "").encode()]
    for path in _code_differences(root, head):
        file = root / path
        parts += [os.fsencode(path), _fingerprint(file) if file.is_file() else b""]
    return digest(*parts)


def _fingerprint(file: Path) -> bytes:
    """A file's content, or its size and modification time if reading it would be slow."""
    status = file.stat()
    if status.st_size > LARGEST_SOURCE:
        return b"%d %d" % (status.st_size, status.st_mtime_ns)
    return file.read_bytes()
