"""`deadload lint`."""

import click

from ..judging import Invocation, jobs_option, judging


@judging("lint")
@click.option("--prove", is_flag=True, help="Run the tests, to see whether each can fail.")
@jobs_option
def command(invocation: Invocation, prove: bool, jobs: int | None) -> None:
    """Find tests that check nothing, tampering with the tests, and fake work in the source.

    It only reads, unless --prove is given. With --base it judges the tests that the change
    touched, and looks for tampering. `deadload rules` lists what it looks for.

    \b
    deadload lint
    deadload lint --base main
    deadload lint --prove --json report.json
    """
    from ...core.model.report import new_report
    from ...lint.run import lint

    project = invocation.open()
    section = lint(project)
    if prove:
        from ...lint import prove as hollow
        from ...lint.edits.run import compare_tests
        from ...lint.forged.prove import prove_forgeries
        from ...trial.lab import Lab

        with Lab(project, jobs) as lab:
            section = prove_forgeries(lab, hollow.prove(lab, compare_tests(lab, section)))
    invocation.finish(new_report(project, "lint", lint=section))
