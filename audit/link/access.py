"""The third layer of the points-to analysis: loads and stores of names, members and elements."""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from operator import itemgetter

from ...rules.frameworks.catalogue import KNOWN
from ..extract.facts import (
    Action,
    CallExpr,
    Constant,
    Expression,
    FlowStep,
    Imported,
    Index,
    Member,
    Name,
    Selected,
    Symbol,
    Trait,
)
from ..extract.files import ModuleSystem, module_system
from .calls import CallRules, targets_of
from .modules import Modules
from .points_to_sets import CLASS, FUNCTION, INSTANCE, MODULE, OBJECT, RECEIVERS, Values, distinct

MUTATORS = KNOWN.adds | KNOWN.removes | KNOWN.replaces
SIDE_EFFECTS = MUTATORS | KNOWN.effects | KNOWN.changes_argument
BUILTIN_METHODS = SIDE_EFFECTS | KNOWN.common | KNOWN.looks_up | KNOWN.scalars
"""Names such as `get` or `append`, which are too common to resolve by name alone."""
_SHARING = frozenset({MODULE, CLASS})
_PLACE = itemgetter(1)
_MAX_SAME_NAMED = 2
"""If more methods share a name, all are reachable, but no values flow to or from them."""


@dataclass
class UnresolvedCalls:
    """Calls of one method name on unknown receivers. Each place may call each method.

    They are kept as two sets, since the pairs would outnumber all other links.
    """

    places: dict[tuple[FlowStep, int], None] = field(default_factory=dict)
    """The fields or variables that each member expression may refer to."""
    methods: dict[Symbol, None] = field(default_factory=dict)


