"""Finds the demo's clones of the library's code by their shape, whatever they are called.

Each running fragment of the demo is scored against the library's fragments. How high a score makes
a clone depends on how far that same demo is from using the original, so each demo is judged apart.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import NamedTuple

from ...project.entries import entries_of
from ..extract.facts import FlowStep, Kind, Symbol, Trait
from ..extract.files import module_system
from ..link.program import Program
from ..state.ownership import OwnedState
from ..state.usage import DemoUsage, usages
from ..state.variables import Lifetime, StateVariable
from ..state.words import GENERIC, Words, words, words_of
from ..state.writes import WriteIndex
from .fingerprints import Fingerprinter
from .fragments import Fragment, Fragments
from .similarity import Similarity
from .unit_names import short_name

_IF_UNUSED, _IF_USED_ELSEWHERE, _IF_REACHED_HERE, _IF_CALLED_HERE = 0.5, 1.0, 1.45, 2.2
"""The score that a clone needs. Honest demos often resemble what they use, and rarely the rest."""
_PER_DOUBLING = 0.07
_IN_AN_APPLICATION = 0.9
"""What an application adds, since its parts often come in families."""
_IF_STATELESS = 0.8
"""What a stateless original adds. A library has many, so chance matches are common."""
_SUPPORT = 1.6
"""The factor by which a score rises if the demo is named for the original."""
_NEAR_BEST = 0.8
"""A fragment is no clone of one original if it is much more like another."""
_MINIFIED = 400
"""Bytes to a line. Such a file is a build, which may well contain the library."""


@dataclass(frozen=True)
class Copy:
    """The demo's own code for something that the library should do."""

    home: Symbol
    owned: OwnedState


class Clones(NamedTuple):
    """A unit of the library with its clones."""

    owned: OwnedState
    copies: list[Copy]


class _Match(NamedTuple):
    original: Fragment
    copy: Fragment
    score: float


class CloneDetector:
    def __init__(
        self, program: Program, writes: WriteIndex, states: Sequence[StateVariable]
    ) -> None:
        self._program, self._writes, self._states = program, writes, states
        self._is_minified = cache(self._has_long_lines)

    def by_unit(self, units: Mapping[Symbol, OwnedState]) -> dict[Symbol, Clones]:
        """The clones of these units, and of the library's definitions that are in none of them."""
        unit_of = {home: unit for unit, owned in units.items() for home in _homes(owned)}
        unit_of |= {unit: unit for unit in units}
        matches: dict[Symbol, list[_Match]] = defaultdict(list)
        for match in self._matches:
            # An application's dead function is unwired code, and no subsystem.
            if (home := match.original.home) in unit_of or not self._program.layout.is_application:
                matches[unit_of.get(home, home)].append(match)
        owned = [units.get(unit) or self._as_unit(unit) for unit in matches]
        found = zip(matches.items(), usages(self._program, owned), strict=True)
        clones = {unit: Clones(u.owned, self._judge(near, u)) for (unit, near), u in found}
        # A definition that only wraps a unit is not reported beside that unit.
        taken = {copy.home for unit in clones.keys() & units for copy in clones[unit].copies}
        return {
            unit: found
            for unit, found in clones.items()
            if found.owned and any(unit in units or c.home not in taken for c in found.copies)
        }

    def of(self, usage: DemoUsage) -> list[Copy]:
        """The clones of a named subsystem, which may be only a part of a class."""
        owned = usage.owned

        def is_within(original: Fragment) -> bool:
            states = set(original.states)
            return states <= set(owned.states) if states else original.home in owned.transitions

        matches = self._matches if owned else ()
        return self._judge([match for match in matches if is_within(match.original)], usage)

    def _judge(self, matches: Sequence[_Match], usage: DemoUsage) -> list[Copy]:
        copies: dict[Symbol, Copy] = {}
        topics = {words(short_name(unit)) - GENERIC for unit in usage.owned.units} - {frozenset()}
        for original, copy, score in sorted(matches, key=lambda match: -match.score):
            demo = self._demo_around(copy.home)
            is_named = not usage.sites and _is_named_for(topics, copy, demo)
            needed = _needed_if_used(usage, copy, demo) if usage.sites else self._needed_if_unused
            both_keep = _keeps_state(copy) and not self._kept_writes.isdisjoint(original.steps)
            if not (both_keep or (is_named and copy.states and original.states)):
                needed += _IF_STATELESS
            if self._program.layout.is_application and not is_named:
                needed += _IN_AN_APPLICATION
            if score * (_SUPPORT if is_named else 1) >= needed:
                copies.setdefault(copy.home, self._as_copy(copy))
        return list(copies.values())

    @cached_property
    def _needed_if_unused(self) -> float:
        """The more unused units there are, the likelier one is to resemble a demo by chance."""
        kept = (state.symbol for state in self._states if state.lifetime is Lifetime.KEPT)
        homes = {symbol.outermost for symbol in kept if self._program.in_library(symbol)}
        return _IF_UNUSED + _PER_DOUBLING * math.log2(max(len(homes - self._running), 1))

    @cached_property
    def _running(self) -> set[Symbol]:
        return {symbol.outermost for symbol in self._program.live if _is_work(symbol)}

    @cached_property
    def _kept_writes(self) -> set[FlowStep]:
        lasting = (state for state in self._states if state.lifetime is Lifetime.KEPT)
        return {write.step for state in lasting for write in state.writes}

    @cached_property
    def _matches(self) -> list[_Match]:
        program, fragments = self._program, self._fragments
        homes = [home for home in fragments.homes if not self._is_minified(home.file)]
        # An application's own modules may repeat each other, and what it runs is then the copy.
        is_own = program.layout.is_application and not program.layout.api
        running = self._running
        suspects = [h for h in homes if h in running and (is_own or program.in_demo(h))]
        library = [h for h in homes if program.in_library(h)]
        if program.layout.is_application:
            library = [home for home in library if home not in running]
        else:  # A command of the library is a program, which no demo could have imported.
            entries = entries_of(program.project)
            scripts = {*program.layout.commands, *entries.starts}.difference(program.layout.api)
            library = [h for h in library if h.file not in scripts]
        if not suspects or not library:
            return []
        fingerprint = Fingerprinter(program, self._writes, self._states).of
        originals = {f: fingerprint(f.steps) for home in library for f in fragments.of(home)}
        copies = {f: fingerprint(f.steps) for home in suspects for f in fragments.of(home)}
        whole = {f.home: found for f, found in reversed([*originals.items(), *copies.items()])}
        similarity = Similarity(originals, whole.values())
        nearest = cache(lambda found: list(similarity.originals_of(found)))
        return [m for f, found in copies.items() for m in self._best(f, nearest(found))]

    def _best(self, copy: Fragment, scored: list[tuple[Fragment, float]]) -> Iterator[_Match]:
        scored = [(original, score) for original, score in scored if _can_replace(copy, original)]
        least = max([_IF_UNUSED / _SUPPORT, *(_NEAR_BEST * score for _, score in scored)])
        return (_Match(original, copy, score) for original, score in scored if score >= least)

    @cached_property
    def _fragments(self) -> Fragments:
        return Fragments(self._program, self._states)

    def _as_unit(self, home: Symbol) -> OwnedState:
        """A definition that keeps no state, with its functions as what it owns."""
        members = (member.defines for member in home.members.values())
        functions = (s for s in (home, *members) if s and s.kind is Kind.FUNCTION and s.name)
        return OwnedState((), tuple(f for f in functions if Trait.CONSTRUCTOR not in f.traits))

    def _as_copy(self, fragment: Fragment) -> Copy:
        in_library = self._program.in_library
        side = in_library(fragment.home)
        states = tuple(
            replace(
                state, writes=tuple(w for w in state.writes if in_library(w.step.owner) == side)
            )
            for state in fragment.states
        )
        owned = OwnedState(states) or self._as_unit(fragment.home)
        return Copy(fragment.home, owned or OwnedState((), (fragment.home,)))

    def _demo_around(self, home: Symbol) -> set[str]:
        """The files of the demo that a definition is part of: its own, and those that use it."""
        steps = self._fragments.steps_of(home)
        inside = {home, *(step.owner for step in steps)}
        users = (user for one in inside for user in self._program.graph.sources.get(one, ()))
        return {home.file, *(user.file for user in users if self._program.in_demo(user))}

    def _has_long_lines(self, path: str) -> bool:
        data = self._program.project.read(path) or b""
        return len(data) > _MINIFIED * (data.count(b"\n") + 1)


