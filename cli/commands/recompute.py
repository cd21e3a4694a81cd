from pathlib import Path

import click

from ..judging import finish, jobs_option, json_option, python_option, sandbox_option


@click.command("recompute")
@click.argument("saved", type=click.Path(path_type=Path), metavar="REPORT")
@click.argument("root", default=".", type=click.Path(path_type=Path), metavar="[PROJECT]")
@click.option("--run", is_flag=True, help="Also run the test command that the report holds.")
@click.option(
    "--export",
    "bundle",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Write a bundle that reviewers can check with Python alone.",
)
@json_option
@python_option
@sandbox_option(default=False)
@jobs_option
def command(
    saved: Path,
    root: Path,
    run: bool,
    bundle: Path | None,
    json: str | None,
    python: str | None,
    sandbox: bool,
    jobs: int | None,
) -> None:
    """Derive a report's verdicts again, and show each difference.

    The settings are the report's. Without --run, nothing of the report or the project is executed,
    so each section that ran tests is left out.

    \b
    deadload recompute report.json
    deadload recompute report.json ../unpacked --run --sandbox
    deadload recompute report.json --export ../bundle
    """
    from ...check.recompute.bundle import export, require_exportable
    from ...check.recompute.inputs import open_as_recorded
    from ...core.errors import UsageError
    from ...core.model.report import bare_report, load_report
    from ...core.project import find_interpreter
    from ...study.bundle import export_study
    from ...study.recompute import recompute
    from ...trial.lab import Lab
    from ..progress import progress_bar

    report = load_report(saved)
    if json and Path(json).resolve() == saved.resolve():
        raise UsageError(f"--json {json} would overwrite the report. Name another file.")
    if bundle:
        require_exportable(report, bundle)
    project = open_as_recorded(root, report, saved, find_interpreter(python), sandbox)
    with Lab(project, jobs) as lab, progress_bar() as progress:
        section = recompute(report, saved, lab, run=run, progress=progress)
    if bundle and section.has_findings():
        click.echo("No bundle was written: it needs a report and a tree that agree.", err=True)
    elif bundle:
        if report.study:
            export_study(report, project, bundle)
        else:
            export(report, saved, project, bundle)
        click.echo(f"Wrote the bundle. Check it with: python3 {bundle / 'recompute.py'}", err=True)
    finish(bare_report("recompute", {}, recomputation=section), json)
