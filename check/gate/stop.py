"""Whether an agent that wants to stop is sent back, and what its user is told."""

import os
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from ...core.errors import NotEvaluated, UsageError
from ...trial.scratch import sweep_after_exit
from .memory import digest, forget_old_sessions, log, log_file
from .protocol import Event, read_event, reply
from .session import Session, Work

OUT_OF_TIME = "The gate's time ran out. Raise the hook's --budget, or give it a quicker --test."

# The shares of the budget that are reserved for starting and replying, and for building a report.
_TO_ANSWER, _TO_REPORT = 0.07, 0.1
_SECONDS_TO_READ = 5


@dataclass(frozen=True)
class Judgement:
    objections: str | None
    unfinished: str | None
    """Which checks gave no answer, and why."""


Judge = Callable[[Path, str, str | None, float], Iterable[Judgement]]
"""Takes a project, its base, the agent's last message and the monotonic time to end by. Gives a
new judgement whenever more is known."""


@dataclass(frozen=True)
class HookResponse:
    reply: str
    notice: str | None


@dataclass
class _Folder:
    """What is known so far of one of the agent's folders. Its own thread fills this in."""

    path: Path
    session: Session | None = None
    work: Work | None = None
    judgement: Judgement | None = None
    errors: list[str] = field(default_factory=list)


def respond(judge: Judge, budget: float, *, starts: bool = False) -> HookResponse:
    """The answer to the event on standard input, within the budget, whatever goes wrong.

    Work may still be going on when this returns. It ends with the process.
    """
    end = time.monotonic() + budget * (1 - _TO_ANSWER)
    errors: list[str] = []
    event = _read_input(min(_SECONDS_TO_READ, budget / 2), errors)

    def work(folder: _Folder) -> None:
        with _collecting_errors(folder.errors):
            folder.session = Session(event, folder.path)
            if starts or event.starts:
                folder.session.record_start()
                forget_old_sessions()
            elif found := folder.session.work_to_judge():
                folder.work, last = found, end - budget * _TO_REPORT
                for judgement in judge(found.root, found.base, event.message, last):
                    folder.judgement = judgement

    folders = [_Folder(path) for path in event.folders]
    workers = [threading.Thread(target=work, args=[one], daemon=True) for one in folders]
    for worker in workers:
        worker.start()
    for worker, folder in zip(workers, folders, strict=True):
        worker.join(max(0, end - time.monotonic()))
        if worker.is_alive() and (folder.judgement is None or folder.judgement.unfinished):
            folder.errors.append(OUT_OF_TIME)
    reason = None
    with _collecting_errors(errors):
        if any(worker.is_alive() for worker in workers):
            sweep_after_exit()
        reason = _send_back(event, folders)
    for folder in folders:
        unfinished = folder.judgement.unfinished if folder.judgement else None
        causes = filter(None, (*folder.errors, unfinished))
        errors += [f"In {folder.path}: {cause}" if folders[1:] else cause for cause in causes]
    return _answer(event, reason, errors)


def refuse(cause: str) -> HookResponse:
    """The response when the gate cannot start, such as after a wrong option."""
    event = Event() if sys.stdin.isatty() else _read_input(_SECONDS_TO_READ, [])
    return _answer(event, None, [cause])


def _read_input(seconds: float, errors: list[str]) -> Event:
    events: list[Event] = []

    def read() -> None:
        with _collecting_errors(errors):
            events.append(read_event(sys.stdin.buffer.read()))

    reader = threading.Thread(target=read, daemon=True)
    reader.start()
    reader.join(seconds)
    if reader.is_alive():
        errors.append("The hook's input did not end. Give it the agent's JSON.")
    return events[0] if events else Event()


def _send_back(event: Event, folders: list[_Folder]) -> str | None:
    """Return the objections that the agent has not been given yet.

    An agent that does not report whether it was already sent back gets at most one objection for
    each base commit, which prevents an endless loop.
    """
    reasons = []
    for folder in folders:
        objections = folder.judgement.objections if folder.judgement else None
        if objections and folder.session and folder.work:
            subject = folder.work.base if event.sent_back is None else objections
            if folder.session.memory.note(f"objected {digest(os.fsencode(subject))}"):
                log(f"sent the agent back in {folder.work.root}: {objections}")
                reasons.append(f"In {folder.work.root}:\n" * bool(folders[1:]) + objections)
    if not reasons:
        return None
    # Of two hooks that run at once, only one finds that the agent has not been sent back yet.
    is_first = [folder.session.memory.note("sent back") for folder in folders if folder.session]
    return "\n\n".join(reasons) if any(is_first) else None


def _answer(event: Event, reason: str | None, errors: list[str]) -> HookResponse:
    notice = None
    if errors:
        log("did not finish: " + "\n".join(errors))
        outcome = "" if reason else ", so this stop is no sign that the work is right"
        notice = f"deadload did not finish checking{outcome}.\n" + "\n".join(errors)
    return HookResponse(reply(event, reason, notice), notice)


@contextmanager
def _collecting_errors(errors: list[str]) -> Iterator[None]:
    try:
        yield
    except (UsageError, NotEvaluated, OSError) as error:
        errors.append(str(error))
    except Exception as error:
        log(traceback.format_exc())
        errors.append(f"It has a fault of its own ({error!r}). {log_file()} has the details.")
