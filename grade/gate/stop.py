"""Whether an agent that wants to stop is sent back."""

import os
import sys
import threading
import time
import traceback
from collections.abc import Callable
from pathlib import Path

from ...core.base import default_base
from ...core.errors import NotEvaluated, UsageError
from ...core.git import answer, commit_named
from ...core.worktree import differences
from ...rules.file_roles import MANIFEST, PROSE
from .memory import Memory, digest, forget_old_sessions, log
from .protocol import Event, read_event, reply

Objections = Callable[[Path, str, str | None, float], str | None]
"""Takes a project, its base, the agent's last message and the seconds left. Says what failed."""

# Of the budget: for starting up and answering, and before that for making the report.
_TO_ANSWER, _TO_REPORT = 0.07, 0.1


def respond(objections: Objections, budget: float, *, starts: bool = False) -> str:
    """The reply to the event on standard input, within the budget, whatever goes wrong.

    Work may still be going on when this returns. It ends with the process.
    """
    replies = []
    deadline = time.monotonic() + budget * (1 - _TO_ANSWER - _TO_REPORT)

    def work() -> None:
        try:
            event = read_event(sys.stdin.buffer.read())
            if starts or event.starts:
                _record_start(event)
            else:
                replies.append(reply(event, _reason(event, objections, deadline)))
        except (UsageError, NotEvaluated, OSError) as error:
            log(f"let the agent go: {error}")
        except Exception:
            log(f"let the agent go: {traceback.format_exc()}")

    worker = threading.Thread(target=work, daemon=True)
    worker.start()
    worker.join(budget * (1 - _TO_ANSWER))
    if worker.is_alive():
        log(f"let the agent go: the {budget:g} s allowed ran out")
    return replies[0] if replies else reply()


def _record_start(event: Event) -> None:
    """A session that is resumed or compacted starts again, and keeps its first record."""
    top = _top(event.folder)
    memory = Memory(top, event.session)
    if not event.session:
        for name in ("root", "commit", "state", "objected"):
            memory.forget(name)
    root = _project_root(event.folder, top)
    if memory.note("root", os.path.relpath(root, top)) and (head := commit_named(root, "HEAD")):
        memory.note("commit", head)
        memory.note("state", _state(root))
    forget_old_sessions()


def _reason(event: Event, objections: Objections, deadline: float) -> str | None:
    top = _top(event.folder)
    memory = Memory(top, event.session)
    if memory.forget("sent back") or event.sent_back or not event.finished:
        return None
    recorded = memory.recall("root")
    root = (top / recorded).resolve() if recorded else _project_root(event.folder, top)
    base = default_base(root, memory.recall("commit"))
    if base is None or not _code_differences(root, base) or _state(root) == memory.recall("state"):
        return None
    reason = objections(root, base, event.message, max(0, deadline - time.monotonic()))
    if reason is None:
        return None
    # An agent hears of each fault once. One that cannot tell us of a loop hears only once at all.
    note = "objected" if event.sent_back is None else f"objected {digest(os.fsencode(reason))}"
    if not memory.note(note) or not memory.note("sent back"):
        return None
    log(f"sent the agent back in {root}: {reason}")
    return reason


def _top(folder: Path) -> Path:
    if not folder.is_dir() or not (top := answer(folder, "rev-parse", "--show-toplevel")):
        raise NotEvaluated(f"{folder} is not in a git repository.")
    return Path(top)


def _project_root(folder: Path, top: Path) -> Path:
    """The agent may stand in any folder of its project, which need not be the repository."""
    folder = folder.resolve()
    for candidate in (folder, *folder.parents):
        if candidate == top or any(
            MANIFEST.search(name) or name in ("deadload.toml", "setup.py", "pytest.ini")
            for name in os.listdir(candidate)
        ):
            return candidate
    return top


def _code_differences(root: Path, commit: str) -> list[str]:
    found = differences(root, commit)
    return sorted(path for path in {*found.old, *found.new} if not PROSE.search(path))


def _state(root: Path) -> str:
    """Equal while the agent has changed nothing but docs, whatever it found half done."""
    parts = [(head := commit_named(root, "HEAD") or "").encode()]
    for path in _code_differences(root, head):
        file = root / path
        parts += [os.fsencode(path), file.read_bytes() if file.is_file() else b""]
    return digest(*parts)
