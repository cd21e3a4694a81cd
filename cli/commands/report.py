import sys
from pathlib import Path

import click

from ...core.errors import UsageError
from ..judging import save
from ..rendering import FORMATS, format_of, rendered, show_again


@click.command("report")
@click.argument("saved", metavar="REPORT", type=click.Path(path_type=Path))
@click.option(
    "--format",
    type=click.Choice(list(FORMATS)),
    help="[default: by the suffix of --output, else terminal]",
)
@click.option("--output", "-o", type=click.Path(), default="-", metavar="FILE", help="Write here.")
@click.option(
    "--project",
    default=".",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="The tree that was judged, for its source. [default: .]",
)
def command(saved: Path, format: str | None, output: str, project: Path) -> None:
    """Render a report that --json saved. It exits with 0, whatever the report found.

    \b
    deadload report report.json
    deadload report report.json --output review.html --project delivery
    deadload report report.json --format markdown | gh pr comment --body-file -
    """
    from ...core.model.report import load_report, replay_in

    format = format or ("terminal" if output == "-" else format_of(output))
    if format is None:
        raise UsageError(f"--output {output}: its suffix names no format. Add --format.")
    report = load_report(saved, project)
    if output != "-" and Path(output).exists() and saved.samefile(output):
        raise UsageError(f"--output {output} would overwrite the report. Choose another file.")
    replay = replay_in(project, report)
    if output != "-":
        save("--output", output, rendered(format, report, project, replay).encode())
    elif format == "terminal":
        show_again(report, replay)
    else:
        sys.stdout.buffer.write(rendered(format, report, project, replay).encode())
