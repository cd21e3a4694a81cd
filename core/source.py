"""Source text that keeps its encoding and line ends, and edits to it."""

import codecs
import difflib
import re
import tokenize
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, compress, count
from operator import ne

import webencodings
from pygments.util import guess_decode

from .bounds import LARGEST_SOURCE, in_mebibytes
from .errors import NotEvaluated

_HUNK_START = re.compile(r"(?<=[-+])\d+")
_GIT_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_GIT_ESCAPED = re.compile(rb'[^ -~]|["\\]')


class Unreadable(NotEvaluated):
    """A file cannot be read as source text."""


@dataclass(frozen=True, slots=True, order=True)
class Edit:
    """Puts `replacement` in place of `start:end`, which are offsets into `Source.data`."""

    start: int
    end: int
    replacement: str


@dataclass(frozen=True)
class Source:
    """One file. `data` is its text as UTF-8 with no BOM, which is what tree-sitter counts in."""

    path: str
    data: bytes
    encoding: str = "utf-8"

    @classmethod
    def decode(cls, path: str, raw: bytes) -> "Source":
        if len(raw) > LARGEST_SOURCE:
            raise Unreadable(
                f"{path} is larger than {in_mebibytes(LARGEST_SOURCE)}, the limit for source. "
                "Leave it out with 'exclude' in the settings."
            )
        decode = _decode_python if path.endswith((".py", ".pyi")) else _decode_undeclared
        try:
            text, encoding = decode(raw)
            data = text.encode()
        except (SyntaxError, UnicodeError, LookupError) as error:
            raise Unreadable(
                f"{path} cannot be decoded ({error}). Save it as UTF-8, or declare its encoding."
            ) from None
        lost_a_bom = encoding == "utf-8" and data != raw
        return cls(path, data, "utf-8-sig" if lost_a_bom else encoding)

    @cached_property
    def text(self) -> str:
        return self.data.decode()

    @cached_property
    def _starts(self) -> list[int]:
        starts = [0, *accumulate(map(len, self.data.splitlines(keepends=True)))]
        return starts if not self.data or self.data.endswith((b"\n", b"\r")) else starts[:-1]

    @property
    def line_count(self) -> int:
        return len(self._starts) - (self._starts[-1] == len(self.data))

    def line(self, number: int) -> str:
        """The text of a line, without its end."""
        end = self._starts[number] if number < len(self._starts) else len(self.data)
        return self.data[self._starts[number - 1] : end].decode().rstrip("\r\n")

    def line_at(self, offset: int) -> int:
        return bisect_right(self._starts, offset)

    def position(self, offset: int) -> tuple[int, int]:
        """The line and column of an offset. Both start at 1, and columns count characters."""
        line = self.line_at(offset)
        return line, len(self.data[self._starts[line - 1] : offset].decode()) + 1

    def offset(self, line: int, column: int) -> int:
        return self._starts[line - 1] + len(self.line(line)[: column - 1].encode())

    def slice(self, start: int, end: int) -> str:
        return self.data[start:end].decode()

    def edited(self, edits: Iterable[Edit]) -> "Source":
        """Insertions at one place stay in the order in which they are given."""
        pieces, done = [], 0
        for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
            if edit.start < done:
                raise ValueError(f"edits overlap at {self.path}:{self.line_at(edit.start)}")
            pieces += [self.data[done : edit.start], edit.replacement.encode()]
            done = edit.end
        return Source(self.path, b"".join([*pieces, self.data[done:]]), self.encoding)

    def encode(self) -> bytes:
        """The bytes to put on disk."""
        if self.encoding == "utf-8":
            return self.data
        bom = "\ufeff" if self.encoding in ("utf-16-le", "utf-16-be") else ""
        return (bom + self.text).encode(self.encoding, "backslashreplace")


def patch(before: Source, after: Source, context: int = 3) -> str:
    """A unified diff that `git apply` takes, once it is encoded as the file is (but UTF-16)."""
    bom = "\ufeff" if before.encoding == "utf-8-sig" else ""
    old, new = (_GIT_LINE.findall(bom + source.text) for source in (before, after))
    # difflib is slow on a long file, so it gets only the stretch that differs.
    head = max(0, shared_start(old, new) - context)
    tail = max(0, shared_start(old[head:][::-1], new[head:][::-1]) - 2 * context)
    old, new = (side[head : len(side) - tail] for side in (old, new))
    lines = (
        _HUNK_START.sub(lambda n: str(int(n[0]) + head), line) if line[:2] == "@@" else line
        for line in difflib.unified_diff(
            old, new, _label("a", before), _label("b", after), n=context
        )
    )
    return "".join(
        line if line.endswith("\n") else line + "\n\\ No newline at end of file\n" for line in lines
    )


def shared_start(old: Sequence[str], new: Sequence[str]) -> int:
    """How many items the two start with alike."""
    return next(compress(count(), map(ne, old, new)), min(len(old), len(new)))


def _label(side: str, source: Source) -> str:
    """A file's name in a diff, quoted as git would where it could not be read back otherwise."""
    name = f"{side}/{source.path}"
    if name.isprintable() and (name.isascii() or source.encoding.startswith("utf-8")):
        return name
    escaped = _GIT_ESCAPED.sub(lambda byte: b"\\%03o" % ord(byte[0]), name.encode())
    return f'"{escaped.decode()}"'


def _decode_python(raw: bytes) -> tuple[str, str]:
    """Return the text and its encoding, which the file declares as PEP 263 describes."""
    # Python allows any bytes beside the declaration, but tokenize rejects those that are not UTF-8.
    lines = (line.decode("ascii", "replace").encode() for line in raw.splitlines(keepends=True))
    encoding, _ = tokenize.detect_encoding(lines.__next__)
    return raw.decode(encoding).removeprefix("\ufeff"), encoding


def _decode_undeclared(raw: bytes) -> tuple[str, str]:
    """Return the text and its encoding: a BOM's, else UTF-8, else the locale's, else Latin-1."""
    # By name, webencodings would take Latin-1 for Windows-1252, which cannot hold every byte.
    guessed = codecs.lookup(guess_decode(raw)[1])
    text, used = webencodings.decode(raw, webencodings.Encoding(guessed.name, guessed), "strict")
    return text, used.codec_info.name
