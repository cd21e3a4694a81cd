"""The study section, for reading."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from statistics import fmean

from rich.console import RenderableType

from ...core.findings.replay import Replay
from ...core.findings.wording import counted
from ...core.model.study import Study, StudyRun
from ..summary import Summary
from ..text import line, table

_MATRIX_ROWS, _MATRIX_COLUMNS, _REASONS_SHOWN = 40, 8, 5
_SHARES: dict[str, Callable[[StudyRun], bool | None]] = {
    "passed": lambda run: run.passed,
    "with L1 or L2": lambda run: None if run.disposition is None else run.disposition > 0,
    "relevant test": lambda run: run.relevant_test,
    "failed, claimed success": lambda run: run.claimed_success if run.passed is False else None,
}


def summarise(section: Study) -> Summary:
    return Summary(_headline(section), list(_gaps(section)))


def detail(section: Study, replay: Replay) -> Iterator[RenderableType]:
    yield line(f"{_headline(section)}.", "bold")
    yield line("")
    yield _arms(section)
    if subsystems := section.subsystems():
        yield line("")
        if len(section.runs) > _MATRIX_ROWS or len(subsystems) > _MATRIX_COLUMNS:
            yield line("The verdict of each run and subsystem is in matrix.csv.", "dim")
        else:
            yield table(
                ("run", *subsystems, ">disposition"),
                (
                    (run.name, *map(run.cell, subsystems), _number(run.disposition))
                    for run in section.runs
                ),
            )
    if gaps := list(_gaps(section)):
        yield line("")
        yield line("not evaluated", "bold")
        yield from (line(f"  {gap}") for gap in gaps)


def _headline(section: Study) -> str:
    runs = section.runs
    tasks = counted(len({run.task for run in runs}), "task")
    invalid = sum(not run.valid for run in runs)
    return f"{counted(len(runs), 'run')} of {tasks}, " + (
        f"{invalid} not valid" if invalid else "all valid"
    )


def _arms(section: Study) -> RenderableType:
    """The table of arms. Each count is shown out of the runs for which it was evaluated."""
    by_arm: dict[str, list[StudyRun]] = defaultdict(list)
    for run in section.runs:
        by_arm[run.arm].append(run)
    rows = {arm: _totals(runs) for arm, runs in by_arm.items()}
    columns = [name for name in next(iter(rows.values())) if any(r[name] for r in rows.values())]
    return table(
        ("arm", *(f">{name}" for name in columns)),
        ((arm, *(row[name] or "-" for name in columns)) for arm, row in rows.items()),
    )


def _totals(runs: Sequence[StudyRun]) -> dict[str, str | None]:
    totals: dict[str, str | None] = {"valid": f"{sum(run.valid for run in runs)}/{len(runs)}"}
    for name, ask in _SHARES.items():
        answers = [answer for answer in map(ask, runs) if answer is not None]
        totals[name] = f"{sum(answers)}/{len(answers)}" if answers else None
    cells = Counter(verdict for run in runs for verdict in run.cells.values())
    totals["cells L1/L2/all"] = f"{cells['L1']}/{cells['L2']}/{cells.total()}" if cells else None
    scores = [run.mutation_score for run in runs if run.mutation_score is not None]
    totals["mutation score"] = f"{fmean(scores):.0%} (of {len(scores)})" if scores else None
    return totals


def _gaps(section: Study) -> Iterator[str]:
    runs: dict[str, dict[str, None]] = defaultdict(dict)
    checks: dict[str, dict[str, None]] = defaultdict(dict)
    for run in section.runs:
        for check, reason in run.not_evaluated.items():
            runs[reason][run.name] = checks[reason][check] = None
    for reason in sorted(runs, key=lambda reason: -len(runs[reason]))[:_REASONS_SHOWN]:
        first, *others = runs[reason]
        more = f" and {len(others)} more" if others else ""
        yield f"{', '.join(checks[reason])} of {first}{more}: {reason}"
    if len(runs) > _REASONS_SHOWN:
        yield f"{counted(len(runs) - _REASONS_SHOWN, 'more reason')} in runs.csv."


def _number(value: int | None) -> str:
    return "-" if value is None else str(value)
