"""A mutation run, phase by phase."""

import importlib
import pkgutil
import time
from collections.abc import Collection, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Literal

from msgspec.structs import replace

from ..core.errors import NotEvaluated
from ..core.model.mutation import Difference, Mutation, Verification, same_status
from ..core.progress import Progress, silent
from ..trial.lab import Lab
from . import engines
from .catalogue import files_to_mutate, list_mutants
from .mutant import Decision, Engine, Findings, Mutant
from .plain import PlainEngine
from .schedule import decide_all, fair_sample, shuffled
from .section import mutation_section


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
    try:
        return _mutate(lab, options, progress)
    except NotEvaluated as error:
        return Mutation.not_evaluated(str(error))


def _mutate(lab: Lab, options: Options, progress: Progress) -> Mutation:
    deadline = None if options.budget is None else time.monotonic() + options.budget
    project, findings = lab.project, Findings()
    files = files_to_mutate(project)
    with ExitStack() as stack:
        fast = _fast_engine(lab, files, options) if files else None
        if fast:
            stack.callback(fast.close)
        catalogue = list_mutants(project, files)
        order = shuffled(m for m in catalogue.mutants if not m.ignored)
        if options.only is not None:
            order = [m for m in order if m.id in options.only]
        plain = PlainEngine(lab, findings, options.matrix)
        decisions: dict[str, Decision] = {}

        def decide(mutant: Mutant) -> None:
            decisions[mutant.id] = (fast and fast.decide(mutant)) or plain.decide(mutant)
            progress("mutants", len(decisions), len(order))

        if order:
            fast.prepare(order, findings) if fast else plain.prepare(files)
            decide_all(order, decide, lab.jobs, deadline)
    sample = fair_sample(order, decisions)
    return replace(mutation_section(project, catalogue, sample, findings, options.matrix), reused=0)


def _fast_engine(lab: Lab, files: Sequence[str], options: Options) -> Engine | None:
    for module in pkgutil.iter_modules(engines.__path__) if options.engine == "auto" else ():
        make = importlib.import_module(f"{engines.__name__}.{module.name}").engine_for
        engine: Engine | None = make(lab, files, options.matrix)
        if engine:
            return engine
    return None
