"""The proof that the tests load our copy of the project.

Where the baseline's coverage does not show it, break files, and see that a test fails. Tests may
load an installed or built copy instead. Every edit would then go unnoticed, and a survivor would
say nothing about the tests.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from ..core.errors import NotEvaluated
from ..core.project import Project
from ..languages.function import RAISED
from ..languages.syntax import language_of
from ..project.layout import layout_of
from .baseline import some_of
from .confirm import not_passing
from .lab import Lab
from .reaching import seen_to_load
from .runner import Trial

FORCED_FAILURE = b"@@ deadload checks that the tests load this copy @@\n"
"""A syntax error in every language."""


class NotLoaded(NotEvaluated):
    """A suite runs none of the code in the copy."""

    def __init__(self, files: Sequence[str]) -> None:
        super().__init__(
            f"The tests pass even with {some_of(files)} broken on purpose, so they load another "
            "copy or none. Check --source, and how the tests import the project."
        )


def breaking(files: Iterable[str]) -> dict[str, bytes]:
    """Return the edits after which none of these files can be loaded."""
    return dict.fromkeys(files, FORCED_FAILURE)


def files_to_break(project: Project, files: Sequence[str]) -> list[str]:
    """Add all product files of the same languages, since no test may load a new file yet."""
    layout, languages = layout_of(project), set(map(language_of, files))
    return sorted({*files, *(file for file in layout.product if language_of(file) in languages)})


def require_loaded(lab: Lab, files: Sequence[str]) -> None:
    """Raise NotLoaded unless the tests load our copy of some code in these files' languages."""
    if not loads(lab, files_to_break(lab.project, files)):
        raise NotLoaded(files)


def loads(lab: Lab, files: Collection[str], tests: Sequence[str] | None = None) -> bool:
    """Whether the tests, by default all of them, load our copy of any of the files."""
    return seen_to_load(lab, files, tests) or is_noticed(lab, Trial(breaking(files), tests))


def is_noticed(lab: Lab, trial: Trial) -> bool:
    """Whether an edit that fails on purpose keeps one of the trial's tests from passing.

    The tests must be ones that pass in the baseline. A failure has to repeat, unless its message
    shows that the edit raised it.
    """
    passing, whole = lab.baseline.tests("passed"), trial.tests is None
    pending = passing if trial.tests is None else list(trial.tests)
    has_other_tests = not set(passing) <= set(pending)
    failed_before, fail_fast = set[str](), not whole or lab.baseline.green
    while True:
        run = lab.run(replace(trial, tests=None if whole else pending, fail_fast=fail_fast))
        if not (pending := not_passing(run, pending)):
            return False
        failed = set(run.tests("failed")).intersection(pending)
        if failed & failed_before or any(RAISED in run.results[test].message for test in failed):
            return True
        if not failed and not (fail_fast and has_other_tests):
            return True
        # Either the failure may be chance, or another test's file stopped the run before ours.
        failed_before, fail_fast = failed_before | failed, fail_fast and bool(failed)
