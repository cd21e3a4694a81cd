"""Go stubs: new functions, types, fields and values are added, with the imports that they use."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from ...core.source import Edit, Source
from ..compiled.declarations import CompiledDialect, at_end
from ..dialect import Stubbed
from ..operators import operands, replace
from ..syntax import captures, parse, text
from .noops import noop_values
from .operators import TABLE

_FUNCTIONS = ("function_declaration", "method_declaration")
_GROUPS = ("const_declaration", "var_declaration", "var_spec_list", "type_declaration")
_KEYWORDS = {"const_spec": "const", "var_spec": "var", "type_spec": "type", "type_alias": "type"}
_QUALIFIERS = (
    "(selector_expression operand: (identifier) @name) (qualified_type package: (_) @name)"
)


class GoDialect(CompiledDialect):
    table = TABLE
    missing_package = re.compile(r"no required module provides package ([^\s;]+)")
    dependency_files = frozenset({"go.mod", "go.sum"})
    containers = frozenset({"source_file"})
    types = frozenset({"type_declaration"})
    reporting = re.compile(r"(errors\.\w+|fmt\.Errorf|panic|log\.Fatal\w*)\(|(Usage|Short|Long):")
    logging = re.compile(r"fmt\.Fprint\w*\(os\.Stderr")
    sizing = re.compile(r"make\((map\[|\[\][^,]*,[^,]*,)")
    raises_before = "if true {{ panic(0) }}; {0}"
    raises_if_true = "(({0}) && func() bool {{ panic(0) }}())"
    raises_if_false = "(({0}) || func() bool {{ panic(0) }}())"

    def stubbed(self, old: Source | None, new: Source) -> Stubbed:
        stubbed = super().stubbed(old, new)
        return stubbed if old is new else Stubbed(_with_imports(stubbed.source, new), stubbed.names)

    def declared(self, scope: Node) -> Iterator[tuple[str, Node]]:
        for node in operands(scope):
            name = text(node.child_by_field_name("name"))
            if node.type in _GROUPS:
                yield from self.declared(node)
            elif name not in ("", "_"):
                yield f"{name} {TABLE.scope(node)}", node

    def members(self, declaration: Node) -> Node | None:
        kind = declaration.child_by_field_name("type") if declaration.type == "type_spec" else None
        if kind and kind.type == "struct_type":
            return kind.children[-1]
        return kind if kind and kind.type == "interface_type" else None

    def emptying(self, node: Node) -> list[Edit] | None:
        if node.type in _FUNCTIONS and (body := node.child_by_field_name("body")):
            return [replace(body, f"{{ return {noop_values(node)[0]} }}")]
        # A struct tag is behaviour, since libraries such as encoding/json read it at run time.
        if node.parent and node == node.parent.child_by_field_name("tag"):
            return [replace(node, "")]
        return None

    def joining(self, scope: Node, key: str, node: Node, stub: str) -> Edit:
        if node.type == "const_spec" and node.parent and ("iota" in stub or "=" not in stub):
            group = operands(node.parent)
            kind = text(group[0].child_by_field_name("type"))
            stub = f"{key.split()[0]} {kind} = {group.index(node)}"
        return at_end(scope, f"{_KEYWORDS.get(node.type, '')} {stub}")

    def is_inert(self, node: Node) -> bool:
        return node.type in ("comment", "import_declaration", "package_clause")


def _with_imports(stubbed: Source, new: Source) -> Source:
    """Go rejects an import that is missing, and also one that is not used."""
    root = parse(stubbed)
    used = set(map(text, captures("go", _QUALIFIERS, root).get("name", ())))
    present, offered = _imports(root), _imports(parse(new))
    unused = {name for name in present.keys() & offered.keys() if name not in {*used, ".", "_"}}
    start = next((node.end_byte for node in root.children if node.type == "package_clause"), 0)
    missing = sorted((offered.keys() - present.keys()) & used)
    edits = [Edit(start, start, f"; import {text(offered[name])}") for name in missing]
    edits += [replace(present[n], f"_ {text(present[n].children[-1])}") for n in unused]
    return stubbed.edited(edits)


def _imports(root: Node) -> dict[str, Node]:
    """Return the imports by package name, which by convention is the last part of the path."""
    found = {}
    for spec in captures("go", "(import_spec) @spec", root).get("spec", ()):
        path = re.sub(r"[./]v\d+$|[.-]go$", "", text(spec.children[-1])[1:-1])
        found[text(spec.child_by_field_name("name")) or re.split("[/-]", path)[-1]] = spec
    return found


DIALECT = GoDialect()
