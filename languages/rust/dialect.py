"""Rust stubs. Tests live among the code, so they are copied to the old version item by item."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from ...core.source import Edit, Source
from ..compiled.declarations import CompiledDialect, at_end
from ..operators import operands, replace
from ..syntax import parse, text
from .attributes import is_test_item, leading
from .neutral import ANY, values_of
from .noops import kind_of, noop_values
from .operators import TABLE

_SCOPES = ("mod_item", "impl_item", "trait_item")


class RustDialect(CompiledDialect):
    table = TABLE
    missing_package = re.compile(r"no matching package named `([\w-]+)`")
    containers = frozenset({"source_file", "declaration_list", *_SCOPES})
    types = frozenset(
        {"struct_item", "enum_item", "type_item", "function_signature_item", "attribute_item"}
        | {"inner_attribute_item", "visibility_modifier", "type_parameters", "where_clause"}
    )
    reporting = re.compile(
        r"(panic|unreachable|bail|anyhow|ensure|(debug_)?assert\w*)!|Err\(|.*\.(expect|context)\(",
        re.DOTALL,
    )
    logging = re.compile(r"((log|tracing)::)?(trace|debug|info|warn|error|eprintln|eprint)!")
    sizing = re.compile(r"[\w:<>]+::with_capacity\(|[\w.]+\.reserve\(")
    raises_before = "if true {{ panic!() }}; {0}"
    raises_if_true = "(({0}) && panic!())"
    raises_if_false = "(({0}) || panic!())"

    def declared(self, scope: Node) -> Iterator[tuple[str, Node]]:
        for node in operands(scope):
            if node.type == "use_declaration":
                yield from ((f"{name} use", leaf) for name, leaf in _leaves(operands(node)[-1]))
            elif node.type == "impl_item":
                yield " " + " ".join(map(text, node.children[:-1])), node
            elif name := text(node.child_by_field_name("name")):
                yield f"{name} {node.type}", node

    def members(self, declaration: Node) -> Node | None:
        open_to_more = declaration.type in _SCOPES and not is_test_item(declaration)
        return declaration.child_by_field_name("body") if open_to_more else None

    def emptying(self, node: Node) -> list[Edit] | None:
        if is_test_item(node):
            return []
        body, kind = node.child_by_field_name("body"), node.child_by_field_name("return_type")
        if node.type != "function_item" or not body:
            return None
        value = noop_values(node)[0]
        if ANY not in value or values_of(kind):
            return [replace(body, f"{{ {value} }}")]
        # No value of the type is known. A constructor stays, so that its methods can be reached.
        if kind_of(node) == "constructor":
            return []
        if "impl " in text(kind):
            return [Edit(body.start_byte + 1, body.start_byte + 1, " if true { todo!() }")]
        return [replace(body, "{ todo!() }")]

    def joining(self, scope: Node, key: str, node: Node, stub: str) -> Edit:
        return at_end(scope, _use_of(node) if key.endswith(" use") else _above(node) + stub)

    def laid_over(self, old: Source | None, new: Source) -> Source | None:
        return old and old.edited(self._moved_tests(parse(old), parse(new)))

    def is_test_file(self, source: Source) -> bool:
        """A file is a test module if it has top-level tests and nothing public."""
        items = [node for node in operands(parse(source)) if node.type.endswith("_item")]
        offers = any(re.match(r"pub\b|fn main\b", text(item)) for item in items)
        return not offers and any(is_test_item(i) for i in items if i.type == "function_item")

    def is_inert(self, node: Node) -> bool:
        while node.type == "attribute_item" and node.next_named_sibling:
            node = node.next_named_sibling
            if is_test_item(node):
                return True
        bare_module = node.type == "mod_item" and not node.child_by_field_name("body")
        declares = node.type in ("use_declaration", "extern_crate_declaration") or bare_module
        return declares or node.is_extra or is_test_item(node)

    def _moved_tests(self, old: Node, new: Node) -> Iterator[Edit]:
        """Yield the edits that bring over the new tests, and documentation that has doctests."""
        for item in filter(is_test_item, operands(old)):
            yield Edit(_start(item), item.end_byte, "")
        tests = (_above(item) + text(item) for item in filter(is_test_item, operands(new)))
        if moved := "\n".join(tests):
            yield at_end(old, moved)
        now = {key: node for key, node in self.declared(new) if not key.endswith(" use")}
        for key, node in self.declared(old):
            if key not in now or is_test_item(node):
                continue
            if "```" in _documentation(now[key]) + _documentation(node):
                yield from (replace(each, "\n") for each in _attached(node) if each.is_extra)
                yield Edit(node.start_byte, node.start_byte, _documentation(now[key]))
            if (before := self.members(node)) and (after := self.members(now.pop(key))):
                yield from self._moved_tests(before, after)


def _attached(item: Node) -> list[Node]:
    """Return an item's attributes and comments in source order, without module documentation."""
    return [node for node in leading(item) if not text(node).startswith(("//!", "/*!"))][::-1]


def _start(item: Node) -> int:
    return next(iter(_attached(item)), item).start_byte


def _above(item: Node) -> str:
    return "".join(f"{text(node).rstrip()}\n" for node in _attached(item))


def _documentation(item: Node) -> str:
    return "".join(f"{text(node).rstrip()}\n" for node in _attached(item) if node.is_extra)


def _leaves(tree: Node) -> Iterator[tuple[str, Node]]:
    """Each name that a `use` brings in."""
    if tree.type in ("use_list", "scoped_use_list"):
        for branch in operands(tree.child_by_field_name("list") or tree):
            yield from _leaves(branch)
    elif tree.type != "use_wildcard":
        path = _path(tree).removesuffix("::self")
        yield re.split("::| as ", path)[-1] if not path.endswith(" as _") else f" {path}", tree
    else:
        yield f" {_path(tree)}", tree


def _path(leaf: Node) -> str:
    path, node = text(leaf), leaf
    while node.parent and (node := node.parent).type != "use_declaration":
        if node.type == "scoped_use_list":
            path = f"{text(node.child_by_field_name('path'))}::{path}"
    return path


def _use_of(leaf: Node) -> str:
    declaration = leaf
    while declaration.parent and declaration.type != "use_declaration":
        declaration = declaration.parent
    visibility = text(declaration).partition("use ")[0]
    return f"{_above(declaration)}{visibility}use {_path(leaf).removesuffix('::self')};"


DIALECT = RustDialect()
