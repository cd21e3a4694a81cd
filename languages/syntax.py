"""Parsing, for every language, with tree-sitter."""

import importlib
import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from posixpath import splitext

from tree_sitter import Language, Node, Parser, Query, QueryCursor, Range

from ..core.source import Source
from .javascript.components import embeds_scripts, is_component, scripts_in

_GRAMMARS = {
    ".py": "python",
    ".js": "javascript",
    ".jsx": "javascript",
    ".mjs": "javascript",
    ".cjs": "javascript",
    ".ts": "typescript",
    ".mts": "typescript",
    ".cts": "typescript",
    ".tsx": "tsx",
    ".java": "java",
    ".rs": "rust",
    ".go": "go",
}
_LONE_RETURN = re.compile(rb"\r(?!\n)")
_SERVER_TAG = re.compile(rb"\{%.*?%\}|\{#.*?#\}|(\{\{[^{}\n]*\}\}|<%.*?%>)")
"""What a server's template engine fills in before a page's script runs."""
_UNKNOWN_TO_GRAMMAR = re.compile(
    rb"(?<=\bexport )type(?= \*)|(?<=\bstatic )accessor(?= [\w#])"
    rb"|(?<=<)(\s*typeof import\([^()]*\))(?=\s*>)|(\bimport\([^()\n]*\))(?=\.[A-Z])"
)


def language_of(path: str) -> str | None:
    """The programming language of a file, or None. TSX is a grammar, but not a language.

    A component counts as JavaScript. `language_in` tells whether its script is TypeScript.
    """
    grammar = "javascript" if is_component(path) else _GRAMMARS.get(splitext(path)[1])
    return "typescript" if grammar == "tsx" else grammar


def language_in(source: Source) -> str | None:
    """Like `language_of`, but for a component or a page it is the language of the scripts."""
    if not embeds_scripts(source.path) or not scripts_in(source):
        return language_of(source.path)
    return "javascript" if _grammar_of_scripts(source) == "javascript" else "typescript"


def parse(source: Source, grammar: str | None = None) -> Node:
    """The root of the syntax tree. Take lines from `Source.line_at(node.start_byte)`.

    The tree of a component or a page has its scripts alone, at their offsets in the file.
    """
    data = _LONE_RETURN.sub(b"\n", source.data) if b"\r" in source.data else source.data
    ranges = None
    if not grammar and embeds_scripts(source.path):
        grammar = _grammar_of_scripts(source)
        spans = [(script.start, script.end) for script in scripts_in(source)] or [(0, 0)]
        ranges = [Range(_point(data, start), _point(data, end), start, end) for start, end in spans]
        if not is_component(source.path):
            data = _SERVER_TAG.sub(_placeholder, data)
    grammar = grammar or _GRAMMARS[splitext(source.path)[1]]
    parser = Parser(_language(grammar), included_ranges=ranges)
    root = parser.parse(data).root_node
    if root.has_error and grammar in ("javascript", "typescript", "tsx"):
        return parser.parse(_respelled(parser, data)).root_node
    return root


def text(node: Node | None) -> str:
    return (node.text or b"").decode() if node else ""


def matches(grammar: str, query: str, root: Node) -> Iterator[dict[str, list[Node]]]:
    """The captures of each match of a tree-sitter query."""
    for _, captured in QueryCursor(_query(grammar, query)).matches(root):
        yield captured


def captures(grammar: str, query: str, root: Node) -> dict[str, list[Node]]:
    """Every node that a query captures, by name, in source order and outermost first."""
    found = QueryCursor(_query(grammar, query)).captures(root)
    return {
        name: sorted(nodes, key=lambda node: (node.start_byte, -node.end_byte))
        for name, nodes in found.items()
    }


def descendants(root: Node) -> Iterator[Node]:
    """The root and every named node below it, in source order, at any depth of nesting."""
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        pending += reversed(node.named_children)


def ancestors(node: Node) -> Iterator[Node]:
    parent = node.parent
    while parent:
        yield parent
        parent = parent.parent


def syntax_errors(root: Node) -> Iterator[Node]:
    """The outermost nodes that the grammar could not read, or had to make up."""
    pending = [root]
    while pending:
        node = pending.pop()
        if node.is_error or node.is_missing:
            yield node
        elif faulty := [child for child in node.children if child.has_error]:
            pending += reversed(faulty)
        elif node.has_error:  # It made up a token that has no node, such as the end of a line.
            pairs = pairwise(node.named_children)
            yield next(
                (b for a, b in pairs if a.end_point.row == b.start_point.row and not b.is_extra),
                node,
            )


def _grammar_of_scripts(source: Source) -> str:
    used = {script.grammar for script in scripts_in(source)}
    return next((grammar for grammar in ("tsx", "typescript") if grammar in used), "javascript")


def _point(data: bytes, offset: int) -> tuple[int, int]:
    return data.count(b"\n", 0, offset), offset - data.rfind(b"\n", 0, offset) - 1


def _placeholder(found: re.Match[bytes]) -> bytes:
    """As many bytes: a name for a match with a group, and otherwise spaces."""
    return (b"_" if found.lastindex else b"").ljust(len(found[0]))


def _respelled(parser: Parser, data: bytes) -> bytes:
    """Valid code that the grammar rejects, in a spelling of the same length that it accepts.

    One such thing is a bare `&` in JSX. A `|` is valid wherever `&` is, so a parse with that in
    its place shows which of them are text.
    """
    data = _UNKNOWN_TO_GRAMMAR.sub(_placeholder, data)
    if b"&" not in data:
        return data
    root, respelled = parser.parse(data.replace(b"&", b"|")).root_node, bytearray(data)
    for found in re.finditer(b"&", data):
        node = root.descendant_for_byte_range(*found.span())
        string = node and node.parent
        in_attribute = string and string.parent and string.parent.type == "jsx_attribute"
        if node and (node.type == "jsx_text" or (in_attribute and node.type == "string_fragment")):
            respelled[found.start()] = ord("|")
    return bytes(respelled)


@cache
def _language(grammar: str) -> Language:
    if grammar in ("typescript", "tsx"):
        module, function = "tree_sitter_typescript", f"language_{grammar}"
    else:
        module, function = f"tree_sitter_{grammar}", "language"
    return Language(getattr(importlib.import_module(module), function)())


@cache
def _query(grammar: str, query: str) -> Query:
    return Query(_language(grammar), query)
