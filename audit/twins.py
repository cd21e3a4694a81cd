"""Subsystems that nobody named: each is a unit of the library, and a copy must be its twin."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from ..core.facts import Kind, Symbol
from .copies import Copy, operations
from .ownership import Holding
from .profiles import Profile
from .words import GENERIC, Terms, spelled, stem, words, words_of
from .writes import How

_SHARED_BY = 2
"""A word that more units than this have in their names tells none of them apart."""


def unit_names(units: Mapping[Symbol, Holding]) -> dict[Symbol, str]:
    """Units of the same name go by their files too."""
    short = {unit: _short_name(unit) for unit in units}
    counts = Counter(short.values())
    names = {u: name if counts[name] == 1 else f"{u.file}:{name}" for u, name in short.items()}
    seen: Counter[str] = Counter()
    for unit, name in names.items():
        seen[name] += 1
        names[unit] = name if seen[name] == 1 else f"{name}#{seen[name]}"
    return names


def unit_terms(units: Mapping[Symbol, Holding]) -> dict[Symbol, tuple[str, ...]]:
    spellings = {unit: spelled(_short_name(unit)) for unit in units}
    counts = Counter(stem(word) for found in spellings.values() for word in set(found))
    terms = {}
    for unit, holding in units.items():
        names = [word for word in spellings[unit] if counts[stem(word)] <= _SHARED_BY]
        fields = [w for s in holding.states for w in spelled(f"{s.symbol.name} {s.key}")]
        kept = (word for word in (*names, *fields) if stem(word) not in GENERIC and len(word) > 2)
        terms[unit] = tuple(dict.fromkeys(kept))
    return terms


class TwinIndex:
    """Finds the few profiles that share a word with a unit, among thousands of each."""

    def __init__(self, profiles: Iterable[Profile]) -> None:
        self._by_start: dict[str, list[Profile]] = defaultdict(list)
        for profile in profiles:
            contexts = (change.context for change in profile.changes)
            around = words_of(symbol.name for symbol in profile.state.symbol.lineage())
            for start in {
                key
                for w in profile.read_as.union(profile.state.words, around, *contexts)
                for key in _keys(w)
            }:
                self._by_start[start].append(profile)

    def near(self, terms: Terms) -> list[Profile]:
        keys = {key for term in terms.stems for word in term for key in _keys(word)}
        found = {profile for key in keys for profile in self._by_start.get(key, ())}
        return sorted(found, key=lambda p: (p.state.symbol.file, p.state.symbol.start, p.state.key))


def _keys(word: str) -> tuple[str, str]:
    return word[:5], word[-5:]


def is_twin(copy: Copy, unit: Symbol, holding: Holding, *, mentioned: bool) -> bool:
    """Like state with like operations, and two signs in the names that it is for the same job."""
    profile = copy.profile
    computed = [change for change in copy.changes if change.computes]
    alike = [s for s in holding.states if _kind(operations(s)) & _kind(operations(profile.state))]
    if not computed or not alike:
        return False
    own = profile.state.words - GENERIC
    job = Terms(tuple(frozenset([word]) for word in sorted(words(_short_name(unit)) - GENERIC)))
    functions = {words(w.name) for s in alike for w in s.writers if words(w.name) - GENERIC}
    signs = (
        any(own and own == state.words - GENERIC for state in alike),
        job.match(
            own | words_of(s.name for s in profile.state.symbol.lineage() if s.kind is Kind.CLASS)
        ),
        job.match(profile.read_as) or any(job.match(change.context) for change in computed),
        any(words(writer.name) in functions for writer in profile.state.writers),
        mentioned,
    )
    return sum(signs) >= 2


def _kind(found: set[How]) -> set[str]:
    """A value that is replaced whole may be a collection all the same."""
    kinds = {"collection"} if found & {How.ADD, How.PUT, How.REMOVE, How.ASSIGN} else set()
    return kinds | ({"scalar"} if found & {How.ASSIGN, How.COUNT} else set())


def _short_name(unit: Symbol) -> str:
    if unit.name:
        return unit.name
    folder, file = posixpath.split(unit.file)
    name = file.partition(".")[0]
    return posixpath.basename(folder) or name if name in ("__init__", "index") else name
