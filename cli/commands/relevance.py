"""`deadload relevance`."""

import click

from ...core.errors import UsageError
from ..judging import Invocation, jobs_option, judging


@judging("relevance")
@jobs_option
@click.option("--quick", is_flag=True, help="Stop as soon as the findings are known.")
def command(invocation: Invocation, jobs: int | None, quick: bool) -> None:
    """Tell whether each new test fails without the change.

    The change is everything since the merge base with the default branch, committed or not. It
    is a finding if no test fails without it, if a new test fails, or if it breaks an old one.

    \b
    Examples:
      deadload relevance
      deadload relevance --base HEAD~3 --quick
      deadload relevance services/api --test "npx vitest run"
    """
    from msgspec.structs import replace

    from ...core.model.report import new_report
    from ...relevance.run import relevance
    from ...trial.lab import Lab
    from ..progress import progress_bar

    if invocation.whole:
        raise UsageError("relevance judges a change, not the whole tree. Give --base, or neither.")
    project = invocation.open("change")
    with Lab(project, jobs) as lab, progress_bar() as progress:
        section = relevance(lab, progress, thorough=not quick)
    # The user asked for this check, so having no change to judge counts as not evaluated.
    invocation.finish(new_report(project, "relevance", relevance=replace(section, applies=True)))
