"""Finds the elements and the expressions of an Angular template.

We have no grammar for these templates. Everything but their expressions is replaced with spaces,
and Angular's own syntax is replaced with TypeScript of the same length. The result parses as
TypeScript, with the offsets of the original file.
"""

import re
from dataclasses import dataclass, field

_PIECE = re.compile(
    rb"<!--.*?-->"
    rb"|<(?P<tag>[A-Za-z][\w:.-]*)(?P<attributes>(?:\"[^\"]*\"|'[^']*'|[^'\">])*)>"
    rb"|\{\{(?P<shown>.*?)\}\}"
    rb"|(?P<block>@(?:else\s+if|if|for|switch|case)\s*\(.*?)\)\s*\{"
    rb"|@(?P<let>let\s[^;]*);",
    re.DOTALL,
)
_ATTRIBUTE = re.compile(rb"([^\s=/]+)(?:\s*=\s*(?:\"([^\"]*)\"|'([^']*)'|(\S+)))?")
_INTERPOLATION = re.compile(rb"\{\{(.*?)\}\}", re.DOTALL)
_PIPE = re.compile(rb"(?<!\|)\|(?!\|)\s*(\w+)\s*:?")
_RESPELLINGS = (
    (re.compile(rb"^@for\s*\("), b"let"),
    (re.compile(rb"^@[^(]*\("), b""),
    (re.compile(rb"\sof\s"), b" ="),
    (re.compile(rb";\s*(track|else|then|as|trackBy\s*:|context\s*:)(?!\w)"), b";"),
)


@dataclass(frozen=True, slots=True)
class Binding:
    """An attribute or an interpolation, and where its expression lies."""

    name: str
    start: int
    end: int


@dataclass(slots=True)
class Element:
    """Text between elements has no tag, and a pipe's tag is `|` and its name."""

    tag: str
    at: int
    attributes: list[str] = field(default_factory=list)
    bindings: list[Binding] = field(default_factory=list)


def scan(data: bytes, start: int, end: int) -> tuple[list[Element], bytes]:
    """The elements of the template in `data[start:end]`, and its expressions as a program."""
    elements = []
    for piece in _PIECE.finditer(data, start, end):
        if piece["tag"]:
            elements.append(_element(data, piece))
        elif piece.lastgroup:
            binding = Binding("", *piece.span(piece.lastgroup))
            elements.append(Element("", piece.start(), bindings=[binding]))
    program = bytearray(b" " * (end + 1))
    for binding in [binding for element in elements for binding in element.bindings]:
        code = data[binding.start : binding.end]
        pipes = _PIPE.findall(code)
        elements += [Element(f"|{name.decode()}", binding.start) for name in pipes]
        program[binding.start : binding.end + 1] = _respelled(code) + b";"
    return elements, bytes(program)


def _element(data: bytes, piece: re.Match[bytes]) -> Element:
    element = Element(piece["tag"].decode(), piece.start())
    for found in _ATTRIBUTE.finditer(data, *piece.span("attributes")):
        name = found[1].decode()
        element.attributes.append(name)
        start, end = found.span(found.lastindex or 1)
        if name == "class":
            element.attributes += [f".{word}" for word in data[start:end].decode().split()]
        if name[0] in "[(*" and found.lastindex != 1:
            element.bindings.append(Binding(name, start, end))
        else:
            shown = _INTERPOLATION.finditer(data, start, end)
            element.bindings += [Binding(name, *part.span(1)) for part in shown]
    return element


def _respelled(code: bytes) -> bytes:
    code = _PIPE.sub(
        lambda pipe: (b"," if pipe[0].endswith(b":") else b"").ljust(len(pipe[0])), code
    )
    for pattern, spelling in _RESPELLINGS:
        for found in list(pattern.finditer(code)):
            code = code[: found.start()] + spelling.ljust(len(found[0])) + code[found.end() :]
    return code
