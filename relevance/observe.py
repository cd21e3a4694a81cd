"""What becomes of each of some tests in a tree, even where the run breaks or never ends."""

import os
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from ..core.project import Project
from ..languages.registry import languages
from ..trial.baseline import last_words
from ..trial.lab import Lab
from ..trial.runner import Run, Trial
from .sides import Files, may_hold_tests

_RESTARTS = 4
_ENDINGS = {"timeout": "It ran past the time limit.", "memory": "It ran past the memory limit."}


@dataclass(frozen=True, slots=True)
class Seen:
    outcome: Literal["passed", "failed", "skipped", "unloaded", "absent"]
    """`unloaded`: its file did not build or import. `absent`: the run does not account for it."""
    message: str = ""


def observe(lab: Lab, files: Files, tests: Collection[str], whole: bool) -> dict[str, Seen]:
    """With `whole`, the tests run among all the others, as some need to."""
    found: dict[str, Seen] = {}
    waiting = list(tests)
    for _ in range(_RESTARTS):
        if not waiting:
            break
        run = lab.run(Trial(files, None if whole and not found else waiting))
        found |= {test: _seen(lab, run, test) for test in waiting}
        waiting = [test for test in waiting if found[test].outcome == "absent"]
        if run.ending in ("finished", "broken") or not waiting:
            break
        # One test ended the run, most likely the first that has no outcome. Alone, it is sure.
        suspect = waiting.pop(0)
        if len(found) > 1 or whole:
            run = lab.run(Trial(files, [suspect]))
        found[suspect] = _seen(lab, run, suspect)
        if found[suspect].outcome == "absent" and run.ending not in ("finished", "broken"):
            message = _ENDINGS.get(run.ending) or f"The run crashed: {last_words(run.output)}"
            found[suspect] = Seen("failed", message)
    return found


def load_error(project: Project, run: Run, file: str | None) -> str | None:
    """Why a test file did not load: its own error, or that of something which it lies under."""
    if file and file in run.errors:
        return run.errors[file]
    for culprit, error in run.errors.items():
        shared = not may_hold_tests(project, culprit) or culprit.endswith("conftest.py")
        if file is None or (shared and file.startswith(os.path.dirname(culprit))):
            return error
    nothing_ran = all(result.outcome == "missing" for result in run.results.values())
    return next(iter(run.errors.values()), None) if nothing_ran else None


def lacking_package(project: Project, message: str) -> str | None:
    """What to do, if a failure is for want of a package that is none of the project's own."""
    for dialect in (language.dialect() for language in languages()):
        if found := dialect.missing_package.search(message):
            former = (
                (file.old_path or "" for file in project.change.files) if project.change else ()
            )
            parts = (part for path in (*project.files, *former) for part in path.split("/"))
            if all(part.partition(".")[0] != found[1] for part in parts):
                return (
                    f"{found[1]} is not installed. Install it, or use an environment that has it."
                )
    return None


def _seen(lab: Lab, run: Run, test: str) -> Seen:
    result = run.results.get(test)
    if result and result.outcome != "missing":
        return Seen(result.outcome, result.message)
    error = load_error(lab.project, run, lab.baseline.results[test].file)
    return Seen("absent") if error is None else Seen("unloaded", error)


@dataclass(frozen=True)
class Steadiness:
    flaky: frozenset[str]
    whole: bool
    """Whether some test has another outcome when it runs without the rest of the suite."""


def rerun(lab: Lab, files: Files, first: dict[str, Seen], whole: bool, times: int) -> Steadiness:
    """Run tests again. One that differs only for want of the other tests is not flaky."""
    again = [observe(lab, files, first, whole=False) for _ in range(times)]
    outcomes = {test: {seen[test].outcome for seen in again} - {"absent"} for test in first}
    flaky = {test for test in first if len(outcomes[test]) > 1}
    differing = {test for test in first if outcomes[test] - {first[test].outcome}} - flaky
    if whole and differing:
        last = observe(lab, files, differing, whole=True)
        flaky |= {test for test in differing if last[test].outcome != first[test].outcome}
        return Steadiness(frozenset(flaky), whole=bool(differing - flaky))
    return Steadiness(frozenset(flaky | differing), whole=False)
