"""Adding the gate to an agent's settings file, and removing it. Other settings are kept."""

import json
import os
import re
import shlex
import shutil
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...core.disk import write_whole
from ...core.documents import json_document
from ...core.errors import UsageError
from ...rules.agents import Agent

_OURS = re.compile(r"(^|[/\s])deadload'? gate( start)?(\s|$)")
_PROGRAM = re.compile(r"(deadload|/\S*/deadload|'/[^']*/deadload')(?= gate\b)")
_INDENT = re.compile(r"^([ \t]+)\S", re.MULTILINE)

Document = dict[str, Any]


def install(agent: Agent, file: Path) -> bool:
    """Return whether the file had to change.

    A hook that the user has edited is kept. Only a program path that no longer works is replaced.
    """
    name = program()
    commands = {agent.start_event: f"{name} gate start", agent.stop_event: f"{name} gate"}

    def add(document: Document) -> None:
        for key, value in agent.header.items():
            document.setdefault(key, value)
        for event, command in commands.items():
            entries = document.setdefault("hooks", {}).setdefault(event, [])
            _repair_program_path(entries, agent.command_key, name)
            if _without_ours(entries) == entries:
                hook = {agent.command_key: command, **agent.fields}
                entries.append({"hooks": [hook]} if agent.grouped else hook)

    return _edit(agent, file, add)


def uninstall(agent: Agent, file: Path) -> bool:
    """Return whether the file had to change. One that is left with nothing is deleted."""

    def remove(document: Document) -> None:
        hooks = document.get("hooks", {})
        for event in (agent.start_event, agent.stop_event):
            if event in hooks and (rest := _without_ours(hooks[event])) != hooks[event]:
                hooks[event] = rest
                if not rest:
                    del hooks[event]
                if not hooks:
                    del document["hooks"]

    return _edit(agent, file, remove)


def _without_ours(entries: list[Any]) -> list[Any]:
    kept = []
    for entry in entries:
        match entry:
            case {"hooks": [_, *_] as group}:
                if rest := _without_ours(group):
                    kept.append({**entry, "hooks": rest})
            case {"command": str(command)} | {"bash": str(command)} if _OURS.search(command):
                pass
            case _:
                kept.append(entry)
    return kept


def _repair_program_path(entries: list[Any], key: str, name: str) -> None:
    for entry in entries:
        match entry:
            case {"hooks": [*group]}:
                _repair_program_path(group, key, name)
            case dict() if found := _PROGRAM.match(str(entry.get(key))):
                if found[0] == "deadload" or not os.path.exists(found[0].strip("'")):
                    entry[key] = name + entry[key][found.end() :]


def program() -> str:
    """Return `deadload` if any shell finds it, else its full path.

    The bare name is preferred because a project's settings are shared between machines.
    """
    conda = os.environ.get("CONDA_PREFIX")
    for folder in map(Path, os.get_exec_path()):
        is_activated = os.path.exists(folder.parent / "pyvenv.cfg") or str(folder.parent) == conda
        if folder.is_absolute() and not is_activated and shutil.which(folder / "deadload"):
            return "deadload"
    script = Path(sys.executable).with_name("deadload")
    return shlex.quote(str(script) if script.exists() else os.path.abspath(sys.argv[0]))


def _edit(agent: Agent, file: Path, change: Callable[[Document], None]) -> bool:
    try:
        text = file.read_bytes().decode("utf-8-sig") if file.exists() else ""
        document = _parse(agent, text)
        change(document)
        if document == _parse(agent, text):
            return False
        if document in ({}, agent.header) and not file.is_symlink():
            file.unlink()
            with suppress(OSError):
                if not file.parent.samefile(os.environ.get(agent.variable) or "/"):
                    file.parent.rmdir()
        else:
            indent = found[1] if (found := _INDENT.search(text)) else "  "
            written = json.dumps(document, indent=indent, ensure_ascii=False) + "\n"
            _replace(file.resolve(), written.replace("\n", "\r\n") if "\r\n" in text else written)
    except OSError as error:
        raise UsageError(f"Cannot edit {file}: {error.strerror}. Check its mode.") from None
    except ValueError as error:
        raise UsageError(
            f"{file} was left as it is: it cannot be read as {agent.title}'s settings ({error}). "
            "Correct it, or edit it by hand as docs/gate.md shows."
        ) from None
    return True


def _parse(agent: Agent, text: str) -> Document:
    document = json_document(text.strip() or "{}", object_pairs_hook=_unique)
    if not isinstance(document, dict) or not isinstance(hooks := document.get("hooks", {}), dict):
        raise ValueError("it and its 'hooks' must be objects")
    for event in (agent.start_event, agent.stop_event):
        if not isinstance(hooks.get(event, []), list):
            raise ValueError(f"'{event}' must be a list")
    return document


def _unique(pairs: list[tuple[str, Any]]) -> Document:
    """Writing the file back would lose the first of two equal keys."""
    if len(dict(pairs)) < len(pairs):
        raise ValueError("a key is repeated")
    return dict(pairs)


def _replace(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    write_whole(file, text.encode(errors="backslashreplace"))
