import click

from ..judging import Invocation, judging


@judging("audit")
@click.option("--pack", metavar="NAME", help="Ready-made subsystems: data-table.")
@click.option("--explain", metavar="NAME", help="Show all the evidence for one subsystem.")
def command(invocation: Invocation, pack: str | None, explain: str | None) -> None:
    """Tell whether the demo uses the library, or carries its own copy. Runs none of the code.

    \b
    Examples:
      deadload audit
      deadload audit delivery --pack data-table
      deadload audit --explain sort
    """
    from msgspec.structs import replace

    from ...audit.run import audit
    from ...core.errors import UsageError
    from ...core.model.report import new_report
    from ...core.settings import suggestion
    from ...report.sections.audit import explanation

    project = invocation.open(pack=pack)
    section = replace(audit(project), applies=True)  # The user asked for this check.
    report = new_report(project, "audit", audit=section)
    if explain is None or section.state != "evaluated":
        invocation.finish(report)
    cells = {cell.subsystem: cell for cell in section.cells}
    if explain not in cells:
        hint = suggestion(explain, cells) if cells else "None was found or named."
        raise UsageError(f"--explain {explain}: there is no such subsystem. {hint}")
    invocation.finish(report, explanation(section, cells[explain]))
