"""The agent's last message, read from plain text or from a transcript."""

from dataclasses import dataclass
from pathlib import Path

from ...core.disk import decoded, read_input
from ...core.errors import UsageError
from ...core.model.claims import Activity
from .activity import activity
from .results import split_results
from .transcripts import Said, read_events, records


@dataclass(frozen=True)
class Handoff:
    message: str
    activity: Activity | None = None


def read_handoff(path: Path) -> Handoff:
    text = decoded(read_input(path, "Check --handoff."), "replace")
    advice = "Give the agent's last message as text, or a Claude Code, Codex or ATIF transcript."
    if not text.strip() or "\0" in text:
        raise UsageError(f"{path} holds no text. {advice}")
    found = records(text)
    if not found:
        return Handoff(text)
    events = list(read_events(found))
    if not events and split_results(text)[1]:
        return Handoff(text)
    if not events:
        raise UsageError(f"{path} is JSON, but holds nothing that an agent said or did. {advice}")
    messages = [event.text for event in events if isinstance(event, Said)]
    # A transcript may hold half of a surrogate pair, which cannot be written to a report.
    last = messages[-1].encode(errors="replace").decode() if messages else ""
    return Handoff(last, activity(events))
