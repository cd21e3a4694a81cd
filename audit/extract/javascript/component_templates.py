"""Finds the expressions in the template of a Vue, Svelte or Astro component, or in HTML.

We have no grammar for these templates. Everything but their expressions is replaced with spaces,
and a comma is put before each expression. The result parses as one TypeScript array, with the
offsets of the original file.

Tags, interpolations, bindings, handlers, blocks, slots and directives are read, as are Vue's `ref`
and `v-bind()` in styles, Svelte's `$store`, and HTML's event attributes. A template in another
language, such as Pug, is listed as not read, and so is an expression that does not parse.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from ....core.source import Source
from ....languages.javascript.components import ATTRIBUTES, markup_of

_NAME = re.compile(rb"(?<![\w$])[A-Za-z_$][\w$]*")
_TAG_OR_MUSTACHE = re.compile(
    rb"<(?P<tag>[A-Za-z][\w:.-]*+)(?P<attributes>%b)>|\{\{(?P<shown>.*?)\}\}" % ATTRIBUTES,
    re.DOTALL,
)
_ATTRIBUTE = re.compile(rb"""([^\s=/]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+)))?""")
_OTHER_LANGUAGE = re.compile(rb"""<template\s[^>]*\blang=(?!['"]?html).*</template>""", re.DOTALL)
_STYLE_BINDING = re.compile(rb"""\bv-bind\(\s*['"]?([\w$.]+)""")
_VUE_LOOP = re.compile(rb"(.*?)\s(?:in|of)\s(.*)", re.DOTALL)
_FUNCTION = re.compile(rb"\s*([\w$.]+\s*$|(async\s*)?(function\b|([\w$]+|\([^()]*\))\s*(:.*)?=>))")
_HANDLER = b",_=>{"

_TAG = re.compile(rb"<(?P<closes>/)?(?P<tag>[A-Za-z][\w:.-]*+|(?=>))")
_IN_TEXT = re.compile(_TAG.pattern + rb"|\{")
_IN_TAG = re.compile(rb"""[{>"']|(?<=\s)(?P<directive>\w+):(?P<name>[\w$.-]+)[\w|]*(?P<given>=)?""")
_IN_CODE = re.compile(
    rb"""[{}`]|"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|//[^\n]*+|/\*.*?\*/"""
    rb"|(?:=>|[(,=?:&|]|\breturn)\s*+(?:(?=<[A-Za-z>])|/(?![/*>])(?:[^/\\\n]|\\.)++/)",
    re.DOTALL,
)
_IN_BACKTICKS = re.compile(rb"\\.|`|\$\{", re.DOTALL)
_NEXT_TAG = re.compile(rb"\s*<[A-Za-z>]")
_VOID = re.compile(rb"area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr")
_SVELTE_BLOCK = re.compile(rb"\s*(?:/\w+\s*$|[#:@](else\s+if|\w+))")
_SVELTE_FORMS = {
    b"each": rb"(?P<value>.*?)(?:\sas\s(?P<names>(?:(?!\sas\s)[^(])*)(?P<key>\(.*\))?\s*)?",
    b"await": rb"(?P<value>.*?)(?:\s(?:then|catch)\b(?P<names>.*))?",
    b"const": rb"(?P<names>\s*(?:\{.*?\}|\[.*?\]|[^=]*)\s*)=(?P<value>.*)",
    b"then": rb"(?P<names>.*)",
    b"catch": rb"(?P<names>.*)",
    b"snippet": rb"(?P<names>.*)",
}
_NAMING_DIRECTIVES = (b"use", b"transition", b"in", b"out", b"animate")
_SHORTHAND_DIRECTIVES = (b"bind", b"class", b"style")


@dataclass(slots=True)
class Template:
    program: bytearray
    tags: list[tuple[str, int]] = field(default_factory=list)
    """Each element's name, and where it is."""
    names: list[tuple[str, int]] = field(default_factory=list)
    """Names that are used outside any expression, as in `v-focus` or `ref="input"`."""
    loops: dict[int, list[str]] = field(default_factory=dict)
    """For the offset of an expression, the variables that are bound to its value or its items."""
    written: set[int] = field(default_factory=set)
    """The start of each expression that a two-way binding assigns to."""
    unread: list[tuple[int, int]] = field(default_factory=list)


def template_of(source: Source) -> Template:
    braces = source.path.endswith((".svelte", ".astro"))
    reader = (_BraceScanner if braces else _DirectiveScanner)(source)
    try:
        reader.read()
    except RecursionError:
        return Template(bytearray(b"[]"), unread=[(0, len(source.data))])
    reader.template.program[0] = ord("[")
    reader.template.program += b"]"
    return reader.template


class _TemplateScanner:
    def __init__(self, source: Source) -> None:
        self.source, self.markup = source, markup_of(source)
        self.template = Template(bytearray(b" " * (len(self.markup) + 1)))

    def put(self, at: int, code: bytes) -> None:
        self.template.program[at : at + len(code)] = code

    def value(self, start: int, end: int) -> int:
        """Copy an expression into the program, and return the offset of its first token."""
        code = self.source.data[start:end]
        self.put(start - 1, b",%b\n" % code)
        return end - len(code.lstrip())

    def loop(self, start: int, end: int, pattern: bytes) -> None:
        self.template.loops[self.value(start, end)] = [n.decode() for n in _NAME.findall(pattern)]


class _DirectiveScanner(_TemplateScanner):
    """Vue's templates, and the event attributes of plain HTML."""

    def read(self) -> None:
        is_vue = self.source.path.endswith(".vue")
        if is_vue and (other := _OTHER_LANGUAGE.search(self.markup)):
            self.template.unread.append(other.span())
            return
        for piece in _TAG_OR_MUSTACHE.finditer(self.markup):
            if not is_vue:
                for name, start, end in self._attributes(piece):
                    if name.startswith("on") and not re.search(rb"\{[{%]", self.markup[start:end]):
                        self._handler(start, end)
            elif piece["tag"]:
                self.template.tags.append((piece["tag"].decode(), piece.start()))
                for attribute in self._attributes(piece):
                    self._directive(*attribute, piece.start())
            else:
                self.value(*piece.span("shown"))
        for bound in _STYLE_BINDING.finditer(self.source.data) if is_vue else ():
            self.value(*bound.span(1))

    def _attributes(self, piece: re.Match[bytes]) -> Iterator[tuple[str, int, int]]:
        """Each attribute's name and the span of its value, which is empty if it has none."""
        for found in _ATTRIBUTE.finditer(self.markup, *piece.span("attributes")):
            start, end = found.span(found.lastindex or 1)
            yield found[1].decode(), (end if found.lastindex == 1 else start), end

    def _directive(self, name: str, start: int, end: int, at: int) -> None:
        code = self.markup[start:end]
        kind, _, argument = name.partition(".")[0].partition(":")
        if name == "ref":
            self.template.names.append((code.decode(), start))
        elif name[0] == "#" or kind == "v-slot":
            self.template.loops.setdefault(at, []).extend(n.decode() for n in _NAME.findall(code))
        elif kind == "v-for" and (loop := _VUE_LOOP.match(self.markup, start, end)):
            self.loop(*loop.span(2), loop[1])
        elif name[0] == "@" or kind == "v-on":
            self._handler(start, end, is_value=name == "v-on")
        elif kind == "v-model":
            self.template.written.add(self.value(start, end))
        elif name[0] == ":" or name.startswith("v-"):
            self.value(start, end)
            if kind not in ("", "v-bind"):
                self.template.names.append((kind, start))
            elif not code:
                self.template.names.append((argument, start))

    def _handler(self, start: int, end: int, *, is_value: bool = False) -> None:
        code = self.markup[start:end]
        if is_value or not code or _FUNCTION.match(code):
            self.value(start, end - (len(code) - len(code.rstrip(b"; \r\n"))))
        else:
            self.put(start - len(_HANDLER), b"%b%b}" % (_HANDLER, code))


class _BraceScanner(_TemplateScanner):
    """Svelte's and Astro's templates. Each method returns the offset after what it has read."""

    @property
    def _is_svelte(self) -> bool:
        return self.source.path.endswith(".svelte")

    def read(self) -> None:
        self._text(0, nested=False)

    def _text(self, at: int, *, nested: bool) -> int:
        """Scan all the markup or, if `nested` in an expression, one run of sibling elements."""
        depth = 0
        while found := _IN_TEXT.search(self.markup, at):
            if found[0] == b"{":
                at = self._expression(found.end())
                continue
            at = self._attributes(found.end())
            if found["closes"]:
                depth -= 1
            else:
                self.template.tags.append((found["tag"].decode(), found.start()))
                depth += not (self.markup[at - 2 : at] == b"/>" or _VOID.fullmatch(found["tag"]))
            if nested and depth <= 0 and not _NEXT_TAG.match(self.markup, at):
                return at
        return len(self.markup)

    def _attributes(self, at: int) -> int:
        quote, binds = b"", False
        while found := _IN_TAG.search(self.markup, at):
            at, sign = found.end(), found[0]
            if sign == b"{" and (self._is_svelte or not quote):
                at, binds = self._expression(at, binds=binds), False
            elif sign in (b'"', b"'") and quote in (b"", sign):
                quote = b"" if quote else sign
            elif sign == b">" and not quote:
                return at
            elif found["directive"] and self._is_svelte and not quote:
                binds = self._directive(found)
        return len(self.markup)

    def _directive(self, found: re.Match[bytes]) -> bool:
        """Whether the expression that follows is bound both ways."""
        kind, given = found["directive"], bool(found["given"])
        if kind == b"let":
            self.template.loops[found.start()] = [found["name"].decode()]
        elif kind in _NAMING_DIRECTIVES or (kind in _SHORTHAND_DIRECTIVES and not given):
            start = self.value(*found.span("name"))
            self.template.written.update([start] if kind == b"bind" else ())
        return kind == b"bind" and given

    def _expression(self, start: int, *, binds: bool = False) -> int:
        block = _SVELTE_BLOCK.match(self.markup, start, self.markup.find(b"}", start))
        if not block:
            end = self._code(start)
            self.put(start - 1, b",")
            if binds:
                self.template.written.add(end - len(self.markup[start:end].lstrip()))
            return end + 1
        end = self._code(block.end())
        if form := _SVELTE_FORMS.get(block[1]):
            self.put(block.end(), b" " * (end - block.end()))
            parts = re.compile(form, re.DOTALL).fullmatch(self.markup, block.end(), end)
            if parts:
                self._block(parts)
            else:
                self.template.unread.append((start, end))
        self.put(start - 1, b",")
        return end + 1

    def _block(self, parts: re.Match[bytes]) -> None:
        given = parts.groupdict()
        span = parts.span("value") if "value" in given else (parts.start(), parts.start())
        self.loop(*span, given["names"] or b"")
        if given.get("key"):
            self.value(*parts.span("key"))

    def _code(self, at: int) -> int:
        """Keep the code up to the brace that closes it, and return where that brace is.

        Markup inside it becomes an array of the expressions that it holds.
        """
        depth = 0
        while found := _IN_CODE.search(self.markup, at):
            if found[0] == b"}" and not depth:
                self.put(at, self.markup[at : found.start()])
                return found.start()
            self.put(at, self.markup[at : found.end()])
            at, depth = found.end(), depth + (found[0] == b"{") - (found[0] == b"}")
            if found[0] == b"`":
                at = self._backticks(at)
            elif (
                not self._is_svelte and found[0][:1] not in b"{}'\"" and _TAG.match(self.markup, at)
            ):
                self.put(at, b"[")
                at = self._text(at, nested=True)
                self.put(at - 1, b"]")
        return len(self.markup)

    def _backticks(self, at: int) -> int:
        while found := _IN_BACKTICKS.search(self.markup, at):
            self.put(at, self.markup[at : found.end()])
            at = found.end()
            if found[0] == b"`":
                return at
            if found[0] == b"${":
                at = self._code(at)
        return len(self.markup)
