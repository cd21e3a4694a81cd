"""The commands in a call of Codex's `exec` tool, which is JavaScript that calls its other tools."""

import shlex
from collections.abc import Iterator

from tree_sitter import Node

from ...core.source import Source
from ...languages.syntax import descendants, parse, text

SHELL_TOOLS = ("exec_command", "shell", "shell_command")
_STRINGS = ("string", "template_string")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}


def commands_in(script: str) -> Iterator[str]:
    """Yield one command for each call in the source. A computed value gives its string literals."""
    nodes = list(descendants(parse(Source("exec.js", script.encode(errors="replace")))))
    values = {
        text(node.child_by_field_name(name)): node.child_by_field_name(value)
        for node in nodes
        for name, value in (("name", "value"), ("left", "right"))
        if node.type in ("variable_declarator", "for_in_statement")
        and node.child_by_field_name(value)
    }
    for call in nodes:
        tool = text(call.child_by_field_name("function"))
        arguments = call.child_by_field_name("arguments")
        if not arguments or not tool.startswith("tools."):
            continue
        if tool == "tools.apply_patch":
            yield shlex.join(["apply_patch", "\n".join(_strings(arguments, values))])
        elif tool.removeprefix("tools.") in SHELL_TOOLS:
            for command in _commands(arguments):
                found = list(_strings(command, values))
                yield from [shlex.join(found)] if command.type == "array" else found


def _commands(arguments: Node) -> Iterator[Node]:
    for node in descendants(arguments):
        key = (
            node
            if node.type == "shorthand_property_identifier"
            else node.child_by_field_name("key")
        )
        if text(key).strip("\"'") in ("cmd", "command"):
            yield node.child_by_field_name("value") or node


def _strings(start: Node, values: dict[str, Node | None]) -> Iterator[str]:
    pending, followed = [start], set()
    while pending:
        node = pending.pop()
        if node.type in _STRINGS:
            yield "".join(map(_piece, node.named_children))
        elif not node.named_children and (name := text(node)) not in followed:
            followed.add(name)
            pending += filter(None, [values.get(name)])
        else:
            pending += reversed(node.named_children)


def _piece(node: Node) -> str:
    written = text(node)
    return _ESCAPES.get(written[1:], written[1:]) if node.type == "escape_sequence" else written
