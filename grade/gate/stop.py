"""Whether an agent that wants to stop is sent back."""

import os
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ...core.base import default_base
from ...core.errors import NotEvaluated, UsageError
from ...core.git import answer, commit_named
from ...core.worktree import differences
from ...rules.file_roles import MANIFEST, PROSE
from .memory import Memory, digest, forget_old_sessions, log
from .protocol import Event, read_event, reply

Objections = Callable[[Path, str, str | None, float], Iterable[str | None]]
"""Takes a project, its base, the agent's last message and the seconds left. Says what failed, and
says it anew as more is known."""

# Shares of the budget that are kept back: to start and answer, and before that to make a report.
_TO_ANSWER, _TO_REPORT = 0.07, 0.1


@dataclass(frozen=True)
class _Objection:
    event: Event
    memory: Memory
    base: str
    reason: str


def respond(objections: Objections, budget: float, *, starts: bool = False) -> str:
    """The reply to the event on standard input, within the budget, whatever goes wrong.

    Work may still be going on when this returns. It ends with the process.
    """
    found: list[_Objection] = []
    deadline = time.monotonic() + budget * (1 - _TO_ANSWER - _TO_REPORT)

    def work() -> None:
        with _logging_errors():
            event = read_event(sys.stdin.buffer.read())
            if starts or event.starts:
                _record_start(event)
            else:
                for objection in _judge(event, objections, deadline):
                    found.append(objection)

    worker = threading.Thread(target=work, daemon=True)
    worker.start()
    worker.join(budget * (1 - _TO_ANSWER))
    if worker.is_alive():
        log(f"gave up: the {budget:g} s allowed ran out")
    with _logging_errors():
        if found and _is_news(last := found[-1]):
            log(f"sent the agent back in {last.event.folder}: {last.reason}")
            return reply(last.event, last.reason)
    return reply()


@contextmanager
def _logging_errors() -> Iterator[None]:
    try:
        yield
    except (UsageError, NotEvaluated, OSError) as error:
        log(f"gave up: {error}")
    except Exception:
        log(f"gave up: {traceback.format_exc()}")


def _record_start(event: Event) -> None:
    """A session that is resumed or compacted starts again, and keeps its first record."""
    top = _top(event.folder)
    memory = Memory(top, event.session)
    if not event.session:
        for name in ("root", "commit", "state"):
            memory.forget(name)
    root = _project_root(event.folder, top)
    if memory.note("root", os.path.relpath(root, top)) and (head := commit_named(root, "HEAD")):
        memory.note("commit", head)
        memory.note("state", _state(root))
    forget_old_sessions()


def _judge(event: Event, objections: Objections, deadline: float) -> Iterator[_Objection]:
    top = _top(event.folder)
    memory = Memory(top, event.session)
    if memory.forget("sent back") or event.sent_back or not event.finished:
        return
    recorded = memory.recall("root")
    root = (top / recorded).resolve() if recorded else _project_root(event.folder, top)
    base = default_base(root, memory.recall("commit"))
    if base and _code_differences(root, base) and _state(root) != memory.recall("state"):
        reasons = objections(root, base, event.message, max(0, deadline - time.monotonic()))
        yield from (_Objection(event, memory, base, reason) for reason in reasons if reason)


def _is_news(objection: _Objection) -> bool:
    """An agent hears an objection once. One that cannot tell us of a loop hears one a change."""
    subject = objection.base if objection.event.sent_back is None else objection.reason
    memory = objection.memory
    return memory.note(f"objected {digest(os.fsencode(subject))}") and memory.note("sent back")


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
