"""The top layer of the points-to analysis: it evaluates all steps until a fixed point.

The analysis ignores the order of statements and merges all callers of a function, so it may see a
call that cannot happen.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import attrgetter
from typing import Any

from ...rules.frameworks.catalogue import KNOWN
from ..extract.facts import (
    NOTHING,
    Action,
    CallExpr,
    Compound,
    Constant,
    Definition,
    Expression,
    FileFacts,
    FlowStep,
    Form,
    Imported,
    Index,
    Kind,
    Member,
    Name,
    Selected,
    Symbol,
    Trait,
    Typed,
    last_name,
)
from ..extract.files import module_system
from .access import MUTATORS, SIDE_EFFECTS, AccessRules, UnresolvedCalls
from .calls import targets_of
from .modules import Modules
from .points_to_sets import CLASS, FUNCTION, INSTANCE, MODULE, OBJECT, Values, distinct, holder_of
from .selectors import Selectors

_OPAQUE = frozenset({Form.COMPARISON, Form.TEXT, Form.MARKUP})
_OPERATIONS = {
    Form.ARITHMETIC: ("__add__", "__or__", "__sub__"),
    Form.COMPARISON: ("__contains__",),
    Form.SPREAD: ("__iter__", "__next__", "__aiter__", "__anext__"),
}
_SETS = attrgetter("sets")
_SUBSTITUTES = ("useClass", "useExisting", "useFactory")
_INVOKES = ("apply", "call")
_CALLABLE = frozenset({Kind.FUNCTION, Kind.CLASS, Kind.MODULE, Kind.VARIABLE})


class PointsTo(AccessRules):
    def __init__(
        self, modules: Modules, files: Sequence[FileFacts], entries: Iterable[FlowStep] = ()
    ) -> None:
        super().__init__(modules)
        self.callees: dict[CallExpr, Values] = {}
        self.mutating_calls: dict[CallExpr, FlowStep] = {}
        """The calls that may change their receiver, an argument or state outside the program."""
        self.escapes: dict[FlowStep, dict[Symbol, None]] = defaultdict(dict)
        """The values that each step passes to external code, which may call their methods."""
        self._files = files
        self._selectors = Selectors(entry for facts in files for entry in facts.selectors)
        for facts in files:
            self._seed(facts.symbols)
        # Declarations go first, so that most other steps run only once.
        steps = [step for facts in files for step in facts.steps]
        self._run((*sorted(steps, key=_priority), *entries))

    def resolve_unknown_calls(self) -> None:
        """The second pass, needed for a complete call graph.

        After the first fixed point, a callee with no value is either external or a method of an
        unknown receiver, which is resolved by its name.
        """
        self._calls_are_known = True
        self._run(list(self._deferred))
        self._index_methods(symbol for facts in self._files for symbol in facts.symbols)
        # Only an unresolved member that matches a few methods by name can yield new values.
        unknown = dict.fromkeys(
            use for name in self._by_name for use in self._unknown.get(name, ())
        )
        for step, member, called in unknown:
            self.step = step
            if member not in self.places and self._same_named_members(member, called):
                self.schedule((self.step,))
        self._run(())
        for key in self.unresolved_calls:
            self._note_methods(key)
        self._untrack_results()
        self._link_implementations()

    def overrides(self) -> Iterator[tuple[Symbol, Symbol]]:
        """Each base method with its override, for instances that are no longer tracked.

        Such an instance may arrive where only its base class is known.
        """
        untracked = (*(instance for _, instance in self._untracked), *self._untracked_receivers)
        for made in dict.fromkeys(map(holder_of, untracked)):
            for base in self.ancestry(made)[1:]:
                for name, member in made.members.items():
                    inherited = base.members[name].defines if name in base.members else None
                    if inherited and member.defines and Trait.CONSTRUCTOR not in inherited.traits:
                        yield inherited, member.defines

    def _untrack_results(self) -> None:
        for f in list(self._unfollowed):
            self.step = FlowStep(Action.RETURN, None, NOTHING, f, f, f.file, f.start)
            # A module or a class is what the loader of a lazy route returns.
            defaults = [m for v in f.holds if v.kind is MODULE for m in self.members(v, "default")]
            loaded = [value for default in defaults for value in self.held(default)]
            self.untrack([*loaded, *(v for v in f.holds if v.kind in (INSTANCE, CLASS))])

    def _link_implementations(self) -> None:
        """Link each call of a protocol's method to every method of that name."""
        classes = (s for facts in self._files for s in facts.symbols if Trait.PROTOCOL in s.traits)
        declared = {member.defines for made in classes for member in made.members.values()}
        links = self.links if declared else ()
        found = [(s, at, t) for s, at, linked in links for t in targets_of(linked) if t in declared]
        for step, at, target in found:
            for holder, member in self._holders(target.name, True, module_system(target.file)):
                if member.defines and holder.kind is INSTANCE:
                    self.links[step, at, member.defines] = None

    def _seed(self, symbols: Iterable[Symbol]) -> None:
        for symbol in symbols:
            if symbol.receiver:
                holder = symbol.parent if symbol.kind is FUNCTION and symbol.parent else symbol
                own = holder if symbol.receiver.name == "cls" else holder.instance or holder
                self.put(symbol.receiver, (own,))

    def _run(self, steps: Iterable[FlowStep]) -> None:
        self.schedule(steps)
        for step in self.scheduled():
            value = step.value
            values = () if value is NOTHING else _EVALUATORS[type(value)](self, value)
            if step.target is not None:
                self._assign(step.target, values)
            elif values and step.action is Action.RETURN:
                self.put(step.scope, values)

    def _value(self, expression: Expression) -> Values:
        return _EVALUATORS[type(expression)](self, expression)

    def _call(self, call: CallExpr) -> Values:
        callee, at = call.callee, call.at
        if type(callee) is Member:
            receivers = _EVALUATORS[type(callee.owner)](self, callee.owner)
            callees = self._member(callee, receivers, called=True)
        else:
            receivers, callees = (), self._value(callee)
        given: list[Values] = []
        passed: list[Symbol] = []
        for argument in call.arguments:
            values = () if argument is NOTHING else _EVALUATORS[type(argument)](self, argument)
            given.append(values)
            passed += values
        keywords = []
        for name, argument in call.keywords:
            keywords.append((name, values := self._value(argument)))
            passed += values
        if getattr(callee, "name", "") in SIDE_EFFECTS or (callees and any(map(_SETS, callees))):
            self.mutating_calls[call] = self.step
        if not (callees or receivers or passed):
            return ()
        results: list[Symbol] = []
        inside = False
        for value in callees:
            results += self.call(value, given, keywords, at)
            inside = inside or value.kind in _CALLABLE
        if not inside:
            return distinct([*results, *self._outside(call, [*receivers, *callees], passed)])
        self.callees[call] = callees
        for value in passed:
            if value.kind is FUNCTION:
                self.link(value, at)
        if results and _decorates(call):
            self.pass_outside([value for value in results if value.kind is FUNCTION], at)
        if type(callee) is Selected:
            return [
                holder.instance for view in callees if (holder := view.parent) and holder.instance
            ]
        return distinct(results)

    def _outside(self, call: CallExpr, receivers: Values, passed: Values) -> Values:
        """Model an external call. It may return its inputs, or what its callbacks return."""
        if not receivers and not passed:
            return ()
        name, at = last_name(call.callee), call.at
        if not self._is_imported(call.callee) and not self._is_outside():
            return ()
        if name in KNOWN.wrappers:
            return passed
        if name in KNOWN.injectors:
            return self._inject(passed, at)
        if name in MUTATORS or _decorates(call):
            self._fill(call.callee, passed)
        data = [*receivers, *(v for v in passed if v.kind is not FUNCTION)]
        functions = [v for v in receivers if v.kind is FUNCTION and name in _INVOKES]
        kept = [v for v in passed if v.kind is FUNCTION] if name in MUTATORS else passed
        results = self.pass_outside([*functions, *kept], at, data)
        if name not in KNOWN.scalars and name not in MUTATORS:
            self.escapes[self.step].update(dict.fromkeys(passed))
        return () if name in KNOWN.scalars else (*receivers, *passed, *results)

    def _inject(self, tokens: Values, at: int) -> Values:
        """Model dependency injection: a token yields its class, its factory or a substitute."""
        options = (token for token in tokens if token.kind is OBJECT)
        places = [place for option in options for place in self.members(option, "factory")]
        places += [token.instance for token in tokens if token.instance]
        makers = [*tokens, *(maker for place in places for maker in self.read(place))]
        made = (self.call(value, (), (), at) for value in makers if value.kind is CLASS)
        return [
            *(value for values in made for value in values),
            *self.pass_outside([v for v in makers if v.kind is FUNCTION], at),
        ]

    def _provide(self, provider: Symbol) -> None:
        """Record Angular's `{provide, useClass}` substitutes on the token's instance symbol."""
        places = (provider.members[key] for key in _SUBSTITUTES if key in provider.members)
        substitutes = [value for place in places for value in self.read(place)]
        for token in self.read(provider.members["provide"]):
            if token.instance:
                self.put(token.instance, substitutes)

    def _definition(self, definition: Definition) -> Values:
        symbol = definition.symbol
        if symbol.kind is not OBJECT:
            return (symbol,)
        # Ignore objects of plain data: they are common, and nothing in them can be called.
        matters = len(symbol.members) > len(definition.parts)
        for name, part in definition.parts:
            if values := self._value(part):
                self.put(symbol.members.get(name) or symbol.bases or symbol, values)
                matters = True
        if "provide" in symbol.members:
            self._provide(symbol)
        return (symbol,) if matters or any(m.defines for m in symbol.members.values()) else ()

    def _typed(self, typed: Typed) -> Values:
        uses = self.links, self.unresolved_calls  # An annotation is not a use.
        self.links, self.unresolved_calls = {}, defaultdict(UnresolvedCalls)
        named = self._value(typed.annotation)
        self.links, self.unresolved_calls = uses
        classes = [holder_of(value) for value in named if holder_of(value).kind is CLASS]
        if typed.injected:
            return self._inject(classes, self.step.at)
        return [made.instance for made in classes if made.instance]

    def _compound(self, compound: Compound) -> Values:
        form = compound.form
        values: list[Symbol] = []
        for part in compound.parts:
            if part is not NOTHING:
                values += _EVALUATORS[type(part)](self, part)
        if not values:
            return values
        if wanted := _OPERATIONS.get(form):
            values += self.call_special_methods(distinct(values), self.step.at, wanted)
        elif form is Form.MARKUP:
            self.pass_outside([v for v in values if v.kind is FUNCTION], self.step.at)
        return () if form in _OPAQUE else distinct(values)

    def _selected(self, selected: Selected) -> Values:
        return self._selectors.views(selected)

    def _constant(self, _: Constant) -> Values:
        return ()


def _priority(step: FlowStep) -> int:
    scope = step.scope
    if scope.kind is not FUNCTION:
        return 0
    return 1 if scope.traits and Trait.CONSTRUCTOR in scope.traits else 2


def _decorates(call: CallExpr) -> bool:
    first = call.arguments[0] if call.arguments else None
    return type(first) is Definition and Trait.DECORATED in first.symbol.traits


_EVALUATORS: dict[type, Callable[[PointsTo, Any], Values]] = {
    CallExpr: PointsTo._call,
    Compound: PointsTo._compound,
    Constant: PointsTo._constant,
    Definition: PointsTo._definition,
    Imported: PointsTo._imported,
    Index: PointsTo._index,
    Member: PointsTo._member,
    Name: PointsTo._name,
    Selected: PointsTo._selected,
    Typed: PointsTo._typed,
}
