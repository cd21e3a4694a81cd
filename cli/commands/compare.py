from pathlib import Path
from typing import Literal

import click

from ..judging import finish, json_option, save


@click.command("compare")
@click.argument("runs", type=click.Path(path_type=Path), metavar="RUNS.csv")
@click.option("--baseline", metavar="ARM", help="The arm to compare the rest with.")
@click.option(
    "--pair",
    "pairs",
    nargs=2,
    multiple=True,
    metavar="ARM BASELINE",
    help="Compare only these arms. Repeatable: the pairs are one Holm family.",
)
@click.option("--measure", default="passed", metavar="COLUMN", help="[default: passed]")
@click.option(
    "--alternative",
    type=click.Choice(["two-sided", "greater"]),
    default="two-sided",
    help="Choose greater only if you did so before the runs. [default: two-sided]",
)
@click.option("--seed", default=0, metavar="N", help="For the bootstrap. [default: 0]")
@click.option("--plot", metavar="FILE", help="Write the forest plot as SVG.")
@json_option
def command(
    runs: Path,
    baseline: str | None,
    pairs: tuple[tuple[str, str], ...],
    measure: str,
    alternative: Literal["two-sided", "greater"],
    seed: int,
    plot: str | None,
    json: str | None,
) -> None:
    """Did an arm do better? Compare arms task by task.

    The table has a row for each run, and the columns task, arm, passed and, if you like, cost.

    \b
    deadload compare results/runs.csv --baseline none
    deadload compare runs.csv --baseline none --measure mutation_score --plot forest.svg
    deadload compare runs.csv --pair told none --pair skill told
    """
    from ...core.errors import UsageError
    from ...report.forest import svg
    from ...study.statistics.compare import compare

    if bool(baseline) == bool(pairs):
        raise UsageError("Say what to compare, with either --baseline ARM or --pair ARM BASELINE.")
    report = compare(runs, baseline or pairs, measure, alternative, seed)
    if plot and report.comparison and report.comparison.state == "evaluated":
        save("--plot", plot, svg(report.comparison).encode())
    finish(report, json)
