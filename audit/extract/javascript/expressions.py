"""Lowers the expressions of JavaScript and TypeScript, including JSX, to facts."""

import re
from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

from tree_sitter import Node

from ....rules.frameworks.catalogue import KNOWN
from ..builder import ends, name_pattern, reference
from ..facts import (
    NOTHING,
    Action,
    CallExpr,
    Compound,
    Constant,
    Definition,
    Expression,
    Form,
    Index,
    Kind,
    Member,
    Name,
    Symbol,
    Trait,
    Typed,
    last_name,
    walk,
)
from .bindings import ScriptBindings

_ANNOTATED = ("as_expression", "parenthesized_expression", "satisfies_expression")
_DEFINITIONS = frozenset({"arrow_function", "class", "function_expression", "generator_function"})
_FORMS = {
    "array": Form.COLLECTION,
    "spread_element": Form.SPREAD,
    "ternary_expression": Form.CHOICE,
}
_CONSTANTS = frozenset(
    {"comment", "false", "jsx_text", "null", "number", "regex", "true", "undefined"}
)
_EITHER = frozenset({"&&", "||", "??"})
_COMPARISONS = frozenset({"!", "!=", "!==", "<", "<=", "==", "===", ">", ">=", "in", "instanceof"})
_LOOPS = frozenset({"every", "filter", "flatMap", "forEach", "map", "reduce", "some"})
_FOLDER_IMPORTS = ("import.meta.glob", "import.meta.globEager", "require.context", "Astro.glob")
_FOLDER_CALLS = frozenset(name.rpartition(".")[2] for name in _FOLDER_IMPORTS)
_WILDCARD = re.compile(r"[*?{[(]")
_ACCESSORS = {"get": Trait.GETTER, "set": Trait.SETTER}


