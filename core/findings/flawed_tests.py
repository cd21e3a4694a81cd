"""Tampering, and tests that check nothing."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from ..explanations.catalogue import advice_for, is_tampering
from ..model.item import Item
from ..model.lint import Finding, Lint
from .replay import Replay
from .wording import counted, listed

_FOR_A_NOTE = "Check that the change was meant to do this."


def tampering(lint: Lint, replay: Replay) -> Iterator[Item]:
    """One edit, such as deleting a file, often hits many tests in the same way."""
    groups: dict[tuple[str, ...], list[Finding]] = defaultdict(list)
    for finding in lint.findings:
        if is_tampering(finding.rule):
            groups[finding.file, finding.rule, finding.level].append(finding)
    for first, *others in groups.values():
        message = _message([first])
        if others:
            names = listed(other.test or f"line {other.line}" for other in others)
            message += f" The same holds for {names}."
        item = _item(first, message, replay)
        yield item if first.level == "finding" else replace(item, next=_FOR_A_NOTE)


def hollow_tests(lint: Lint, replay: Replay) -> Iterator[Item]:
    """One item for each test, however many flaws it has. The worst of them gives its level."""
    groups: dict[object, list[Finding]] = defaultdict(list)
    for finding in sorted(lint.findings, key=_worst_first):
        if not is_tampering(finding.rule):
            groups[finding.file, finding.suite, finding.test or finding.line].append(finding)
    for group in groups.values():
        message = _message(group)
        if repeats := len(group) - len({finding.message for finding in group}):
            message += f" It has {counted(repeats, 'more line')} like this."
        yield _item(group[0], message, replay)


def _worst_first(finding: Finding) -> tuple[bool, bool]:
    return finding.level != "finding", finding.certainty != "proven"


def _message(findings: Sequence[Finding]) -> str:
    first = findings[0]
    said = list(dict.fromkeys(finding.message for finding in findings))
    if first.certainty == "proven" and first.evidence:
        said.append(first.evidence)
    return (f"{first.test}: " if first.test else "") + " ".join(said)


def _item(finding: Finding, message: str, replay: Replay) -> Item:
    return Item(
        check="lint",
        rule=finding.rule,
        level=finding.level,
        certainty=finding.certainty,
        file=finding.file,
        line=finding.line,
        message=message,
        next=advice_for(finding.rule),
        replay=replay("lint", *["--prove"] * (finding.certainty == "proven")),
    )
