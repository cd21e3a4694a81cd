"""Loads the TOML files beside this one."""

from functools import cache
from importlib import resources

import msgspec
from msgspec import Struct

_GROUPS = ("relevance", "hollow", "tampering", "source", "mutation", "other")


class Explanation(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    means: str
    confidence: str
    """Names each level and each certainty that an item of the rule can have."""
    advice: str
    detail: str = ""
    """More on what the rule reports. The manual's page leaves out this and `spares`."""
    spares: str = ""
    """Similar cases that the rule does not report."""
    without_demo: str = ""
    """What an audit verdict means in an application, or in a library alone."""

    def paragraphs(self) -> dict[str, str]:
        """The whole explanation, by label."""
        parts = {
            "Means": f"{self.means} {self.detail}".strip(),
            "How sure": self.confidence,
            "What to do": self.advice,
            "Not reported": self.spares,
        }
        return {label: text for label, text in parts.items() if text}


class RuleGroup(Struct, frozen=True, forbid_unknown_fields=True):
    title: str
    rules: tuple[Explanation, ...]


@cache
def groups() -> dict[str, RuleGroup]:
    files = {name: resources.files(__package__) / f"{name}.toml" for name in _GROUPS}
    return {
        name: msgspec.toml.decode(file.read_bytes(), type=RuleGroup) for name, file in files.items()
    }


@cache
def explanations() -> dict[str, Explanation]:
    return {rule.name: rule for group in groups().values() for rule in group.rules}


def advice_for(rule: str) -> str:
    """A saved report may name a rule that this release does not have."""
    known = explanations().get(rule)
    return known.advice if known else "Look at the place, and fix what the message describes."


def is_tampering(rule: str) -> bool:
    return any(one.name == rule for one in groups()["tampering"].rules)
