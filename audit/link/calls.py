"""The second layer of the points-to analysis: calls, and values that escape to external code."""

from collections.abc import Callable, Sequence

from msgspec import Struct

from ...rules.frameworks.catalogue import KNOWN
from ..extract.facts import FlowStep, Symbol, Trait
from .modules import Modules
from .points_to_sets import CLASS, FUNCTION, INSTANCE, MODULE, OBJECT, PointsToSets, Values

Keywords = Sequence[tuple[str, Values]]

_CONSTRUCTORS = ("__init__", "__post_init__", "constructor")
_NOT_OPERATORS = (*_CONSTRUCTORS, "__new__")


class MethodGroup(Struct, eq=False):
    """Methods that are linked together, as all the operators of a class are.

    A link to each, from each place, would outnumber all other links in a library of numbers.
    """

    methods: Sequence[Symbol]


Link = tuple[FlowStep, int, Symbol | MethodGroup]


class CallRules(PointsToSets):
    def __init__(self, modules: Modules) -> None:
        super().__init__(modules)
        self.links: dict[Link, None] = {}
        """Each step and offset that calls a function, or uses a class, field or module variable."""
        self._unfollowed: dict[Symbol, None] = {}
        """The functions that may be called at places where their results are not tracked."""
        self._groups: dict[tuple[Symbol, object], tuple[Values, MethodGroup]] = {}
        self._specials: dict[tuple[Symbol, object], tuple[Values, list[str]]] = {}

    def link(self, target: Symbol, at: int) -> None:
        self.links[self.step, at, target] = None

    def link_methods(
        self, instance: Symbol, pattern: str, is_wanted: Callable[[Symbol], bool], at: int
    ) -> None:
        """Link the wanted ones of the methods whose names match a pattern."""
        members = self.members(instance, pattern)
        known = self._groups.get((instance, is_wanted))
        if known is None or known[0] is not members:  # It has gained an ancestor.
            group = MethodGroup([m.defines for m in members if m.defines and is_wanted(m.defines)])
            known = self._groups[instance, is_wanted] = members, group
        if known[1].methods:
            self.links[self.step, at, known[1]] = None

    def untrack(self, values: Values) -> None:
        """Assume that the current step calls any function that can no longer be followed."""
        for value in values:
            if value.kind is FUNCTION:
                self.link(value, self.step.at)
                self._unfollowed[value] = None
            elif value.kind is OBJECT:
                self.untrack([v for v in self._contents(value) if v.kind is not OBJECT])
            elif value.kind is CLASS:
                for name in (*_CONSTRUCTORS, "<view>"):
                    self.untrack([m.defines for m in self.members(value, name) if m.defines])

    def call(self, value: Symbol, given: Sequence[Values], keywords: Keywords, at: int) -> Values:
        """Bind the arguments to a callee's parameters, and return what it may return."""
        kind = value.kind
        if kind is FUNCTION:
            self.links[self.step, at, value] = None
            if keywords or any(given):
                self._bind(value, given, keywords)
            return self.read(value)
        if kind is CLASS:
            return self.construct(value, given, keywords, at)
        if kind is INSTANCE:
            return self.call_method(value, "__call__", given, at)
        if kind is MODULE and value.bases:
            whole = [v for v in self.read(value.bases) if v.kind is not MODULE]
            return [result for v in whole for result in self.call(v, given, keywords, at)]
        if value.sets:
            self.put(value.sets, [v for values in given for v in values])
        return ()

    def call_method(self, value: Symbol, name: str, given: Sequence[Values], at: int) -> Values:
        methods = self.methods(value, name)
        return [result for method in methods for result in self.call(method, given, (), at)]

    def methods(self, value: Symbol, name: str) -> list[Symbol]:
        found = []
        for member in self.members(value, name):
            for method in self.read(member):
                if method.kind is FUNCTION:
                    found.append(method)
        for method in found:
            if method.receiver:
                self.put(method.receiver, (value,))
        return found

    def construct(
        self, made: Symbol, given: Sequence[Values], keywords: Keywords, at: int
    ) -> Values:
        """Call a class. One without a constructor has its fields set, like a dataclass."""
        self.link(made, at)
        instance = made.instance or made
        constructors = [m for name in _CONSTRUCTORS for m in self.methods(instance, name)]
        for constructor in constructors:
            self.call(constructor, given, keywords, at)
        if all(constructor.name == "__post_init__" for constructor in constructors):
            fields = [field for field in made.members.values() if not field.defines]
            for field, values in zip(fields, given, strict=False):
                self.put(field, values)
            for name, values in keywords:
                for field in self.members(made, name):
                    self.put(field, values)
        return (instance,)

    def call_special_methods(self, values: Values, at: int, wanted: tuple[str, ...]) -> Values:
        """Call these special methods of Python instances."""
        results: list[Symbol] = []
        for value in values:
            if value.kind is INSTANCE:
                members, known = self.members(value, "__*"), self._specials.get((value, wanted))
                if known is None or known[0] is not members:
                    names = [member.name for member in members if member.name in wanted]
                    known = self._specials[value, wanted] = members, names
                for name in known[1]:
                    results += self.call_method(value, name, (), at)
        return results

    def pass_outside(self, values: Values, at: int, given: Values = ()) -> list[Symbol]:
        """Model external code, which may call these values with `given` as arguments."""
        results: list[Symbol] = []
        pending = list(dict.fromkeys(values))
        seen, handed = set(pending), len(pending)
        for position, value in enumerate(pending):
            inner: Values = ()
            if value.kind is FUNCTION and position >= handed:
                inner = self.call(value, (), (), at)
            elif value.kind is FUNCTION:
                returned = self.call(value, [given] * len(value.parameters[:2]), (), at)
                results += (inner := returned)
            elif value.kind is CLASS:
                made = self.construct(value, (), (), at)
                results += made if position < handed else ()
                self.call_method(value.instance or value, "<view>", (), at)
                self.call_method(value.instance or value, "__call__", (), at)
            elif value.kind is OBJECT:
                inner = self._contents(value)
            elif value.kind is MODULE:  # As a lazy route or component is loaded.
                inner = [v for m in self.members(value, "default") for v in self.read(m)]
            elif position < handed and value.kind is INSTANCE:
                self.link_methods(value, "__*", _is_operator, at)
            pending += [v for v in inner if v not in seen]
            seen.update(inner)
        return results

    def _contents(self, record: Symbol) -> Values:
        fields = [f for name, f in record.members.items() if name not in KNOWN.inert_keys]
        places = [*fields, record.bases] if record.bases else fields
        return [value for place in places for value in self.read(place)]

    def _bind(self, function: Symbol, given: Sequence[Values], keywords: Keywords) -> None:
        parameters = function.parameters
        if not parameters:
            return
        for position, values in enumerate(given[: len(parameters)]):
            if values:
                self.put(parameters[position], values)
        if len(given) <= len(parameters) and not keywords:
            return
        rest = next((p for p in parameters if Trait.REST in p.traits), None)
        for values in given[len(parameters) :]:
            if rest:
                self.put(rest, values)
        for name, values in keywords:
            if values:
                last = parameters[-1] if rest else None
                if parameter := next((p for p in parameters if p.name == name), last):
                    self.put(parameter, values)


def targets_of(linked: Symbol | MethodGroup) -> Values:
    return linked.methods if isinstance(linked, MethodGroup) else (linked,)


def _is_operator(method: Symbol) -> bool:
    return method.name not in _NOT_OPERATORS
