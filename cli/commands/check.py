import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Literal

import click

from ...core.errors import UsageError
from ..judging import Invocation, jobs_option, judging, publish
from ..mutating import Seconds, mutation_options
from ..rendering import Output, report_option, write_outputs


@judging("check")
@click.option(
    "--handoff",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="The agent's last message or transcript, whose claims are checked.",
)
@click.option("--pack", metavar="NAME", help="A ready set of subsystems, such as data-table.")
@click.option(
    "--format",
    type=click.Choice(["terminal", "agent"]),
    default="terminal",
    help="What to print. `agent` is short, for a coding agent to read. [default: terminal]",
)
@report_option
@mutation_options(120, "The time for trials of each test, ablation and mutation.")
@click.option(
    "--deadline",
    type=Seconds(),
    metavar="SECONDS",
    help="End the whole command by then, with what is known.",
)
@jobs_option
def command(
    invocation: Invocation,
    handoff: Path | None,
    pack: str | None,
    format: Literal["terminal", "agent"],
    outputs: tuple[Output, ...],
    source: tuple[str, ...],
    operators: str | None,
    engine: Literal["auto", "plain"],
    no_cache: bool,
    fail_under: float | None,
    budget: float,
    verify: int,
    deadline: float | None,
    jobs: int | None,
) -> None:
    """Run every check that applies, on the change since the default branch or the whole tree.

    \b
    deadload check
    deadload check path/to/delivery --all --json report.json --report review.html
    deadload check --base HEAD~3 --handoff last-message.txt --deadline 300
    """
    started = time.monotonic()
    from rich.text import Text

    from ...check.claims.handoff import read_handoff
    from ...check.deadline import TimedCheck
    from ...check.run import Plan
    from ...mutate.run import Options
    from ...report.agent import for_agent
    from ...report.terminal import first_screen
    from ..progress import progress_bar
    from ..watching import Watcher

    is_for_agent = format == "agent"
    if is_for_agent and invocation.json == "-":
        raise UsageError("--format agent and --json - both print. Give --json a file.")
    settings = {"source": source or None, "operators": operators, "fail_under": fail_under}
    opening = partial(invocation.open, "change", pack=pack, **settings)
    plan = Plan(
        budget=budget,
        mutation=Options(engine, cache=not no_cache, verify=verify),
        handoff=read_handoff(handoff) if handoff else None,
    )
    with ExitStack() as drawing:
        bar = drawing.enter_context(progress_bar())
        watcher = Watcher(bar, invocation.replay, silent=is_for_agent)
        with TimedCheck(opening, plan, jobs, deadline, started, watcher.progress) as run:
            interruption = watcher.follow(run)
            drawing.close()
            replay = invocation.replay(run.report.base)
            report = run.report.updated(replay)
            shown = (
                [Text(for_agent(report, replay).rstrip())]
                if is_for_agent
                else first_screen(report, replay)
            )
            try:
                publish(report, invocation.json, shown)
            finally:  # Write the other formats even if --json cannot be written.
                write_outputs(outputs, report, invocation.project, replay)
    raise interruption or SystemExit(report.exit_code())
