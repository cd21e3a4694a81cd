"""The explanations of the rules that a report cites, which each format shows in its own way."""

from ..core.explanations.catalogue import Explanation, explanations
from ..core.model.report import Report


def cited_rules(report: Report, check: str | None = None) -> dict[str, Explanation]:
    """In the items' order. A saved report may name other rules, which are left out."""
    has_no_demo = report.audit is not None and report.audit.shape in ("application", "library")
    cited: dict[str, Explanation] = {}
    for item in report.findings:
        rule = explanations().get(item.rule)
        if rule is None or check not in (None, item.check):
            continue
        if has_no_demo and rule.without_demo:
            rule = Explanation(rule.name, rule.without_demo, rule.confidence, item.next)
        cited.setdefault(rule.name, rule)
    return cited


def as_markdown(rule: Explanation) -> str:
    return " ".join([f"**{rule.name}**:", *_sentences(rule)])


def as_text(rule: Explanation) -> str:
    return " ".join([f"{rule.name}:", *_sentences(rule)])


def _sentences(rule: Explanation) -> list[str]:
    meaning, *rest = rule.paragraphs().items()
    return [meaning[1], *(f"{label}: {text}" for label, text in rest)]
