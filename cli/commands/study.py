import os
import shlex
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..judging import finish, jobs_option, json_option, python_option, sandbox_option

if TYPE_CHECKING:
    from ...core.model.study import Check

_CHECKS: "tuple[Check, ...]" = ("grade", "audit", "ablate", "lint", "relevance", "mutate")
_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command("study")
@click.argument("manifests", nargs=-1, required=True, type=Path, metavar="MANIFEST...")
@click.option("--out", required=True, type=Path, metavar="DIR", help="Where the results go.")
@click.option("--tasks", type=_FOLDER, metavar="DIR", help="Has a folder for each task.")
@click.option(
    "--check",
    "chosen",
    multiple=True,
    type=click.Choice([*_CHECKS, "all"]),
    help="Repeatable. [default: grade with --tasks, else audit]",
)
@click.option("--config", type=Path, metavar="FILE", help="Settings, for every delivery.")
@click.option("--pack", metavar="NAME", help="Ready-made subsystems, such as data-table.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@python_option
@sandbox_option(default=True)
@jobs_option
@json_option
def command(
    manifests: tuple[Path, ...],
    out: Path,
    tasks: Path | None,
    chosen: tuple[str, ...],
    config: Path | None,
    pack: str | None,
    scheduler: str | None,
    python: str | None,
    sandbox: bool,
    jobs: int | None,
    json: str | None,
) -> None:
    """Judge many deliveries, and write the tables of a study.

    A manifest is CSV or JSONL, with task, arm, run, folder or patch, and if you like cost and
    handoff. SWE-bench predictions work too. Run the same command again to resume.

    \b
    deadload study runs.csv --tasks tasks --out results
    deadload study runs.csv --pack data-table --check audit --check ablate --out results
    deadload study preds.jsonl --tasks tasks --out results --scheduler tcp://scheduler:8786
    """
    from msgspec.structs import replace

    from ...core.errors import UsageError
    from ...core.project import find_interpreter
    from ...core.settings import Settings, load_settings
    from ...rules.packs.catalogue import named_subsystems
    from ...study.runs.cluster import on_a_cluster
    from ...study.runs.job import Workers
    from ...study.runs.local import on_this_machine
    from ...study.runs.plan import StudyPlan
    from ...study.runs.run import root_of, run_study
    from ...trial.lab import cores
    from ...trial.sandbox import require_sandbox
    from ..progress import progress_bar

    if "grade" in chosen and not tasks:
        raise UsageError("--check grade needs the tasks. Give their folder with --tasks.")
    if "all" in chosen:
        chosen = tuple(check for check in _CHECKS if tasks or check not in ("grade", "relevance"))
    checks = tuple(filter((chosen or ["grade" if tasks else "audit"]).__contains__, _CHECKS))
    settings = load_settings(config) if config else None
    if settings and pack:
        settings, pack = replace(settings, pack=pack), None
    named_subsystems(settings or Settings(pack=pack))  # An unknown pack is an error of usage.
    plan = StudyPlan(manifests, tasks, checks, settings, find_interpreter(python), sandbox, pack)
    workers: Workers = partial(on_this_machine, jobs or cores())
    if scheduler:
        workers = partial(on_a_cluster, scheduler, plan.needs_sandbox)
    elif plan.needs_sandbox:
        require_sandbox()
    with progress_bar() as progress:
        report = run_study(plan, out, workers, progress)
    root = min(str(root_of(plan)), os.path.relpath(root_of(plan)), key=len)
    again = ["deadload", "recompute", str(out / "report.json"), root]
    click.echo(f"Wrote runs.csv, matrix.csv and report.json to {out}.", err=True)
    click.echo(f"To derive them again: {shlex.join(again)} --run{' --sandbox' * sandbox}", err=True)
    finish(report, json)
