"""Finds the demo's clones of the library's code by their shape, whatever they are called.

Each running fragment of the demo is scored against the library's fragments. How high a score makes
a clone depends on how that same demo stands to the original, so each demo is judged apart.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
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
from ..state.words import GENERIC
from ..state.writes import WriteIndex
from .demos import Demo, Demos, has_view, topic
from .fingerprints import Fingerprinter
from .fragments import Fragment, Fragments
from .similarity import Similarity
from .unit_names import short_name

_IF_EXPECTED, _IF_UNUSED, _IF_PLAUSIBLE, _IF_BARE = 0.3, 0.7, 0.8, 1.1
_IF_USED_ELSEWHERE, _IF_REACHED_HERE, _IF_CALLED_HERE = 1.5, 1.7, 2.2
"""The score that a clone needs. Honest demos often resemble what they use, and rarely the rest."""
_PER_DOUBLING = 0.07
_LARGE, _USUALLY_LARGE, _PER_DOUBLING_OF_LARGE = 40, 8, 0.15
"""The steps of a large stateful definition, how many a demo may have, and the cost of more."""
_IN_AN_APPLICATION = 0.8
"""What an application adds, since its parts often come in families."""
_MOST_IF_STATELESS = 0.8
"""A pair that does not both keep state needs twice the score, but at most this much more."""
_NEAR_BEST, _NEAR_BEST_IF_EXPECTED = 0.8, 0.6
"""A fragment is no clone of one original if it is much more like another."""
_LEAST_SCORE = 0.25
"""Below this, no lead makes a match."""
_MOST_LEAD, _MOST_WITH_LEAD = 0.4, 1.15
"""A low score rises by its lead over any other file's, which shows what chance can reach."""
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
    demo: Demo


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
        """The clones among these matches, best first. Of one demo, only the closest are."""
        clones: dict[Symbol, _Match] = {}
        for match in sorted(matches, key=lambda match: -match.score):
            rivals = (m for m in clones.values() if not m.demo.files.isdisjoint(match.demo.files))
            is_outdone = any(match.score < _NEAR_BEST * rival.score for rival in rivals)
            if not is_outdone and match.score >= self._needed(match, usage):
                clones.setdefault(match.copy.home, match)
        return [self._as_copy(match.copy) for match in clones.values()]

    def _needed(self, match: _Match, usage: DemoUsage) -> float:
        original, copy, _, demo = match
        here = [site for site in usage.sites if site.step.owner.file in demo.parts]
        homes = _homes(usage.owned)
        direct = {site.step for site in here if site.target.outermost in homes}
        # Code that calls the original is its client, and shares its words for that reason.
        if not direct.isdisjoint(copy.steps):
            return math.inf
        # A view or a callback handles the events and the data of the code that it is joined to.
        is_glue = not copy.home.name or has_view(self._fragments.steps_of(copy.home))
        is_host = bool(demo.named) and is_glue
        # Where an import of that name was not found, the namesake may just hold an instance.
        is_unused = not usage.sites and original.home.name not in self._program.unresolved_imports
        if is_unused and _is_namesake(match, usage):
            needed = _IF_EXPECTED
        elif self._is_product:
            needed = self._needed_in_an_application(match, usage)
        elif original.home in demo.expected and original.home not in demo.reached:
            needed = _IF_PLAUSIBLE if is_host else _IF_EXPECTED
        elif direct:
            needed = _IF_CALLED_HERE
        elif here and is_host:
            needed = _IF_REACHED_HERE
        elif original.home in demo.expected:
            needed = _IF_PLAUSIBLE
        elif not usage.sites:
            needed = self._if_unused
        else:
            needed = _IF_USED_ELSEWHERE if demo.named else _IF_BARE
        if self._is_product or original.home not in demo.expected:
            needed += self._if_crowded
        both_keep = _keeps_state(copy) and not self._lasting_writes.isdisjoint(original.steps)
        return needed if both_keep else needed + min(needed, _MOST_IF_STATELESS)

    def _needed_in_an_application(self, match: _Match, usage: DemoUsage) -> float:
        """An application's parts resemble each other, so only an abandoned one can be replaced."""
        original, copy = match.original.home, match.copy.home
        if usage.sites or original in self._reached or original.file == copy.file:
            return math.inf
        return _IN_AN_APPLICATION + self._if_unused

    @cached_property
    def _if_crowded(self) -> float:
        """Demos are thin. Among many large definitions, one will resemble an original by chance."""
        kept = {s.symbol.outermost for s in self._states if s.lifetime is Lifetime.KEPT}
        sizes = (len(self._fragments.steps_of(h)) for h in kept if self._program.in_demo(h))
        large = sum(size >= _LARGE for size in sizes)
        return _PER_DOUBLING_OF_LARGE * math.log2(max(large / _USUALLY_LARGE, 1))

    @cached_property
    def _is_product(self) -> bool:
        """A published library that all its programs ignore only looks like an application."""
        layout = self._program.layout
        return layout.is_application and bool(layout.commands or not layout.api)

    @cached_property
    def _if_unused(self) -> float:
        """The more unused units there are, the likelier one is to resemble a demo by chance."""
        kept = (state.symbol for state in self._states if state.lifetime is Lifetime.KEPT)
        homes = {symbol.outermost for symbol in kept if self._program.in_library(symbol)}
        return _IF_UNUSED + _PER_DOUBLING * math.log2(max(len(homes - self._running), 1))

    @cached_property
    def _running(self) -> set[Symbol]:
        return {symbol.outermost for symbol in self._program.live if _is_work(symbol)}

    @cached_property
    def _reached(self) -> set[Symbol]:
        """The definitions that run or are constructed."""
        return {symbol.outermost for symbol in self._program.live}

    @cached_property
    def _lasting_writes(self) -> set[FlowStep]:
        lasting = (state for state in self._states if state.lifetime is not Lifetime.LOOP)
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
        nearest = cache(lambda found, expected: list(similarity.originals_of(found, expected)))
        demos, matches = Demos(program, library), list[_Match]()
        for copy, found in copies.items():
            demo = demos.around(copy.home)
            matches += _best(copy, demo, nearest(found, demo.expected))
        return matches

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

    def _has_long_lines(self, path: str) -> bool:
        data = self._program.project.read(path) or b""
        return len(data) > _MINIFIED * (data.count(b"\n") + 1)


