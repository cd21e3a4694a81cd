"""Where the scripts are in a Vue, Svelte or Astro component, or in a page of HTML."""

import re
from dataclasses import dataclass
from functools import lru_cache

from ...core.source import Source

ATTRIBUTES = rb"""(?:"[^"]*+"|'[^']*+'|[^'"<>])*+"""
_BLOCK = re.compile(
    rb"<!--.*?(?:-->|\Z)|<(?P<tag>(?i:script|style))(?P<attributes>\s%b)?"
    rb"(?:(?<=/)>|>(?P<body>.*?)(?:</(?P=tag)\s*>|\Z))" % ATTRIBUTES,
    re.DOTALL,
)
_FRONT_MATTER = re.compile(rb"\s*---(.*?)(?<=[\r\n])[ \t]*---", re.DOTALL)
_ATTRIBUTE = re.compile(rb"""([\w:-]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+)))?""")
_SCRIPT_TYPE = re.compile(r"|module|\w+/(babel|jsx|(java|ecma|type)script)", re.IGNORECASE)
_GRAMMARS = {"ts": "typescript", "typescript": "typescript", "tsx": "tsx"}


@dataclass(frozen=True, slots=True)
class Script:
    """The code between the tags. Positions are offsets into `Source.data`."""

    start: int
    end: int
    grammar: str
    per_instance: bool
    """Whether it runs for each instance of the component, and not once when the file is loaded."""


def is_component(path: str) -> bool:
    return path.endswith((".vue", ".svelte", ".astro"))


def embeds_scripts(path: str) -> bool:
    """Whether the file is markup, of which only some parts are code."""
    return is_component(path) or path.endswith((".html", ".htm"))


@lru_cache(maxsize=256)
def scripts_in(source: Source) -> tuple[Script, ...]:
    """In source order. A script tag that is empty, or holds data such as JSON, is left out."""
    found = []
    if front := _front_matter(source):
        found.append(Script(*front.span(1), "typescript", per_instance=True))
    for block in _blocks(source):
        if (block["tag"] or b"").lower() == b"script" and (block["body"] or b"").strip():
            listed = _ATTRIBUTE.findall(block["attributes"] or b"")
            attributes = {name.decode().lower(): b"".join(rest).decode() for name, *rest in listed}
            if _SCRIPT_TYPE.fullmatch(attributes.get("type", "")):
                found.append(_script(source.path, block, attributes))
    return tuple(found)


def markup_of(source: Source) -> bytes:
    """The file at its own offsets, with spaces for its scripts, styles and comments."""
    markup = bytearray(source.data)
    for block in filter(None, (_front_matter(source), *_blocks(source))):
        start, end = block.span("body") if block.lastgroup == "body" else block.span()
        markup[start:end] = b" " * (end - start)
    return bytes(markup)


def _front_matter(source: Source) -> re.Match[bytes] | None:
    return _FRONT_MATTER.match(source.data) if source.path.endswith(".astro") else None


def _blocks(source: Source) -> list[re.Match[bytes]]:
    front = _front_matter(source)
    return list(_BLOCK.finditer(source.data, front.end() if front else 0))


def _script(path: str, block: re.Match[bytes], attributes: dict[str, str]) -> Script:
    usual = "typescript" if path.endswith(".astro") else "javascript"
    if path.endswith(".svelte"):
        per_instance = "module" not in attributes and attributes.get("context") != "module"
    else:
        per_instance = path.endswith(".vue") and "setup" in attributes
    grammar = _GRAMMARS.get(attributes.get("lang", ""), usual)
    return Script(*block.span("body"), grammar, per_instance)
