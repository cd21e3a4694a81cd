"""Every lint rule, by name. A new module in `rules/lint` is discovered automatically."""

import importlib
import pkgutil
from functools import cache

from ..rules import fake_work, lint, tampering, unwired
from ..rules.testcode.facts import Explanation, LintRule

BAD_SUPPRESSION = Explanation(
    name="bad-suppression",
    summary="A suppression gives no reason, names no rule, or no longer suppresses anything.",
    fine="`# deadload: ignore[RULE] why it is fine`, in or just above a test that RULE flags.",
)


@cache
def hollow_rules() -> dict[str, LintRule]:
    modules = (f"{lint.__name__}.{module.name}" for module in pkgutil.iter_modules(lint.__path__))
    rules: list[LintRule] = [importlib.import_module(module).RULE for module in modules]
    return {rule.name: rule for rule in rules}


def explanations() -> dict[str, Explanation]:
    rest = (BAD_SUPPRESSION, *tampering.RULES, unwired.RULE, *fake_work.RULES.values())
    return {**hollow_rules(), **{rule.name: rule for rule in rest}}
