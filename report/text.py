"""Text from audited code, made safe to show in a terminal."""

import re
from collections.abc import Iterable, Iterator

from rich import box
from rich.table import Table
from rich.text import Text

from ..core.model.item import Item

# Control characters move the cursor, and the marks of direction reorder what the reader sees.
_UNSAFE = re.compile(
    "[\x00-\x08\x0a-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
)
_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}


def printable(text: str) -> str:
    """One line, with each unsafe character as its escape."""
    return _UNSAFE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def line(text: str, style: str = "") -> Text:
    """Use this for every string: rich would read a bare one as markup."""
    return Text(printable(text), style)


def paragraph(text: str, style: str = "") -> Text:
    """Later lines are indented, so that quoted output cannot pass for a line of ours."""
    return Text("\n    ").join(line(row, style) for row in rows_of(text))


def rows_of(text: str) -> list[str]:
    return [row.removesuffix("\r") for row in text.strip().split("\n")]


def item_lines(item: Item) -> Iterator[Text]:
    """Where and what, then what to do, then the command that shows it again."""
    place = line(f"  {item.place}" if item.place else "", "cyan")
    tag = line(f" [{item.rule}, {item.certainty}]", "dim")
    yield Text().join([place, line(f"  {item.message}"), tag])
    yield line(f"    {item.next}")
    yield line(f"    $ {item.replay}", "dim")


def diff(patch: str, indent: str = "") -> Text:
    rows = (row.removesuffix("\r") for row in patch.removesuffix("\n").split("\n"))
    return Text("\n").join(line(indent + row, _DIFF_STYLES.get(row[:1], "")) for row in rows)


def table(headers: Iterable[str], rows: Iterable[Iterable[str | Text]]) -> Table:
    """A header that starts with ">" has its column aligned to the right."""
    drawn = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for header in headers:
        name = line(header.removeprefix(">"))
        drawn.add_column(name, justify="right" if header[:1] == ">" else "left", overflow="fold")
    for row in rows:
        drawn.add_row(*(line(cell) if isinstance(cell, str) else cell for cell in row))
    return drawn
