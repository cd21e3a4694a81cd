"""The agent's last message, read from plain text or from a transcript."""

import codecs
from dataclasses import dataclass
from pathlib import Path

from ...core.errors import UsageError
from ...core.model.claims import Activity
from .activity import activity
from .transcripts import Said, read_events, records


@dataclass(frozen=True)
class Handoff:
    message: str
    activity: Activity | None = None


def read_handoff(path: Path) -> Handoff:
    try:
        raw = path.read_bytes()
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}. Check --handoff.") from None
    wide = raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = raw.decode("utf-16" if wide else "utf-8-sig", errors="replace")
    advice = "Give the agent's last message as text, or a Claude Code or Codex transcript."
    if not text.strip() or "\0" in text:
        raise UsageError(f"{path} holds no text. {advice}")
    found = records(text)
    if not found:
        return Handoff(text)
    events = list(read_events(found))
    if not events:
        raise UsageError(f"{path} is JSON, but holds nothing that an agent said or did. {advice}")
    messages = [event.text for event in events if isinstance(event, Said)]
    return Handoff(messages[-1] if messages else "", activity(events))
