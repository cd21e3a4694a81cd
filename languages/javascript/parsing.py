"""What parsing JavaScript takes beyond its grammars: embedded scripts, and gaps in the grammars."""

import re

from tree_sitter import Parser

from ...core.source import Source
from ..language import EmbeddedCode
from .components import embeds_scripts, is_component, scripts_in

_SERVER_TAG = re.compile(rb"\{%.*?%\}|\{#.*?#\}|(\{\{[^{}\n]*\}\}|<%.*?%>)")
"""What a server's template engine fills in before a page's script runs."""
_UNKNOWN_TO_GRAMMAR = re.compile(
    rb"(?<=\bexport )type(?= \*)|(?<=\bstatic )accessor(?= [\w#])"
    rb"|(?<=<)(\s*typeof import\([^()]*\))(?=\s*>)|(\bimport\([^()\n]*\))(?=\.[A-Z])"
)


def embedded_scripts(source: Source, data: bytes) -> EmbeddedCode | None:
    """Return the scripts of a component or a page, with the one grammar that reads them all."""
    if not embeds_scripts(source.path):
        return None
    scripts = scripts_in(source)
    used = {script.grammar for script in scripts}
    return EmbeddedCode(
        grammar=next((name for name in ("tsx", "typescript") if name in used), "javascript"),
        spans=[(script.start, script.end) for script in scripts],
        data=data if is_component(source.path) else _SERVER_TAG.sub(_placeholder, data),
    )


def _placeholder(found: re.Match[bytes]) -> bytes:
    """Return as many bytes as matched: a name if a group matched, and otherwise spaces."""
    return (b"_" if found.lastindex else b"").ljust(len(found[0]))


def respelled(parser: Parser, data: bytes) -> bytes:
    """Rewrite valid code that the grammar rejects into code of the same length that it accepts.

    One such thing is a bare `&` in JSX. A `|` is valid wherever `&` is, so a parse with that in
    its place shows which of them are text.
    """
    data = _UNKNOWN_TO_GRAMMAR.sub(_placeholder, data)
    if b"&" not in data:
        return data
    root, result = parser.parse(data.replace(b"&", b"|")).root_node, bytearray(data)
    for found in re.finditer(b"&", data):
        node = root.descendant_for_byte_range(*found.span())
        string = node and node.parent
        in_attribute = string and string.parent and string.parent.type == "jsx_attribute"
        if node and (node.type == "jsx_text" or (in_attribute and node.type == "string_fragment")):
            result[found.start()] = ord("|")
    return bytes(result)
