"""The notes of the check: hunks and callers that no test notices, and old tests that now pass."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import TypeVar

from msgspec.structs import replace

from ..core.errors import NotEvaluated
from ..core.model.relevance import UNTRIED_CALLERS, Relevance
from ..core.progress import Progress
from ..trial.lab import Lab
from ..trial.observe import Files
from ..trial.runner import Trial
from .hunks import reversals
from .judge import fixed_tests
from .neighbours import neighbours
from .suite import SuiteComparison

_MOST_TRIALS = 40
_QUICK_SECONDS = 2

Subject = TypeVar("Subject")


def add_notes(suite: SuiteComparison, section: Relevance, progress: Progress) -> Relevance:
    lab, sides = suite.lab, suite.sides
    flaky = {test.id for test in section.having("flaky")}
    steady = [test for test in lab.baseline.tests("passed") if test not in flaky]
    if not steady:
        return section
    # In a slow suite, run the relevant tests first, since they most likely notice an edit.
    likely = [test.id for test in section.having("relevant")]
    rounds = (
        [likely, steady] if likely and lab.baseline.usage.seconds > _QUICK_SECONDS else [steady]
    )
    remarks = list(section.remarks)

    def unnoticed(
        noun: str, edits: Mapping[Subject, Files], rounds: list[list[str]]
    ) -> tuple[Subject, ...]:
        known: dict[Subject, bool] = {}
        why = f"At most {_MOST_TRIALS} are."
        try:
            for subject, noticed in _trials(lab, dict(islice(edits.items(), _MOST_TRIALS)), rounds):
                known[subject] = noticed
                progress(f"trying {noun}", len(known), min(len(edits), _MOST_TRIALS))
        except NotEvaluated as error:
            why = str(error)
        if len(known) < len(edits):
            untried = UNTRIED_CALLERS if noun == "callers" else f"{noun} were not tried"
            remarks.append(f"{len(edits) - len(known)} of {len(edits)} {untried}. {why}")
        return tuple(subject for subject in edits if known.get(subject) is False)

    hunks = {one.lines: one.edit for file in sides.code for one in reversals(sides, file)}
    # If no test fails when a whole file is reverted, its hunks need not be tried one by one.
    answered = {lines.file for lines in (*section.untested, *section.exempt)}
    unknown = {lines: edit for lines, edit in hunks.items() if lines.file not in answered}
    section = replace(section, unnoticed=unnoticed("hunks", unknown, rounds))
    if sides.reverted and not answered and all(t.origin != "existing" for t in section.tests):
        with suppress(NotEvaluated):
            section = replace(section, tests=(*section.tests, *fixed_tests(suite)))
    unrun = unnoticed("callers", neighbours(sides, hunks), [steady])
    return replace(section, neighbours=unrun, remarks=tuple(remarks))


def _trials(
    lab: Lab, edits: dict[Subject, Files], rounds: Sequence[list[str]]
) -> Iterator[tuple[Subject, bool]]:
    """Yield whether each edit stops a test from passing. The last round has all the tests."""
    baseline = lab.baseline
    for tests in rounds:
        chosen = None if baseline.green and tests == baseline.tests("passed") else tests
        trials = [Trial(edit, chosen, fail_fast=not baseline.errors) for edit in edits.values()]
        for subject, run in zip(list(edits), lab.run_all(trials), strict=True):
            noticed = not set(tests) <= set(run.tests("passed"))
            if noticed or tests is rounds[-1]:
                del edits[subject]
                yield subject, noticed
