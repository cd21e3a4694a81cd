"""What a TypeScript or JavaScript function returns when it does nothing.

The declared type decides, else what the function returns. An object keeps its keys, so that the
caller of a hook or a factory can still take it apart.
"""

from collections.abc import Iterable, Iterator

from tree_sitter import Node

from ..syntax import text
from . import neutral as table

Values = tuple[str, ...]
"""Expressions, the most neutral first. Empty where nothing is known."""

FUNCTIONS = frozenset(
    {
        "arrow_function",
        "function_declaration",
        "function_expression",
        "generator_function",
        "generator_function_declaration",
        "method_definition",
    }
)
_TRANSPARENT = frozenset(
    {
        "as_expression",
        "await_expression",
        "literal_type",
        "non_null_expression",
        "parenthesized_expression",
        "parenthesized_type",
        "satisfies_expression",
        "spread_element",
        "type_annotation",
        "type_predicate_annotation",
    }
)
_DEPTH = 12


def children(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"] if node else []


def has_keyword(function: Node, keyword: str) -> bool:
    return any(child.type == keyword for child in function.children)


def returns(function: Node) -> Iterator[Node]:
    """The expressions that a function returns."""
    body = function.child_by_field_name("body")
    if body and body.type != "statement_block":
        yield body
    for node in _own_nodes(function):
        if node.type == "return_statement":
            yield from children(node)


def neutral_values(function: Node) -> Values:
    return _ValueInference(function, _parameters(function)).result()[:2]


def _own_nodes(function: Node) -> Iterator[Node]:
    pending = children(function)[::-1]
    while pending:
        yield (node := pending.pop())
        if node.type not in FUNCTIONS:
            pending += reversed(node.named_children)


def _parameters(function: Node) -> dict[str, str]:
    """The type of each plain parameter, as it is written."""
    found = {}
    lone = function.child_by_field_name("parameter")
    for each in [lone] if lone else children(function.child_by_field_name("parameters")):
        name = each.child_by_field_name("pattern") or each.child_by_field_name("left") or each
        if name.type == "identifier":
            found[text(name)] = text(_bare(each.child_by_field_name("type")))
    return found


def _bare(node: Node | None) -> Node | None:
    while node and node.type in _TRANSPARENT and children(node):
        node = children(node)[0]
    return node


def _last_name(node: Node | None) -> str:
    """`c` for `a.b.c`, `c(1)`, `new c()` and `c<T>`."""
    for field in ("function", "constructor", "property", "name"):
        if node and (inner := node.child_by_field_name(field)):
            return _last_name(inner)
    return text(node)


class _ValueInference:
    """`arguments` are the names that the no-op can return: a local is not yet set at its place."""

    def __init__(self, function: Node, arguments: dict[str, str], depth: int = 0) -> None:
        self._function, self._arguments, self._depth = function, arguments, depth

    def result(self) -> Values:
        if has_keyword(self._function, "*"):
            return table.NOTHING
        declared = self._of_type(self._function.child_by_field_name("return_type"))
        return declared or self._of_any(returns(self._function)) or table.NOTHING

    def _of_type(self, written: Node | None) -> Values:
        if not (node := _bare(written)):
            return ()
        name = _last_name(node)
        if name in table.SCALARS:
            return table.SCALARS[name]
        if name == "Promise":
            inner = children(node.child_by_field_name("type_arguments"))
            values = self._of_type(inner[0] if inner else None) or table.NOTHING
            waits = has_keyword(self._function, "async")
            return values if waits else tuple(f"Promise.resolve({value})" for value in values)
        alike = [key for key, has in self._arguments.items() if has == text(node)][:1]
        if node.type == "union_type" and not alike:
            absent = [text(part) for part in children(node) if text(part) in ("null", "undefined")]
            return (*absent[:1], *self._of_type(children(node)[0]))
        return (*alike, *table.NODES.get(node.type, table.TYPES.get(name, ())))

    def _of_any(self, nodes: Iterable[Node | None]) -> Values:
        """Prefer to return an argument unchanged, since that is the most neutral result."""
        known = filter(None, map(self._of, nodes))
        return min(known, key=lambda values: values[0] not in self._arguments, default=())

    def _first(self, node: Node | None) -> str:
        return (self._of(node) or table.NOTHING)[0]

    def _of(self, written: Node | None) -> Values:
        if not (node := _bare(written)) or self._depth > _DEPTH:
            return ()
        deeper = _ValueInference(self._function, self._arguments, self._depth + 1)
        return table.NODES.get(node.type) or deeper._of_compound(node)

    def _of_compound(self, node: Node) -> Values:
        part = node.child_by_field_name
        match node.type:
            case "identifier" | "shorthand_property_identifier":
                return self._of_name(text(node))
            case "object":
                return self._of_object(node)
            case "array":
                return self._of_array(node)
            case "call_expression":
                return self._of_call(node)
            case "new_expression":
                return table.TYPES.get(_last_name(node), ())
            case "member_expression" if _last_name(node) in ("length", "size"):
                return table.TYPES["number"]
            case "ternary_expression":
                return self._of_any((part("consequence"), part("alternative")))
            case "binary_expression" | "unary_expression":
                known = table.OPERATORS.get(text(part("operator")))
                return known or self._of_any((part("right"), part("left")))
        return (self._stub(node),) if node.type in FUNCTIONS else ()

    def _stub(self, function: Node) -> str:
        if has_keyword(function, "*"):
            return "function* () {}"
        return f"{'async ' * has_keyword(function, 'async')}() => ({self._called(function)})"

    def _called(self, function: Node) -> str:
        hidden = _parameters(function)
        visible = {key: has for key, has in self._arguments.items() if key not in hidden}
        value = _ValueInference(function, visible, self._depth + 1).result()[0]
        return "undefined" if value == "this" else value

    def _of_name(self, name: str) -> Values:
        if name in self._arguments:
            return (name,)
        for node in _own_nodes(self._function):
            target, value = node.child_by_field_name("name"), node.child_by_field_name("value")
            if node.type == "function_declaration" and text(target) == name:
                return self._of(node)
            if node.type != "variable_declarator":
                continue
            if text(target) == name:
                return self._of(value)
            pair = [text(each) for each in children(target)]
            if name in pair and value and _last_name(value) in table.STATE_PAIRS:
                initial = children(value.child_by_field_name("arguments"))[-1:]
                return ("() => {}",) if pair.index(name) else self._of_initial(initial)
        return ()

    def _of_initial(self, given: list[Node]) -> Values:
        lazy = given and given[0].type in FUNCTIONS
        return (self._called(given[0]),) if lazy else self._of_any(given)

    def _of_object(self, node: Node) -> Values:
        entries = []
        for entry in children(node):
            key = entry.child_by_field_name("key") or entry.child_by_field_name("name") or entry
            if entry.type == "spread_element":
                if self._first(entry) in self._arguments:
                    return (self._first(entry),)
            elif key.type != "computed_property_name" and not has_keyword(entry, "set"):
                value = entry.child_by_field_name("value") or entry
                getter = has_keyword(entry, "get")
                entries.append((text(key), self._called(entry) if getter else self._first(value)))
        pairs = ", ".join(f"{key}: {value}" for key, value in dict(entries).items())
        return (f"{{ {pairs} }}" if pairs else "{}",)

    def _of_array(self, node: Node) -> Values:
        items = children(node)
        if items and items[0].type == "spread_element" and self._first(items[0]) in self._arguments:
            return (self._first(items[0]), "[]")
        values = [self._first(item) for item in items]
        is_tuple = any("=>" in value for value in values)  # Such as a hook's value and setter.
        return (f"[{', '.join(values)}]" if is_tuple else "[]",)

    def _of_call(self, node: Node) -> Values:
        name = _last_name(node)
        first = children(node.child_by_field_name("arguments"))[:1]
        if name in table.WRAPPERS:
            return self._of_any(first)
        if name in table.COMPUTERS:
            return self._of_initial(first)
        if name in table.READERS:
            return (f"() => ({(self._of_initial(first) or table.NOTHING)[0]})",)
        if name in table.REARRANGERS and (callee := node.child_by_field_name("function")):
            array = self._first(callee.child_by_field_name("object"))
            return (array, "[]") if array in self._arguments else ("[]",)
        return table.MEMBERS.get(name, ())