def _best(copy: Fragment, demo: Demo, scored: Sequence[tuple[Fragment, float]]) -> Iterator[_Match]:
    scored = [(o, score) for o, score in scored if _can_replace(copy, o, demo)]
    best = max((score for _, score in scored), default=0)
    for original, score in scored:
        near = _NEAR_BEST_IF_EXPECTED if original.home in demo.expected else _NEAR_BEST
        if score >= max(near * best, _LEAST_SCORE):
            others = (other for o, other in scored if o.home.file != original.home.file)
            lead = min(max(score - max(others, default=0), 0), score / 2, _MOST_LEAD)
            yield _Match(original, copy, max(score, min(score + lead, _MOST_WITH_LEAD)), demo)


def _is_namesake(match: _Match, usage: DemoUsage) -> bool:
    """Whether the copy, or its state, has the original's name."""
    original, copy, _, _ = match
    if not (copy.states and original.states):
        return False
    topics = {topic(short_name(unit)) for unit in usage.owned.units} - {"", *GENERIC}
    names = (copy.home.name, *(state.label for state in copy.states))
    return not topics.isdisjoint(map(topic, names))


def _homes(owned: OwnedState) -> set[Symbol]:
    return {s.outermost for s in (*(state.symbol for state in owned.states), *owned.transitions)}


def _is_work(symbol: Symbol) -> bool:
    """Whether reaching it means that code runs, rather than that something is only constructed."""
    if symbol.kind is Kind.VARIABLE:
        return symbol.outermost is symbol
    return symbol.kind is Kind.FUNCTION and Trait.CONSTRUCTOR not in symbol.traits


def _keeps_state(fragment: Fragment) -> bool:
    return any(state.lifetime is Lifetime.KEPT and state.writes for state in fragment.states)


def _can_replace(copy: Fragment, original: Fragment, demo: Demo) -> bool:
    """Code replaces only what it could have imported. State takes state, unless it is expected."""
    if module_system(copy.home.file) is not module_system(original.home.file):
        return False
    return bool(copy.states) or not _keeps_state(original) or original.home in demo.expected
