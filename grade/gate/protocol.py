"""What the five agents tell a hook, and what each wants to hear back."""

import json
from dataclasses import dataclass
from pathlib import Path

from ...core.documents import json_document
from ...core.errors import UsageError

_LONGEST_REASON = 8000  # Claude Code cuts a hook's output at 10,000 characters.


@dataclass(frozen=True, kw_only=True)
class Event:
    folder: Path
    session: str
    starts: bool = False
    finished: bool = True
    """False where the user interrupted the agent, or it met an error."""
    sent_back: bool | None = None
    """Whether a hook has already sent it back in this turn. None where the agent does not say."""
    message: str | None = None
    wants_followup: bool = False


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
    match payload.get("workspace_roots"):
        case [str(root), *_]:
            pass
        case _:
            root = "."
    return Event(
        folder=Path(text("cwd") or root),
        session=text("conversation_id", "session_id", "sessionId") or "",
        # Copilot's own form of the event has no name.
        starts=name == "sessionstart" or (not name and "source" in payload),
        finished=text("status") in (None, "completed"),
        sent_back=any(guards) if guards else None,
        message=text("last_assistant_message", "prompt_response"),
        wants_followup=bool({"cursor_version", "conversation_id"} & payload.keys()),
    )


def reply(event: Event | None = None, reason: str | None = None) -> str:
    """Without a reason the agent may stop. Codex rejects any field that it does not know."""
    if event is None or reason is None:
        return "{}"
    reason = reason[:_LONGEST_REASON]
    if event.wants_followup:
        return json.dumps({"followup_message": reason})
    return json.dumps({"decision": "block", "reason": reason})
