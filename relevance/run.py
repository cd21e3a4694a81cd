"""The relevance check, from a change to its section of the report."""

from contextlib import nullcontext

from msgspec.structs import replace

from ..core.base import why_no_change
from ..core.errors import NotEvaluated
from ..core.model.mutation import Mutation
from ..core.model.relevance import Relevance
from ..core.progress import Progress, silent
from ..core.project import Project
from ..project.filenames import PROSE, is_build_file
from ..trial.lab import Lab
from ..trial.workspace import Cancelled
from .judge import judge, with_answers
from .notes import add_notes
from .refactoring import RefactoringCheck
from .sides import Sides
from .suite import SuiteComparison
from .written import files_with_tests, written_tests

_OUT_OF_TIME = "The budget ran out."


def relevance(lab: Lab, progress: Progress = silent, *, thorough: bool = True) -> Relevance:
    """Judge the change. Without `thorough`, the notes are left for `with_notes` to add."""
    project, change = lab.project, lab.project.change
    if change is None or not (change.files or change.submodules):
        return Relevance.not_evaluated(why_no_change(project.root), applies=False)
    sides = Sides(project, change)
    if _is_prose(sides):
        section = Relevance(remarks=("The change touches no code and no test.",))
    else:
        section = _evaluated(lab, sides, progress)
    left_out = [
        f"The submodule {path} differs from the base, and was left as it is. Judge it from inside."
        for path in change.submodules
    ]
    section = replace(section, remarks=(*section.remarks, *left_out))
    return with_notes(lab, section, None, progress) if thorough else section


def with_notes(
    lab: Lab,
    section: Relevance,
    seconds: float | None = None,
    progress: Progress = silent,
    mutation: Mutation | None = None,
) -> Relevance:
    """Add the notes: unnoticed hunks, old tests that the change fixed, and untested callers.

    With `mutation`, a slow suite runs only for the hunks that it leaves in doubt.
    """
    change = lab.project.change
    if change is None or section.state != "evaluated" or not lab.has_baseline:
        return section
    sides = Sides(lab.project, change)
    if _is_prose(sides) or section.load_errors:
        return section
    with nullcontext() if seconds is None else lab.within(max(0, seconds), _OUT_OF_TIME):
        return add_notes(_suite(lab, sides), section, progress, mutation)


def _is_prose(sides: Sides) -> bool:
    return not sides.tests and all(PROSE.search(file.name) for file in sides.change.files)


def _suite(lab: Lab, sides: Sides) -> SuiteComparison:
    collected = frozenset(result.file or "" for result in lab.baseline.results.values())
    return SuiteComparison(lab, Sides(sides.project, sides.change, collected))


def _evaluated(lab: Lab, sides: Sides, progress: Progress) -> Relevance:
    try:
        progress("running the tests", 0, 3)
        return judge(_suite(lab, sides), progress)
    except NotEvaluated as error:
        # A suite that cannot start proves nothing, but reading can show that no test was written.
        has_tests = _has_tests(sides.project)
        if (isinstance(error, Cancelled) or not has_tests) and not _touches_tests(sides):
            remarks = (f"The change brings no test, and no run was completed. {error}",)
            unproven = Relevance(certainty="suspected", remarks=remarks)
            if (
                section := with_answers(unproven, RefactoringCheck(lab, sides).suspected())
            ).untested:
                return section
        return Relevance.not_evaluated(str(error))


def _has_tests(project: Project) -> bool:
    return project.settings.test is not None or any(files_with_tests(project))


def _touches_tests(sides: Sides) -> bool:
    written = (one for tests in written_tests(sides).values() for one in tests)
    supporting = (file for file in sides.tests if not is_build_file(file.name))
    return any(supporting) or any(not one.former for one in written)
