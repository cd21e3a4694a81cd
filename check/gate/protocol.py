"""The JSON that each supported agent sends to a hook, and the JSON that it expects back."""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from ...core.disk import decoded, read_bounded
from ...core.documents import json_document
from ...core.errors import UsageError
from ..claims.transcripts import Said, read_events, records

_LONGEST_REASON, _LONGEST_NOTICE = 8000, 1500  # Claude Code cuts a hook's output at 10,000.


@dataclass(frozen=True, slots=True)
class BackgroundTask:
    """Work that goes on in the background, and wakes the agent when it ends."""

    name: str
    may_never_end: bool
    """A shell command or a monitor may be a server. A subagent is at work on the change."""


@dataclass(frozen=True, kw_only=True)
class Event:
    folders: tuple[Path, ...] = ()
    """The agent's working directory, or each root of its workspace."""
    session: str = ""
    starts: bool = False
    finished: bool = True
    """False where the user interrupted the agent, or it met an error."""
    tasks: tuple[BackgroundTask, ...] = ()
    sent_back: bool | None = None
    """Whether a hook has already sent it back in this turn. None where the agent does not say."""
    message: str | None = None
    dialect: Literal["claude", "copilot", "cursor"] = "claude"
    """Codex and Gemini CLI accept the same replies as Claude Code."""


def read_event(raw: bytes) -> Event:
    try:
        payload = json_document(raw)
    except ValueError as error:
        raise UsageError(f"The hook's input is not JSON ({error}).") from None
    if not isinstance(payload, dict):
        raise UsageError("The hook's input is not a JSON object.")

    def text(*keys: str) -> str | None:
        return next((payload[k] for k in keys if payload.get(k) and type(payload[k]) is str), None)

    guards = [payload[key] for key in ("stop_hook_active", "loop_count") if key in payload]
    name = (text("hook_event_name") or "").lower()
    roots = _listed(payload, "workspace_roots", str) or [text("cwd") or "."]
    turn = text("prompt_response")
    is_cursor = {"cursor_version", "conversation_id"} & payload.keys()
    is_copilot = {"sessionId", "stop_reason"} & payload.keys()
    return Event(
        folders=tuple(map(Path, dict.fromkeys(roots))),
        session=text("conversation_id", "session_id", "sessionId") or "",
        # Copilot's own form of the event has no name.
        starts=name == "sessionstart" or (not name and "source" in payload),
        finished=text("status") in (None, "completed"),
        tasks=tuple(
            BackgroundTask(str(task.get("id")), task.get("type") in ("shell", "monitor"))
            for task in _listed(payload, "background_tasks", dict)
        ),
        sent_back=any(guards) if guards else None,
        message=_end_of(turn, text("transcript_path")) if turn else text("last_assistant_message"),
        dialect="cursor" if is_cursor else "copilot" if is_copilot else "claude",
    )


def reply(event: Event, reason: str | None = None, notice: str | None = None) -> str:
    """A `reason` sends the agent back, and a `notice` is for the user.

    Codex rejects any field that it does not know. Cursor has no field for a notice.
    """
    reason, notice = reason and reason[:_LONGEST_REASON], notice and notice[:_LONGEST_NOTICE]
    if event.dialect == "cursor":
        return json.dumps({"followup_message": reason} if reason else {})
    fields = {"decision": "block", "reason": reason} if reason else {}
    if notice and event.dialect == "claude":
        fields["systemMessage"] = notice
    elif notice and not reason:
        return json.dumps({"type": "progress", "message": notice}) + "\n{}"
    return json.dumps(fields)


def _listed(payload: dict[str, Any], key: str, kind: type) -> list[Any]:
    found = payload.get(key)
    return [each for each in found if isinstance(each, kind)] if isinstance(found, list) else []


def _end_of(turn: str, transcript: str | None) -> str:
    """Return the last message of a Gemini CLI turn, whose messages arrive joined by newlines.

    The transcript shows where that message begins. Without one, only the last line is used.
    """
    turn = turn.strip()
    with suppress(OSError, ValueError):
        events = read_events(records(decoded(read_bounded(Path(transcript or "")), "replace")))
        said = [event.text.strip() for event in events if isinstance(event, Said)]
        if said and turn.endswith(said[-1]):
            return said[-1]
    return turn.rpartition("\n")[2]
