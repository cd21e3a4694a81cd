"""Splits source lines and messages into pieces, which the page styles and shows as text."""

import posixpath
import re
from functools import cache

from pygments.lexers import find_lexer_class_for_filename
from pygments.token import Token

from ...core.source import Source
from ..text import printable

Line = list[str]
"""Each piece is one character for its kind, and then its text. The map's script reads it so too."""

PLAIN = " "
_KINDS = {
    Token.Comment: "c",
    Token.String: "s",
    Token.Number: "n",
    Token.Keyword: "k",
    Token.Operator.Word: "k",
    Token.Name.Function: "f",
    Token.Name.Class: "f",
    Token.Name.Decorator: "f",
}
# Pygments is slow on a large project, and its patterns can be quadratic on a minified line.
_MOST_BYTES, _LARGEST_FILE, _LONGEST_LINE = 600_000, 200_000, 2000
_CODE = re.compile(r"(?<![\w`])`([^`]+)`(?![\w`])")


class Highlighter:
    """Highlights the files that are asked for first, and leaves those beyond its limit plain."""

    def __init__(self) -> None:
        self._left = _MOST_BYTES
        self._known: dict[str, list[Line]] = {}

    def lines(self, source: Source) -> list[Line]:
        if source.path not in self._known:
            self._known[source.path] = self._highlighted(source)
        return self._known[source.path]

    def _highlighted(self, source: Source) -> list[Line]:
        rows = [printable(source.line(n)) for n in range(1, source.line_count + 1)]
        fits = len(source.data) <= min(self._left, _LARGEST_FILE)
        if fits and all(len(row) <= _LONGEST_LINE for row in rows):
            self._left -= len(source.data)
            lines = _lexed(rows, posixpath.splitext(source.path)[1])
            # A lexer may drop or add text, and the page must show what was judged.
            if ["".join(piece[1:] for piece in line) for line in lines] == rows:
                return lines
        return [[PLAIN + row] for row in rows]


def with_code(message: str) -> list[str]:
    """A message as prose and code in turn. Code is what stands between single backticks."""
    return _CODE.split(message)


def _lexed(rows: list[str], suffix: str) -> list[Line]:
    lexer = _lexer(suffix)
    lines: list[Line] = [[]]
    for _, token, text in lexer().get_tokens_unprocessed("\n".join([*rows, ""])) if lexer else ():
        kind = _kind(token)
        for index, part in enumerate(text.split("\n")):
            if index:
                lines.append([])
            if lines[-1] and lines[-1][-1][0] == kind:
                lines[-1][-1] += part
            elif part:
                lines[-1].append(kind + part)
    return lines[:-1]


@cache
def _lexer(suffix: str) -> type | None:
    found: type | None = find_lexer_class_for_filename(f"source{suffix}")
    return found


@cache
def _kind(token: tuple[str, ...]) -> str:
    return next((kind for family, kind in _KINDS.items() if token in family), PLAIN)