def _needed_if_used(usage: DemoUsage, copy: Fragment, demo: set[str]) -> float:
    """The score that makes a fragment a clone, given how the files of its demo use the original."""
    here = [site for site in usage.sites if site.step.owner.file in demo]
    homes = _homes(usage.owned)
    direct = {site.step for site in here if site.target.outermost in homes}
    if not here:
        return _IF_USED_ELSEWHERE
    if not direct:
        return _IF_REACHED_HERE
    # Code that calls the original is its client, and shares its words for that reason.
    return _IF_CALLED_HERE if direct.isdisjoint(copy.steps) else math.inf


def _is_named_for(topics: Set[Words], copy: Fragment, demo: set[str]) -> bool:
    """Whether the copy has the original's name, or the path of a file of its demo includes it."""
    names = (copy.home.name, *(state.label for state in copy.states))
    paths = words_of(map(_last_parts, demo))
    return any(words(name) - GENERIC in topics for name in names) or any(t <= paths for t in topics)


def _homes(owned: OwnedState) -> set[Symbol]:
    return {s.outermost for s in (*(state.symbol for state in owned.states), *owned.transitions)}


def _is_work(symbol: Symbol) -> bool:
    """Whether reaching it means that code runs, rather than that something is only constructed."""
    if symbol.kind is Kind.VARIABLE:
        return symbol.outermost is symbol
    return symbol.kind is Kind.FUNCTION and Trait.CONSTRUCTOR not in symbol.traits


def _keeps_state(fragment: Fragment) -> bool:
    return any(state.lifetime is Lifetime.KEPT and state.writes for state in fragment.states)


def _can_replace(copy: Fragment, original: Fragment) -> bool:
    """State can be replaced only by state, and code only by code that could have imported it."""
    same_system = module_system(copy.home.file) is module_system(original.home.file)
    return same_system and (bool(copy.states) or not _keeps_state(original))


def _last_parts(path: str) -> str:
    return " ".join(path.split("/")[-2:])
