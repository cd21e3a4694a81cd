"""Comments that allow a finding: `# deadload: ignore[RULE] reason`.

A suppression of a rule that a run can find is never stale, since its test gets no trials.
"""

from collections.abc import Sequence
from typing import Protocol

import msgspec

from ..core.model.lint import Finding
from ..core.settings import suggestion
from ..core.source import Source
from ..languages.testcases import Case
from ..project.suppressions import Suppression
from ..rules import fake_work, unwired
from .catalogue import BAD_SUPPRESSION, hollow_rules
from .judge import finding_at

_OF_SOURCE = (unwired.RULE, *fake_work.RULES)


class Commented(Protocol):
    """A test or a function."""

    @property
    def source(self) -> Source: ...

    @property
    def lines(self) -> range: ...


def apply(
    source: Source, suppressions: Sequence[Suppression], judged: dict[Case, list[Finding]]
) -> tuple[list[Finding], list[Finding]]:
    """Return the remaining findings, including bad suppressions, and the suppressed ones."""
    standing = [finding for findings in judged.values() for finding in findings]
    suppressed = []
    for one in suppressions:
        case = next((case for case in judged if covers(case, one.line)), None)
        for rule in (rule for rule in one.rules if rule not in _OF_SOURCE):
            hits = [f for f in judged[case] if f.rule == rule and f in standing] if case else []
            # What only a run finds is not known here, so its suppression is never stale.
            by_running = case and rule in hollow_rules() and hollow_rules()[rule].found_by_running
            if problem := problem_with(rule, one.reason, used=bool(hits or by_running)):
                standing.append(finding_at(source, one.line, BAD_SUPPRESSION, problem, case))
                continue
            standing = [finding for finding in standing if finding not in hits]
            suppressed += [msgspec.structs.replace(hit, evidence=one.reason) for hit in hits]
    return standing, suppressed


def covers(case: Commented, line: int) -> bool:
    """Whether a comment is in a test or a function, or in the comments just above it."""
    between = (case.source.line(n).lstrip() for n in range(line, case.lines.start))
    return line < case.lines.stop and all(row.startswith(("#", "//", "/*", "*")) for row in between)


def problem_with(rule: str, reason: str, *, used: bool) -> str | None:
    if rule not in (known := [*hollow_rules(), *fake_work.RULES]):
        return f"'{rule}' is no rule that can be suppressed. {suggestion(rule, known)}"
    if not reason:
        return f"The suppression of {rule} gives no reason. Write one after the bracket."
    return None if used else f"The suppression is stale: {rule} flags nothing here. Remove it."
