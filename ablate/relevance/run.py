"""The relevance check, from a change to its section of the report."""

from msgspec.structs import replace

from ...audit.lint.cases import may_hold_tests
from ...core.base import why_no_change
from ...core.errors import NotEvaluated
from ...core.model.relevance import Relevance
from ...core.progress import Progress, silent
from ...rules.file_roles import PROSE
from ...trial.lab import Lab
from ...trial.workspace import Cancelled
from .hunks import first_changes
from .judge import judge
from .noticing import survey
from .sides import Sides
from .suite import Suite
from .written import written_tests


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
        has_tests = any(map(may_hold_tests, sides.project.files)) or lab.project.settings.test
        brings_tests = sides.tests and any(written_tests(sides).values())
        # Reading shows that the change brings no test. A suite that cannot start proves nothing.
        plain = (isinstance(error, Cancelled) or not has_tests) and not brings_tests
        if plain and (untested := first_changes(sides)):
            remarks = (f"No test was run. {error}",)
            return Relevance(untested=untested, certainty="suspected", remarks=remarks)
        return Relevance.not_evaluated(str(error))
    return survey(lab, sides, section, flaky, progress) if thorough else section
