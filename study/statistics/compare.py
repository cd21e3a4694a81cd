"""Each arm against the baseline, or chosen pairs of arms, over the tasks that both have."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Sequence
from fractions import Fraction
from pathlib import Path
from statistics import mean

from msgspec.structs import asdict, replace

from ...core.errors import UsageError
from ...core.model.comparison import Alternative, Arm, Comparison, Totals
from ...core.model.report import Report, bare_report
from ...core.settings import suggestion
from ..sheets.reading import column_name
from ..sheets.values import name_key
from .observations import Observation, read_observations
from .paired import bootstrap_interval, holm, sign_flip

Pair = tuple[str, str]
"""An arm, and the arm that is subtracted from it."""


def compare(
    path: Path,
    against: str | Sequence[Pair],
    measure: str = "passed",
    alternative: Alternative = "two-sided",
    seed: int = 0,
) -> Report:
    """`against` is the baseline of every other arm, or the pairs. They are one Holm family."""
    measure = column_name(measure)
    by_arm: dict[str, list[Observation]] = defaultdict(list)
    for run in read_observations(path, measure):
        by_arm[run.arm].append(run)
    baseline = _arm_named(path, against, by_arm) if isinstance(against, str) else None
    if len(by_arm) == 1:
        raise UsageError(f"{path} has only the arm '{min(by_arm)}'. Add the runs of another.")
    if isinstance(against, str):
        against = [(arm, against) for arm in by_arm if arm != baseline]
    pairs = _resolved(path, against, by_arm)
    values = {run.value for pair in pairs for arm in pair for run in by_arm[arm]} - {None}
    arms = [
        replace(
            _contrast(by_arm[arm], by_arm[control], alternative, seed),
            against=None if baseline else _totals(by_arm[control]),
        )
        for arm, control in pairs
    ]
    adjusted = iter(holm([arm.p for arm in arms if arm.p is not None]))
    section = Comparison(
        measure=measure,
        is_rate=all(value is not None and 0 <= value <= 1 for value in values),
        alternative=alternative,
        seed=seed,
        baseline=_totals(by_arm[baseline]) if baseline else None,
        arms=tuple(arm if arm.p is None else replace(arm, p_holm=next(adjusted)) for arm in arms),
    )
    if not any(arm.tasks for arm in arms):
        sides = f"{baseline} and another arm" if baseline else "arms of a pair"
        reason = f"No task has '{measure}' in both {sides}. Check the tasks' names."
        section = replace(section, state="not_evaluated", reason=reason)
    inputs = {path.name: hashlib.sha256(path.read_bytes()).hexdigest()}
    return bare_report("compare", inputs, comparison=section)


def _arm_named(path: Path, written: str, arms: Collection[str]) -> str:
    for arm in arms:
        if name_key(arm) == name_key(written):
            return arm
    raise UsageError(f"{path} has no arm '{written}'. {suggestion(written, arms)}")


def _resolved(path: Path, written: Sequence[Pair], arms: Collection[str]) -> list[Pair]:
    """A pair that is no further hypothesis would only raise the other adjusted p-values."""
    pairs: list[Pair] = []
    for first, second in written:
        arm, control = _arm_named(path, first, arms), _arm_named(path, second, arms)
        if arm == control:
            raise UsageError(f"The arm '{arm}' is paired with itself. Name two arms.")
        if (arm, control) in pairs:
            raise UsageError(f"The pair '{arm}' and '{control}' is given twice. Remove one.")
        pairs.append((arm, control))
    return pairs


def _contrast(
    runs: Sequence[Observation], control: Sequence[Observation], alternative: Alternative, seed: int
) -> Arm:
    ours, theirs = _task_means(runs), _task_means(control)
    differences = [ours[task] - theirs[task] for task in ours if task in theirs]
    paired = ours.keys() & theirs.keys()
    arm = Arm(
        **asdict(_totals(runs)),
        tasks=len(differences),
        unpaired=tuple(sorted({run.task for run in (*runs, *control)} - paired)),
        better=sum(difference > 0 for difference in differences),
        same=differences.count(Fraction(0)),
        worse=sum(difference < 0 for difference in differences),
    )
    if not differences:
        return arm
    p, exact = sign_flip(differences, alternative, seed)
    interval = bootstrap_interval(differences, seed) if differences[1:] else None
    return replace(arm, difference=float(mean(differences)), interval=interval, p=p, exact=exact)


def _task_means(runs: Sequence[Observation]) -> dict[str, Fraction]:
    values = defaultdict(list)
    for run in runs:
        if run.value is not None:
            values[run.task].append(run.value)
    return {task: mean(measured) for task, measured in values.items()}


def _totals(runs: Sequence[Observation]) -> Totals:
    means = _task_means(runs).values()
    evaluated = sum(run.value is not None for run in runs)
    return Totals(
        arm=runs[0].arm,
        runs=evaluated,
        not_evaluated=len(runs) - evaluated,
        mean=float(mean(means)) if means else None,
        cost_per_correct=_cost_per_correct([run for run in runs if run.passed is not None]),
    )


def _cost_per_correct(graded: Sequence[Observation]) -> float | None:
    """Failed runs are charged too. A run with no cost is not a free one."""
    costs = [run.cost for run in graded if run.cost is not None]
    correct = sum(run.passed is True for run in graded)
    return float(sum(costs) / correct) if correct and len(costs) == len(graded) else None
