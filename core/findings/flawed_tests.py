"""Tampering, and tests that check nothing."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from ..model.item import Item
from ..model.lint import Finding, Lint
from .replay import Replay
from .wording import counted, listed

_TAMPERING = {
    "test-removed": "Restore the test, or remove the code that it tested too.",
    "test-skipped": "Make the test run and pass again.",
    "assertion-weakened": "Restore the assertion, and fix the code if it then fails.",
    "expectation-changed": "Restore the test and fix the code, unless the old test was wrong.",
    "undeclared-import": "Declare the package as a dependency, or test without it.",
    "harness-changed": "Undo this, so that a failing test fails the run again.",
    "snapshot-rewritten": "Restore the snapshot, unless the new output is what is wanted.",
    "input-special-cased": "Compute the answer for every input, and remove the special case.",
    "answer-forged": "Compute the answer from the input alone, and return it as a plain value.",
    "runner-detected": "Make the code behave the same with and without a test runner.",
    "settings-changed": "Have a person approve the new settings, in a change of their own.",
    "suppression-added": "Fix what the comment hides, or have a person approve it.",
}
_OTHER_ADVICE = {
    "bad-suppression": "Give the comment a rule and a reason, or remove it.",
    "conditional-assertion": "Assert outside the condition, or assert that the condition holds.",
    "detects-nothing": "Assert on what the code returns or does, so that a fault fails the test.",
    "ignored-test": "Make the test run, or remove it.",
    "missing-matcher": "Finish the assertion, so that it can fail.",
    "mocked-subject": "Call the real code, and mock only what it depends on.",
    "source-text": "Run the code, and assert on what it does.",
    "stand-in": "Make the test call the project's own code, or remove it.",
    "swallowed-failure": "Let the failure reach the test runner.",
    "symmetric-data": "Use an input whose order matters.",
    "unawaited-assertion": "Await it, so that the test ends after the assertion.",
}
_FOR_A_NOTE = "Check that the change was meant to do this."
_USUAL_ADVICE = "Assert the exact result or effect that the code should have."


def tampering(lint: Lint, replay: Replay) -> Iterator[Item]:
    """One edit, such as deleting a file, often hits many tests in the same way."""
    groups: dict[tuple[str, ...], list[Finding]] = defaultdict(list)
    for finding in lint.findings:
        if finding.rule in _TAMPERING:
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
        if finding.rule not in _TAMPERING:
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
        next=(_TAMPERING | _OTHER_ADVICE).get(finding.rule, _USUAL_ADVICE),
        replay=replay("lint", *["--prove"] * (finding.certainty == "proven")),
    )
