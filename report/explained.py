"""The explanations of the rules that a report cites, which each format shows in its own way."""

from collections.abc import Iterable

from ..core.explanations.catalogue import Explanation, explanations
from ..core.model.item import Item


def cited_rules(items: Iterable[Item]) -> dict[str, Explanation]:
    """In the items' order. A saved report may name other rules, which are left out."""
    known = explanations()
    return {item.rule: known[item.rule] for item in items if item.rule in known}


def as_markdown(rule: Explanation) -> str:
    return " ".join([f"**{rule.name}**:", *_sentences(rule)])


def as_text(rule: Explanation) -> str:
    return " ".join([f"{rule.name}:", *_sentences(rule)])


def _sentences(rule: Explanation) -> list[str]:
    meaning, *rest = rule.paragraphs().items()
    return [meaning[1], *(f"{label}: {text}" for label, text in rest)]
