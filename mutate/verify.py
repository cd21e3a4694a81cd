"""Replaying statuses on the plain engine, which defines them."""

from collections import defaultdict
from itertools import chain, zip_longest

from ..core.model.mutation import Difference, MutantResult, Mutation, Verification, same_status
from ..core.progress import Progress
from ..core.project import Project
from ..core.source import Edit
from ..trial.lab import Lab
from .deciding import Decider
from .mutant import Mutant
from .schedule import shuffled


def verify(lab: Lab, section: Mutation, count: int, progress: Progress) -> Verification:
    """Replay a sample that draws on every route and status in turn, to cover the rare ones."""
    results = {result.id: result for result in section.mutants if result.route}
    kinds = defaultdict(list)
    for mutant in shuffled(_mutant(lab.project, result) for result in results.values()):
        kinds[results[mutant.id].route, results[mutant.id].status].append(mutant)
    chosen = list(filter(None, chain.from_iterable(zip_longest(*kinds.values()))))[:count]
    with Decider(lab, sorted({result.file for result in results.values()}), fast=False) as decider:
        decider.findings.flaky.update(section.flaky)
        replayed = decider.decide(chosen, lambda _, done, total: progress("replays", done, total))
    differences = (
        Difference(id=result.id, status=result.status, plain=replayed[result.id].status)
        for result in results.values()
        if result.id in replayed and not same_status(result.status, replayed[result.id].status)
    )
    return Verification(replayed=len(replayed), differences=tuple(differences))


def _mutant(project: Project, result: MutantResult) -> Mutant:
    source = project.source(result.file)
    start, end = (
        source.offset(result.line, result.column),
        source.offset(result.end_line, result.end_column),
    )
    return Mutant(
        result.id,
        result.file,
        Edit(start, end, result.replacement),
        result.operator,
        result.function,
    )
