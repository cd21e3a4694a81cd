"""The options of the commands that mutate."""

from collections.abc import Callable
from typing import TypeVar

import click

_Function = TypeVar("_Function", bound=Callable[..., None])

_OPTIONS = (
    click.option("--source", multiple=True, metavar="PATH", help="What to mutate; repeatable."),
    click.option("--operators", type=click.Choice(["native", "mutmut"]), help="[default: native]"),
    click.option(
        "--engine",
        type=click.Choice(["auto", "plain"]),
        default="auto",
        help="plain starts the whole suite anew for each mutant.",
    ),
    click.option("--no-cache", is_flag=True, help="Reuse no status, and store none."),
    click.option(
        "--fail-under",
        type=click.FloatRange(0, 100),
        metavar="PERCENT",
        help="Exit with 1 if the mutation score is lower.",
    ),
)
_VERIFY = click.option(
    "--verify",
    type=click.IntRange(0),
    default=0,
    metavar="N",
    help="Replay N statuses on the plain engine.",
)


def mutation_options(budget: float | None) -> Callable[[_Function], _Function]:
    budget_option = click.option(
        "--budget",
        type=click.FloatRange(0, min_open=True),
        default=budget,
        show_default=True,
        metavar="SECONDS",
        help="Decide a sample of the mutants, if all would take longer.",
    )

    def decorate(function: _Function) -> _Function:
        for option in reversed((*_OPTIONS, budget_option, _VERIFY)):
            option(function)
        return function

    return decorate
