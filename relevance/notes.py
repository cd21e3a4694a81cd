"""The notes of the check: hunks and callers that no test notices, and old tests that now pass."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from itertools import islice
from typing import TypeVar

from msgspec.structs import replace

from ..core.errors import NotEvaluated
from ..core.findings.gaps import is_in_doubt
from ..core.model.mutation import Mutation
from ..core.model.relevance import NOT_TRIED, SPARED, ChangedLines, Relevance
from ..core.progress import Progress
from ..trial.confirm import failing_unedited, not_passing
from ..trial.lab import Lab
from ..trial.observe import Files
from ..trial.reaching import can_clear, tests_for
from ..trial.runner import Run, Trial
from .hunks import reversals
from .judge import fixed_tests
from .neighbours import neighbours
from .suite import SuiteComparison

SLOW_SECONDS = 3
_MOST_TRIALS = 40
_QUICK_SECONDS = 2

Subject = TypeVar("Subject")


def add_notes(
    suite: SuiteComparison, section: Relevance, progress: Progress, mutation: Mutation | None
) -> Relevance:
    lab, sides = suite.lab, suite.sides
    flaky = {test.id for test in section.having("flaky")}
    steady = [test for test in lab.baseline.tests("passed") if test not in flaky]
    # A test that could not be judged may be the one that notices.
    if not steady or (section.having("not_evaluated") and not section.having("relevant")):
        return section
    likely = [test.id for test in section.having("relevant")]
    remarks = list(section.remarks)
    is_sparing = mutation is not None and lab.baseline.usage.seconds > SLOW_SECONDS

    def is_worth_it(edit: Files, hunk: object = None) -> bool:
        if not is_sparing or tests_for(lab, edit) == []:
            return True
        if mutation and isinstance(hunk, ChangedLines) and is_in_doubt(hunk, mutation):
            return True
        remarks.append(SPARED)
        return False

    def unnoticed(
        noun: str, edits: Mapping[Subject, Files], first: list[str]
    ) -> tuple[Subject, ...]:
        edits = {subject: edit for subject, edit in edits.items() if is_worth_it(edit, subject)}
        known: dict[Subject, bool] = {}
        why = f"At most {_MOST_TRIALS} are."
        try:
            tried = dict(islice(edits.items(), _MOST_TRIALS))
            for subject, noticed in _trials(lab, tried, first, steady):
                known[subject] = noticed
                progress(f"trying {noun}", len(known), min(len(edits), _MOST_TRIALS))
        except NotEvaluated as error:
            why = str(error)
        if len(known) < len(edits):
            remarks.append(f"{len(edits) - len(known)} of {len(edits)} {noun} {NOT_TRIED}. {why}")
        return tuple(subject for subject in edits if known.get(subject) is False)

    hunks = {one.lines: one.edit for file in sides.code for one in reversals(sides, file)}
    # If no test fails when a whole file is reverted, its hunks need not be tried one by one.
    answered = {lines.file for lines in (*section.untested, *section.exempt)}
    unknown = {lines: edit for lines, edit in hunks.items() if lines.file not in answered}
    section = replace(section, unnoticed=unnoticed("hunks", unknown, likely))
    is_open = not answered and all(test.origin != "existing" for test in section.tests)
    if sides.reverted and is_open and is_worth_it(sides.base_with_tests()):
        with suppress(NotEvaluated):
            section = replace(section, tests=(*section.tests, *fixed_tests(suite)))
    unrun = unnoticed("callers", neighbours(sides, hunks, lab.coverage), [])
    return replace(section, neighbours=unrun, remarks=tuple(dict.fromkeys(remarks)))


def _trials(
    lab: Lab, edits: dict[Subject, Files], likely: list[str], steady: list[str]
) -> Iterator[tuple[Subject, bool]]:
    """Yield whether each edit stops one of the `steady` tests from passing."""
    baseline, allowed = lab.baseline, set(steady)

    def trial(edit: Files, tests: Sequence[str]) -> Run:
        is_whole = baseline.green and tests == baseline.tests("passed")
        return lab.run(Trial(edit, None if is_whole else tests, fail_fast=not baseline.errors))

    @cache
    def pass_alone(tests: tuple[str, ...]) -> bool:
        return not failing_unedited(lab, tests)

    def is_noticed(edit: Files) -> bool:
        reaching = tests_for(lab, edit)
        tests = steady if reaching is None else [test for test in reaching if test in allowed]
        # The relevant tests most likely notice an edit, so they go first where the rest are slow.
        first = [test for test in likely if test in tests]
        is_slow = sum(map(lab.coverage.seconds, tests)) > _QUICK_SECONDS
        if first and is_slow and not_passing(trial(edit, first), first):
            return True
        failed = not_passing(trial(edit, tests), tests) if tests else []
        if reaching is None or (pass_alone(tuple(tests)) if failed else can_clear(lab, tests)):
            return bool(failed)
        return bool(not_passing(trial(edit, steady), steady))

    pool = ThreadPoolExecutor(lab.jobs)
    try:
        yield from zip(edits, pool.map(is_noticed, edits.values()), strict=True)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
