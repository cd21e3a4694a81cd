"""Java stubs: new classes, members, constants and imports are added to the old code."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from ...core.source import Edit, Source
from ..compiled.declarations import CompiledDialect, at_end
from ..dialect import Stubbed
from ..operators import operands, replace
from ..syntax import descendants, parse, text
from .noops import noop_values
from .operators import TABLE

_TYPES = ("class_declaration", "interface_declaration", "enum_declaration", "record_declaration")
_NEUTRAL = {"boolean_type": "false", "integral_type": "({}) 0", "floating_point_type": "0"}
_THROWS = "1 / Integer.signum(0) > 0"
_SETS_UP = ("explicit_constructor_invocation", "local_variable_declaration")


class JavaDialect(CompiledDialect):
    table = TABLE
    missing_package = re.compile(r"Could not (?:find|transfer) artifact ([\w.:-]+)")
    containers = frozenset({"program", "class_body", "interface_body", *_TYPES})
    types = frozenset(
        {"annotation", "marker_annotation", "annotation_type_declaration", "type_arguments"}
        | {"type_parameters", "throws", "final"}
    )
    reporting = re.compile(r"throw |new [\w.]*(Error|Exception)\(|(Objects\.)?requireNonNull\(")
    logging = re.compile(r"System\.err\.print|\w+\.printStackTrace\(")
    sizing = re.compile(r"new (ArrayList|ArrayDeque|HashMap|HashSet|StringBuilder)\b[^(]*\(\d")
    raises_before = "if (true) throw new Error(); {0}"
    raises_if_true = f"(({{0}}) && {_THROWS})"
    raises_if_false = f"(({{0}}) || {_THROWS})"
    raises_if_unequal = f"(java.util.Objects.equals({{0}}, {{1}}) || {_THROWS} ? {{0}} : {{0}})"

    def stubbed(self, old: Source | None, new: Source) -> Stubbed:
        """A record that gains a component needs its new header, which declares the accessor."""
        before = _records(old) if old else {}
        grown = [
            (before[name], record)
            for name, record in _records(new).items()
            if name in before and _components(before[name]).keys() < _components(record).keys()
        ]
        if not old or not grown:
            return super().stubbed(old, new)
        edits = [edit for was, now in grown for edit in _growing(was, now)]
        found = super().stubbed(Source(old.path, old.edited(edits).data, old.encoding), new)
        names = (_components(now).keys() - _components(was).keys() for was, now in grown)
        return Stubbed(found.source, found.names.union(*names))

    def declared(self, scope: Node) -> Iterator[tuple[str, Node]]:
        for node in operands(scope):
            named = node.child_by_field_name("declarator") or node
            name = text(named.child_by_field_name("name"))
            if node.type == "enum_body_declarations":
                yield from self.declared(node)
            elif node.type == "import_declaration":
                yield f" {text(node)}", node
            elif listed := node.child_by_field_name("parameters"):
                kinds = [text(each.child_by_field_name("type")) for each in operands(listed)]
                yield name if node.type in _TYPES else f"{name}({','.join(kinds)})", node
            elif name:
                yield f"{name} {node.type}", node

    def members(self, declaration: Node) -> Node | None:
        return declaration.child_by_field_name("body") if declaration.type in _TYPES else None

    def emptying(self, node: Node) -> list[Edit] | None:
        body = node.child_by_field_name("body")
        if body and node.type == "method_declaration":
            return [replace(body, f"{{ return {noop_values(node)[0]}; }}")]
        if body and node.type.endswith("constructor_declaration"):
            return [replace(each, "") for each in operands(body) if not _sets_up(each)]
        if node.type == "field_declaration" and "=" not in text(node):
            # The old constructors do not assign it.
            return [replace(word, "") for word in node.children[0].children if word.type == "final"]
        return None

    def joining(self, scope: Node, key: str, node: Node, stub: str) -> Edit:
        if node.type == "import_declaration":
            start = next((n.end_byte for n in scope.children if n.type == "package_declaration"), 0)
            return Edit(start, start, stub)
        if node.type == "enum_constant":
            last = [n.end_byte for n in scope.children if n.type in ("{", "enum_constant")]
            return Edit(last[-1], last[-1], f", {stub}" if last[1:] else f"{stub},")
        return at_end(scope, f";{stub}" if scope.type == "enum_body" else stub)

    def is_inert(self, node: Node) -> bool:
        return node.is_extra or node.type in ("import_declaration", "package_declaration")

    def is_type(self, node: Node) -> bool:
        signature = node.type == "method_declaration" and not node.child_by_field_name("body")
        return signature or super().is_type(node)

    def is_logging(self, node: Node) -> bool:
        field = node.type == "field_declaration"
        declares = field and text(node.child_by_field_name("type")).endswith("Logger")
        return declares or super().is_logging(node)


def _records(source: Source) -> dict[str, Node]:
    found = (node for node in descendants(parse(source)) if node.type == "record_declaration")
    return {text(node.child_by_field_name("name")): node for node in found}


def _components(record: Node) -> dict[str, Node]:
    """The type of each component, by its name."""
    listed = record.child_by_field_name("parameters")
    return {
        text(each.child_by_field_name("name")): each.child_by_field_name("type") or each
        for each in (operands(listed) if listed else ())
    }


def _growing(old: Node, new: Node) -> Iterator[Edit]:
    """Give a record its new header, and a constructor with the old one for the old callers."""
    was, now = _components(old), _components(new)
    header, body = (old.child_by_field_name(field) or old for field in ("parameters", "body"))
    yield replace(header, text(new.child_by_field_name("parameters")))
    signature = [text(kind) for kind in was.values()]
    for member in (one for one in operands(body) if one.type == "constructor_declaration"):
        if [text(kind) for kind in _components(member).values()] == signature:
            yield replace(member, "")
    values = (
        name if name in was else _NEUTRAL.get(kind.type, "({}) null").format(text(kind))
        for name, kind in now.items()
    )
    parameters = ", ".join(f"{text(kind)} {name}" for name, kind in was.items())
    name = text(old.child_by_field_name("name"))
    yield at_end(body, f"public {name}({parameters}) {{ this({', '.join(values)}); }}")


def _sets_up(statement: Node) -> bool:
    """A constructor must still assign its final fields."""
    assigns = statement.child_count and statement.children[0].type == "assignment_expression"
    return bool(assigns) or statement.type in _SETS_UP


DIALECT = JavaDialect()
