import re
from dataclasses import replace
from typing import Literal

import click

from ..judging import Invocation, jobs_option, judging, publish
from ..mutating import mutation_options


def _shard(_: click.Context, __: click.Parameter, value: str | None) -> tuple[int, int] | None:
    if value is None:
        return None
    numbers = re.fullmatch(r"([0-9]{1,9})/([0-9]{1,9})", value)
    if not numbers or not 1 <= int(numbers[1]) <= int(numbers[2]):
        raise click.BadParameter(f"'{value}' is not K/N with K from 1 to N. Write it like 1/4.")
    return int(numbers[1]), int(numbers[2])


@judging("mutate")
@mutation_options(budget=None)
@click.option("--survivors", is_flag=True, help="Show each survivor, its diff and its tests.")
@click.option("--matrix", is_flag=True, help="Run every test on each mutant, to judge the tests.")
@click.option("--list", "listing", is_flag=True, help="Print the mutants, and run no test.")
@click.option("--shard", metavar="K/N", callback=_shard, help="Take the Kth of N equal parts.")
@jobs_option
def command(
    invocation: Invocation,
    source: tuple[str, ...],
    operators: str | None,
    engine: Literal["auto", "plain"],
    no_cache: bool,
    fail_under: float | None,
    jobs: int | None,
    budget: float | None,
    survivors: bool,
    matrix: bool,
    listing: bool,
    shard: tuple[int, int] | None,
    verify: int,
) -> None:
    """Would the tests notice a bug? Put in small faults, one at a time.

    \b
    deadload mutate
    deadload mutate --base main --survivors
    deadload mutate --source src/billing --fail-under 80 -- -m "not slow"
    """
    from ...core.model.report import new_report
    from ...mutate.mutmut.settings import mutmut_test_arguments
    from ...mutate.run import Options, list_only, mutate
    from ...trial.lab import Lab
    from ..progress import progress_bar

    project = invocation.open(source=source or None, operators=operators, fail_under=fail_under)
    if project.settings.operators == "mutmut" and not project.settings.test:
        project = replace(
            project, runner_args=project.runner_args or mutmut_test_arguments(project)
        )
    options = Options(engine, budget, not no_cache, matrix, verify, shard=shard)
    if listing:
        from ...report.sections.mutation import catalogue

        with Lab(project, recording="off") as lab:
            section = list_only(lab, options)
        report = new_report(project, "mutate", mutation=section).updated(invocation.replay())
        publish(report, invocation.json, catalogue(section, project.source))
        return
    with Lab(project, jobs, recording="off") as lab, progress_bar() as progress:
        section = mutate(lab, options, progress)
        left_out = lab.left_out if section.state == "evaluated" and lab.has_baseline else {}
    report = new_report(project, "mutate", mutation=section, left_out=left_out)
    if survivors and section.state == "evaluated":
        from ...report.sections.mutation import detail

        invocation.finish(report, detail(section, invocation.replay(report.base), survivors=True))
    invocation.finish(report)
