"""A table of runs, as `compare` needs it."""

from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from ..sheets.reading import Row, read_sheet
from ..sheets.values import answers, names, numbers, run_name


@dataclass(frozen=True, slots=True)
class Observation:
    task: str
    arm: str
    value: Fraction | None
    """None where the run was not evaluated."""
    passed: bool | None
    cost: Fraction | None


def read_observations(path: Path, measure: str) -> list[Observation]:
    sheet = read_sheet(path, ("task", "arm", measure), ("run", "valid", "passed", "cost"))
    tasks, arms = names(sheet, "task"), names(sheet, "arm")
    seen: dict[tuple[str, str, str], Row] = {}
    for row, task, arm in zip(sheet.rows, tasks, arms, strict=True):
        run = run_name(row)
        if run and (first := seen.setdefault((task, arm, run), row)) is not row:
            raise row.error(
                f"run {run} of {task} in {arm} is also at {first.where}. Delete one, or "
                "give each its own number."
            )
    columns = answers(sheet, "valid"), numbers(sheet, measure), answers(sheet, "passed")
    return [
        Observation(task, arm, None, None, cost)
        if valid is False
        else Observation(task, arm, value, passed, cost)
        for task, arm, cost, valid, value, passed in zip(
            tasks, arms, numbers(sheet, "cost"), *columns, strict=True
        )
    ]
