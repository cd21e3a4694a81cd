"""Applying the rules to one test."""

from msgspec.structs import replace

from ..core.model.lint import Finding
from ..core.source import Source
from ..languages.testcases import Case
from ..rules.testcode.facts import Check, Facts, Flaw
from .catalogue import hollow_rules

_CODE_SHOWN = 160


def flaws_of(facts: Facts) -> dict[str, list[Flaw]]:
    """Return the test's flaws by rule, including those that are harmless alone."""
    found = {
        name: list(rule.find(facts))
        for name, rule in hollow_rules().items()
        if rule.find
        and rule.judges_skipped == bool(facts.skip)
        and (facts.has_known_origins or not rule.needs_origins)
    }
    return {name: flaws for name, flaws in found.items() if flaws}


def sound_checks(facts: Facts, flaws: dict[str, list[Flaw]]) -> list[Check]:
    flawed = {flaw.check for found in flaws.values() for flaw in found}
    return [check for check in facts.checks if check not in flawed]


def judge(facts: Facts) -> list[Finding]:
    """Return the test's findings, at most one for each rule."""
    flaws = flaws_of(facts)
    has_sound_check = bool(sound_checks(facts, flaws))
    first: dict[str, Flaw] = {}
    for name, found in flaws.items():
        for flaw in sorted(found, key=lambda flaw: flaw.level != "finding"):
            if not (flaw.harmless_alone and has_sound_check):
                first.setdefault(name, flaw)
    return [
        replace(
            finding_at(facts.case.source, _line(flaw, facts.case), name, flaw.message, facts.case),
            level=flaw.level,
        )
        for name, flaw in first.items()
        if first.keys().isdisjoint(hollow_rules()[name].yields_to)
    ]


def finding_at(
    source: Source, line: int, rule: str, message: str, case: Case | None = None
) -> Finding:
    return Finding(
        rule=rule,
        file=source.path,
        line=line,
        test=case.name if case else None,
        suite=case.suite if case else (),
        message=message,
        code=source.line(line).strip()[:_CODE_SHOWN],
    )


def name_line(case: Case) -> int:
    """The line of a test's name, which is past its decorators."""
    marks = case.function.parts[0] if case.function is case.whole else case.whole.parts[0]
    after = max(case.start, marks.end)
    found = case.source.data.find(case.name.encode(), after, case.end)
    return case.source.line_at(found if found >= 0 else case.start)


def _line(flaw: Flaw, case: Case) -> int:
    return name_line(case) if flaw.site is case.whole else case.source.line_at(flaw.site.start)
