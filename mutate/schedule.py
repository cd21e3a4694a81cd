"""The order in which mutants are decided."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import takewhile

from ..core.findings.gaps import weight_of
from ..core.project import Project
from ..languages.syntax import parse
from .minor import MinorMutants
from .mutant import Decision, Mutant

SEED = 0


def shuffled(mutants: Iterable[Mutant]) -> list[Mutant]:
    """The order depends only on the seed and the ids, so a longer budget extends a sample."""
    return sorted(mutants, key=lambda m: hashlib.sha256(f"{SEED}:{m.id}".encode()).digest())


def useful_first(project: Project, mutants: Iterable[Mutant]) -> list[Mutant]:
    """The most telling mutant of each line, then the second of each, and the minor ones last."""
    of_file = cache(lambda file: MinorMutants(project.source(file), parse(project.source(file))))
    taken, rounds = Counter[tuple[bool, str, int]](), {}
    for mutant in sorted(shuffled(mutants), key=lambda mutant: -weight_of(mutant.operator)):
        is_minor = bool(of_file(mutant.file).why(mutant))
        line = is_minor, mutant.file, project.source(mutant.file).line_at(mutant.edit.start)
        rounds[mutant] = is_minor, taken[line]
        taken[line] += 1
    return sorted(rounds, key=rounds.__getitem__)


def in_shard(mutants: Sequence[Mutant], number: int, shards: int) -> list[Mutant]:
    """Deal the mutants out evenly, so that each shard is a random sample. `number` starts at 1."""
    own = set(shuffled(mutants)[number - 1 :: shards])
    return [mutant for mutant in mutants if mutant in own]


def fair_sample(order: Sequence[Mutant], decisions: dict[str, Decision]) -> dict[str, Decision]:
    """Keep the decisions up to the first undecided mutant. Later ones would bias the score."""
    return {m.id: decisions[m.id] for m in takewhile(lambda m: m.id in decisions, order)}
