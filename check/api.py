"""The functions that the root package exports. Their signatures are public and must not change."""

from collections.abc import Collection
from functools import partial
from os import PathLike, fspath
from pathlib import Path

from ..core.errors import UsageError
from ..core.findings.replay import Replay, arguments
from ..core.model import report as model
from ..core.model.report import Report
from ..core.project import open_project
from ..core.settings import suggestion
from . import run as checking
from .deadline import TimedCheck

_Path = str | PathLike[str]


def check(
    project: _Path,
    *,
    base: str | None = None,
    checks: Collection[str] = checking.CHECKS,
    config: _Path | None = None,
    python: _Path | None = None,
    sandbox: bool = False,
    budget: float | None = checking.BUDGET_SECONDS,
    jobs: int | None = None,
    deadline: float | None = None,
) -> Report:
    """Judge the change from `base` to the working tree, or with no base the whole tree.

    `checks` has some of audit, lint, relevance, ablation and mutation. One that is not asked for
    has no section. `config` is a settings file, and `python` the project's interpreter. `budget` is
    the seconds for the lint's trials, ablation and mutation, or None for no limit. After `deadline`
    seconds it returns what is known, and the report's `stopped` says so. `jobs` defaults to all
    cores.
    """
    if isinstance(checks, str) or not checks:
        raise UsageError("`checks` is a list of one or more names, such as ['audit', 'lint'].")
    for name in checks:
        if name not in checking.CHECKS:
            raise UsageError(f"There is no check '{name}'. {suggestion(name, checking.CHECKS)}")
    if any(limit is not None and not limit > 0 for limit in (budget, jobs, deadline)):
        raise UsageError("`budget`, `jobs` and `deadline` must be above 0. Give None for no limit.")
    opening = partial(
        open_project,
        Path(project),
        config=Path(config) if config else None,
        python=fspath(python) if python else None,
        base=base,
        sandbox=sandbox,
    )
    with TimedCheck(opening, checking.Plan(checks, budget), jobs, deadline) as run:
        while run.wait():
            pass
    report = run.report
    words = arguments(Path(project), report.base, config=config, python=python, sandbox=sandbox)
    return report.updated(Replay(words))


def load_report(path: _Path) -> Report:
    """Read a report that `--json` or `Report.to_json` wrote."""
    return model.load_report(Path(path))
