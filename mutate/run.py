"""A mutation run, phase by phase."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from msgspec.structs import replace

from ..core.errors import NotEvaluated
from ..core.model.mutation import Mutation
from ..core.progress import Progress, silent
from ..trial.lab import Lab
from .cache import Cache
from .targets import files_to_mutate, unmutated

if TYPE_CHECKING:
    from .catalogue import Catalogue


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
    useful_first: bool = False
    """Spend the budget on the mutants most worth reading, and not on a random sample."""
    shard: tuple[int, int] | None = None
    """Take only the Kth of N equal parts of the mutants."""


def mutate(lab: Lab, options: Options, progress: Progress = silent) -> Mutation:
    project = lab.project
    try:
        files = files_to_mutate(lab)
        usable = options.cache and options.only is None and files
        # With a baseline, a mutant runs only the tests that reach it. Keep those statuses apart.
        mode = options.engine, options.matrix, options.shard, lab.has_baseline
        cache = Cache(lab, files, mode) if usable else None
        section = (cache and cache.section()) or _run(lab, files, options, cache, progress)
        if options.verify:
            from .verify import verify

            section = replace(section, verification=verify(lab, section, options.verify, progress))
    except NotEvaluated as error:
        return Mutation.not_evaluated(str(error))
    omitted = (*section.omitted, *unmutated(project, files))
    fail_under = project.settings.fail_under
    return replace(section, omitted=omitted, fail_under=fail_under, shard=options.shard)


def list_only(lab: Lab, options: Options) -> Mutation:
    """List the mutants that `mutate` would decide, and run no test. Raises NotEvaluated."""
    from .section import listing_section

    files = files_to_mutate(lab)
    section = listing_section(lab.project, _catalogue(lab, files, options))
    return replace(section, omitted=tuple(unmutated(lab.project, files)), shard=options.shard)


def _catalogue(lab: Lab, files: Sequence[str], options: Options) -> "Catalogue":
    from .catalogue import list_mutants
    from .schedule import in_shard

    catalogue = list_mutants(lab.project, files, options.cache)
    if catalogue.unparsed and not catalogue.mutants:
        raise NotEvaluated(" ".join(catalogue.unparsed.values()))
    if options.shard:
        return replace(catalogue, mutants=in_shard(catalogue.mutants, *options.shard))
    return catalogue


def _run(
    lab: Lab, files: Sequence[str], options: Options, cache: Cache | None, progress: Progress
) -> Mutation:
    # A rerun that the cache answers whole loads none of this.
    from .deciding import Decider
    from .schedule import fair_sample, shuffled, useful_first
    from .section import mutation_section

    with Decider(lab, files, options.engine == "auto", options.matrix) as decider:
        catalogue = _catalogue(lab, files, options)
        active = [mutant for mutant in catalogue.mutants if not mutant.ignored]
        order = useful_first(lab.project, active) if options.useful_first else shuffled(active)
        if options.only is not None:
            order = [mutant for mutant in order if mutant.id in options.only]
        decisions = decider.decide(order, progress, options.budget, cache)
        if is_fair := not options.useful_first:
            decisions = fair_sample(order, decisions)
        if decider.cancelled and not decisions:
            raise decider.cancelled
    if shortfall := decider.containment and decider.containment.shortfall:
        decider.findings.notes.append(shortfall)
    section = mutation_section(
        lab.project, catalogue, decisions, decider.findings, options.matrix, is_fair
    )
    if cache:
        cache.finish(section, decider.findings)
    return replace(section, reused=len(decider.reused & decisions.keys()))
