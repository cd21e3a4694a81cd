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


def mutation_options(function: _Function) -> _Function:
    for option in reversed(_OPTIONS):
        option(function)
    return function
