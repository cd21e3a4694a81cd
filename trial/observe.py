"""Finding the outcome of each chosen test in an edited tree, even if the run crashes or hangs."""

import os
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Literal

from ..core.project import Project
from ..project.testfiles import may_hold_tests
from .baseline import last_words
from .lab import Lab
from .limits import Limits
from .runner import Run, Trial

Files = dict[str, bytes | None]
"""Edits to a tree: new contents by path, or None to delete the file."""

_RESTARTS = 4
_ENDINGS = {"timeout": "It ran past the time limit.", "memory": "It ran past the memory limit."}


@dataclass(frozen=True, slots=True)
class Observed:
    outcome: Literal["passed", "failed", "skipped", "unloaded", "absent"]
    """`unloaded`: its file did not build or import. `absent`: the run does not account for it."""
    message: str = ""


def observe(lab: Lab, files: Files, tests: Collection[str], whole: bool) -> dict[str, Observed]:
    """Run the tests with these edits. With `whole`, the rest of the suite runs too."""
    found: dict[str, Observed] = {}
    waiting = list(tests)
    usual = lab.baseline.seconds_by_test
    for _ in range(_RESTARTS):
        if not waiting:
            break
        run = lab.run(Trial(files, None if whole and not found else waiting, usual_seconds=usual))
        found |= {test: _seen(lab, run, test) for test in waiting}
        waiting = [test for test in waiting if found[test].outcome == "absent"]
        if run.ending in ("finished", "broken") or not waiting:
            break
        # One test ended the run, most likely the first with no outcome. Run it alone to be sure.
        suspect = waiting.pop(0)
        is_late = run.ending == "timeout"
        if is_late or len(found) > 1 or whole:
            limits = _limits_alone(lab, suspect) if is_late and suspect in run.running else None
            run = lab.run(Trial(files, [suspect]), limits)
        if is_late and run.ending != "timeout":
            usual = {}  # It may have been slow for a setup that another test had paid for.
        found[suspect] = _seen(lab, run, suspect)
        if found[suspect].outcome == "absent" and run.ending not in ("finished", "broken"):
            message = _ENDINGS.get(run.ending) or f"The run crashed: {last_words(run.output)}"
            found[suspect] = Observed("failed", message)
    return found


def _limits_alone(lab: Lab, test: str) -> Limits:
    """One test need not get the time of the whole suite, if a control run shows what it takes."""
    control = lab.run(Trial(tests=[test]))
    if test not in control.tests("passed"):
        return lab.limits
    return replace(Limits.over(control.usage, 0), memory=lab.limits.memory)


def load_error(project: Project, run: Run, file: str | None) -> str | None:
    """Return why a test file did not load: its own error, or that of a file that it needs."""
    if file and file in run.errors:
        return run.errors[file]
    for culprit, error in run.errors.items():
        shared = not may_hold_tests(project, culprit) or culprit.endswith("conftest.py")
        if file is None or (shared and file.startswith(os.path.dirname(culprit))):
            return error
    nothing_ran = all(result.outcome == "missing" for result in run.results.values())
    return next(iter(run.errors.values()), None) if nothing_ran else None


def _seen(lab: Lab, run: Run, test: str) -> Observed:
    result = run.results.get(test)
    if result and result.outcome != "missing":
        return Observed(result.outcome, result.message)
    known = lab.baseline.results.get(test)
    error = load_error(lab.project, run, known.file if known else None)
    return Observed("absent") if error is None else Observed("unloaded", error)
