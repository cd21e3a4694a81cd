"""Comments that allow a finding: `# deadload: ignore[RULE] reason`."""

from collections.abc import Sequence

import msgspec

from ..core.model.lint import Finding
from ..core.settings import suggestion
from ..core.source import Source
from ..languages.testcases import Case
from ..project.suppressions import Suppression
from ..rules import unwired
from .catalogue import BAD_SUPPRESSION, hollow_rules
from .judge import finding_at


def apply(
    source: Source, suppressions: Sequence[Suppression], judged: dict[Case, list[Finding]]
) -> tuple[list[Finding], list[Finding]]:
    """Return the remaining findings, including bad suppressions, and the suppressed ones."""
    standing = [finding for findings in judged.values() for finding in findings]
    suppressed = []
    for one in suppressions:
        case = next((case for case in judged if covers(case, one.line)), None)
        for rule in (rule for rule in one.rules if rule != unwired.RULE.name):
            hits = [f for f in judged[case] if f.rule == rule and f in standing] if case else []
            if problem := _problem(rule, one.reason, bool(hits)):
                standing.append(finding_at(source, one.line, BAD_SUPPRESSION.name, problem, case))
                continue
            standing = [finding for finding in standing if finding not in hits]
            suppressed += [msgspec.structs.replace(hit, evidence=one.reason) for hit in hits]
    return standing, suppressed


def covers(case: Case, line: int) -> bool:
    """Whether a comment is in a test, or in the comments just above it."""
    between = (case.source.line(n).lstrip() for n in range(line, case.lines.start))
    return line < case.lines.stop and all(row.startswith(("#", "//", "/*", "*")) for row in between)


def _problem(rule: str, reason: str, used: bool) -> str | None:
    if rule not in hollow_rules():
        return f"'{rule}' is no rule that can be suppressed. {suggestion(rule, hollow_rules())}"
    if not reason:
        return f"The suppression of {rule} gives no reason. Write one after the bracket."
    return None if used else f"The suppression is stale: {rule} flags nothing here. Remove it."
