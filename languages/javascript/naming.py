"""JavaScript's declarations, and the ways in which it uses code without naming it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from tree_sitter import Node

from ..naming import Declaration, ModuleRules, Naming
from ..syntax import text

_FUNCTIONS = frozenset(
    {
        *("function_declaration", "generator_function_declaration", "method_definition"),
        *("arrow_function", "function_expression", "generator_function"),
    }
)
_CLASSES = frozenset({"class_declaration", "abstract_class_declaration", "class"})
_PROTOCOL = re.compile(
    r"constructor|toJSON|toString|valueOf|then|next|return|throw|handleEvent|dispose"
)
# Angular and NestJS call these on a service, whether or not it declares their interface.
_SERVICE_HOOK = re.compile(
    r"(ng|onModule|(on|before)Application|can)[A-Z]\w*|create\w+Options"
    r"|resolve|intercept|transform|use|catch|validate"
)
_SERVICE = "@Injectable("
# These calls only wrap their argument. Any other call may start or register something.
_WRAPPER = re.compile(r"(React\.)?(memo|forwardRef|lazy|cache)|tool|define(Tool|Store|Component)")
_SUPERTYPE = re.compile(r"(?:\bextends|\bimplements|,)\s++(?:\w++\.)*+(\w++)")
_NAMESPACE = re.compile(r"""\*\s*+as\s++(\w++)\s++from\s*+['"]([^'"]++)""")
_LOADED = re.compile(r"""\b(?:import|require)\(\s*+['"]([^'"]++)""")
_DEFAULT_IMPORT = re.compile(
    r"""\b(?:import|const|let|var) (\w++) (?:from |= require\()['"]([^'"]++)['"]\)?+(?![(.])"""
)
# Setting a property to a value that takes no call, as in `Card.displayName = "Card"`, is no use.
_LABEL = re.compile(r"(\w++)\.\w++\s*+=(?!=)[^()`=]++")
_ROUTER = re.compile(r"(express\.)?Router")
_ROUTE = re.compile(r"(\w++)\s*+\.(?:get|post|put|patch|delete|all|use|route|param)\(")
_DEFAULT_EXPORT = re.compile(r"(?:export default|module\.exports =) (\w++);?$")


def _declarations(root: Node) -> Iterator[Declaration]:
    statements = root.named_children
    is_script = not any(one.type in ("import_statement", "export_statement") for one in statements)
    labels: dict[str, list[Node]] = defaultdict(list)
    for one in statements:
        if one.type == "expression_statement" and (found := _LABEL.fullmatch(text(one))):
            labels[found[1]].append(one)
    for outer in statements:
        node = outer.child_by_field_name("declaration") or outer
        is_variable = node.type in ("lexical_declaration", "variable_declaration")
        parts = node.named_children if is_variable else [node]
        for part in parts:
            yield from _router(part, statements, is_exported=node is not outer)
            declared = _declared(
                outer if len(parts) == 1 else part,
                part,
                is_public=is_script or node is not outer,
                # An importer gives the default export a name of its own.
                is_hooked=any(child.type == "default" for child in outer.children),
                is_global=is_script,
            )
            yield from (replace(one, attached=labels[text(one.name)]) for one in declared)


def _router(node: Node, statements: list[Node], *, is_exported: bool) -> Iterator[Declaration]:
    name, value = node.child_by_field_name("name"), node.child_by_field_name("value")
    if not (name and value and _ROUTER.fullmatch(text(value.child_by_field_name("function")))):
        return

    def about_it(pattern: re.Pattern[str]) -> list[Node]:
        matches = ((one, pattern.match(text(one))) for one in statements)
        return [one for one, found in matches if found and found[1] == text(name)]

    exports = about_it(_DEFAULT_EXPORT)
    yield Declaration(
        kind="router",
        name=name,
        start=node.start_byte,
        end=node.end_byte,
        is_public=is_exported or bool(exports),
        is_hooked=bool(exports),
        is_global=False,
        attached=(*about_it(_ROUTE), *exports),
    )


