from pathlib import Path
from typing import Literal

import click

from ..judging import Invocation, jobs_option, judging
from ..mutating import mutation_options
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
@mutation_options(budget=120)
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
    jobs: int | None,
) -> None:
    """Run every check that applies, on the change since the default branch or the whole tree.

    \b
    deadload check
    deadload check path/to/delivery --all --json report.json --report review.html
    deadload check --base HEAD~3 --handoff last-message.txt
    """
    from ...grade.check import check
    from ...grade.claims.handoff import read_handoff
    from ...mutate.run import Options
    from ...report.terminal import first_screen
    from ...trial.lab import Lab
    from ..progress import progress_bar

    project = invocation.open(
        "change", pack=pack, source=source or None, operators=operators, fail_under=fail_under
    )
    said = read_handoff(handoff) if handoff else None
    options = Options(engine, budget, cache=not no_cache, verify=verify)
    with Lab(project, jobs) as lab, progress_bar() as progress:
        report = check(lab, mutation=options, handoff=said, progress=progress)
    replay = invocation.replay(report.base)
    report = report.updated(replay)
    try:
        invocation.finish(report, first_screen(report, replay))
    finally:  # A file that cannot be written must not cost the result.
        write_outputs(outputs, report, project.root, replay)
