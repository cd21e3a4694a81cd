"""The relevance check, from a change to its section of the report."""

from msgspec.structs import replace

from ...core.base import why_no_change
from ...core.errors import NotEvaluated
from ...core.model.relevance import Relevance
from ...core.progress import Progress, silent
from ...core.project import Project
from ...rules.file_roles import MANIFEST, PROSE
from ...trial.lab import Lab
from ...trial.workspace import Cancelled
from .hunks import first_changes
from .judge import judge
from .noticing import survey
from .sides import Sides
from .suite import Suite
from .written import files_with_tests, written_tests


def relevance(lab: Lab, progress: Progress = silent, *, thorough: bool = True) -> Relevance:
    """Without `thorough`, it stops once the findings are known: no hunks, and no neighbours."""
    project, change = lab.project, lab.project.change
    if change is None or not (change.files or change.submodules):
        return Relevance.not_evaluated(why_no_change(project.root), applies=False)
    sides = Sides(project, change)
    if not sides.tests and all(PROSE.search(file.name) for file in change.files):
        section = Relevance(remarks=("The change touches no code and no test.",))
    else:
        section = _evaluated(lab, sides, progress, thorough)
    left_out = [
        f"The submodule {path} differs from the base, and was left as it is. Judge it from inside."
        for path in change.submodules
    ]
    return replace(section, remarks=(*section.remarks, *left_out))


def _evaluated(lab: Lab, sides: Sides, progress: Progress, thorough: bool) -> Relevance:
    try:
        progress("running the tests", 0, 3)
        collected = frozenset(result.file or "" for result in lab.baseline.results.values())
        sides = Sides(sides.project, sides.change, collected)
        section, flaky = judge(Suite(lab, sides), progress, thorough)
    except NotEvaluated as error:
        # A suite that cannot start proves nothing, but reading can show that no test was written.
        readable = isinstance(error, Cancelled) or not _has_tests(sides.project)
        if readable and not _touches_tests(sides) and (untested := first_changes(sides)):
            remarks = (f"The change brings no test, and no run was completed. {error}",)
            return Relevance(untested=untested, certainty="suspected", remarks=remarks)
        return Relevance.not_evaluated(str(error))
    return survey(lab, sides, section, flaky, progress) if thorough else section


def _has_tests(project: Project) -> bool:
    return project.settings.test is not None or any(files_with_tests(project))


def _touches_tests(sides: Sides) -> bool:
    written = (one for tests in written_tests(sides).values() for one in tests)
    supporting = (file for file in sides.tests if not MANIFEST.search(file.name))
    return any(supporting) or any(not one.former for one in written)
