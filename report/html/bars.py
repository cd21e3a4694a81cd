"""A study's plots: a stacked bar for each arm."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import get_args

from ...core.model.audit import Verdict
from ...core.model.study import Study, StudyRun

_GRADES = {True: "passed", False: "failed", None: "ungraded"}


@dataclass(frozen=True)
class Segment:
    kind: str
    count: int
    start: float
    width: float
    """Both in percent of the bar."""


@dataclass(frozen=True)
class Plot:
    title: str
    bars: dict[str, list[Segment]]


def study_plots(study: Study | None) -> list[Plot]:
    runs = study.runs if study else ()
    plots = []
    if any(run.passed is not None for run in runs):
        bars = _bars(runs, _GRADES.values(), lambda run: [_GRADES[run.passed]])
        plots.append(Plot("Runs, by grade", bars))
    if any(run.cells for run in runs):
        bars = _bars(runs, get_args(Verdict), lambda run: run.cells.values())
        plots.append(Plot("Subsystems, by verdict", bars))
    return plots


def _bars(
    runs: Iterable[StudyRun], kinds: Iterable[str], ask: Callable[[StudyRun], Iterable[str]]
) -> dict[str, list[Segment]]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for run in runs:
        counts[run.arm].update(ask(run))
    bars: dict[str, list[Segment]] = {arm: [] for arm in counts}
    for arm, tally in counts.items():
        start = 0.0
        for kind in filter(tally.get, kinds):
            width = 100 * tally[kind] / tally.total()
            bars[arm].append(Segment(kind, tally[kind], round(start, 2), round(width, 2)))
            start += width
    return bars