class AccessRules(CallRules):
    def __init__(self, modules: Modules) -> None:
        super().__init__(modules)
        self.places: dict[Member, Values] = {}
        self.computed: set[tuple[FlowStep, int]] = set()
        """Each access by a computed name."""
        self.unresolved_calls: dict[tuple[str, bool, ModuleSystem], UnresolvedCalls] = defaultdict(
            UnresolvedCalls
        )
        self._untracked: dict[tuple[Symbol, Symbol], None] = {}
        self._untracked_modules: dict[Symbol, None] = {}
        self._by_name: dict[str, list[Symbol]] = defaultdict(list)
        self._holders = cache(self._find_holders)
        self._deferred: dict[FlowStep, None] = {}
        self._unknown: dict[str, list[tuple[FlowStep, Member, bool]]] = defaultdict(list)
        self._calls_are_known = False

    @abstractmethod
    def _value(self, expression: Expression) -> Values: ...

    def variable(self, name: Name, file: str) -> Symbol | None:
        """The variable that a name refers to, after following imports."""
        symbol = name.symbol or self.modules.free_name(file, name.name)
        return self.modules.origin(symbol) if symbol and symbol.imports else symbol

    def _index_methods(self, symbols: Iterable[Symbol]) -> None:
        for symbol in symbols:
            for name, member in symbol.members.items():
                special = name in BUILTIN_METHODS or name.endswith("__")
                if not special and any(v.kind is FUNCTION for v in self.held(member)):
                    self._by_name[name].append(member)
        # A program may import all the modules of a folder, and take the same name from each.
        for module in self._untracked_modules:
            for name, member in module.members.items():
                if name not in BUILTIN_METHODS and not member.imports and self.held(member):
                    self._by_name[name].append(member)

    def untrack(self, values: Values) -> None:
        """Also link the members that a search by name would miss, such as getters."""
        super().untrack(values)
        for value in values:
            if value.kind is MODULE:
                self._untracked_modules[value] = None
                for name in filter(BUILTIN_METHODS.__contains__, value.members):
                    if (defined := value.members[name].defines) is not None:
                        self.link(defined, self.step.at)
            elif value.kind is INSTANCE and (self.step.owner, value) not in self._untracked:
                self._untracked[self.step.owner, value] = None
                self.link_methods(value, "*", _is_implicit, self.step.at)

    def _assign(self, target: Expression, values: Values) -> None:
        if type(target) is Name:
            if values and (variable := self.variable(target, self.step.file)):
                self.put(variable, values)
        elif type(target) is Member:
            for method in self._member(target):
                if method.traits and Trait.SETTER in method.traits:
                    self.call(method, [values], (), target.at)
            if values and target not in self.places:
                functions = [v for v in values if v.kind is FUNCTION]
                if functions and self._is_outside():
                    self.pass_outside(functions, target.at)
            self._fill(target, values)
        elif isinstance(target, Index):
            self._value(target.key)
            special = "__delitem__" if self.step.action is Action.DELETE else "__setitem__"
            self.call_special_methods(self._value(target.owner), target.at, (special,))
            self._fill(target, values)

    def _fill(self, container: Expression, values: Values) -> None:
        """Store values in the nearest variable or field that contains an evaluated expression."""
        while values:
            if isinstance(container, Name):
                variable = self.variable(container, self.step.file)
                if variable and not variable.imports and variable.name not in RECEIVERS:
                    self.put(variable, values)
            elif isinstance(container, Member) and container in self.places:
                for place in self.places[container]:
                    self.put(place, () if place.defines else values)
            elif isinstance(container, (Member, Index, CallExpr)):
                container = container.callee if isinstance(container, CallExpr) else container.owner
                continue
            return

    def _name(self, name: Name) -> Values:
        variable = name.symbol
        if variable is None or variable.imports is not None:
            variable = self.variable(name, self.step.file)
        return () if variable is None else self._use(variable, name.at)

    def _use(self, place: Symbol, at: int) -> Values:
        if place.kind is MODULE or place.sets is not None:
            self.read(place)
            return (place,)
        if place.imports is not None:
            return self._imported(place.imports)
        if place.defines is not None:
            if place.defines.kind is CLASS:
                self.link(place.defines, at)
        elif (parent := place.parent) is not None and parent.kind in _SHARING and place.name:
            self.links[self.step, at, place] = None
        return self.read(place)

    def _imported(self, imported: Imported) -> Values:
        targets = self.modules.targets(imported)
        if not targets and imported.name:  # CommonJS exports are found by this analysis.
            modules = [self.modules.facts(path).module for path in self.modules.paths(imported)]
            if imported.name == "default":
                return modules
            targets = [member for m in modules for member in self.members(m, imported.name)]
        origins = [self.modules.origin(target) for target in targets]
        return [
            v for origin in origins if not origin.imports for v in self._use(origin, imported.at)
        ]

    def _member(
        self, member: Member, owners: Values | None = None, *, called: bool = False
    ) -> Values:
        owners = self._value(member.owner) if owners is None else owners
        name = member.name
        found: list[tuple[Symbol, Symbol]] = []
        for owner in owners:
            for place in self.members(owner, name):
                found.append((owner, place))
        if not found and not self._by_name:
            self._unknown[name].append((self.step, member, called))
        elif not found and name in self._by_name:
            found = self._same_named_members(member, called)
        if not found:
            # A wrapper, such as a React ref, is not distinguished from its content, nor a CommonJS
            # module from its default export.
            return owners if name == "default" or (name in KNOWN.boxes and not called) else ()
        self.places[member] = found[0][1:] if len(found) == 1 else distinct([*map(_PLACE, found)])
        if name[-1:] == "*":
            self.computed.add((self.step, member.at))
        values: list[Symbol] = []
        for owner, place in found:
            for value in self._use(place, member.at):
                if value.receiver is not None and value.kind is FUNCTION:
                    self.put(value.receiver, (owner,))
                if value.traits and Trait.GETTER in value.traits:
                    values += self.call(value, (), (), member.at)
                else:
                    values.append(value)
        if name == "__enter__":
            self.call_special_methods(owners, member.at, ("__exit__", "__aenter__", "__aexit__"))
        return values if len(values) < 2 else distinct(values)

    def _same_named_members(self, member: Member, called: bool) -> list[tuple[Symbol, Symbol]]:
        """Resolve a member of an unknown receiver by its name alone."""
        if self._is_imported(member):
            return []
        key = member.name, called, module_system(self.step.file)
        found = self._holders(*key)
        if len(found) <= _MAX_SAME_NAMED:
            return found
        if key not in self.unresolved_calls:
            self._note_methods(key)  # Now, since a field may later saturate and be emptied.
        self.unresolved_calls[key].places[self.step, member.at] = None
        for holder, place in found if self._untracked_modules else ():
            if holder.kind is MODULE:
                self.untrack(self._use(place, member.at))
        return []

    def _note_methods(self, key: tuple[str, bool, ModuleSystem]) -> None:
        places = (place for holder, place in self._holders(*key) if holder.kind is not MODULE)
        methods = dict.fromkeys(method for place in places for method in self.held(place))
        self.unresolved_calls[key].methods.update(methods)
        self._unfollowed.update(methods)

    def all_links(self) -> Iterator[tuple[FlowStep, int, Symbol]]:
        for step, at, linked in self.links:
            yield from ((step, at, target) for target in targets_of(linked))
        for unresolved in self.unresolved_calls.values():
            yield from (
                (step, at, method)
                for step, at in unresolved.places
                for method in unresolved.methods
            )

    def _find_holders(
        self, name: str, called: bool, system: ModuleSystem
    ) -> list[tuple[Symbol, Symbol]]:
        return [
            (holder.instance or holder, place)
            for place in self._by_name.get(name, ())
            if (holder := place.parent) and (called or holder.kind in (OBJECT, MODULE))
            if module_system(place.file) is system
        ]

    def _is_outside(self) -> bool:
        """Whether an unresolved target is external. In the first pass, defer the step instead."""
        if not self._calls_are_known:
            self._deferred[self.step] = None
        return self._calls_are_known

    def _index(self, index: Index) -> Values:
        owners = self._value(index.owner)
        self._value(index.key)
        if not owners:
            return ()
        values = [*owners, *self.call_special_methods(owners, index.at, ("__getitem__",))]
        for owner in owners:
            if owner.kind in (OBJECT, MODULE):
                places = self.members(owner, "*")
                self.computed.add((self.step, index.at))
                values += [value for place in places for value in self._use(place, index.at)]
        return distinct(values)

    def _is_imported(self, callee: Expression) -> bool:
        """Whether a callee is certainly a built-in or comes from outside the project."""
        while type(callee) is Member:
            callee = callee.owner
        if type(callee) is not Name:
            return isinstance(callee, (Constant, Selected))
        variable = self.variable(callee, self.step.file)
        return variable is None or bool(
            variable.imports and not self.modules.paths(variable.imports)
        )


def _is_implicit(method: Symbol) -> bool:
    """Whether a method can run without a call that names it distinctively."""
    special = method.name.endswith("__") and Trait.CONSTRUCTOR not in method.traits
    return special or method.name in BUILTIN_METHODS or Trait.GETTER in method.traits
