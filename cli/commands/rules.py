"""`deadload rules`."""

import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from ...core.errors import UsageError
from ..judging import show

if TYPE_CHECKING:
    from rich.console import RenderableType

    from ...core.explanations.catalogue import Explanation

_TERMS = (
    "A finding gives exit code 1, and a note does not. "
    "Proven means shown by a run, and suspected means found by reading alone."
)


@click.command("rules")
@click.argument("name", required=False)
def command(name: str | None) -> None:
    """List the rules, or explain one.

    It says what the rule means, how sure it is, and what to do. Every rule that a report can name
    is here.

    \b
    deadload rules
    deadload rules tautology
    """
    from ...core.explanations.catalogue import explanations
    from ...core.settings import suggestion

    rules = {known.lower(): rule for known, rule in explanations().items()}
    if name is None:
        show(_listed())
    elif rule := rules.get(name.lower()):
        show([*_explained(rule), *_examples(rule.name)])
    else:
        raise UsageError(f"There is no rule '{name}'. {suggestion(name, explanations())}")


def _listed() -> "Iterator[RenderableType]":
    from ...core.explanations.catalogue import explanations, groups
    from ...report.text import line

    width = max(map(len, explanations()))
    for group in groups().values():
        yield line(group.title, "bold")
        for rule in group.rules:
            yield line(f"  {rule.name:{width}}  ", "cyan") + line(rule.means, "default")
        yield line("")
    yield line("`deadload rules NAME` explains one.", "dim")


def _explained(rule: "Explanation") -> "Iterator[RenderableType]":
    from ...report.text import line

    yield line(rule.name, "bold cyan")
    for label, text in rule.paragraphs().items():
        yield line(f"{label}: ", "bold") + line(text, "not bold")
    yield line(_TERMS, "dim")


def _examples(name: str) -> "Iterator[RenderableType]":
    from ...lint.catalogue import hollow_rules
    from ...report.text import line
    from ...rules import fake_work

    if rule := hollow_rules().get(name) or fake_work.RULES.get(name):
        yield line(f"To allow one: # deadload: ignore[{name}] REASON")
        for title, code in (("Flagged", rule.flagged), ("Fine", rule.spared)):
            yield line("")
            yield line(f"{title} ({rule.example_suffix})", "bold")
            for row in textwrap.dedent(code).strip().split("\n"):
                yield line(f"    {row}".rstrip())
