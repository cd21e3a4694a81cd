"""Groups writes into state variables: data that changes after initialisation, and persists."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from enum import auto
from functools import cache, cached_property

from ...rules.frameworks.catalogue import KNOWN
from ..extract.facts import (
    NOTHING,
    Constant,
    FastEnum,
    FlowStep,
    Index,
    Kind,
    Member,
    Symbol,
    Trait,
    walk,
)
from ..link.program import Program
from .words import COSMETIC, Words, distinctive, words, words_of
from .writes import Write, WriteIndex, WriteKind


class Lifetime(FastEnum):
    KEPT = auto()
    """In a field, a module or a closure."""
    LOOP = auto()
    """In a local variable, from one iteration of a loop to the next."""
    CALLERS = auto()
    """In an argument, or outside the program."""


@dataclass(frozen=True, eq=False)
class StateVariable:
    """A variable or field, or the member `key` of one, with its writes and reads."""

    symbol: Symbol
    key: str
    lifetime: Lifetime
    writes: tuple[Write, ...]
    readers: tuple[FlowStep, ...]

    @property
    def name(self) -> str:
        return ".".join(filter(None, (self.symbol.qualified_name, self.key)))

    @cached_property
    def words(self) -> Words:
        return words(self.label)

    @cached_property
    def distinctive(self) -> Words:
        return distinctive(self.label)

    @cached_property
    def enclosing_words(self) -> Words:
        return words_of(symbol.name for symbol in self.symbol.lineage())

    @cached_property
    def class_words(self) -> Words:
        return words_of(s.name for s in self.symbol.lineage() if s.kind is Kind.CLASS)

    @property
    def label(self) -> str:
        """The text that its words are taken from: the variable's name and the key."""
        named = self.symbol.kind is not Kind.FUNCTION and self.symbol.name not in ("self", "this")
        return f"{self.symbol.name if named else ''} {self.key}"

    @cached_property
    def writers(self) -> list[Symbol]:
        return list(dict.fromkeys(named_function(write.step.owner) for write in self.writes))

    @cached_property
    def shapes(self) -> set[str]:
        """Whether it may be a scalar or a collection. One that is replaced may be either."""
        scalar = any(
            w.how in (WriteKind.ASSIGN, WriteKind.COUNT) and not w.keyed for w in self.writes
        )
        collection = any(w.how is not WriteKind.COUNT or w.keyed for w in self.writes)
        return {shape for shape, fits in (("scalar", scalar), ("collection", collection)) if fits}

    @cached_property
    def unit(self) -> Symbol:
        """The class, factory or hook that holds it, or else its module."""
        top = self.symbol.outermost
        classes = [symbol for symbol in self.symbol.lineage() if symbol.kind is Kind.CLASS]
        if classes or top.kind is Kind.MODULE:
            return classes[0] if classes else top
        held = top is not self.symbol and self.lifetime is not Lifetime.CALLERS and top.name
        # An object inside another, as Vue's `methods` is, has only its key for a name.
        is_part = top.kind is Kind.OBJECT and top.parent and top.name not in top.parent.members
        return top if held and not is_part else top.parent or top


def named_function(symbol: Symbol) -> Symbol:
    """The nearest enclosing function with a name, so that a callback counts as its host."""
    named = (s for s in symbol.lineage() if s.kind is Kind.FUNCTION and s.name)
    return next(named, symbol)


def is_kept_by_library(program: Program, state: StateVariable) -> bool:
    """Whether it is the library's state. A field that only the demo writes is the demo's."""
    written = any(program.in_library(write.step.owner) for write in state.writes)
    return program.in_library(state.symbol) and (written or Trait.STATE in state.symbol.traits)


