"""Stubs, made-up data and swallowed errors in the product's source."""

from collections import defaultdict
from collections.abc import Iterator

from ..model.item import Item
from ..model.lint import Finding, Lint
from .replay import Replay
from .wording import listed

_ADVICE = {
    "stub": "Write the function, or remove it and say that this part is not done.",
    "fake-data": "Get the real data, and report a failure where there is none.",
    "swallowed-error": "Let the error reach the caller, or return a failure.",
}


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
            next=_ADVICE[first.rule],
            replay=replay("lint"),
        )
