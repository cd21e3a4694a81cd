"""The options of the commands that mutate."""

import math
from collections.abc import Callable
from typing import Any, TypeVar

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
    click.option("--no-cache", is_flag=True, help="Reuse no result, and store none."),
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


class Seconds(click.FloatRange):
    def __init__(self) -> None:
        super().__init__(0, min_open=True)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if math.isnan(seconds := super().convert(value, param, ctx)):
            self.fail(f"{value} is not a number of seconds.", param, ctx)
        return seconds


def mutation_options(
    budget: float | None, meaning: str = "Decide a sample of the mutants, if all would take longer."
) -> Callable[[_Function], _Function]:
    budget_option = click.option(
        "--budget",
        type=Seconds(),
        default=budget,
        show_default=True,
        metavar="SECONDS",
        help=meaning,
    )

    def decorate(function: _Function) -> _Function:
        for option in reversed((*_OPTIONS, budget_option, _VERIFY)):
            option(function)
        return function

    return decorate