def states_of(program: Program, writes: WriteIndex) -> list[StateVariable]:
    grouped: dict[tuple[Symbol, str], list[Write]] = defaultdict(list)
    for write in writes:
        if not _sets_up(write):
            grouped[write.symbol, write.key].append(write)
    written = {symbol for symbol, _ in grouped}
    for symbol in writes.assigned:
        if symbol.sets is None and Trait.STATE in symbol.traits and symbol not in written:
            grouped[symbol, ""] = _handed_setters(program, symbol)
    found, parts_taken = [], cache(_parts_taken)
    for (symbol, key), group in grouped.items():
        lasting = [(lifetime, write) for write in group if (lifetime := _lifetime(write))]
        if (lasting or Trait.STATE in symbol.traits) and not words(symbol.name) & COSMETIC:
            lifetime = min(
                (one for one, _ in lasting), key=lambda one: one.value, default=Lifetime.KEPT
            )
            readers = _readers(symbol, key, parts_taken)
            found.append(
                StateVariable(symbol, key, lifetime, tuple(w for _, w in lasting), readers)
            )
    return sorted(found, key=lambda state: (state.symbol.file, state.symbol.start, state.key))


def _sets_up(write: Write) -> bool:
    """Whether a write only initialises, as in a constructor or in the setter of an input."""
    scope, symbol = write.step.scope, write.symbol
    if Trait.CONSTRUCTOR in scope.traits:
        return True
    if Trait.SETTER in scope.traits and Trait.DECORATED in scope.traits:
        return write.how is WriteKind.ASSIGN and symbol.parent is scope.parent
    return write.step.owner.kind in (Kind.FIELD, Kind.CLASS)


def _handed_setters(program: Program, state: Symbol) -> list[Write]:
    """Assume a write wherever a setter is passed on, as in `onChange={setQuery}`."""
    steps = program.steps_in.get(state.parent, ()) if state.parent else ()
    return [
        Write(state, "", WriteKind.ASSIGN, NOTHING, step)
        for step in steps
        for part in walk(step.value)
        if (variable := getattr(part, "symbol", None)) and variable.sets is state
    ]


def _lifetime(write: Write) -> Lifetime | None:
    """How long the written value persists, or None if it is only a temporary."""
    symbol, step = write.symbol, write.step
    home = symbol.parent
    if symbol.kind is Kind.FUNCTION:
        return Lifetime.CALLERS if write.how is WriteKind.EFFECT else Lifetime.KEPT
    if symbol.kind is Kind.FIELD or Trait.STATE in symbol.traits:
        return Lifetime.KEPT
    if home and home.kind is not Kind.FUNCTION and symbol.kind is Kind.PARAMETER:
        return Lifetime.KEPT  # A field of `this` that nothing declares.
    if home is not step.scope:
        return Lifetime.LOOP if _runs_at_once(step.scope, home) else Lifetime.KEPT
    if symbol.kind is Kind.PARAMETER and not write.rebinds:
        return Lifetime.KEPT if home.receiver is symbol else Lifetime.CALLERS
    counts_in_record = bool(write.key) and write.how is WriteKind.COUNT
    carried = step.loop is not None and (symbol.start < step.loop or counts_in_record)
    return Lifetime.LOOP if carried else None


def _runs_at_once(function: Symbol, home: Symbol | None) -> bool:
    return Trait.ITERATES in function.traits and function.parent is home


def _readers(
    symbol: Symbol, key: str, parts_taken: Callable[[FlowStep, str], set[str]]
) -> tuple[FlowStep, ...]:
    """The steps that read the state, without those that read only other members of its record."""
    if symbol.kind is Kind.FUNCTION or not symbol.readers:
        return ()
    if not key:
        return tuple(symbol.readers)
    name, wanted = symbol.name or "this", {key, "", "get", "state", *KNOWN.boxes}
    return tuple(step for step in symbol.readers if not wanted.isdisjoint(parts_taken(step, name)))


def _parts_taken(step: FlowStep, name: str) -> set[str]:
    """The members of `name` that a step accesses. An empty string means the whole, or any."""
    taken = set()
    for part in step.expressions():
        if type(part) is Member and getattr(part.owner, "name", None) == name:
            taken.add(part.name)
        elif type(part) is Index and getattr(part.owner, "name", None) == name:
            taken.add(part.key.text if type(part.key) is Constant else "")
    return taken or {""}