def _declared(
    outer: Node, node: Node, *, is_public: bool, is_hooked: bool, is_global: bool = True
) -> Iterator[Declaration]:
    name = node.child_by_field_name("name") or node.child_by_field_name("property")
    value = node.child_by_field_name("value") or node
    while value.type in ("as_expression", "satisfies_expression"):
        value = value.children[0]
    is_class = value.type in _CLASSES
    kind = _kind(value)
    if name and name.type.endswith("identifier") and kind:
        decorators = [text(n) for n in (*outer.children, *node.children) if n.type == "decorator"]
        hooks = [one for one in decorators if not one.startswith(_SERVICE)]
        heritage = "".join(text(one) for one in value.children if one.type == "class_heritage")
        supertypes = [one for one in _SUPERTYPE.findall(heritage) if one != "Error"]
        yield Declaration(
            kind=kind,
            name=name,
            start=outer.start_byte,
            end=outer.end_byte,
            is_public=is_public,
            is_hooked=is_hooked or bool(hooks),
            is_global=is_global,
            bases=(*hooks, *supertypes),
            members=tuple(_members(value, is_service=hooks != decorators)) if is_class else (),
        )


def _kind(value: Node) -> Literal["function", "class", "object"] | None:
    if value.type in _CLASSES:
        return "class"
    is_wrapped = _WRAPPER.fullmatch(text(value.child_by_field_name("function")))
    if value.type in _FUNCTIONS or is_wrapped:
        return "function"
    return "object" if value.type == "object" and _holds_functions(value) else None


def _holds_functions(literal: Node) -> bool:
    values = {(one.child_by_field_name("value") or one).type for one in literal.named_children}
    return bool(values & _FUNCTIONS)


def _members(node: Node, *, is_service: bool) -> Iterator[Declaration]:
    body, is_decorated = node.child_by_field_name("body"), False
    for member in body.named_children if body else ():
        name = text(member.child_by_field_name("name"))
        access = {text(one) for one in member.children if one.type == "accessibility_modifier"}
        is_implicit = _PROTOCOL.fullmatch(name) or (is_service and _SERVICE_HOOK.fullmatch(name))
        yield from _declared(
            member,
            member,
            is_public="private" not in access and not name.startswith("#"),
            is_hooked=is_decorated or bool(is_implicit),
        )
        is_decorated = member.type == "decorator" or (is_decorated and member.is_extra)


def _inspected(code: str) -> Iterator[str]:
    """A namespace counts if it is exported, or is used other than to name one of its members."""
    yield from _LOADED.findall(code)
    for name, module in _NAMESPACE.findall(code):
        bare = re.findall(rf"(?<![\w/-]){name}(?![\w./-])", code)
        if len(bare) > 1 or f"export * as {name}" in code:
            yield module


def _idle(code: str) -> Iterator[str]:
    for name, module in _DEFAULT_IMPORT.findall(code):
        if len(re.findall(rf"(?<![\w/]){name}\b", code)) == 1:
            yield module


NAMING = Naming(
    declarations=_declarations,
    query="""
        (comment) @prose
        (import_statement) @import
        (export_statement source: (_)) @import
        (export_clause) @import
        (import_specifier alias: (_)) @alias
        (export_specifier name: (_) @renamed alias: (_))
    """,
    reflection=re.compile(r"\b(?:this|window|globalThis)(?: as \w++\))?\[(?!['\"`])"),
    is_private_to_folder=False,
    modules=ModuleRules(
        exports_everything=False,
        bases_register=False,
        runs=lambda root: (
            not any(one.type == "export_statement" for one in root.children)
            and b"exports" not in (root.text or b"")
        ),
        star=re.compile(r"\bexport\s*+(?:type\s*+)?\*"),
        computed_import=re.compile(
            r"""(?<![\w.])(?:import|require)\(\s*+(?:/\*[^*]*+\*/\s*+)?(?:[A-Za-z_]|`\$)"""
        ),
        inspected=_inspected,
        idle=_idle,
    ),
    is_importable=None,
)