class ScriptExpressions(ScriptBindings):
    in_template = False
    """Whether a free name means a member of `this`."""

    @abstractmethod
    def class_of(self, node: Node, name: str) -> Symbol: ...

    @abstractmethod
    def assignment(self, node: Node) -> Expression: ...

    @abstractmethod
    def story_template(self, node: Node) -> None: ...

    def expression(self, node: Node | None) -> Expression:
        if node is None:
            return NOTHING
        kind = node.type
        if (kind == "identifier" or kind == "this") and not self.in_template:
            return self.name(node)
        if read := _READERS.get(kind):
            return read(self, node)
        if kind in _CONSTANTS:
            return NOTHING
        if kind in _DEFINITIONS:
            return self.named_value(node, "")
        parts = self._expressions(node)
        if kind in _FORMS:
            return Compound(_FORMS[kind], parts)
        return parts[0] if len(parts) == 1 else Compound(Form.EITHER, parts)

    def named_value(self, node: Node | None, name: str, holder: Symbol | None = None) -> Expression:
        """Lower a value. A function or class takes `name`, even inside a wrapper such as `memo`."""
        while node and node.type in _ANNOTATED:
            node = next((one for one in node.named_children if one.type != "comment"), None)
        if node and node.type in _DEFINITIONS:
            name = name or self.text(node.child_by_field_name("name"))
            if node.type == "class":
                return Definition(self.class_of(node, name))
            return Definition(self.function_of(node, name, holder))
        value = self.expression(node)
        if type(value) is CallExpr and value.arguments and last_name(value) in KNOWN.wrappers:
            first = value.arguments[0]
            if isinstance(first, Definition) and first.symbol.kind is Kind.FUNCTION and name:
                first.symbol.name, first.symbol.traits = name, ()
        if type(value) is Definition and value.symbol.kind is Kind.OBJECT:
            value.symbol.name, value.symbol.traits = name, ()
        return value

    def method(self, node: Node, holder: Symbol) -> Symbol:
        name = self.key(node.child_by_field_name("name"))
        function = self.function_of(node, name, holder)
        function.traits += tuple(_ACCESSORS[c.type] for c in node.children if c.type in _ACCESSORS)
        self.bind(self.member(holder, name, node.start_byte), function)
        return function

    def record(self, parts: Sequence[tuple[str, Expression]], symbol: Symbol) -> Definition:
        """An object with these members. A member named `...` is spread into it."""
        for name, _ in parts:
            if name == "...":
                symbol.bases = symbol.bases or self.hidden(symbol, symbol.start)
            else:
                self.member(symbol, name, symbol.start)
        return Definition(symbol, parts)

    def _expressions(self, node: Node) -> list[Expression]:
        found = []
        for child in node.named_children:
            if (value := self.expression(child)) is not NOTHING or child.type != "comment":
                found.append(value)
        return found

    def _identifier(self, node: Node) -> Expression:
        name = self.text(node)
        if self.in_template and name != "this":
            local = self.lookup(name)
            if local is None or local.parent is self.module:
                return Member(self.named("this", node.start_byte), name, node.start_byte)
        return self.named(name, node.start_byte)

    def _super(self, _: Node) -> Expression:
        receiver = self.lookup("this")
        bases = receiver and receiver.parent and receiver.parent.bases
        return Typed(reference(bases)) if bases else NOTHING

    def _first(self, node: Node) -> Expression:
        return self.expression(node.named_child(0))

    def _member(self, node: Node) -> Expression:
        first, last = ends(node)
        owner, name = self.expression(first), self.text(last)
        # The grammar misreads `x as () => A.B.C` as a member `C` of the whole cast.
        is_owner = name == "prototype" or first.type == "as_expression"
        return owner if is_owner else Member(owner, name, last.start_byte)

    def _subscript(self, node: Node) -> Expression:
        owner = self.expression(node.child_by_field_name("object"))
        key = self.expression(node.child_by_field_name("index"))
        if isinstance(key, Constant) and key.text:
            return Member(owner, key.text, node.start_byte)
        return Index(owner, key, node.start_byte)

    def _call(self, node: Node) -> Expression:
        first, given = node.named_child(0) or node, node.child_by_field_name("arguments")
        arguments = self._expressions(given) if given else []
        callee = self.expression(first)
        at = callee.at if type(callee) is Member else node.start_byte
        name = last_name(callee)
        kind = first.type
        if arguments and (kind == "import" or (name == "require" and type(callee) is Name)):
            return self.imported(name_pattern(arguments[0]), None, at)
        if arguments and name in _FOLDER_CALLS and self.text(first) in _FOLDER_IMPORTS:
            return self._folder_import(arguments[0], "/*" if name == "context" else "", at)
        if name == "computed" and b"@angular/" not in self.data:
            # Angular's `computed` returns a function to call. Vue's and MobX's call it for us.
            callee = Compound(Form.EITHER, (callee,))
        elif kind == "super":
            callee = Member(callee, "constructor", at)
        elif type(callee) is Index:
            computed = Member(callee.owner, name_pattern(callee.key), at)
            callee = Compound(Form.EITHER, (callee, computed))
        elif name in _LOOPS and arguments and isinstance(arguments[0], Definition):
            arguments[0].symbol.traits += (Trait.ITERATES,)
        elif name in KNOWN.watchers:
            arguments = arguments[:1]
        elif name in ("assign", "inherits", "setPrototypeOf") and arguments:
            self._mix_in(arguments, at)
        return CallExpr(callee, arguments, at, (), node.type == "new_expression")

    def _folder_import(self, patterns: Expression, ending: str, at: int) -> Expression:
        """Import every module whose path starts like one of the globs, and use all its exports."""
        globs = [p.text.rstrip("/") + ending for p in walk(patterns) if type(p) is Constant]
        starts = [_WILDCARD.split(glob)[0] for glob in globs if glob and glob[0] != "!"]
        modules = [self.imported(f"{start}*", None, at) for start in starts]
        return CallExpr(NOTHING, modules, at)

    def _mix_in(self, arguments: Sequence[Expression], at: int) -> None:
        subclass = self.lookup(last_name(arguments[0]))
        if subclass and subclass.defines and subclass.defines.kind is Kind.CLASS:
            with self.owned_by(subclass.defines):
                self.inherit(subclass.defines, Compound(Form.EITHER, arguments[1:]), at)

    def _operation(self, node: Node) -> Expression:
        operator = node.child_by_field_name("operator")
        sign = operator.type if operator else ""
        if sign in ("++", "--", "delete"):
            action = Action.DELETE if sign == "delete" else Action.UPDATE
            self.assign(node.named_children[0], NOTHING, action)
            self.facts.steps[-1].operator = sign
            return self._first(node)
        form = Form.COMPARISON if sign in _COMPARISONS else Form.ARITHMETIC
        return Compound(Form.EITHER if sign in _EITHER else form, self._expressions(node), sign)

    def _string(self, node: Node) -> Expression:
        return Constant(self.text(node)[1:-1])

    def _template_string(self, node: Node) -> Expression:
        parts = self._expressions(node)
        return (
            parts[0]
            if len(parts) == 1 and type(parts[0]) is Constant
            else Compound(Form.TEXT, parts)
        )

    def _fragment(self, node: Node) -> Expression:
        return Constant(self.text(node))

    def _object(self, node: Node) -> Expression:
        symbol = self.define("", Kind.OBJECT, node.start_byte, node.end_byte)
        parts: list[tuple[str, Expression]] = []
        for child in node.named_children:
            kind = child.type
            if kind == "pair":
                key, *_, value = child.named_children
                name = self.key(key)
                self.member(symbol, name, child.start_byte)
                if name == "template":
                    self.story_template(value)
                given = self.named_value(value, name, symbol)
                if name == "*":
                    given = Compound(Form.EITHER, (given, self._first(key)))
                parts.append((name, given))
            elif kind == "shorthand_property_identifier":
                parts.append((self.text(child), self._identifier(child)))
            elif kind == "spread_element":
                parts.append(("...", self._first(child)))
            elif kind == "method_definition":
                self.method(child, symbol)
        return self.record(parts, symbol)

    def _element(self, node: Node) -> Expression:
        tag = node.child_by_field_name("open_tag") or node
        name, at = tag.child_by_field_name("name"), node.start_byte
        inner = [self.expression(child) for child in node.named_children[1:-1] if tag is not node]
        parts = [self._attribute(child) for child in tag.children_by_field_name("attribute")]
        shown = Compound(Form.MARKUP, inner)
        if name is None or (name.type != "member_expression" and self.text(name)[:1].islower()):
            return Compound(Form.MARKUP, (CallExpr(NOTHING, (), at, parts), shown))
        callee = self.expression(name)
        if self.text(name).endswith((".Provider", "Context")):
            context = callee.owner if isinstance(callee, Member) else callee
            self.emit(Action.DECLARE, context, dict(parts).get("value", NOTHING), at)
            return shown
        props = self.record(parts, self.define("", Kind.OBJECT, at, node.end_byte))
        return Compound(Form.MARKUP, (CallExpr(callee, [props], at, renders=True), shown))

    def _attribute(self, node: Node) -> tuple[str, Expression]:
        if node.type != "jsx_attribute":
            return "...", self._first(node)
        name, *value = node.named_children
        return self.text(name), self.expression(value[0]) if value else NOTHING

    def _yield(self, node: Node) -> Expression:
        for value in self._expressions(node):
            self.emit(Action.RETURN, None, value, node.start_byte)
        return NOTHING


_READERS: dict[str, Callable[[Any, Node], Expression]] = {
    "as_expression": ScriptExpressions._first,
    "assignment_expression": lambda reader, node: reader.assignment(node),
    "augmented_assignment_expression": lambda reader, node: reader.assignment(node),
    "binary_expression": ScriptExpressions._operation,
    "call_expression": ScriptExpressions._call,
    "identifier": ScriptExpressions._identifier,
    "jsx_element": ScriptExpressions._element,
    "jsx_self_closing_element": ScriptExpressions._element,
    "member_expression": ScriptExpressions._member,
    "new_expression": ScriptExpressions._call,
    "object": ScriptExpressions._object,
    "satisfies_expression": ScriptExpressions._first,
    "string": ScriptExpressions._string,
    "string_fragment": ScriptExpressions._fragment,
    "subscript_expression": ScriptExpressions._subscript,
    "super": ScriptExpressions._super,
    "template_string": ScriptExpressions._template_string,
    "this": ScriptExpressions._identifier,
    "unary_expression": ScriptExpressions._operation,
    "update_expression": ScriptExpressions._operation,
    "yield_expression": ScriptExpressions._yield,
}
