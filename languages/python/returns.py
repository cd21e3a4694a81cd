"""What a Python function returns when it does nothing: by its annotation, else by its returns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import libcst as cst

from . import neutral as table

Values = tuple[str, ...]
"""Expressions, the most neutral first. Empty where nothing is known."""

_DEPTH = 6
_LITERALS: dict[type, str] = {
    cst.Comparison: "bool",
    cst.Integer: "int",
    cst.Float: "float",
    cst.FormattedString: "str",
    cst.ConcatenatedString: "str",
    cst.List: "list",
    cst.ListComp: "list",
    cst.Dict: "dict",
    cst.DictComp: "dict",
    cst.Set: "set",
    cst.SetComp: "set",
    cst.GeneratorExp: "Iterator",
}


@dataclass
class FunctionScope:
    """A function, and what its own statements do."""

    node: cst.FunctionDef
    name: str
    outer: "FunctionScope | None"
    in_class: bool
    yields: bool = False
    returns: list[cst.BaseExpression] = field(default_factory=list)
    assigned: dict[str, cst.BaseExpression] = field(default_factory=dict)
    nested: dict[str, "FunctionScope"] = field(default_factory=dict)
    called: set[str] = field(default_factory=set)

    @property
    def decorators(self) -> set[str]:
        return {last_name(each.decorator) for each in self.node.decorators}

    @property
    def parameters(self) -> dict[str, cst.Annotation | None]:
        given = self.node.params
        named = (*given.posonly_params, *given.params, *given.kwonly_params)
        return {parameter.name.value: parameter.annotation for parameter in named}


def scopes_of(module: cst.Module) -> list[FunctionScope]:
    collector = _ScopeCollector()
    module.visit(collector)
    return collector.scopes


def last_name(node: cst.CSTNode | None) -> str:
    """`c` for `a.b.c`, `c(1)` and `c[int]`."""
    match node:
        case cst.Name(name) | cst.Attribute(attr=cst.Name(name)):
            return name
        case cst.Call(inner) | cst.Subscript(inner):
            return last_name(inner)
    return ""


def neutral_values(scope: FunctionScope, depth: int = 0) -> Values:
    if scope.in_class and (fixed := table.METHODS.get(scope.node.name.value)):
        return fixed
    declared = _of_type(scope.node.returns.annotation, scope) if scope.node.returns else ()
    return (declared or _of_any(scope.returns, scope, depth) or table.NOTHING)[:2]


def _of_type(node: cst.BaseExpression, scope: FunctionScope) -> Values:
    name = last_name(node)
    if name in table.SCALARS:
        return table.SCALARS[name]
    match node:
        case cst.BinaryOperation(left=left, right=right) if last_name(right) == "None":
            return (*table.NOTHING, *_of_type(left, scope))
        case cst.Subscript(slice=[cst.SubscriptElement(cst.Index(inner))]) if name == "Optional":
            return (*table.NOTHING, *_of_type(inner, scope))
    alike = [
        key for key, has in scope.parameters.items() if has and has.annotation.deep_equals(node)
    ]
    if name == "Self":
        alike = list(scope.parameters)
    # The returns show how long a tuple is, and a caller may unpack it.
    shaped = _of_any(scope.returns, scope, 0) if name.lower() == "tuple" else ()
    return (*alike[:1], *(shaped or table.TYPES.get(name, ())))


def _of_any(nodes: Iterable[cst.BaseExpression], scope: FunctionScope, depth: int) -> Values:
    """Prefer to return an argument unchanged, since that is the most neutral result."""
    known = [values for node in nodes if (values := _of(node, scope, depth + 1))]
    return min(known, key=lambda values: values[0] not in scope.parameters, default=())


def _of(node: cst.BaseExpression, scope: FunctionScope, depth: int) -> Values:
    if depth > _DEPTH:
        return ()
    match node:
        case cst.Name("True" | "False") | cst.UnaryOperation(cst.Not()):
            return table.TYPES["bool"]
        case cst.Name(name):
            return _of_name(name, scope, depth)
        case cst.SimpleString():
            return table.TYPES["bytes" if "b" in node.prefix else "str"]
        case cst.Tuple(items) if all(isinstance(item, cst.Element) for item in items):
            return _of_tuple(items, scope, depth)
        case cst.Call(args=arguments):
            return _of_call(last_name(node), arguments, scope, depth)
        case cst.Dict([cst.StarredDictElement(cst.Name(name)), *_]) if name in scope.parameters:
            return (name,)
        case cst.IfExp(body=one, orelse=other) | cst.BooleanOperation(left=one, right=other):
            return _of_any((one, other), scope, depth)
        case cst.BinaryOperation(left=one, right=other):
            return _of_any((one, other), scope, depth)
    return table.TYPES.get(_LITERALS.get(type(node), ""), ())


def _of_name(name: str, scope: FunctionScope, depth: int) -> Values:
    if name in scope.parameters:
        return (name,)
    if inner := scope.nested.get(name):
        if wrapped := [key for key in scope.parameters if key in inner.called]:
            return (wrapped[0],)  # A decorator that does nothing gives the function back.
        if inner.node.asynchronous or inner.yields:
            return ()
        signature = "".join(f"{key}=None, " for key in inner.parameters)
        return (f"(lambda {signature}*_a, **_k: {neutral_values(inner, depth)[0]})",)
    return _of(scope.assigned[name], scope, depth + 1) if name in scope.assigned else ()


def _of_tuple(items: Sequence[cst.BaseElement], scope: FunctionScope, depth: int) -> Values:
    values = [(_of(item.value, scope, depth + 1) or table.NOTHING)[0] for item in items]
    return (f"({', '.join(values)}{',' * (len(values) == 1)})",)


def _of_call(name: str, arguments: Sequence[cst.Arg], scope: FunctionScope, depth: int) -> Values:
    if name in table.REARRANGERS and arguments:
        first = _of(arguments[0].value, scope, depth + 1)
        if first and first[0] in scope.parameters:
            return (first[0], *table.CALLS.get(name, ()))
    return table.CALLS.get(name, ())


class _ScopeCollector(cst.CSTVisitor):
    def __init__(self) -> None:
        self.scopes: list[FunctionScope] = []
        self._around: list[FunctionScope | str] = []
        """The functions, and the names of the classes, that the visit is in."""

    @property
    def _scope(self) -> FunctionScope | None:
        return next(
            (each for each in reversed(self._around) if isinstance(each, FunctionScope)), None
        )

    def _qualified(self, name: cst.Name) -> str:
        around = [each if isinstance(each, str) else each.name for each in self._around[-1:]]
        return ".".join([*around, name.value])

    def on_visit(self, node: cst.CSTNode) -> bool:
        outer = self._scope
        if isinstance(node, cst.ClassDef):
            self._around.append(self._qualified(node.name))
        elif isinstance(node, cst.FunctionDef):
            in_class = bool(self._around) and isinstance(self._around[-1], str)
            scope = FunctionScope(node, self._qualified(node.name), outer, in_class)
            if outer and not in_class:
                outer.nested[node.name.value] = scope
            self.scopes.append(scope)
            self._around.append(scope)
        elif outer:
            _note(node, outer)
        return not isinstance(node, cst.Lambda)

    def on_leave(self, original_node: cst.CSTNode) -> None:
        if isinstance(original_node, cst.ClassDef | cst.FunctionDef):
            self._around.pop()


def _note(node: cst.CSTNode, scope: FunctionScope) -> None:
    match node:
        case cst.Yield():
            scope.yields = True
        case cst.Return(cst.BaseExpression() as value):
            scope.returns.append(value)
        case cst.Assign([cst.AssignTarget(cst.Name(name))], value):
            scope.assigned.setdefault(name, value)
        case cst.AnnAssign(cst.Name(name), value=cst.BaseExpression() as value):
            scope.assigned.setdefault(name, value)
        case cst.Call(cst.Name(name)):
            scope.called.add(name)
