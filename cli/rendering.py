"""Writing a report in one of its formats, for `report` and for `check --report`."""

import io
import json
from collections.abc import Iterable
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..core.errors import NotEvaluated, UsageError
from .judging import save, show

if TYPE_CHECKING:
    from ..core.findings.replay import Replay
    from ..core.model.report import Report

FORMATS = {
    "html": (".html", ".htm"),
    "markdown": (".md",),
    "sarif": (".sarif", ".sarif.json"),
    "mutation-testing": (),
    "terminal": (".txt",),
    "agent": (),
}
"""Each format, and the suffixes that choose it."""


@dataclass(frozen=True)
class Output:
    format: str
    path: str


def format_of(path: str) -> str | None:
    return next((name for name, ends in FORMATS.items() if path.lower().endswith(ends)), None)


def _output(written: str) -> Output:
    """Parse one --report value, so that a mistake is reported before the checks run."""
    prefix, colon, path = written.partition(":")
    name: str | None = prefix
    if not colon or prefix not in FORMATS:
        name, path = format_of(written), written
    if name is None:
        raise UsageError(
            f"--report {written}: its suffix names no format. Write FORMAT:FILE, with one of "
            f"{', '.join(FORMATS)}."
        )
    if not Path(path).parent.is_dir() or Path(path).is_dir():
        raise UsageError(f"--report {written}: name a file in a folder that exists.")
    return Output(name, path)


report_option = click.option(
    "--report",
    "outputs",
    multiple=True,
    type=click.Path(dir_okay=False),
    metavar="[FORMAT:]FILE",
    callback=lambda ctx, _, values: () if ctx.resilient_parsing else tuple(map(_output, values)),
    help="Also write an .html, .md or .sarif report; repeatable. See `deadload report`.",
)


def write_outputs(
    outputs: Iterable[Output], report: "Report", root: Path, replay: "Replay"
) -> None:
    """Write each report file. A format with nothing to show gives a warning, not an error."""
    from ..report.text import printable

    for output in outputs:
        try:
            save("--report", output.path, rendered(output.format, report, root, replay).encode())
        except NotEvaluated as error:
            click.echo(printable(f"deadload: {output.path} was not written. {error}"), err=True)


def rendered(format: str, report: "Report", root: Path, replay: "Replay") -> str:
    from ..report.agent import for_agent
    from ..report.html.page import html
    from ..report.markdown import markdown
    from ..report.mutation_testing import mutation_testing
    from ..report.sarif import sarif
    from ..report.sources import Sources

    sources = Sources(root, report.inputs)
    match format:
        case "agent":
            return for_agent(report, replay)
        case "html":
            return html(report, sources, replay)
        case "markdown":
            return markdown(report, replay)
        case "sarif":
            return json.dumps(sarif(report, sources)) + "\n"
        case "mutation-testing":
            return json.dumps(mutation_testing(report, sources)) + "\n"
    with redirect_stdout(io.StringIO()) as screen:
        show_again(report, replay)
    return screen.getvalue()


def show_again(report: "Report", replay: "Replay") -> None:
    """Print a report as the command that wrote it did."""
    from ..report.terminal import first_screen, in_full

    show((first_screen if report.command == "check" else in_full)(report, replay))
