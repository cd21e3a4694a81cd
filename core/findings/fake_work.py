"""Stubs, made-up data and swallowed errors in the product's source."""

from collections import defaultdict
from collections.abc import Iterator

from ..explanations.catalogue import advice_for
from ..model.item import Item
from ..model.lint import Finding, Lint
from .replay import Replay
from .wording import listed


def fake_work(lint: Lint, replay: Replay) -> Iterator[Item]:
    """One item for each rule in a file, since a file that fakes one thing often fakes many."""
    groups: dict[tuple[str, str], list[Finding]] = defaultdict(list)
    for found in lint.fake_work:
        groups[found.file, found.rule].append(found)
    for first, *others in groups.values():
        more = listed(f"line {other.line}" for other in others) if others else ""
        yield Item(
            check="lint",
            rule=first.rule,
            level=first.level,
            certainty=first.certainty,
            file=first.file,
            line=first.line,
            message=first.message + (f" There is more of this at {more}." if more else ""),
            next=advice_for(first.rule),
            replay=replay("lint"),
        )
