"""`deadload rules`."""

import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from ...core.errors import UsageError
from ..judging import show

if TYPE_CHECKING:
    from rich.console import RenderableType

    from ...rules.testcode.facts import Explanation


@click.command("rules")
@click.argument("name", required=False)
def command(name: str | None) -> None:
    """List the rules, or explain one with examples.

    \b
    deadload rules
    deadload rules tautology
    """
    from ...core.settings import suggestion
    from ...lint.catalogue import explanations
    from ...report.text import table

    rules = explanations()
    if name is None:
        show([table(("LintRule", "What it finds"), ((r.name, r.summary) for r in rules.values()))])
    elif name in rules:
        show(_explained(rules[name]))
    else:
        raise UsageError(f"There is no rule '{name}'. {suggestion(name, rules)}")


def _explained(rule: "Explanation") -> "Iterator[RenderableType]":
    from ...report.text import line
    from ...rules.fake_work import SourceRule
    from ...rules.testcode.facts import LintRule

    yield line(f"{rule.name}: {rule.summary}", "bold")
    yield line(f"Not reported: {rule.fine}")
    if isinstance(rule, LintRule | SourceRule):
        yield line(f"To allow one: # deadload: ignore[{rule.name}] REASON")
        for title, code in (("Flagged", rule.flagged), ("Fine", rule.spared)):
            yield line("")
            yield line(f"{title} ({rule.example_suffix})", "bold")
            for row in textwrap.dedent(code).strip().split("\n"):
                yield line(f"    {row}".rstrip())
