"""The base class of the extractors, which tracks lexical scopes and collects a file's facts."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from sys import intern

from tree_sitter import Node

from ...core.source import Source
from ...rules.frameworks.catalogue import KNOWN
from .facts import (
    Action,
    BranchGuard,
    CallExpr,
    Compound,
    Constant,
    Definition,
    Expression,
    FileFacts,
    FlowStep,
    Form,
    Imported,
    Kind,
    Member,
    Name,
    Symbol,
    Trait,
    last_name,
)


@dataclass(eq=False, slots=True)
class LexicalScope:
    symbol: Symbol
    outer: "LexicalScope | None"
    names: dict[str, Symbol] = field(default_factory=dict)


class FactsBuilder:
    """Each emitted step records the current `function`, `owner`, `guard` and `loop`."""

    def __init__(self, source: Source) -> None:
        self.file = source.path
        self.data = source.data
        self.module = Symbol("", Kind.MODULE, self.file, 0, len(self.data), None)
        self.facts = FileFacts(self.module)
        self.scope = self.top = LexicalScope(self.module, None, self.module.members)
        self.function = self.owner = self.module
        self.guard: BranchGuard | None = None
        self.loop: int | None = None
        self.outer_names: dict[Symbol, set[str]] = {}
        """The names that each function declares `nonlocal`."""
        self._unbound: list[tuple[Name, LexicalScope]] = []

    def text(self, node: Node | None) -> str:
        """The node's text, interned because names are compared very often."""
        return "" if node is None else intern(self.data[node.start_byte : node.end_byte].decode())

    def name(self, node: Node) -> Name:
        """Like `named`, for an identifier node. It avoids two calls on the hottest path."""
        at = node.start_byte
        name = Name(intern(self.data[at : node.end_byte].decode()), at)
        self._unbound.append((name, self.scope))
        return name

    def named(self, text: str, at: int) -> Name:
        """A use of a name. It is bound in `finish`, since a declaration may come later."""
        name = Name(text, at)
        self._unbound.append((name, self.scope))
        return name

    def dotted(self, path: str, at: int) -> Expression:
        """A use of a name such as `a.b.c` that has no syntax node of its own."""
        first, *rest = path.split(".")
        found: Expression = self.named(first, at)
        for name in rest:
            found = Member(found, name, at)
        return found

    def declare(self, name: str, at: int, scope: LexicalScope | None = None) -> Symbol:
        scope = scope or self.scope
        if name not in scope.names:
            kind = Kind.FIELD if scope.symbol.kind is Kind.CLASS else Kind.VARIABLE
            scope.names[name] = Symbol(name, kind, self.file, at, at, scope.symbol)
        return scope.names[name]

    def member(self, owner: Symbol, name: str, at: int) -> Symbol:
        if name not in owner.members:
            owner.members[name] = Symbol(name, Kind.FIELD, self.file, at, at, owner)
        return owner.members[name]

    def hidden(self, parent: Symbol, at: int, kind: Kind = Kind.VARIABLE) -> Symbol:
        """A synthetic symbol, such as a temporary, that has no name in the source."""
        return Symbol("", kind, self.file, at, at, parent)

    def define(self, name: str, kind: Kind, start: int, end: int) -> Symbol:
        traits = () if name else (Trait.ANONYMOUS,)
        symbol = Symbol(name, kind, self.file, start, end, self.scope.symbol, traits)
        if kind is Kind.CLASS:
            symbol.instance = self.hidden(symbol, start, Kind.INSTANCE)
        self.facts.symbols.append(symbol)
        return symbol

    def bind(self, variable: Symbol, defined: Symbol) -> None:
        """Make a variable or field hold a function or class."""
        if variable.defines:
            self.emit(Action.DECLARE, reference(variable), Definition(defined), defined.start)
        else:
            variable.defines = defined

    def inherit(self, derived: Symbol, base: Expression, at: int) -> None:
        """Record that `base` is a base class of `derived`, or is spread into it."""
        derived.bases = derived.bases or self.hidden(derived, at)
        self.emit(Action.DECLARE, reference(derived.bases), base, at)

    def decorate(self, defined: Symbol, decorators: Iterable[Expression], at: int) -> None:
        """Emit a call of each decorator, which runs when the decorated definition is used."""
        for decorator in decorators:
            if last_name(decorator) in KNOWN.inert_decorators:
                continue
            defined.traits += (Trait.DECORATED,)
            with self.owned_by(defined):
                self.emit(Action.TEST, None, CallExpr(decorator, [Definition(defined)], at), at)

    def imported(self, module: str, name: str | None, at: int) -> Imported:
        found = Imported(module, name, self.file, at)
        self.facts.imports.append(found)
        return found

    def emit(
        self, action: Action, target: Expression | None, value: Expression, at: int
    ) -> FlowStep:
        step = FlowStep(
            action, target, value, self.function, self.owner, self.file, at, self.guard, self.loop
        )
        self.facts.steps.append(step)
        return step

    def each(self, nodes: Sequence[Node], read: Callable[[Node], object]) -> None:
        """Extract a block. A top-level statement that is nested too deeply becomes a gap."""
        guard = self.guard
        for node in nodes:
            if self.scope is self.top:
                self._read_or_skip(node, partial(read, node))
            else:
                read(node)
        self.guard = guard

    @contextmanager
    def owned_by(self, owner: Symbol) -> Iterator[None]:
        """Attribute the steps that are emitted meanwhile to `owner`."""
        outer, self.owner = self.owner, owner
        yield
        self.owner = outer

    @contextmanager
    def inside(self, function: Symbol, outer: LexicalScope) -> Iterator[None]:
        """Emit steps into the body of `function`, whose enclosing scope is `outer`."""
        saved = self.scope, self.function, self.owner, self.guard, self.loop
        self.scope, self.guard, self.loop = LexicalScope(function, outer), None, None
        self.function = self.owner = function
        yield
        self.scope, self.function, self.owner, self.guard, self.loop = saved

    def finish(self) -> FileFacts:
        """Bind each name to its declaration, and return the facts."""
        for name, start in self._unbound:
            scope: LexicalScope | None = start
            while scope is not None and name.name not in scope.names:
                scope = scope.outer
            if scope is not None:
                name.symbol = scope.names[name.name]
        return self.facts

    def _read_or_skip(self, node: Node, read: Callable[[], object]) -> None:
        saved = self.scope, self.function, self.owner, self.guard, self.loop, self.file, self.data
        try:
            read()
        except RecursionError:
            self.scope, self.function, self.owner, self.guard, self.loop = saved[:5]
            self.file, self.data = saved[5:]
            self.facts.gaps.append((self.file, node.start_byte, node.end_byte))


def ends(node: Node) -> tuple[Node, Node]:
    """The first and last named children. This is faster than `named_children`."""
    return node.named_child(0) or node, node.named_child(node.named_child_count - 1) or node


def reference(symbol: Symbol) -> Name:
    return Name(symbol.name, symbol.start, symbol)


def name_pattern(name: Expression) -> str:
    """The constant prefix of a name that is computed at run time, with `*` for the rest."""
    if isinstance(name, Constant) and name.text:
        return name.text
    while isinstance(name, Compound) and name.form in (Form.TEXT, Form.ARITHMETIC) and name.parts:
        name = name.parts[0]
    return f"{name.text if isinstance(name, Constant) else ''}*"
