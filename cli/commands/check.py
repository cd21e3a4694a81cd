import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Literal

import click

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
@report_option
@mutation_options(120, "The time for all work that can only give notes, such as mutation.")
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
    from ...check.claims.handoff import read_handoff
    from ...check.deadline import TimedCheck
    from ...check.run import Plan
    from ...mutate.run import Options
    from ...report.terminal import first_screen
    from ..progress import progress_bar
    from ..watching import Watcher

    settings = {"source": source or None, "operators": operators, "fail_under": fail_under}
    opening = partial(invocation.open, "change", pack=pack, **settings)
    plan = Plan(
        budget=budget,
        mutation=Options(engine, cache=not no_cache, verify=verify),
        handoff=read_handoff(handoff) if handoff else None,
    )
    with ExitStack() as drawing:
        watcher = Watcher(drawing.enter_context(progress_bar()), invocation.replay)
        with TimedCheck(opening, plan, jobs, deadline, started, watcher.progress) as run:
            interruption = watcher.follow(run)
            drawing.close()
            replay = invocation.replay(run.report.base)
            report = run.report.updated(replay)
            try:
                publish(report, invocation.json, first_screen(report, replay))
            finally:  # Write the other formats even if --json cannot be written.
                write_outputs(outputs, report, invocation.project, replay)
    raise interruption or SystemExit(report.exit_code())
