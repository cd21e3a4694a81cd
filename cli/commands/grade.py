import sys
from pathlib import Path

import click

from ..judging import finish, json_option, python_option, sandbox_option, workdir_option


@click.command("grade")
@click.argument("task", type=click.Path(path_type=Path))
@click.argument("patch", type=click.Path(exists=True, allow_dash=True, path_type=Path))
@workdir_option
@python_option
@sandbox_option(default=True)
@json_option
def command(
    task: Path,
    patch: Path,
    workdir: Path | None,
    python: str | None,
    sandbox: bool,
    json: str | None,
) -> None:
    """Does a delivery pass a task's hidden tests?

    TASK is in deadload's format or in Harbor's.
    PATCH is a patch against the task's base, - for standard input, or the agent's whole folder.

    \b
    deadload grade tasks/shipping runs/3.patch
    git diff main | deadload grade ../tasks/shipping -
    """
    from ...core.model.report import bare_report
    from ...core.project import find_interpreter
    from ...study.grading.grade import grade
    from ...study.grading.patches import delivery_digest, read_delivery
    from ...study.harnesses.formats import open_task

    loaded = open_task(task, sandbox=sandbox, python=find_interpreter(python), workdir=workdir)
    delivery = sys.stdin.buffer.read() if str(patch) == "-" else read_delivery(patch)
    inputs = {str(task): loaded.digest, str(patch): delivery_digest(delivery)}
    finish(bare_report("grade", inputs, grade=grade(loaded, delivery)), json)
