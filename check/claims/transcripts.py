"""The transcripts of Claude Code, Codex and Harbor, and the messages of Gemini CLI, as events.

None of these formats is stable, so a record of an unknown shape is skipped.
"""

import json
import shlex
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ...core.documents import json_document
from .code_mode import SHELL_TOOLS, commands_in

_EDITING_TOOLS = ("Edit", "Write", "MultiEdit", "NotebookEdit")
# Harbor's format, ATIF, keeps each agent's own tools, so a call is known by its arguments.
_COMMAND_KEYS = ("command", "cmd", "keystrokes", "raw_action")
_PATH_KEYS = ("file_path", "filePath", "path", "notebook_path")
_CONTENT_KEYS = {
    "content",
    "file_text",
    "new_string",
    "newString",
    "new_str",
    "new_source",
    "edits",
}


@dataclass(frozen=True, slots=True)
class Turn:
    """One response of the model. Records that belong to the same one have the same key."""

    key: object


@dataclass(frozen=True, slots=True)
class Said:
    text: str


@dataclass(frozen=True, slots=True)
class Ran:
    command: str


@dataclass(frozen=True, slots=True)
class Edited:
    path: str


Event = Turn | Said | Ran | Edited


def records(text: str) -> list[object]:
    """The records of JSON or JSON Lines. Text that only quotes some JSON has none."""
    if isinstance(whole := _parsed(text), dict | list):
        return whole if isinstance(whole, list) else [whole]
    # U+2028 may stand raw in a JSON string, so `splitlines` would cut a record in two.
    lines = [_parsed(line) for line in text.split("\n") if line.strip()]
    found: list[object] = [line for line in lines if isinstance(line, dict)]
    return found if 2 * len(found) >= len(lines) and text.lstrip().startswith("{") else []


def read_events(found: Iterable[object]) -> Iterator[Event]:
    for number, record in enumerate(found):
        match record:
            case {"type": "assistant", "message": dict(message), **rest}:
                # A subagent's commands and edits count, but the user never sees its messages.
                aside = bool(rest.get("isSidechain") or rest.get("parent_tool_use_id"))
                yield from _claude(message, number, aside)
            case {"type": "result", "structured_output": dict(output), **rest}:
                yield Said(f"{rest.get('result') or ''}\n{json.dumps(output)}")
            case {"type": "result", "result": str(text)}:
                yield Said(text)
            case {"type": "item.completed", "item": dict(item)}:
                yield from _codex_item(item, number)
            case {"type": "response_item" | "event_msg", "payload": dict(payload)}:
                yield from _codex_rollout(payload, number)
            case {"type": "gemini", "content": str(text)} if text.strip():
                yield Said(text)
            case {"sessionId": str(), "messages": [*messages]}:
                yield from read_events(messages)
            case {"schema_version": str(version), "steps": [*steps]} if version.startswith("ATIF"):
                yield from _atif(steps)


def _claude(message: dict[str, object], number: int, aside: bool) -> Iterator[Event]:
    content = message.get("content")
    blocks = content if isinstance(content, list) else [{"type": "text", "text": content}]
    if not aside:
        yield Turn(str(message.get("id", number)))
        yield from _said(blocks)
    for block in blocks:
        match block:
            case {"type": "tool_use", "name": "Bash", "input": {"command": str(command)}}:
                yield Ran(command)
            case {"type": "tool_use", "name": name, "input": dict(given)} if name in _EDITING_TOOLS:
                yield Edited(str(given.get("file_path") or given.get("notebook_path") or ""))


def _codex_item(item: object, number: int) -> Iterator[Event]:
    match item:
        case {"type": "agent_message", "text": str(text)}:
            yield from (Turn(number), Said(text))
        case {"type": "command_execution", "command": command}:
            yield from (Turn(number), Ran(_command(command)))
        case {"type": "file_change", "changes": [*changes]}:
            yield Turn(number)
            yield from (Edited(str(one.get("path"))) for one in changes if isinstance(one, dict))


def _codex_rollout(payload: object, number: int) -> Iterator[Event]:
    match payload:
        case {"type": "message", "role": "assistant", "content": list(blocks)}:
            yield Turn(number)
            yield from _said(blocks)
        case {"type": "task_complete", "last_agent_message": str(text)}:
            yield Said(text)
        case {"type": "agent_message", "message": str(text)}:
            yield Said(text)
        case {"type": "local_shell_call", "action": {"command": command}}:
            yield from (Turn(number), Ran(_command(command)))
        case {"type": "function_call" | "custom_tool_call", "name": name, **rest}:
            yield Turn(number)
            given = str(rest.get("arguments") or rest.get("input") or "")
            arguments = _parsed(given)
            if name in SHELL_TOOLS and isinstance(arguments, dict):
                yield Ran(_command(arguments.get("cmd") or arguments.get("command")))
            elif name == "exec":
                yield from map(Ran, commands_in(given))
            elif name == "apply_patch":
                patch = arguments.get("input") if isinstance(arguments, dict) else given
                yield Ran(shlex.join(["apply_patch", str(patch)]))


def _atif(steps: list[object]) -> Iterator[Event]:
    for number, step in enumerate(steps):
        match step:
            case {"source": "agent", "message": said, **rest} if not rest.get("is_copied_context"):
                yield Turn(number)
                yield from _said(
                    said if isinstance(said, list) else [{"type": "text", "text": said}]
                )
                calls = rest.get("tool_calls")
                for call in calls if isinstance(calls, list) else ():
                    yield from _atif_call(call)


def _atif_call(call: object) -> Iterator[Event]:
    match call:
        case {"function_name": "apply_patch", "arguments": dict(given)}:
            yield Ran(shlex.join(["apply_patch", "\n".join(map(str, given.values()))]))
        case {"function_name": "exec", "arguments": {"input": str(script)}}:
            yield from map(Ran, commands_in(script))
        case {"arguments": dict(given)}:
            paths = [given[key] for key in _PATH_KEYS if key in given]
            if paths and not _CONTENT_KEYS.isdisjoint(given):
                yield Edited(str(paths[0]))
            elif not paths:
                yield from (Ran(_command(given[key])) for key in _COMMAND_KEYS if key in given)


def _said(blocks: list[object]) -> Iterator[Said]:
    texts = []
    for block in blocks:
        match block:
            case {"type": "text" | "output_text", "text": str(text)} if text.strip():
                texts.append(text)
    if texts:
        yield Said("\n".join(texts))


def _command(given: object) -> str:
    return shlex.join(map(str, given)) if isinstance(given, list) else str(given or "")


def _parsed(text: str) -> object:
    try:
        return json_document(text)
    except ValueError:
        return None
