"""Running each check again as the report records it, without the cache."""

from collections.abc import Callable

from msgspec.structs import replace

from ...audit.run import audit, examine
from ...core.errors import NotEvaluated
from ...core.model.ablation import Ablation
from ...core.model.audit import Audit
from ...core.model.lint import Lint
from ...core.model.mutation import Mutation
from ...core.model.relevance import NOT_TRIED, Relevance
from ...core.model.report import Report
from ...core.model.section import Section
from ...core.progress import Progress
from ...lint.run import lint
from ...trial.lab import Lab

_RUNS_TESTS = frozenset({"relevance", "ablation", "mutation"})

Derive = Callable[[Report, str, Lab, Progress], Section]
"""Computes the named section of a report again."""


def runs_tests(report: Report, name: str) -> bool:
    return name in _RUNS_TESTS or bool(name == "lint" and report.lint and report.lint.edits)


def derive(report: Report, name: str, lab: Lab, progress: Progress) -> Section:
    """Only a section that `runs_tests` uses the lab for more than its project."""
    project, recorded = lab.project, report.sections()[name]
    if isinstance(recorded, Audit):
        return examine(project).audit if recorded.unwired is None else audit(project)
    if report.base and not project.change:
        raise NotEvaluated(
            f"It judges the change since {report.base[:10]}, and this tree has no such commit. "
            "Recompute in a clone that has it."
        )
    match recorded:
        case Lint():
            return _lint(recorded, lab)
        case Relevance():
            return _relevance(recorded, lab, progress)
        case Ablation():
            return _ablation(recorded, lab, progress)
        case Mutation():
            return _mutation(recorded, lab, progress)
    raise LookupError(name)


def _lint(recorded: Lint, lab: Lab) -> Section:
    from ...lint.edits.run import compare_tests

    read = lint(lab.project)
    return compare_tests(lab, read, recorded.edits.mutants) if recorded.edits else read


def _relevance(recorded: Relevance, lab: Lab, progress: Progress) -> Section:
    from ...relevance.run import relevance

    found = relevance(lab, progress, thorough=bool(recorded.unnoticed or recorded.neighbours))
    if not any(NOT_TRIED in remark for remark in recorded.remarks):
        return found
    known = {test.id for test in recorded.tests}
    return replace(
        found,
        tests=tuple(test for test in found.tests if test.origin != "existing" or test.id in known),
        unnoticed=tuple(hunk for hunk in found.unnoticed if hunk in recorded.unnoticed),
        neighbours=tuple(caller for caller in found.neighbours if caller in recorded.neighbours),
    )


def _ablation(recorded: Ablation, lab: Lab, progress: Progress) -> Section:
    """Ablate again only those targets that the report lists and the tree still has."""
    from ...ablate.each import ablate_each, each_function
    from ...ablate.run import ablate

    if recorded.functions:
        known = {function.name for _, function in each_function(lab, ())[0]}
        only = known.intersection(function.name for function in recorded.functions)
        return ablate_each(lab, progress, only) if only else Ablation()
    examination = examine(lab.project)
    known = {cell.subsystem for cell in examination.audit.cells}
    known.update(name for name, named in lab.project.settings.subsystems.items() if named.symbols)
    only = known.intersection(cell.subsystem for cell in recorded.cells)
    return ablate(lab, examination, progress, only) if only else Ablation()


def _mutation(recorded: Mutation, lab: Lab, progress: Progress) -> Section:
    from ...mutate.run import Options, mutate

    taken = {mutant.id for mutant in recorded.mutants if mutant.route}
    only = taken if recorded.sample else None
    return mutate(lab, Options(cache=False, only=only, shard=recorded.shard), progress)
