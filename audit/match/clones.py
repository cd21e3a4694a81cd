"""Subsystems that nobody named: each is a unit of the library, and a copy must be its twin."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from functools import cache
from typing import NamedTuple

from ...project.entries import entries_of
from ..extract.facts import Action, Call, Constant, Kind, Symbol, Trait
from ..link.program import Program
from ..state.ownership import Holding
from ..state.profiles import Profile, Profiler
from ..state.variables import Lifetime, State
from ..state.words import GENERIC, Terms, Words, forms, spelled, stem, words, words_of
from ..state.writes import How
from .copies import Copy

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
    """Finds the few states that may be a unit's twin, among thousands, and profiles only those."""

    def __init__(self, states: Sequence[State], profiler: Profiler) -> None:
        self._states = states
        self._profile = cache(profiler.profile)
        self._keys = cache(_keys_around)
        self._by_sign: dict[Sequence[str], list[int]] = defaultdict(list)
        self._by_file: dict[str, list[int]] = defaultdict(list)
        for number, state in enumerate(states):
            self._by_file[state.symbol.file].append(number)
            for sign in (*forms(state.title_words), *state.writer_names):
                self._by_sign[sign].append(number)

    def near(self, original: "Original", terms: Terms, mentions: Set[str]) -> list[Profile]:
        """Those that resemble the original, and share a word with the terms."""
        found = {n for sign in original.signs for n in self._by_sign.get(sign, ())}
        found.update(*(self._by_file.get(file, ()) for file in mentions))
        states = (self._states[number] for number in sorted(found))
        alike = (s for s in states if original.resembles(s, mentioned=s.symbol.file in mentions))
        keys = _keys(word for term in terms.stems for word in term)
        return [p for p in map(self._profile, alike) if p and not keys.isdisjoint(self._keys(p))]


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
        self._code_words = words_of(function.name for function in holding.code)
        self.signs = (*job.keys, *(name for name in names if words_of(name) - GENERIC))
        """A state that resembles it by a name has one of these."""

    def resembles(self, state: State, *, mentioned: bool) -> bool:
        """Like state with like operations, and a sign in a name that it has the same job."""
        holding = self._holding
        if state.lifetime is Lifetime.LOOP and len(state.symbol.name) <= 2:
            return False
        if _is_made_on_first_use(state):
            return False
        if not (_alike(holding.states, state) or (holding.transitions and not holding.states)):
            return False
        likeness = self._likeness(state)
        if mentioned or likeness.by_writer:
            return True
        return likeness.by_title and (
            likeness.shares_a_writer or not _is_result(self._program, state)
        )

    def is_twin(self, copy: Copy, *, mentioned: bool) -> bool:
        """Of a state that resembles it: whether the demo computes it, and there are two signs."""
        job, profile, computed = self._job, copy.profile, copy.computed
        if not computed or (profile.state.lifetime is Lifetime.LOOP and not profile.is_consulted):
            return False
        likeness = self._likeness(profile.state)
        signs = (
            likeness.by_title,
            likeness.by_writer,
            likeness.by_state,
            job.match(profile.read_as) or any(job.match(change.context) for change in computed),
            mentioned,
            mentioned and job.match(_own_words(profile.state)),
        )
        return sum(signs) >= 2 and (mentioned or not self._is_a_relative(profile.state, likeness))

    def _is_a_relative(self, state: State, likeness: "_Likeness") -> bool:
        """An application has families of parts that are named for one topic, and are no copies.

        A copy has the same state and an operation of the same name, or lies where a program starts.
        """
        program = self._program
        if not program.layout.is_application:
            return False
        entries, file = entries_of(program.project), state.symbol.file
        if file in program.layout.commands or file in entries.starts or file in entries.runnable:
            return False
        is_like = likeness.shares_a_writer and (likeness.by_state or not state.class_words)
        kinds = {unit.kind for unit in self._holding.units}
        return not is_like or (bool(state.class_words) and Kind.CLASS not in kinds)

    def _likeness(self, state: State) -> "_Likeness":
        job, own, alike = self._job, _own_words(state), _alike(self._holding.states, state)
        shared = {name for other in alike for name in other.writer_names & state.writer_names}
        same_state = any(own and own == other.words - GENERIC for other in alike)
        same_writer = any(words_of(name) - GENERIC for name in shared)
        titled = any(term <= own for term in job.stems) and all(
            map(job.covers, own.difference(self._code_words, *(s.words for s in alike)))
        )
        return _Likeness(
            by_title=titled or job.match(state.class_words),
            by_writer=same_writer and (same_state or any(len(name) > 1 for name in shared)),
            by_state=same_state,
            shares_a_writer=same_writer,
        )


class _Likeness(NamedTuple):
    """Which names a state has in common with a unit."""

    by_title: bool
    by_writer: bool
    by_state: bool
    shares_a_writer: bool


def _own_words(state: State) -> Words:
    return frozenset(word for word in state.words - GENERIC if len(word) > 2)


def _is_made_on_first_use(state: State) -> bool:
    """`if (!log) log = makeLog()` only puts off setting a thing up."""
    if len(state.writes) != 1:
        return False
    write = state.writes[0]
    guard, is_made = write.step.guard, write.how is How.ASSIGN and isinstance(write.value, Call)
    return (
        is_made
        and guard is not None
        and guard.test in state.readers
        and write.step not in state.readers
    )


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
