"""Running every step on sets of values until nothing changes.

It is blind to order and to the caller, so it errs toward seeing a call that cannot happen.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from ...core.facts import (
    Action,
    Call,
    Compound,
    Constant,
    Definition,
    Expression,
    FileFacts,
    Form,
    Imported,
    Index,
    Kind,
    Member,
    Name,
    Selected,
    Step,
    Symbol,
    Trait,
    Typed,
    last_name,
)
from ...rules.frameworks.catalogue import KNOWN
from .calls import Calls
from .modules import Modules
from .selectors import Selectors
from .store import RECEIVERS, Values, distinct, holder_of

CHANGES = KNOWN.adds | KNOWN.removes | KNOWN.replaces
_CHANGING = CHANGES | KNOWN.effects | KNOWN.changes_argument
_BUILT_IN = _CHANGING | KNOWN.common | KNOWN.looks_up | KNOWN.scalars
_OPAQUE = (Form.COMPARISON, Form.TEXT, Form.MARKUP)
_OPERATIONS = {
    Form.ARITHMETIC: ("__add__", "__or__", "__sub__"),
    Form.COMPARISON: ("__contains__",),
    Form.SPREAD: ("__iter__", "__next__", "__aiter__", "__anext__"),
}
_MOST_NAMESAKES = 3
"""More methods of one name than this are all reachable, but no values flow to or from them."""
_INVOKES = ("apply", "call")
_CALLABLE = (Kind.FUNCTION, Kind.CLASS, Kind.MODULE, Kind.VARIABLE)


class Flow(Calls):
    def __init__(
        self, modules: Modules, files: Sequence[FileFacts], entries: Iterable[Step] = ()
    ) -> None:
        super().__init__(modules)
        self.callees: dict[Call, Values] = {}
        self.places: dict[Member, Values] = {}
        self.computed: set[tuple[Step, int]] = set()
        """Each access by a computed name."""
        self.changes: dict[Call, Step] = {}
        """The calls that may change their receiver, their argument or what lies outside."""
        self._selectors = Selectors(entry for facts in files for entry in facts.selectors)
        self._by_name: dict[str, list[Symbol]] = defaultdict(list)
        self._unanswered: dict[Step, None] = {}
        self._unknown: dict[str, list[Step]] = defaultdict(list)
        self._calls_are_known = False
        for facts in files:
            self._seed(facts.symbols)
        # Declarations go first, so that most other steps run only once.
        steps = [step for facts in files for step in facts.steps]
        self._run((*sorted(steps, key=_urgency), *entries))
        # Only now does "nothing is known of it" mean that it lies outside.
        self._calls_are_known = True
        self._run(list(self._unanswered))
        self._index_methods(symbol for facts in files for symbol in facts.symbols)
        self._run(dict.fromkeys(s for name in self._by_name for s in self._unknown.get(name, ())))

    def variable(self, name: Name, file: str) -> Symbol | None:
        symbol = name.symbol or self.modules.free_name(file, name.name)
        return self.modules.origin(symbol) if symbol and symbol.imports else symbol

    def _seed(self, symbols: Iterable[Symbol]) -> None:
        for symbol in symbols:
            if symbol.receiver:
                holder = symbol.parent if symbol.kind is Kind.FUNCTION and symbol.parent else symbol
                own = holder if symbol.receiver.name == "cls" else holder.instance or holder
                self.put(symbol.receiver, (own,))

    def _index_methods(self, symbols: Iterable[Symbol]) -> None:
        for symbol in symbols:
            for name, member in symbol.members.items():
                special = name in _BUILT_IN or name.endswith("__")
                if not special and any(v.kind is Kind.FUNCTION for v in self.held(member)):
                    self._by_name[name].append(member)

    def _run(self, steps: Iterable[Step]) -> None:
        self.schedule(steps)
        while self.take():
            step = self.step
            values = self._value(step.value)
            if step.target is not None:
                self._assign(step.target, values)
            elif step.action is Action.RETURN:
                self.put(step.scope, values)

    def _value(self, expression: Expression) -> Values:
        return _EVALUATORS[type(expression)](self, expression)

    def _assign(self, target: Expression, values: Values) -> None:
        if isinstance(target, Name):
            if variable := self.variable(target, self.step.file):
                self.put(variable, values)
        elif isinstance(target, Member):
            for method in self._member(target):
                if Trait.SETTER in method.traits:
                    self.call(method, [values], (), target.at)
            if target not in self.places and values and self._is_outside():
                self.release([v for v in values if v.kind is Kind.FUNCTION], target.at)
            self._fill(target, values)
        elif isinstance(target, Index):
            self._value(target.key)
            special = "__delitem__" if self.step.action is Action.DELETE else "__setitem__"
            self.operate(self._value(target.owner), target.at, (special,))
            self._fill(target, values)

    def _fill(self, container: Expression, values: Values) -> None:
        """Put values in the nearest variable or field that an evaluated expression is part of."""
        while values:
            if isinstance(container, Name):
                variable = self.variable(container, self.step.file)
                if variable and not variable.imports and variable.name not in RECEIVERS:
                    self.put(variable, values)
            elif isinstance(container, Member) and container in self.places:
                for place in self.places[container]:
                    self.put(place, () if place.defines else values)
            elif isinstance(container, Member | Index | Call):
                container = container.callee if isinstance(container, Call) else container.owner
                continue
            return

    def _name(self, name: Name) -> Values:
        variable = name.symbol
        if variable is None or variable.imports:
            variable = self.variable(name, self.step.file)
        return self._use(variable, name.at) if variable else ()

    def _use(self, place: Symbol, at: int) -> Values:
        if place.kind is Kind.MODULE or place.sets:
            self.read(place)
            return (place,)
        if place.imports:
            return self._imported(place.imports)
        if place.defines:
            if place.defines.kind is Kind.CLASS:
                self.link(place.defines, at)
        elif (parent := place.parent) and parent.kind in (Kind.MODULE, Kind.CLASS) and place.name:
            self.link(place, at)
        return self.read(place)

    def _imported(self, imported: Imported) -> Values:
        targets = self.modules.targets(imported)
        if not targets and imported.name:  # CommonJS exports are only known by now.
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
        found = [(owner, place) for owner in owners for place in self.members(owner, member.name)]
        if not found:
            if member.name == "default":
                return [owner for owner in owners if owner.kind is Kind.MODULE]
            found = self._namesakes(member, called)
        if found:
            self.places[member] = distinct([place for _, place in found])
            if member.name[-1:] == "*":
                self.computed.add((self.step, member.at))
        values: list[Symbol] = []
        for owner, place in found:
            for value in self._use(place, member.at):
                if value.receiver and value.kind is Kind.FUNCTION:
                    self.put(value.receiver, (owner,))
                getter = Trait.GETTER in value.traits
                values += self.call(value, (), (), member.at) if getter else (value,)
        if member.name == "__enter__":
            self.operate(owners, member.at, ("__exit__", "__aenter__", "__aexit__"))
        # A box, such as a React ref, is not told apart from what is in it.
        return (
            owners if not found and not called and member.name in KNOWN.boxes else distinct(values)
        )

    def _namesakes(self, member: Member, called: bool) -> list[tuple[Symbol, Symbol]]:
        """A method of an unknown receiver may be any of that name."""
        if not self._by_name:
            self._unknown[member.name].append(self.step)
        if member.name not in self._by_name or self._is_imported(member):
            return []
        found = [
            (holder.instance or holder, place)
            for place in self._by_name[member.name]
            if (holder := place.parent) and (called or holder.kind is Kind.OBJECT)
        ]
        if len(found) <= _MOST_NAMESAKES:
            return found
        for _, place in found:
            for method in self.held(place):
                self.link(method, member.at)
        return []

    def _is_outside(self) -> bool:
        if not self._calls_are_known:
            self._unanswered[self.step] = None
        return self._calls_are_known

    def _index(self, index: Index) -> Values:
        owners = self._value(index.owner)
        self._value(index.key)
        values = [*owners, *self.operate(owners, index.at, ("__getitem__",))]
        for owner in owners:
            if owner.kind in (Kind.OBJECT, Kind.MODULE):
                places = self.members(owner, "*")
                self.computed.add((self.step, index.at))
                values += [value for place in places for value in self._use(place, index.at)]
        return distinct(values)

    def _call(self, call: Call) -> Values:
        callee, at = call.callee, call.at
        receivers = self._value(callee.owner) if isinstance(callee, Member) else ()
        if isinstance(callee, Member):
            callees = self._member(callee, receivers, called=True)
        else:
            callees = self._value(callee)
        given = [self._value(argument) for argument in call.arguments]
        keywords = [(name, self._value(value)) for name, value in call.keywords]
        passed = [value for values in given for value in values]
        passed += [value for _, values in keywords for value in values]
        if last_name(callee) in _CHANGING or any(value.sets for value in callees):
            self.changes[call] = self.step
        if not any(value.kind in _CALLABLE for value in callees):
            special = [r for value in callees for r in self.call(value, given, keywords, at)]
            return distinct([*special, *self._outside(call, [*receivers, *callees], passed)])
        self.callees[call] = callees = list(dict.fromkeys(callees))
        results = [result for value in callees for result in self.call(value, given, keywords, at)]
        for value in passed:
            if value.kind is Kind.FUNCTION:
                self.link(value, at)
        if _decorates(call):
            self.release([value for value in results if value.kind is Kind.FUNCTION], at)
        if isinstance(callee, Selected):
            return [
                holder.instance for view in callees if (holder := view.parent) and holder.instance
            ]
        return distinct(results)

    def _outside(self, call: Call, receivers: Values, passed: Values) -> Values:
        """Its result may be anything that it was given, or that its callbacks return."""
        if not receivers and not passed:
            return ()
        name, at = last_name(call.callee), call.at
        if not self._is_imported(call.callee) and not self._is_outside():
            return ()
        if name in KNOWN.wrappers:
            return passed
        if name in KNOWN.injectors:
            made = (self.call(value, (), (), at) for value in passed if value.kind is Kind.CLASS)
            return [
                *(value for values in made for value in values),
                *self.release([v for v in passed if v.kind is Kind.FUNCTION], at),
            ]
        if name in CHANGES or _decorates(call):
            self._fill(call.callee, passed)
        data = [*receivers, *(v for v in passed if v.kind is not Kind.FUNCTION)]
        functions = [v for v in receivers if v.kind is Kind.FUNCTION and name in _INVOKES]
        kept = [v for v in passed if v.kind is Kind.FUNCTION] if name in CHANGES else passed
        results = self.release([*functions, *kept], at, data)
        return () if name in KNOWN.scalars else (*receivers, *passed, *results)

    def _is_imported(self, callee: Expression) -> bool:
        """Whether a callee plainly comes from outside the project."""
        while isinstance(callee, Member):
            callee = callee.owner
        if not isinstance(callee, Name):
            return isinstance(callee, Constant | Selected)
        variable = self.variable(callee, self.step.file)
        return variable is None or bool(
            variable.imports and not self.modules.paths(variable.imports)
        )

    def _definition(self, definition: Definition) -> Values:
        symbol = definition.symbol
        if symbol.kind is not Kind.OBJECT:
            return (symbol,)
        # Plain data is no value: there is much of it, and nothing in it can be called.
        matters = len(symbol.members) > len(definition.parts)
        for name, part in definition.parts:
            if values := self._value(part):
                self.put(symbol.members.get(name) or symbol.bases or symbol, values)
                matters = True
        return (symbol,) if matters or any(m.defines for m in symbol.members.values()) else ()

    def _typed(self, typed: Typed) -> Values:
        links, self.links = self.links, {}  # Naming a type is no use of it.
        named = self._value(typed.annotation)
        self.links = links
        classes = [holder_of(value) for value in named if holder_of(value).kind is Kind.CLASS]
        for made in classes if typed.injected else ():
            self.construct(made, (), (), self.step.at)
        return [made.instance for made in classes if made.instance]

    def _compound(self, compound: Compound) -> Values:
        form = compound.form
        values = [value for part in compound.parts for value in self._value(part)]
        if not values:
            return values
        if form in _OPERATIONS:
            values += self.operate(values, self.step.at, _OPERATIONS[form])
        elif form is Form.MARKUP:
            self.release([v for v in values if v.kind is Kind.FUNCTION], self.step.at)
        return () if form in _OPAQUE else list(dict.fromkeys(values))

    def _selected(self, selected: Selected) -> Values:
        return self._selectors.views(selected)

    def _constant(self, _: Constant) -> Values:
        return ()


def _urgency(step: Step) -> tuple[bool, bool]:
    local = step.scope.kind is Kind.FUNCTION
    return local, local and Trait.CONSTRUCTOR not in step.scope.traits


def _decorates(call: Call) -> bool:
    first = call.arguments[0] if call.arguments else None
    return isinstance(first, Definition) and Trait.DECORATED in first.symbol.traits


_EVALUATORS: dict[type, Callable[[Flow, Any], Values]] = {
    Call: Flow._call,
    Compound: Flow._compound,
    Constant: Flow._constant,
    Definition: Flow._definition,
    Imported: Flow._imported,
    Index: Flow._index,
    Member: Flow._member,
    Name: Flow._name,
    Selected: Flow._selected,
    Typed: Flow._typed,
}
