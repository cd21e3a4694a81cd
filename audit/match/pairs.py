"""Pairs each running fragment of a demo with its possible originals, and gathers the evidence."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from functools import cache, cached_property
from typing import NamedTuple

from ...project.entries import entries_of
from ..extract.facts import CallExpr, Kind, Symbol, Trait
from ..extract.files import module_system
from ..link.program import Program
from ..state.variables import Lifetime, StateVariable
from ..state.words import GENERIC, words
from ..state.writes import WriteIndex
from .demos import Demo, Demos
from .fingerprints import Fingerprinter
from .fragments import Fragment, Fragments
from .odds import Signs
from .references import References
from .similarity import Candidate, Similarity
from .titles import Titles

_ENOUGH_CHANGES, _ENOUGH_WORK, _ENOUGH_LIKENESS = 2, 8.0, 0.4
"""More than this adds nothing, so that no single sign decides."""
_MOST = 0.5


class Pair(NamedTuple):
    original: Fragment
    copy: Fragment
    demo: Demo
    signs: Signs


def pairs_of(
    program: Program, writes: WriteIndex, states: Sequence[StateVariable]
) -> Iterator[Pair]:
    fragments, layout = Fragments(program, states), program.layout
    running = running_definitions(program)
    # An application's own modules may repeat each other, and what it runs is then the copy.
    is_own = layout.is_application and not layout.api
    suspects = [h for h in fragments.homes if h in running and (is_own or program.in_demo(h))]
    if not suspects:
        return
    library = [
        h for h in fragments.homes if program.in_library(h) and _does_work(program, fragments, h)
    ]
    if layout.is_application:
        library = [home for home in library if home not in running]
    else:  # A command of the library is a program, which no demo could have imported.
        scripts = {*layout.commands, *entries_of(program.project).starts}.difference(layout.api)
        library = [home for home in library if home.file not in scripts]
    if library:
        classes = (home for home in library if home.kind is Kind.CLASS)
        idle = {home for home in classes if running.isdisjoint(program.points_to.ancestry(home))}
        fingerprinter = Fingerprinter(program, writes, states)
        yield from _Pairing(program, fragments, fingerprinter, library, idle).of(suspects)


def running_definitions(program: Program) -> set[Symbol]:
    return {symbol.outermost for symbol in program.live if _is_work(symbol)}


class _Pairing:
    def __init__(
        self,
        program: Program,
        fragments: Fragments,
        fingerprinter: Fingerprinter,
        library: Sequence[Symbol],
        idle: Set[Symbol],
    ) -> None:
        self._program, self._fragments, self._fingerprinter = program, fragments, fingerprinter
        self._library, self._titles = library, Titles(library)
        self._references = References(program, library, self._titles, idle)
        interfaces = {
            home: fingerprinter.offered(home, fragments.steps_of(home)) for home in library
        }
        self._demos = Demos(program, interfaces, self._references, self._titles)
        self._changes: Mapping[Fragment, int] = {}
        self._changes_state = cache(fingerprinter.changes_state)
        # A published library that all its programs ignore only looks like an application.
        layout = program.layout
        commands = layout.commands or program.demo & entries_of(program.project).commands
        self._is_product = layout.is_application and bool(commands or not layout.api)

    def of(self, suspects: Sequence[Symbol]) -> Iterator[Pair]:
        fingerprint, cut = self._fingerprinter.of, self._fragments.of
        parts = self._references.parts
        originals = {f: fingerprint(f) for home in self._library for f in cut(home, parts)}
        copies = {f: fingerprint(f) for home in suspects for f in cut(home)}
        self._changes = {f: self._fingerprinter.computed_changes(f) for f in copies}
        self._fingerprinter.forget_steps()
        similarity = Similarity(originals, copies)
        work = {f.home: similarity.work(found) for f, found in reversed(copies.items())}
        busy = sum(min(amount / _ENOUGH_WORK, 1) for amount in work.values())
        near, unsuspected = {}, {}
        for copy in list(copies):
            near[copy] = similarity.originals_of(copies.pop(copy), self._expected(copy))
            if not self._is_suspect(copy.home):
                unsuspected[copy] = near[copy]
        usual = _usual_likeness(unsuspected)
        for copy, candidates in near.items():
            yield from self._pairs(copy, candidates, usual, busy)

    def _is_suspect(self, home: Symbol) -> bool:
        """Whether its demo lacks what it is named for, or ignores the library unlike most."""
        demo = None if self._is_product else self._demos.around(home)
        return bool(demo and (demo.titled or demo.bare > _MOST))

    def _expected(self, copy: Fragment) -> list[Symbol]:
        by_demo = () if self._is_product else self._demos.around(copy.home).expected
        return [*self._namesakes(copy), *by_demo]

    def _pairs(
        self, copy: Fragment, near: Sequence[Candidate], usual: Mapping[Symbol, float], busy: float
    ) -> Iterator[Pair]:
        namesakes = self._namesakes(copy)
        shows = not self._is_product  # Nothing is expected of an application's files.
        keeps = any(state.lifetime is Lifetime.KEPT and state.writes for state in copy.states)
        computes = min(self._changes[copy] / _ENOUGH_CHANGES, 1)
        for original, alike, lead in near:
            home = original.home
            if self._can_replace(copy.home, home, is_namesake=home in namesakes):
                demo = self._demos.around(copy.home)
                signs = Signs(
                    titled=shows and home in demo.titled,
                    namesake=(home in namesakes) * _capped(alike.operations.likeness),
                    hinted=shows and home in demo.hinted,
                    removed=home in demo.removed,
                    usual=shows * demo.usual.get(home, 0),
                    bare=shows * demo.bare,
                    unshown=0 if home in self._references.shown else self._if_unshown,
                    wording=0 if home in demo.named else self._demos.wording(demo, home),
                    reached=home in demo.reached,
                    busy=math.log1p(busy),
                    chance=_capped(usual.get(home, 0)),
                    product=self._is_product and home not in namesakes,
                    keeps=keeps,
                    computes=computes,
                    work=math.log1p(min(alike.operations.copy, _ENOUGH_WORK)),
                    client=math.log1p(alike.library.copy - alike.library.shared),
                    same_kind=keeps == self._changes_state(original),
                    operations=_capped(alike.operations.likeness),
                    platform=_capped(alike.platform.likeness),
                    library=_capped(alike.library.likeness),
                    lead=_capped(lead),
                )
                yield Pair(original, copy, demo, signs)

    def _namesakes(self, copy: Fragment) -> list[Symbol]:
        """The classes and functions that no demo uses, and whose name the copy or its state has."""
        names = [copy.home.name, *(state.label for state in copy.states)] if copy.states else []
        found = set[Symbol]().union(*(self._titles.named(n) for n in names if words(n) - GENERIC))
        unused = (home for home in found - self._references.shown if home.kind is not Kind.VARIABLE)
        return sorted(unused, key=lambda home: (home.file, home.start))

    def _can_replace(self, copy: Symbol, original: Symbol, *, is_namesake: bool) -> bool:
        """Code replaces only what it could import, and in an application only what is abandoned."""
        if module_system(copy.file) is not module_system(original.file):
            return False
        bases = self._program.points_to.ancestry(copy) if copy.kind is Kind.CLASS else ()
        if original in self._references.used_by[copy] or original in bases:
            return False  # A client resembles what it uses.
        is_abandoned = original not in self._constructed and original.file != copy.file
        return not self._is_product or is_namesake or is_abandoned

    @cached_property
    def _if_unshown(self) -> float:
        """Where the demos show the rest of a library, the fewer exceptions the more each tells."""
        shown = self._references.shown
        return 1 + bool(shown) / sum(home not in shown for home in self._library)

    @cached_property
    def _constructed(self) -> set[Symbol]:
        return {symbol.outermost for symbol in self._program.live}


def _usual_likeness(near: Mapping[Fragment, Sequence[Candidate]]) -> dict[Symbol, float]:
    """How like each original the third nearest file of the demos is. Two may be true copies."""
    files: dict[Symbol, dict[str, float]] = defaultdict(dict)
    for copy, candidates in near.items():
        for original, alike, _ in candidates:
            known = files[original.home]
            known[copy.home.file] = max(known.get(copy.home.file, 0), alike.likeness)
    return {home: heapq.nlargest(3, [*by.values(), 0, 0])[-1] for home, by in files.items()}


def _capped(likeness: float) -> float:
    return min(likeness / _ENOUGH_LIKENESS, 1)


def _does_work(program: Program, fragments: Fragments, home: Symbol) -> bool:
    """Whether a definition has code, unlike a constant or a class that only lists others."""
    is_class = home.kind is Kind.CLASS
    holders = program.points_to.ancestry(home) if is_class else [home]
    return any(
        step.scope.kind is Kind.FUNCTION or (not is_class and type(step.value) is CallExpr)
        for holder in holders
        for step in fragments.steps_of(holder)
    )


def _is_work(symbol: Symbol) -> bool:
    """Whether reaching it means that code runs, rather than that something is only constructed."""
    if symbol.kind is Kind.VARIABLE:
        return symbol.outermost is symbol
    return symbol.kind is Kind.FUNCTION and Trait.CONSTRUCTOR not in symbol.traits
