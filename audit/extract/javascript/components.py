"""Lowers a Vue, Svelte or Astro component to a function, like a React component.

The function is the file's default export. Its body is the script that runs for each instance,
followed by the template, which passes each of its expressions to the framework.
"""

import re
from collections.abc import Callable, Sequence
from pathlib import PurePosixPath

from tree_sitter import Node

from ....core.source import Source
from ....languages.javascript.components import is_component, scripts_in
from ....languages.syntax import parse, syntax_errors
from ..builder import reference
from ..facts import (
    NOTHING,
    Action,
    CallExpr,
    Compound,
    Definition,
    Expression,
    FileFacts,
    Form,
    Kind,
    Member,
    Selected,
    Symbol,
)
from .component_templates import Template, template_of
from .statements import ScriptStatements


def component_facts(source: Source, root: Node, read: Callable[[str], Source]) -> FileFacts:
    """Extract a component, or an HTML page with its scripts and event attributes."""
    reader = _ComponentExtractor(source, read)
    if is_component(source.path):
        reader.component(source, root)
    else:
        reader.statements(root)
        reader.template(template_of(source))
    return reader.finish()


class _ComponentExtractor(ScriptStatements):
    _options: Symbol | None = None
    """What the plain script of a Vue component exports."""
    _stores: frozenset[str] = frozenset()
    """In Svelte, `$count` is the content of the store `count`."""

    def component(self, source: Source, root: Node) -> None:
        spans = [range(s.start, s.end) for s in scripts_in(source) if s.per_instance]
        own, shared = list[Node](), list[Node]()
        for node in root.named_children:
            inside = any(node.start_byte in span for span in spans)
            (own if inside and not self._is_hoisted(node) else shared).append(node)
        self.each(shared, self._shared)
        name = _pascal(PurePosixPath(self.file).stem)
        function = self.define(name, Kind.FUNCTION, 0, len(self.data))
        exported = Symbol(name, Kind.VARIABLE, self.file, 0, 0, self.module, defines=function)
        self.facts.exports["default"] = exported
        self.facts.selectors.append((", ".join(_registered_names(self.file)), function))
        self._read_or_skip(root, lambda: self._body(function, own, template_of(source)))

    def template(self, template: Template) -> None:
        program = bytes(template.program)
        root = parse(Source(self.file, program), "typescript")
        unread = [(node.start_byte, node.end_byte) for node in syntax_errors(root)]
        last = len(self.data)
        self.facts.gaps += [(self.file, min(a, last), min(b, last)) for a, b in unread]
        self.facts.gaps += [(self.file, *span) for span in template.unread]
        known = len(self._unbound)
        for at, names in template.loops.items():
            for name in (name for name in names if not self.lookup(name)):
                self.declare(name, at)
        saved, self.data = self.data, program
        for node in _items(root):
            self._use(node, template)
        self.data = saved
        for name, at in template.names:
            if self.lookup(name := _camel(name)):
                self._pass_to_framework(self.named(name, at), at)
        for tag, at in template.tags:
            self._render(tag, at)
        if self._options:
            for used, _ in self._unbound[known:]:
                if not self.lookup(used.name):
                    self._declare_option(self._options, used.name, used.at)

    def finish(self) -> FileFacts:
        for name, _ in self._unbound:
            if name.name in self._stores:
                name.name = name.name[1:]
        return super().finish()

    def _is_hoisted(self, node: Node) -> bool:
        exported = node.type == "export_statement" and not self.file.endswith(".svelte")
        return exported or node.type == "import_statement"

    def _shared(self, node: Node) -> None:
        value = node.child_by_field_name("value") if node.type == "export_statement" else None
        if not value:
            self.statement(node)
            return
        options = self.expression(value)
        given = (
            options.arguments if isinstance(options, CallExpr) else ()
        )  # As to `defineComponent`.
        self._options = self.hidden(self.module, node.start_byte)
        self.initialise(self._options, Compound(Form.EITHER, (options, *given)), node.start_byte)

    def _body(self, function: Symbol, statements: Sequence[Node], template: Template) -> None:
        with self.inside(function, self.scope):
            self.each(statements, self._own)
            if self.file.endswith(".svelte"):
                self._stores = frozenset(f"${name}" for name in self.top.names | self.scope.names)
            if self._options:
                self._pass_to_framework(reference(self._options), self._options.start)
            self.template(template)

    def _own(self, node: Node) -> None:
        """Lower a per-instance statement. A parent may set or call what Svelte exports."""
        known = len(self.scope.names)
        self.statement(node)
        for variable in list(self.scope.names.values())[known:]:
            if node.type == "export_statement":
                self._pass_to_framework(reference(variable), node.start_byte)

    def _use(self, node: Node, template: Template) -> None:
        at, value = node.start_byte, self.expression(node)
        self._pass_to_framework(value, at)
        for variable in filter(None, map(self.lookup, template.loops.get(at, ()))):
            if variable.start in template.loops:
                items = Compound(Form.SPREAD, (value,))
                self.emit(Action.DECLARE, reference(variable), items, at)
        if at in template.written and node.type != "arrow_function":
            setter = self.define("", Kind.FUNCTION, at, node.end_byte)
            with self.inside(setter, self.scope):
                setter.parameters = [self.hidden(setter, at, Kind.PARAMETER)]
                self.assign(node, reference(setter.parameters[0]), Action.ASSIGN)
            self._pass_to_framework(Definition(setter), at)

    def _pass_to_framework(self, value: Expression, at: int) -> None:
        shown = Compound(Form.MARKUP, (CallExpr(NOTHING, (), at, [("", value)]), value))
        self.emit(Action.RETURN, None, shown, at)

    def _render(self, tag: str, at: int) -> None:
        first, *members = tag.split(".")
        spellings = (
            (first, _camel(first), _pascal(first)) if self.file.endswith(".vue") else [first]
        )
        name = next(filter(self.lookup, spellings), None)
        callee: Expression
        if name and (members or not tag.isalnum() or not tag.islower() or name != tag):
            callee = self.dotted(".".join((name, *members)), at)
        elif self.file.endswith(".vue") and tag.isascii():
            callee = Selected(_pascal(tag), frozenset(), at)
        else:
            return
        shown = Compound(Form.MARKUP, (CallExpr(callee, (), at, renders=True),))
        self.emit(Action.RETURN, None, shown, at)

    def _declare_option(self, options: Symbol, name: str, at: int) -> None:
        """With Vue's Options API, a name of the template is a member of one of the options."""

        def option(key: str) -> Member:
            return Member(reference(options), key, at)

        holders = (
            option("methods"),
            CallExpr(option("setup"), (), at),
            CallExpr(option("data"), (), at),
        )
        found = [Member(holder, name, at) for holder in holders]
        self.initialise(self.declare(name, at), Compound(Form.EITHER, found), at)


def _items(root: Node) -> list[Node]:
    """The template's expressions. If their array did not parse, the pieces that did."""
    nodes = root.named_children
    while len(nodes) == 1 and nodes[0].start_byte == 0:
        nodes = nodes[0].named_children
    return [node for node in nodes if node.type != "comment"]


def _registered_names(path: str) -> list[str]:
    """The tags under which Vue and Nuxt import a component: with and without its folders."""
    inside = re.split("(?:^|/)components/", path.removesuffix(".vue"))[-1].removesuffix("/index")
    names = {_pascal(inside), _pascal(inside.rpartition("/")[2])}
    return sorted(names) if path.endswith(".vue") else []


def _pascal(name: str) -> str:
    return "".join(word[0].upper() + word[1:] for word in re.findall(r"[^\W_]+", name))


def _camel(name: str) -> str:
    return re.sub(r"-(\w)", lambda found: found[1].upper(), name)
