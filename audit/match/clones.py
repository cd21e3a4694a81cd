"""Finds clones of the library's units, when the user has named no subsystems.

Terms that are inferred from a unit's name are weak evidence. So a clone must also have state of the
same shape, and at least two independent signals in the names around it.
"""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from functools import cache
from typing import NamedTuple

from ...project.entries import entries_of
from ..extract.facts import Action, CallExpr, Constant, Kind, Symbol, Trait
from ..link.program import Program
from ..state.ownership import OwnedState
from ..state.profiles import StateProfile, StateProfiler
from ..state.variables import Lifetime, StateVariable
from ..state.words import GENERIC, SearchTerms, Words, forms, spelled, stem, words, words_of
from ..state.writes import WriteKind
from .copies import DemoCopy

_RECORDS = words("self state store this")
_SHARED_BY = 2
"""A word in the names of more units than this is too common to identify one of them."""


def unit_names(units: Mapping[Symbol, OwnedState]) -> dict[Symbol, str]:
    """A unique name for each unit. Duplicates are qualified by their file, and then numbered."""
    short = {unit: _short_name(unit) for unit in units}
    counts = Counter(short.values())
    names = {u: name if counts[name] == 1 else f"{u.file}:{name}" for u, name in short.items()}
    seen: Counter[str] = Counter()
    for unit, name in names.items():
        seen[name] += 1
        names[unit] = name if seen[name] == 1 else f"{name}#{seen[name]}"
    return names


def unit_keywords(units: Mapping[Symbol, OwnedState]) -> dict[Symbol, tuple[str, ...]]:
    """The distinctive words of each unit's own name."""
    spellings = {unit: _specific_words(_short_name(unit)) for unit in units}
    counts = Counter(stem(word) for found in spellings.values() for word in found)
    return {
        unit: tuple(word for word in found if counts[stem(word)] <= _SHARED_BY)
        for unit, found in spellings.items()
    }


def unit_terms(keywords: Iterable[str], owned: OwnedState) -> tuple[str, ...]:
    """The inferred search terms of a unit: its keywords and the words of its fields."""
    fields = (word for s in owned.states for word in _specific_words(f"{s.symbol.name} {s.key}"))
    return tuple(dict.fromkeys((*keywords, *fields)))


def _specific_words(name: str) -> list[str]:
    return [w for w in dict.fromkeys(spelled(name)) if stem(w) not in GENERIC and len(w) > 2]


class CloneIndex:
    """An inverted index of state variables, so that only likely clones have to be profiled."""

    def __init__(self, states: Sequence[StateVariable], profiler: StateProfiler) -> None:
        self._states = states
        self._profile = cache(profiler.profile)
        self._keys = cache(_keys_around)
        self._by_signal: dict[Sequence[str], list[int]] = defaultdict(list)
        self._by_file: dict[str, list[int]] = defaultdict(list)
        for number, state in enumerate(states):
            self._by_file[state.symbol.file].append(number)
            for signal in (*forms(state.name_words), *state.writer_names):
                self._by_signal[signal].append(number)

    def near(
        self, original: "LibraryUnit", terms: SearchTerms, mentions: Set[str]
    ) -> list[StateProfile]:
        """The profiles of the states that resemble the unit, and share a word with the terms."""
        found = {n for signal in original.signals for n in self._by_signal.get(signal, ())}
        found.update(*(self._by_file.get(file, ()) for file in mentions))
        states = (self._states[number] for number in sorted(found))
        alike = (s for s in states if original.resembles(s, mentioned=s.symbol.file in mentions))
        keys = _keys(word for term in terms.stems for word in term)
        return [p for p in map(self._profile, alike) if p and not keys.isdisjoint(self._keys(p))]


def _keys_around(profile: StateProfile) -> set[str]:
    state, contexts = profile.state, (change.context for change in profile.changes)
    return _keys(profile.read_as.union(state.words, state.enclosing_words, *contexts))


def _keys(found: Iterable[str]) -> set[str]:
    return {key for word in found for key in (word[:5], word[-5:])}


