"""Chooses the demo's clones of the library's code among all the pairs, whatever they are called.

Code that calls or extends the original is never its clone. A clone of a wrapper may also be
reported for the unit that it wraps. The parts of an application often resemble each other, so there
the original must lie in another file and never be constructed, unless the clone or its state has
its name.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from ..extract.facts import Kind, Symbol, Trait
from ..link.program import Program
from ..state.ownership import OwnedState
from ..state.variables import StateVariable
from ..state.writes import WriteIndex
from .fragments import Fragment
from .odds import log_odds
from .pairs import Pair, pairs_of, running_definitions
from .unit_names import address

_NEAR_BEST = 1.0
"""In log-odds. A demo's further pairs of the same code must be almost as likely as its first."""


@dataclass(frozen=True)
class Copy:
    """The demo's own code for something that the library should do."""

    home: Symbol
    owned: OwnedState


class Clones(NamedTuple):
    """A unit of the library with its clones."""

    owned: OwnedState
    copies: list[Copy]


class CloneDetector:
    def __init__(
        self, program: Program, writes: WriteIndex, states: Sequence[StateVariable]
    ) -> None:
        self._program, self._writes, self._states = program, writes, states

    def by_unit(self, units: Mapping[Symbol, OwnedState]) -> dict[Symbol, Clones]:
        """The clones of these units, and of the library's definitions that are in none of them."""
        unit_of = {home: unit for unit, owned in units.items() for home in _homes(owned)}
        unit_of |= {unit: unit for unit in units}
        modules = {address(unit): unit for unit in units if unit.kind is Kind.MODULE}
        is_application = self._program.layout.is_application
        running = running_definitions(self._program) if is_application else set()

        def unit_around(original: Fragment) -> Symbol | None:
            """A definition that only wraps a unit of its own file stands for that unit."""
            home = original.home
            parts = (step.owner.outermost for step in original.steps if step.file == home.file)
            found = next(filter(None, map(unit_of.get, (home, *parts))), modules.get(address(home)))
            if not is_application:
                return found or home
            # Dead code with no unit, or beside a unit that runs, is only unwired code.
            writers = {writer.outermost for writer in units[found].writers} if found else set()
            return found if running.isdisjoint(writers) else None

        replaced = {p.original: unit for p in self._likely if (unit := unit_around(p.original))}
        copies: dict[Symbol, dict[Fragment, Copy]] = defaultdict(dict)
        for original, copy, _, _ in _chosen(p for p in self._likely if p.original in replaced):
            copies[replaced[original]][copy] = self._as_copy(copy)
        return {
            unit: Clones(units.get(unit) or _as_unit(unit), list(found.values()))
            for unit, found in copies.items()
        }

    def of(self, owned: OwnedState) -> list[Copy]:
        """The clones of a named subsystem, which may be only a part of a class."""

        def is_within(original: Fragment) -> bool:
            states = set(original.states)
            return states <= set(owned.states) if states else original.home in owned.transitions

        pairs = (
            pair
            for pair in (self._likely if owned else ())
            if is_within(pair.original) and (pair.original.home, pair.copy.home) in self._best
        )
        return [self._as_copy(pair.copy) for pair in _chosen(pairs)]

    @cached_property
    def _best(self) -> set[tuple[Symbol, Symbol]]:
        return {(pair.original.home, pair.copy.home) for pair in _chosen(self._likely)}

    @cached_property
    def _likely(self) -> list[Pair]:
        """The pairs that are likely enough, best first."""
        pairs = pairs_of(self._program, self._writes, self._states)
        likely = (pair for pair in pairs if log_odds(pair.signs) > 0)
        return sorted(likely, key=lambda pair: -log_odds(pair.signs))

    def _as_copy(self, fragment: Fragment) -> Copy:
        in_library = self._program.in_library
        side = in_library(fragment.home)
        states = tuple(
            replace(
                state, writes=tuple(w for w in state.writes if in_library(w.step.owner) == side)
            )
            for state in fragment.states
        )
        return Copy(fragment.home, OwnedState(states) or _as_unit(fragment.home))


def _chosen(pairs: Iterable[Pair]) -> list[Pair]:
    """The pairs, which come best first, without those that a better one of their demo explains."""
    chosen: list[Pair] = []
    for pair in pairs:
        better = (one for one in chosen if not one.demo.files.isdisjoint(pair.demo.files))
        if not any(_explains(one, pair) for one in better):
            chosen.append(pair)
    return chosen


def _explains(better: Pair, pair: Pair) -> bool:
    is_near = log_odds(pair.signs) > log_odds(better.signs) - _NEAR_BEST
    is_same_copy = not set(better.copy.steps).isdisjoint(pair.copy.steps)
    if better.original.home is pair.original.home:
        return is_same_copy or not is_near
    if is_same_copy:  # It may replace both a wrapper and the unit that does the wrapper's work.
        parts = (step.owner.outermost for step in better.original.steps)
        return not (is_near and pair.original.home in parts)
    # One copy is reason enough for a demo to use nothing of the library.
    return log_odds(pair.signs._replace(bare=0)) <= 0


def _as_unit(home: Symbol) -> OwnedState:
    """A definition that keeps no state, with its functions as what it owns."""
    members = (member.defines for member in home.members.values())
    functions = (s for s in (home, *members) if s and s.kind is Kind.FUNCTION and s.name)
    return OwnedState(
        (), tuple(f for f in functions if Trait.CONSTRUCTOR not in f.traits) or (home,)
    )


def _homes(owned: OwnedState) -> set[Symbol]:
    return {s.outermost for s in (*(state.symbol for state in owned.states), *owned.transitions)}
