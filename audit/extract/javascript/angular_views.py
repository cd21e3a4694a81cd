"""Lowers an Angular template and its host bindings to a method of their class, named `<view>`."""

import posixpath
import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from tree_sitter import Node

from ....core.source import Source, Unreadable
from ....languages.syntax import parse
from ..builder import reference
from ..facts import (
    Action,
    CallExpr,
    Compound,
    Definition,
    Expression,
    Form,
    Kind,
    Selected,
    Symbol,
    Trait,
)
from .angular_templates import Binding, Element, scan
from .expressions import ScriptExpressions

_DOM_EVENT = re.compile(
    r"\((\w+:|click|dblclick|key|mouse|pointer|touch|drag|focus\b|blur|input\b)"
)


class ScriptViews(ScriptExpressions):
    def __init__(self, source: Source, read: Callable[[str], Source]) -> None:
        super().__init__(source)
        self._read = read

    def view(self, holder: Symbol, options: dict[str, Node]) -> None:
        with self._view_of(holder) as view:
            self.bind(self.member(holder, "<view>", holder.start), view)
            if selector := options.get("selector"):
                self.facts.selectors.append((self.text(selector)[1:-1], view))
            elif pipe := options.get("name"):
                self.facts.selectors.append((f"|{self.text(pipe)[1:-1]}", view))
            if host := options.get("host"):
                self._host(host)
            if template := options.get("template"):
                self._template(template.start_byte + 1, template.end_byte - 1)
            elif url := options.get("templateUrl"):
                self._external_template(url)

    def story_template(self, node: Node) -> None:
        """Lower the inline template of a Storybook story, whose names refer to its `props`."""
        if node.type in ("string", "template_string") and "<" in self.text(node):
            holder = self.define("", Kind.OBJECT, node.start_byte, node.end_byte)
            with self._view_of(holder) as view:
                self._template(node.start_byte + 1, node.end_byte - 1)
            shown = CallExpr(Definition(view), (), node.start_byte, renders=True)
            self.emit(Action.TEST, None, shown, node.start_byte)

    @contextmanager
    def _view_of(self, holder: Symbol) -> Iterator[Symbol]:
        view = self.define("<view>", Kind.FUNCTION, holder.start, holder.start)
        view.parent, view.traits = holder, (Trait.VIEW, Trait.ANONYMOUS)
        with self.inside(view, self.scope):
            view.receiver = self.scope.names["this"] = self.receiver_of(holder)
            yield view

    def _host(self, host: Node) -> None:
        for pair in host.named_children:
            key, value = pair.child_by_field_name("key"), pair.child_by_field_name("value")
            if value and (name := self.key(key))[:1] in ("(", "["):
                start, end = value.start_byte + 1, value.end_byte - 1
                element = Element("", start, bindings=[Binding(name, start, end)])
                self._elements([element], b" " * start + self.data[start:end])

    def _external_template(self, url: Node) -> None:
        path = posixpath.join(posixpath.dirname(self.file), self.text(url)[1:-1])
        try:
            source = self._read(posixpath.normpath(path))
        except Unreadable:
            self.facts.gaps.append((self.file, url.start_byte, url.end_byte))
            return
        saved = self.file, self.data
        self.file, self.data = source.path, source.data
        self._template(0, len(source.data))
        self.file, self.data = saved

    def _template(self, start: int, end: int) -> None:
        self._elements(*scan(self.data, start, end))

    def _elements(self, elements: Sequence[Element], program: bytes) -> None:
        statements = parse(Source(self.file, program), "typescript").named_children
        starts = [statement.start_byte for statement in statements]
        saved = self.data
        self.data, self.in_template = program, True
        for element in elements:
            for name in element.attributes:
                if name.startswith(("#", "let-")):
                    self.declare(name.removeprefix("#").removeprefix("let-"), element.at)
        for element in elements:
            bound = [
                (b, statements[bisect_left(starts, b.start) : bisect_left(starts, b.end)])
                for b in element.bindings
            ]
            self._apply(element, [(b.name, self._bound(b, code)) for b, code in bound])
        self.data, self.in_template = saved, False

    def _apply(self, element: Element, values: list[tuple[str, Expression]]) -> None:
        at = element.at
        names = frozenset(name.strip("[]()*") for name in element.attributes)
        native = [(name, value) for name, value in values if _DOM_EVENT.match(name)]
        if native:
            self.emit(
                Action.TEST, None, CallExpr(Selected("", frozenset(), at), (), at, native), at
            )
        given = [entry for entry in values if entry not in native]
        applied = CallExpr(Selected(element.tag, names, at), (), at, given, renders=True)
        references = [name[1:] for name in element.attributes if name[0] == "#"]
        self.emit(Action.RETURN, None, Compound(Form.MARKUP, (applied,)), at)
        for name in references:
            self.initialise(self.declare(name, at), applied, at)

    def _bound(self, binding: Binding, code: Sequence[Node]) -> Expression:
        if not binding.name.startswith(("(", "[(")):
            return Compound(Form.EITHER, [self._shown(statement) for statement in code])
        handler = self.define("", Kind.FUNCTION, binding.start, binding.end)
        with self.inside(handler, self.scope):
            event = self.scope.names["$event"] = self.hidden(handler, binding.start, Kind.PARAMETER)
            handler.parameters = [event]
            for statement in code:
                if binding.name[0] == "(":
                    self.statement(statement)
                elif statement.named_child_count:
                    self.assign(statement.named_children[0], reference(event), Action.ASSIGN)
        return Definition(handler)

    def _shown(self, statement: Node) -> Expression:
        if statement.type != "lexical_declaration":
            return self.expression(statement)
        self.statement(statement)
        return Compound(Form.EITHER, ())
