"""What code may use, going by the names in it and not by the flow of values.

The flow sees a call only where it can follow a value to it. Before a unit is called unused, this
coarser search must fail to reach it too. A function is reached where it is referred to. A method
is reached where its class is referred to and its name is used on anything, or where an instance
is handed to outside code.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from ..core.facts import (
    Constant,
    Definition,
    Expression,
    Imported,
    Kind,
    Member,
    Name,
    Step,
    Symbol,
    Trait,
    Typed,
    walk,
)
from ..rules.frameworks.catalogue import KNOWN
from .entries import public
from .link.access import EVERYDAY
from .link.store import holder_of
from .program import Program

_FINDS_SUBCLASSES = frozenset(
    {
        "__subclasses__",
        "entry_points",
        "getmembers",
        "iter_modules",
        "spec_from_file_location",
        "walk_packages",
    }
)


class Cause(NamedTuple):
    file: str
    at: int


class References:
    def __init__(self, program: Program, *, lenient: bool) -> None:
        """Only a `lenient` search counts strings, operators, and names such as `get` or `join`."""
        self.reached: dict[Symbol, Cause] = {}
        self._program, self._flow, self._lenient = program, program.flow, lenient
        self._pending: list[Symbol] = []
        self._member_names: dict[str, Cause] = {}
        self._waiting: dict[str, list[Symbol]] = defaultdict(list)
        self._heirs_of_outside = set(program.graph.heirs_of_outside)
        self._opened: set[Symbol] = set()
        self._top_level: dict[str, list[Symbol]] = defaultdict(list)
        self._heirs: dict[Symbol, list[Symbol]] = defaultdict(list)
        for facts in program.files:
            for name, variable in (*facts.module.members.items(), *facts.exports.items()):
                self._top_level[name] += [] if variable.imports else [variable]
            for made in (s for s in facts.symbols if s.kind is Kind.CLASS and s.bases):
                for base in self._flow.ancestry(made)[1:]:
                    self._heirs[base].append(made)

    def add(self, symbols: Iterable[Symbol], cause: Cause | None = None) -> None:
        """With no cause, each symbol is its own."""
        for symbol in symbols:
            if symbol not in self.reached:
                self.reached[symbol] = cause or Cause(symbol.file, symbol.start)
                self._pending.append(symbol)

    def add_whole(self, values: Iterable[Symbol], cause: Cause | None = None) -> None:
        """Outside code has these, and may use any of their members."""
        pending = list(values)
        for value in pending:
            holder = self._flow.modules.origin(value) if value.imports else holder_of(value)
            if holder in self._opened:
                continue
            self._opened.add(holder)
            self.add([holder], cause)
            pending += self._flow.held(holder)
            if holder.kind is Kind.MODULE:
                names = self._flow.modules.exported(holder)
                pending += (m for n in names if n[:1] != "_" for m in self._flow.members(holder, n))
                pending += public(self._flow.modules.facts(holder.file))
            elif holder.kind in (Kind.CLASS, Kind.OBJECT):
                members = (
                    m for m in self._flow.members(holder, "*") if m.name not in KNOWN.inert_keys
                )
                pending += (m for m in members if m.name[:1] != "_" or m.name.endswith("__"))

    def add_words(self, words: Iterable[str], cause: Cause) -> None:
        """A text that was not read as code may use whatever it names."""
        for word in words:
            self._use_name(word, cause)
            self.add(self._top_level.get(word, ()), cause)

    def search(self) -> dict[Symbol, Cause]:
        while self._pending:
            while self._pending:
                self._visit(self._pending.pop())
            for name in _FINDS_SUBCLASSES.intersection(self._member_names):
                bases = [base for base in self._heirs if base in self.reached]
                self.add((heir for b in bases for heir in self._heirs[b]), self._member_names[name])
        return self.reached

    def _visit(self, symbol: Symbol) -> None:
        program, cause = self._program, self.reached[symbol]
        if symbol.imports:
            self.add([self._flow.modules.origin(symbol)], cause)
        self.add([symbol.defines] if symbol.defines else (), cause)
        for step in program.steps_of.get(symbol, ()):
            self._read(step)
        self.add(program.graph.targets.get(symbol, ()), cause)
        if symbol.kind in (Kind.CLASS, Kind.OBJECT):
            self._wait_for_members(symbol, cause)

    def _wait_for_members(self, holder: Symbol, cause: Cause) -> None:
        if not self._heirs_of_outside.isdisjoint(self._flow.ancestry(holder)):
            self.add(holder.members.values(), cause)
        for name, member in holder.members.items():
            traits = member.defines.traits if member.defines else ()
            is_implicit = name.endswith("__") or name in ("<view>", "*") or not member.defines
            if Trait.DECORATED in traits or Trait.CONSTRUCTOR in traits:
                self.add([member], cause)
            elif name in self._member_names:
                self.add([member], self._member_names[name])
            elif self._lenient and is_implicit and member.defines:
                self.add([member], cause)
            else:
                self._waiting[name].append(member)

    def _read(self, step: Step) -> None:
        parts = walk(step.value)
        if step.target is not None and type(step.target) is not Name:
            parts += walk(step.target)
        if Trait.CONSTRUCTOR in step.scope.traits:  # Setting itself up is no use of its state.
            parts = [part for part in parts if not self._is_own_field(part, step)]
        owners = {part.owner for part in parts if type(part) is Member}
        for part in parts:
            self._refer(part, step, is_whole=part not in owners)
        if self._lenient or self._program.layout.is_application:
            self.add_whole(self._flow.escapes.get(step, ()), Cause(step.file, step.at))

    def _is_own_field(self, part: Expression, step: Step) -> bool:
        places = self._flow.places.get(part, ()) if type(part) is Member else ()
        return bool(places) and all(place.parent is step.scope.parent for place in places)

    def _refer(self, part: Expression, step: Step, *, is_whole: bool) -> None:
        cause = Cause(step.file, getattr(part, "at", step.at))
        if type(part) is Name:
            self._use_variable(part, cause, is_whole=is_whole)
        elif type(part) is Member:
            places = self._flow.places.get(part, ())
            self.add(places, cause)
            if not places or (self._lenient and self._may_be_another(places)):
                self._use_name(part.name, cause)
        elif type(part) is Definition:
            self.add([part.symbol], cause)
        elif type(part) is Imported:
            self.add_whole(self._flow.modules.targets(part), cause)
        elif type(part) is Typed:
            for inner in walk(part.annotation):
                self._refer(inner, step, is_whole=False)
        elif self._lenient and type(part) is Constant and step.owner.name != "__all__":
            self._use_name(part.text, cause)
            # A word in lower case is too common to be taken for the name of a definition.
            self.add(
                ()
                if part.text.isalpha() and part.text.islower()
                else self._top_level.get(part.text, ()),
                cause,
            )

    def _may_be_another(self, places: Iterable[Symbol]) -> bool:
        """The flow may know only some of the receivers. A demo's own members are its own."""
        return self._program.layout.is_application or not all(map(self._program.in_demo, places))

    def _use_variable(self, name: Name, cause: Cause, *, is_whole: bool) -> None:
        variable = self._flow.variable(name, cause.file)
        if variable is None or variable.imports:
            self._use_name(name.name, cause, of_members=name.name in _FINDS_SUBCLASSES)
        elif variable.kind is Kind.MODULE:
            self.add_whole([variable] if is_whole else (), cause)
        else:
            self.add([variable], cause)

    def _use_name(self, name: str, cause: Cause, *, of_members: bool = True) -> None:
        """Scripts with no imports share one scope, so a name that is not bound may be theirs."""
        shared = (v for v in self._top_level.get(name, ()) if self._is_global(v))
        self.add(shared, cause)
        if not of_members or name in self._member_names or (name in EVERYDAY and not self._lenient):
            return
        self._member_names[name] = cause
        self.add(self._waiting.pop(name, ()), cause)

    def _is_global(self, variable: Symbol) -> bool:
        facts = self._flow.modules.facts(variable.file)
        return not (facts.exports or facts.imports or facts.module.bases)
