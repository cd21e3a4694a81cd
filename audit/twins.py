"""Subsystems that nobody named: each is a unit of the library, and a copy must be its twin."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from functools import cache

from ..core.facts import Action, Constant, Kind, Symbol, Trait
from .copies import Copy
from .ownership import Holding
from .profiles import Profile
from .program import Program
from .state import Lifetime, State
from .words import GENERIC, Terms, forms, spelled, stem, words, words_of
from .writes import How

_RECORDS = words("self state store this")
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


def unit_jobs(units: Mapping[Symbol, Holding]) -> dict[Symbol, tuple[str, ...]]:
    """The distinctive words of each unit's own name."""
    spellings = {unit: _telling(_short_name(unit)) for unit in units}
    counts = Counter(stem(word) for found in spellings.values() for word in found)
    return {
        unit: tuple(word for word in found if counts[stem(word)] <= _SHARED_BY)
        for unit, found in spellings.items()
    }


def unit_terms(job: Iterable[str], holding: Holding) -> tuple[str, ...]:
    fields = (word for s in holding.states for word in _telling(f"{s.symbol.name} {s.key}"))
    return tuple(dict.fromkeys((*job, *fields)))


def _telling(name: str) -> list[str]:
    return [w for w in dict.fromkeys(spelled(name)) if stem(w) not in GENERIC and len(w) > 2]


class TwinIndex:
    """Finds the few profiles that may be a unit's twin, among thousands of each."""

    def __init__(self, profiles: Sequence[Profile]) -> None:
        self._profiles = profiles
        self._by_sign: dict[Sequence[str], list[int]] = defaultdict(list)
        self._by_file: dict[str, list[int]] = defaultdict(list)
        self._keys = cache(_keys_around)
        for number, profile in enumerate(profiles):
            state = profile.state
            self._by_file[state.symbol.file].append(number)
            for sign in (*forms(state.title_words), *state.writer_names):
                self._by_sign[sign].append(number)

    def near(self, original: "Original", terms: Terms, mentions: Set[str]) -> list[Profile]:
        """Those that share a word with the terms, and are named alike or lie in `mentions`."""
        found = {n for sign in original.signs for n in self._by_sign.get(sign, ())}
        found = {n for n in found if original.is_named_alike(self._profiles[n].state)}
        found.update(*(self._by_file.get(file, ()) for file in mentions))
        keys = _keys(word for term in terms.stems for word in term)
        profiles = (self._profiles[number] for number in sorted(found))
        return [profile for profile in profiles if not keys.isdisjoint(self._keys(profile))]


def _keys_around(profile: Profile) -> set[str]:
    state, contexts = profile.state, (change.context for change in profile.changes)
    return _keys(profile.read_as.union(state.words, state.home_words, *contexts))


def _keys(found: Iterable[str]) -> set[str]:
    return {key for word in found for key in (word[:5], word[-5:])}


class Original:
    """A unit of the library, as something that the demo may have written again."""

    def __init__(self, program: Program, job: Terms, holding: Holding) -> None:
        self._program = program
        self._job = job
        self._holding = holding
        names = {name for state in holding.states for name in state.writer_names}
        self._writers = {name for name in names if words_of(name) - GENERIC}
        self._code_words = words_of(function.name for function in holding.code)
        self.signs = (*job.keys, *self._writers)
        """A state that is named alike has one of these."""

    def is_named_alike(self, state: State) -> bool:
        """A quick test that every twin passes, unless its file mentions the unit."""
        named = self._job.stems and self._job.match(state.title_words)
        return bool(named) or not self._writers.isdisjoint(state.writer_names)

    def is_twin(self, copy: Copy, *, mentioned: bool) -> bool:
        """Like state with like operations, and two signs in the names that it has the same job."""
        job, holding = self._job, self._holding
        profile, state = copy.profile, copy.profile.state
        computed, alike = copy.computed, _alike(holding.states, state)
        local = state.lifetime is Lifetime.LOOP
        scratch = local and (len(state.symbol.name) <= 2 or not profile.is_consulted)
        if scratch or not computed or not (alike or (holding.transitions and not holding.states)):
            return False
        own = frozenset(word for word in state.words - GENERIC if len(word) > 2)
        known = self._code_words.union(*(s.words for s in alike))
        shared = {name for other in alike for name in other.writer_names & state.writer_names}
        same_state = any(own and own == other.words - GENERIC for other in alike)
        same_writer = any(words_of(name) - GENERIC for name in shared)
        if not (mentioned or same_writer) and _is_result(self._program, state):
            return False
        titled = any(term <= own for term in job.stems) and all(map(job.covers, own - known))
        by_name = (
            job.match(state.class_words) or titled,
            same_writer and (same_state or any(len(name) > 1 for name in shared)),
            mentioned,
        )
        by_use = (
            same_state,
            job.match(profile.read_as) or any(job.match(change.context) for change in computed),
            mentioned and job.match(own),
        )
        return any(by_name) and sum(by_name) + sum(by_use) >= 2


def _is_result(program: Program, state: State) -> bool:
    """A local that only grows, and steers nothing else in its loop, is an answer in the making."""
    home, writes = state.symbol.parent, {write.step for write in state.writes}
    if state.lifetime is not Lifetime.LOOP or not home or home.kind is not Kind.FUNCTION:
        return False
    if any(write.how in (How.REMOVE, How.COUNT) for write in state.writes):
        return False
    loops = {(step.scope, step.loop) for step in writes}
    reads = {s for s in state.readers if (s.scope, s.loop) in loops} - writes
    steps = (s for scope, _ in loops for s in program.steps_in.get(scope, ()))
    steered = (s for s in steps if s.guard and s.guard.test in reads)
    answers = any(not isinstance(step.value, Constant) for step in program.returns(home))
    return writes.issuperset(steered) and (answers or all(s.action is Action.TEST for s in reads))


def _alike(originals: Iterable[State], state: State) -> list[State]:
    """A change to someone else's object, as in `camera.zoom += 1`, is only like another such."""
    record = Trait.STATE in state.symbol.traits or words(state.symbol.name) <= _RECORDS
    if state.lifetime is Lifetime.CALLERS:
        originals = (other for other in originals if other.lifetime is Lifetime.CALLERS)
    elif state.key and not record:
        return []
    return [other for other in originals if other.shapes & state.shapes]


def _short_name(unit: Symbol) -> str:
    if unit.name:
        return unit.name
    folder, file = posixpath.split(unit.file)
    name = file.partition(".")[0]
    return posixpath.basename(folder) or name if name in ("__init__", "index") else name
