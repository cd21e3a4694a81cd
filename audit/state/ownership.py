"""Decides which state and functions of the library belong to each subsystem."""

import posixpath
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from ..extract.facts import CallExpr, Constant, Kind, Member, Name, Symbol, Trait, last_name, walk
from ..link.access import MUTATORS
from ..link.program import Program
from .ambiguous_terms import AmbiguousTerms
from .pure_functions import PureFunctions
from .variables import Lifetime, StateVariable, is_kept_by_library, named_function
from .words import SearchTerms, Words, words_of


@dataclass(frozen=True, eq=False)
class OwnedState:
    """A subsystem's state variables, and its *transitions*.

    A transition computes the next value of some state without storing it, as a reducer does.
    """

    states: tuple[StateVariable, ...] = ()
    transitions: tuple[Symbol, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.states or self.transitions)

    def __or__(self, other: "OwnedState") -> "OwnedState":
        return OwnedState(
            tuple(dict.fromkeys(self.states + other.states)),
            tuple(dict.fromkeys(self.transitions + other.transitions)),
        )

    @cached_property
    def writers(self) -> list[Symbol]:
        owners = (write.step.owner for state in self.states for write in state.writes)
        return list(dict.fromkeys((*owners, *self.transitions)))

    @cached_property
    def code(self) -> list[Symbol]:
        """Its writers, its readers and the state itself. Using any is using the subsystem."""
        readers = (step.owner for state in self.states for step in state.readers)
        found = dict.fromkeys((*self.writers, *readers, *(state.symbol for state in self.states)))
        return [s for s in found if Trait.CONSTRUCTOR not in s.traits and s.kind is not Kind.MODULE]

    @cached_property
    def units(self) -> list[Symbol]:
        homes = (named_function(function) for function in self.transitions)
        return list(dict.fromkeys((*(state.unit for state in self.states), *homes)))

    @cached_property
    def named_symbols(self) -> list[Symbol]:
        """What code that uses this state would name: its units and its top-level functions."""
        functions = (s for s in self.code if s.parent and s.parent.kind is Kind.MODULE)
        return [symbol for symbol in (*self.units, *functions) if symbol.name]


@dataclass(frozen=True)
class OwnerCandidates:
    """What a subsystem's terms match in the library, from most to least certain."""

    named: OwnedState
    """State and transitions that match by their own name, or by their unit's or file's."""
    scattered: OwnedState = OwnedState()
    """State with a matching name, outside the units that are named for the subsystem."""
    hinted: OwnedState = OwnedState()
    """State that matches only through a parameter, a string or a docstring."""
    helpers: OwnedState = OwnedState()
    """Functions with a matching name that compute something, but are not transitions."""