class LibraryUnit:
    """A unit of the library, against which candidate clones are tested."""

    def __init__(self, program: Program, keywords: SearchTerms, owned: OwnedState) -> None:
        self._program = program
        self._keywords = keywords
        self._owned = owned
        names = {name for state in owned.states for name in state.writer_names}
        self._code_words = words_of(function.name for function in owned.code)
        self.signals = (*keywords.keys, *(name for name in names if words_of(name) - GENERIC))
        """Index keys: any state that resembles the unit by a name has one of these."""

    def resembles(self, state: StateVariable, *, mentioned: bool) -> bool:
        """The cheap first test: state of the same shape, and one signal in a name.

        `mentioned` says that the state's file names the unit.
        """
        owned = self._owned
        if state.lifetime is Lifetime.LOOP and len(state.symbol.name) <= 2:
            return False
        if _is_lazily_initialised(state):
            return False
        if not (_alike(owned.states, state) or (owned.transitions and not owned.states)):
            return False
        common = self._shared_names(state)
        if mentioned or common.by_writer:
            return True
        return common.by_name and (
            common.shares_a_writer or not _is_accumulator(self._program, state)
        )

    def is_clone(self, copy: DemoCopy, *, mentioned: bool) -> bool:
        """The second test: the demo computes the state itself, and there are two signals."""
        keywords, profile, computed = self._keywords, copy.profile, copy.computed
        if not computed or (
            profile.state.lifetime is Lifetime.LOOP and not profile.affects_control_flow
        ):
            return False
        common = self._shared_names(profile.state)
        signals = (
            common.by_name,
            common.by_writer,
            common.by_state,
            keywords.match(profile.read_as)
            or any(keywords.match(change.context) for change in computed),
            mentioned,
            mentioned and keywords.match(_own_words(profile.state)),
        )
        return sum(signals) >= 2 and (mentioned or not self._is_only_related(profile.state, common))

    def _is_only_related(self, state: StateVariable, common: "_SharedNames") -> bool:
        """Whether it is just another part of an application that is named for the same topic.

        A real clone has the same state and an operation of the same name, or lies in an entry file.
        """
        program = self._program
        if not program.layout.is_application:
            return False
        entries, file = entries_of(program.project), state.symbol.file
        if file in program.layout.commands or file in entries.starts or file in entries.runnable:
            return False
        is_like = common.shares_a_writer and (common.by_state or not state.class_words)
        kinds = {unit.kind for unit in self._owned.units}
        return not is_like or (bool(state.class_words) and Kind.CLASS not in kinds)

    def _shared_names(self, state: StateVariable) -> "_SharedNames":
        keywords, own, alike = (
            self._keywords,
            _own_words(state),
            _alike(self._owned.states, state),
        )
        shared = {name for other in alike for name in other.writer_names & state.writer_names}
        same_state = any(own and own == other.words - GENERIC for other in alike)
        same_writer = any(words_of(name) - GENERIC for name in shared)
        same_name = any(term <= own for term in keywords.stems) and all(
            map(keywords.covers, own.difference(self._code_words, *(s.words for s in alike)))
        )
        return _SharedNames(
            by_name=same_name or keywords.match(state.class_words),
            by_writer=same_writer and (same_state or any(len(name) > 1 for name in shared)),
            by_state=same_state,
            shares_a_writer=same_writer,
        )


class _SharedNames(NamedTuple):
    """Which names a state has in common with a unit."""

    by_name: bool
    by_writer: bool
    by_state: bool
    shares_a_writer: bool


def _own_words(state: StateVariable) -> Words:
    return frozenset(word for word in state.words - GENERIC if len(word) > 2)


def _is_lazily_initialised(state: StateVariable) -> bool:
    """Whether its only write is like `if (!log) log = makeLog()`."""
    if len(state.writes) != 1:
        return False
    write = state.writes[0]
    guard, is_made = (
        write.step.guard,
        write.how is WriteKind.ASSIGN and isinstance(write.value, CallExpr),
    )
    return (
        is_made
        and guard is not None
        and guard.test in state.readers
        and write.step not in state.readers
    )


def _is_accumulator(program: Program, state: StateVariable) -> bool:
    """Whether it is a local that a loop only fills, and that controls nothing else there."""
    home, writes = state.symbol.parent, {write.step for write in state.writes}
    if state.lifetime is not Lifetime.LOOP or not home or home.kind is not Kind.FUNCTION:
        return False
    if any(write.how in (WriteKind.REMOVE, WriteKind.COUNT) for write in state.writes):
        return False
    loops = {(step.scope, step.loop) for step in writes}
    reads = {s for s in state.readers if (s.scope, s.loop) in loops} - writes
    steps = (s for scope, _ in loops for s in program.steps_in.get(scope, ()))
    steered = (s for s in steps if s.guard and s.guard.test in reads)
    answers = any(not isinstance(step.value, Constant) for step in program.returns(home))
    return writes.issuperset(steered) and (answers or all(s.action is Action.TEST for s in reads))


def _alike(originals: Iterable[StateVariable], state: StateVariable) -> list[StateVariable]:
    """The originals that have the same shape as the state.

    A change to a caller's object, as in `camera.zoom += 1`, is compared only with others of its
    kind.
    """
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
