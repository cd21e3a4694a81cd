"""From what a build tool reported to a Run."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from ...core.errors import NotEvaluated
from ..baseline import last_words
from ..limits import Usage
from ..process import Finished
from ..runner import Ending, Result, Run, Trial

BUILD = "the build"


@dataclass(frozen=True, slots=True)
class Diagnostic:
    """An error of the compiler, at the place where the user would have to correct it."""

    file: str
    line: int
    message: str


def not_built(done: Finished, diagnostics: Iterable[Diagnostic], trial: Trial) -> Run:
    if done.excess:
        raise NotEvaluated("The build ran past its limit. Raise 'timeout' in the settings.")
    errors: dict[str, str] = {}
    for error in diagnostics:
        errors.setdefault(error.file, f"does not compile: {error.message}")
    results = dict.fromkeys(trial.tests or (), Result("missing"))
    return Run("broken", results, Usage(), errors or {BUILD: last_words(done.output)}, done.output)


def tested(done: Finished, results: Mapping[str, Result], whole: bool, trial: Trial) -> Run:
    """`whole`: each test process that started also gave its closing summary."""
    failed = any(result.outcome == "failed" for result in results.values())
    accounted = (trial.fail_fast and failed) or (whole and (failed or not done.code))
    ending: Ending = "finished" if accounted else "crashed"
    absent = {test: Result("missing") for test in trial.tests or () if test not in results}
    return Run(done.excess or ending, {**results, **absent}, done.usage, output=done.output)
