"""The hunks of a change that alter what the code does, each with the edit that reverts it."""

from collections.abc import Iterator
from dataclasses import dataclass

from ..core.change import ChangedFile, Hunk
from ..core.model.relevance import ChangedLines
from ..core.source import Source
from ..trial.observe import Files
from .behaviour import behaviour
from .sides import Sides


@dataclass(frozen=True)
class Reversal:
    lines: ChangedLines
    edit: Files


def reversals(sides: Sides, file: ChangedFile) -> Iterator[Reversal]:
    old, new = sides.old(file), sides.new(file)
    if new is None:
        return
    if old is None:
        if behaviour(new):
            yield Reversal(_place(new, range(1, new.line_count + 1)), {new.path: None})
        return
    for hunk in file.hunks:
        reverted = _reverted(old, new, hunk)
        # A hunk that only removes definitions leaves nothing that a test could call.
        if behaviour(new) - behaviour(reverted):
            yield Reversal(_place(new, hunk.new), {new.path: reverted.encode()})


def _reverted(old: Source, new: Source, hunk: Hunk) -> Source:
    lines = new.data.splitlines()
    lines[hunk.new.start - 1 : hunk.new.stop - 1] = old.data.splitlines()[
        hunk.old.start - 1 : hunk.old.stop - 1
    ]
    return Source(new.path, b"\n".join([*lines, b""]), new.encoding)


def _place(source: Source, lines: range) -> ChangedLines:
    written = [number for number in lines if source.line(number).strip()]
    if not written:
        line = max(1, min(lines.start, source.line_count))
        return ChangedLines(file=source.path, line=line, end_line=line)
    return ChangedLines(file=source.path, line=written[0], end_line=written[-1] + 1)
