from typing import TYPE_CHECKING

import click

from ...core.errors import NotEvaluated, UsageError
from ..judging import Invocation, jobs_option, judging, show_patch
from ..progress import progress_bar

if TYPE_CHECKING:
    from ...audit.run import Examination
    from ...core.project import Project


@judging("ablate")
@click.option("--each", is_flag=True, help="Empty every function in turn, under the whole suite.")
@click.option("--diff", is_flag=True, help="Print the no-ops as patches, and run nothing.")
@click.option(
    "--only", multiple=True, metavar="NAME", help="This subsystem, or with --each this function."
)
@click.option("--pack", metavar="NAME", help="Ready-made subsystems, such as data-table.")
@jobs_option
def command(
    invocation: Invocation,
    each: bool,
    diff: bool,
    only: tuple[str, ...],
    pack: str | None,
    jobs: int | None,
) -> None:
    """Make the library do nothing, and see whether the demo's tests notice.

    \b
    deadload ablate
    deadload ablate --pack data-table --test "npx playwright test"
    deadload ablate --only sort --diff
    deadload ablate --each --base main
    """
    from msgspec.structs import replace

    from ...ablate.each import ablate_each
    from ...ablate.run import ablate, withdrawing
    from ...audit.run import examine
    from ...core.model.report import new_report
    from ...trial.lab import Lab

    if diff and invocation.json:
        raise UsageError("--diff runs nothing, so there is no report for --json. Leave one out.")
    project = invocation.open(pack=pack)
    examination = None if each else examine(project)
    if diff:
        _print_patches(project, examination, only)
        return
    with Lab(project, jobs) as lab, progress_bar() as progress:
        if examination:
            found = ablate(lab, examination, progress, only)
        else:
            found = ablate_each(lab, progress, only)
    audit = examination and withdrawing(examination.audit, found)
    # The user asked for this check, so having nothing to empty counts as not evaluated.
    ablation = replace(found, applies=True)
    invocation.finish(new_report(project, "ablate", audit=audit, ablation=ablation))


def _print_patches(
    project: "Project", examination: "Examination | None", only: tuple[str, ...]
) -> None:
    from ...ablate.each import each_function
    from ...ablate.targets import Target, subsystems
    from ...report.text import printable
    from ...trial.lab import Lab

    if examination:
        targets = [t for t in subsystems(project, examination, only) if t.functions]
    else:
        targets = [Target(f.name, {file: [f]}) for file, f in each_function(Lab(project), only)[0]]
    if not targets:
        raise NotEvaluated("There is no function to empty. `deadload audit` shows what was found.")
    for target in targets:
        click.echo(f"# {printable(target.name)}")
        for patch, encoding in target.patches(project):
            show_patch(patch, encoding)