class Ownership:
    def __init__(
        self, program: Program, states: Sequence[StateVariable], pure: PureFunctions
    ) -> None:
        self._program = program
        self._pure = pure
        self.states = [state for state in states if program.in_library(state.symbol)]
        self._writers = {writer for state in self.states for writer in state.writers}
        self._functions = [
            symbol
            for facts in program.files
            for symbol in facts.symbols
            if symbol.kind is Kind.FUNCTION and program.in_library(symbol)
        ]
        self._root = posixpath.dirname(posixpath.commonprefix(sorted(program.library)))
        self._hints = cache(self._read_hints)

    def candidates_for(
        self, subsystems: Mapping[str, SearchTerms], ambiguous: AmbiguousTerms
    ) -> dict[str, OwnerCandidates]:
        @cache
        def matching(found: Words) -> set[str]:
            return {name for name, terms in subsystems.items() if terms.match(found)}

        names = {s: matching(s.words | words_of(w.name for w in s.writers)) for s in self.states}
        homes = {
            s: matching(self._unit_words(s))
            or matching(_writer_class_words(s))
            or matching(self._file_words(s.symbol))
            for s in self.states
            if s.lifetime is not Lifetime.LOOP
        }
        for state in self.states:
            if not_meant := ambiguous.not_meant_by_state(state):
                names[state] = names[state] - not_meant
                homes |= {state: homes[state] - not_meant} if state in homes else {}
        housed = set().union(*homes.values())
        nameless = [state for state in homes if not homes[state] and not names[state]]
        makers = {s: matching(words_of(_producers(s))) for s in nameless}
        stateless = self._stateless(matching)
        claims = {}
        for name, terms in subsystems.items():
            home = [state for state in homes if name in homes[state]]
            # Leave out state that is named for another subsystem, if that has no unit of its own.
            home = [s for s in home if name in names[s] or names[s] <= housed] or home
            elsewhere = (s for s in self.states if name in names[s] and not (homes.get(s) and home))
            scattered = self._lasting(elsewhere, terms)
            free = [s for s in nameless if name in makers[s] or not makers[s]]
            near = stateless.get(name, [])
            functions = [f for f in near if name not in ambiguous.not_meant_by_function(f)]
            transitions = tuple(filter(self._owns, functions))
            claims[name] = OwnerCandidates(
                OwnedState(tuple(home or scattered), transitions),
                OwnedState(tuple(scattered)),
                OwnedState(tuple(state for state in free if terms.match(self._hints(state)))),
                OwnedState((), tuple(filter(self._pure.computes, functions))),
            )
        return claims

    @cached_property
    def library_words(self) -> Words:
        """All words in the names of the library's functions, classes, members and parameters."""
        program = self._program
        symbols = (s for facts in program.files for s in facts.symbols if program.in_library(s))
        return words_of(n.name for s in symbols for n in (s, *s.members.values(), *s.parameters))

    def by_symbols(self, names: Iterable[str]) -> OwnedState:
        """What the `symbols` setting names: classes, functions or fields, with an optional path."""
        endings = tuple(f".{name.replace(':', '.').replace('/', '.')}." for name in names)

        def chosen(symbol: Symbol) -> bool:
            paths = (posixpath.splitext(symbol.file)[0], symbol.file)
            full = [f".{path.replace('/', '.')}.{symbol.qualified_name}." for path in paths]
            return any(ending in name for ending in endings for name in full)

        states = [s for s in self.states if chosen(s.symbol) or any(map(chosen, s.writers))]
        functions = (f for f in self._functions if f.name and f not in self._writers and chosen(f))
        kept = tuple(f for f in functions if Trait.CONSTRUCTOR not in f.traits)
        return OwnedState(tuple(states), kept if not states else ())

    def units(self) -> dict[Symbol, OwnedState]:
        """Each class, factory, hook or module that owns state."""
        found: dict[Symbol, list[StateVariable]] = {}
        lasting = [state for state in self.states if state.lifetime is not Lifetime.LOOP]
        holders = {state.unit for state in lasting}
        for state in lasting:
            # A hook's changes to its arguments belong to the hook, and not to its module.
            top = state.symbol.outermost
            is_its = state.unit.kind is Kind.MODULE and top in holders
            found.setdefault(top if is_its else state.unit, []).append(state)
        units = {unit: OwnedState(tuple(states)) for unit, states in found.items()}
        for function in self._functions:
            module = function.parent
            free = module and module.kind is Kind.MODULE and function not in self._writers
            if module and free and self._pure.is_reducer(function):
                units[module] = units.get(module, OwnedState()) | OwnedState((), (function,))
        return units

    def _lasting(self, states: Iterable[StateVariable], terms: SearchTerms) -> list[StateVariable]:
        """The library's state among these. A loop variable needs a writer whose name matches."""
        return [
            state
            for state in states
            if is_kept_by_library(self._program, state)
            if state.lifetime is not Lifetime.LOOP
            or terms.match(words_of(writer.name for writer in state.writers))
        ]

    def _stateless(self, matching: Callable[[Words], set[str]]) -> dict[str, list[Symbol]]:
        """The functions that touch no state, by the subsystems that their names match."""
        readers = {step.owner for state in self.states for step in state.readers}
        found: dict[str, list[Symbol]] = {}
        for function in self._functions:
            outputs = self._pure.emitted_outputs(function)
            offered = function.name or self._is_returned(function)
            if not outputs and (not offered or function in self._writers or function in readers):
                continue
            around = words_of(symbol.name for symbol in function.lineage())
            nearest = (words_of((function.name, *outputs)), around, self._file_words(function))
            for name in next(filter(None, map(matching, nearest)), ()):
                found.setdefault(name, []).append(function)
        return found

    def _is_returned(self, function: Symbol) -> bool:
        """Whether its parent returns it, directly or as in `return useReducer(function)`."""
        steps = self._program.returns(function.parent) if function.parent else ()
        values = [step.value for step in steps]
        calls = [v for v in values if isinstance(v, CallExpr) and last_name(v).endswith("Reducer")]
        values += [argument for call in calls for argument in call.arguments]
        return any(getattr(value, "symbol", None) is function for value in values)

    def _unit_words(self, state: StateVariable) -> Words:
        """The words of the unit's name. An anonymous factory takes the name of its variable."""
        top = state.symbol.outermost
        sites = () if top.name else self._program.sites_of[top]
        owners = (site.step.owner for site in sites if site.step.owner.kind is Kind.VARIABLE)
        return words_of(symbol.name for symbol in (state.unit, *owners))

    def _owns(self, function: Symbol) -> bool:
        """Whether a function is a transition, or keeps state in the library's generic store."""
        callees = self._program.graph.targets[function]
        stores = any(callee in self._writers and callee.name in MUTATORS for callee in callees)
        return self._pure.is_transition(function) or (stores and not function.traits)

    def _file_words(self, symbol: Symbol) -> Words:
        """The words of the file's path, without the library's root, which all files share."""
        if len(self._program.library) == 1:
            return frozenset()
        path = symbol.file.removeprefix(self._root).partition(".")[0]
        return words_of(path.split("/")[-2:])

    def _read_hints(self, state: StateVariable) -> Words:
        texts = [state.unit.doc, posixpath.basename(state.symbol.file)]
        for writer in state.writers:
            texts += [writer.doc, *(parameter.name for parameter in writer.parameters)]
            for step in self._program.steps_in.get(writer, ()):
                for part in walk(step.value):
                    if isinstance(part, Constant) and " " not in part.text:
                        texts.append(part.text)
                    elif isinstance(part, Member | Name):
                        texts.append(part.name)
        return words_of(texts)


def _writer_class_words(state: StateVariable) -> Words:
    """The words of the classes that write the state, which a generic base may declare."""
    homes = (writer.parent for writer in state.writers)
    return words_of(home.name for home in homes if home and home.kind is Kind.CLASS)


def _producers(state: StateVariable) -> list[str]:
    """The names of the functions whose results the state stores."""
    values = (write.value for write in state.writes)
    return [last_name(v) for v in values if isinstance(v, CallExpr) and isinstance(v.callee, Name)]
