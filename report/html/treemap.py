"""The load map's legend, and the data from which the page's script draws it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...core.model.load_map import Load, LoadMap, MappedFunction
from ..sources import Sources
from ..text import printable
from .highlighting import Highlighter
from .listings import Listing

_LOADS: dict[Load, tuple[str, str]] = {
    "load-bearing": ("Load-bearing", "A test failed when it was edited or emptied."),
    "unchecked": ("Run but unchecked", "Tests run it, and noticed none of the edits tried."),
    "tests-only": ("Reached only by tests", "The audit finds no use of it but by tests."),
    "dead": ("Dead", "The audit finds no entry point and no test that leads to it."),
    "not-tried": ("Run, not tried", "Tests run it. No edit of it was tried."),
    "not-run": ("Not run", "No test was seen to run it."),
    "unknown": ("Unknown", "No run recorded whether a test runs it."),
}


class Key(NamedTuple):
    load: Load
    label: str
    meaning: str
    functions: int


@dataclass(frozen=True)
class Treemap:
    legend: list[Key]
    changed: int
    unread: tuple[str, ...]
    data: dict[str, Any]


def treemap(
    load_map: LoadMap | None, listings: Iterable[Listing], sources: Sources, code: Highlighter
) -> Treemap | None:
    if not load_map or not (every := [one for own in load_map.files.values() for one in own]):
        return None
    listed = {listing.path: listing.index for listing in listings}
    changed_first = sorted(load_map.files.items(), key=lambda f: not any(o.changed for o in f[1]))
    files = [
        {
            "path": printable(path),
            "listing": listed.get(path),
            "lines": code.lines(source) if (source := sources.get(path)) else None,
            "functions": list(map(_row, own)),
        }
        for path, own in changed_first
        if own
    ]
    counts = Counter(one.load for one in every)
    return Treemap(
        [Key(load, *words, counts[load]) for load, words in _LOADS.items() if counts[load]],
        sum(one.changed for one in every),
        load_map.unread,
        {"files": files, "tests": list(map(printable, load_map.tests)), "loads": _LOADS},
    )


def _row(one: MappedFunction) -> list[object]:
    """In the order in which treemap.js names them."""
    place = [printable(one.name), one.line, one.end_line, one.load, one.changed, one.wired]
    return [*place, one.covering, one.covered_by, one.noticed, one.missed]
