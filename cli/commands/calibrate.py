from dataclasses import replace
from pathlib import Path

import click

from ..judging import (
    finish,
    jobs_option,
    json_option,
    python_option,
    sandbox_option,
    workdir_option,
)


@click.command("calibrate")
@click.argument("task", type=click.Path(path_type=Path))
@click.option("--grader", metavar="COMMAND", help="Your own grader; exit code 0 is a pass.")
@click.option(
    "--mutants",
    type=click.IntRange(0),
    default=20,
    metavar="N",
    help="How many mutants of the reference to grade. [default: 20]",
)
@workdir_option
@python_option
@sandbox_option(default=True)
@jobs_option
@json_option
def command(
    task: Path,
    grader: str | None,
    mutants: int,
    workdir: Path | None,
    python: str | None,
    sandbox: bool,
    jobs: int | None,
    json: str | None,
) -> None:
    """Can a task be passed without solving it? Test its grader.

    TASK is in deadload's format, or in Harbor's, whose verifier is then the grader.
    Your own grader runs in a copy of the delivery. In its command, {task}, {hidden} and {patch}
    stand for the task's folder, its hidden tests and the delivery as a patch.

    \b
    deadload calibrate tasks/shipping
    deadload calibrate tasks/shipping --grader 'sh {task}/grade.sh {patch}'
    """
    from msgspec import structs

    from ...core.model.report import bare_report
    from ...core.project import find_interpreter
    from ...study.calibration.calibrate import calibrate
    from ...study.harnesses.formats import open_task
    from ...trial.lab import cores
    from ..progress import progress_bar

    loaded = open_task(task, sandbox=sandbox, python=find_interpreter(python), workdir=workdir)
    loaded = replace(loaded, file=structs.replace(loaded.file, grader=grader or loaded.file.grader))
    with progress_bar() as progress:
        section = calibrate(loaded, mutants, jobs or cores(), progress)
    finish(bare_report("calibrate", {str(task): loaded.digest}, calibration=section), json)
