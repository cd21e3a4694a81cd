"""A mutation run, phase by phase."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

from msgspec.structs import replace

from ..core.errors import NotEvaluated
from ..core.model.mutation import Mutation
from ..core.progress import Progress, silent
from ..trial.lab import Lab
from .cache import Cache
from .targets import files_to_mutate, unmutated


@dataclass(frozen=True)
class Options:
    engine: Literal["auto", "plain"] = "auto"
    budget: float | None = None
    """Seconds after which no further mutant is started."""
    cache: bool = True
    matrix: bool = False
    verify: int = 0
    only: Collection[str] | None = None
    """The ids of the mutants to decide, to repeat a sample."""


def mutate(lab: Lab, options: Options, progress: Progress = silent) -> Mutation:
    project = lab.project
    try:
        files = files_to_mutate(lab)
        usable = options.cache and options.only is None and files
        # With a baseline, a mutant runs only the tests that reach it. Keep those statuses apart.
        mode = options.engine, options.matrix, lab.has_baseline
        cache = Cache(project, files, mode) if usable else None
        section = (cache and cache.section()) or _run(lab, files, options, cache, progress)
        if options.verify:
            from .verify import verify

            section = replace(section, verification=verify(lab, section, options.verify, progress))
    except NotEvaluated as error:
        return Mutation.not_evaluated(str(error))
    omitted = (*section.omitted, *unmutated(project, files))
    return replace(section, omitted=omitted, fail_under=project.settings.fail_under)


def _run(
    lab: Lab, files: Sequence[str], options: Options, cache: Cache | None, progress: Progress
) -> Mutation:
    # A rerun that the cache answers whole loads none of this.
    from .catalogue import list_mutants
    from .deciding import Decider
    from .schedule import fair_sample, shuffled
    from .section import mutation_section

    with Decider(lab, files, options.engine == "auto", options.matrix) as decider:
        catalogue = list_mutants(lab.project, files, options.cache)
        if catalogue.unparsed and not catalogue.mutants:
            raise NotEvaluated(" ".join(catalogue.unparsed.values()))
        order = shuffled(mutant for mutant in catalogue.mutants if not mutant.ignored)
        if options.only is not None:
            order = [mutant for mutant in order if mutant.id in options.only]
        decisions = fair_sample(order, decider.decide(order, progress, options.budget, cache))
        if decider.cancelled and not decisions:
            raise decider.cancelled
    section = mutation_section(lab.project, catalogue, decisions, decider.findings, options.matrix)
    if cache:
        cache.finish(section, decider.findings)
    return replace(section, reused=len(decider.reused & decisions.keys()))
