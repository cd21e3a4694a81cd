"""Every lint rule, by name. A new module in `rules/lint` is discovered automatically."""

import importlib
import pkgutil
from functools import cache

from ..rules import lint
from ..rules.testcode.facts import LintRule

BAD_SUPPRESSION = "bad-suppression"


@cache
def hollow_rules() -> dict[str, LintRule]:
    modules = (f"{lint.__name__}.{module.name}" for module in pkgutil.iter_modules(lint.__path__))
    rules: list[LintRule] = [importlib.import_module(module).RULE for module in modules]
    return {rule.name: rule for rule in rules}
