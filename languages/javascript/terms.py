"""JavaScript and TypeScript, with the tests of Jest, Vitest, Mocha, node:test and Playwright."""

import re
from collections.abc import Iterator
from dataclasses import replace

from tree_sitter import Node

from ...core.source import Source
from .. import lowering as forms
from ..lowering import Lowering, group, label_of, made, named
from ..syntax import parse, text
from ..terms import NOTHING, Term
from ..testcases import Case

DEFINITION = re.compile(
    rb"(?:\b(?:function|class|const|let|var|async|static|exports)[ *.]+|^[ \t]*(?=\w+ *[(:]))(\w+)",
    re.MULTILINE,
)
_MODIFIERS = (
    r"(\.(skip|only|todo|fixme|fails?|failing|each|for|prop|concurrent|sequential|serial|parallel"
    r"|shuffle|skipIf|runIf|todoIf|if))*"
)
_TEST = re.compile(rf"(Deno\.|QUnit\.|tap\.)?([xf]?it|x?test|specify){_MODIFIERS}")
_SUITE = re.compile(rf"(test\.)?([xf]?describe|x?context|suite){_MODIFIERS}")


def lower(source: Source) -> Term:
    return LOWERING(parse(source))


def cases(source: Source, root: Term) -> Iterator[Case]:
    return _cases(root, Case(source, (), "", root, NOTHING, (), (), (root,)))


def _cases(term: Term, place: Case) -> Iterator[Case]:
    """`place` has the suite, marks and scopes that a test found here would get."""
    given = term.arguments
    if given and _declares_test(term):
        bodies = [a for a in given if a.kind == "function"] or [_run_by(given[1:])]
        title = _title(given[0], place.source)
        yield replace(place, name=title, whole=term, function=bodies[-1], marks=_marks(term))
        return
    if given and _SUITE.fullmatch(term.dotted):
        suite = (*place.suite, _title(given[0], place.source))
        place = replace(place, suite=suite, inherited=(*place.inherited, *_marks(term)))
    elif term.kind in ("function", "loop"):
        place = replace(place, around=(*place.around, term))
    for part in term.parts:
        if part.parts:
            yield from _cases(part, place)


def _declares_test(call: Term) -> bool:
    """Whether a call declares a test, unlike `test.skip(condition)` or a helper named `test`."""
    if not _TEST.fullmatch(call.dotted):
        return False
    first, *rest = call.arguments
    if any(argument.kind == "function" for argument in rest):
        return True
    titled = first.kind == "string" or first.is_operator("format")
    return titled and all(argument.kind in ("name", "call", "attribute") for argument in rest)


def _run_by(rest: tuple[Term, ...]) -> Term:
    """The function of a test whose body is made elsewhere, or that has none."""
    calls = (Term("call", "", (maker,), maker.start, maker.end) for maker in rest[:1])
    return Term("function", "", (NOTHING, NOTHING, group(calls))) if rest else NOTHING


def _title(term: Term, source: Source) -> str:
    if term.kind in ("string", "function"):
        return re.sub(r"\\(['\"`\\])", r"\1", term.text)
    written = source.slice(term.start, term.end)
    return written[1:-1] if term.is_operator("format") else written


def _marks(call: Term) -> tuple[Term, ...]:
    callee = call.parts[0]
    plain = callee.kind == "name" and callee.text[0] not in "xf"
    return (*([] if plain else [callee]), *(a for a in call.arguments if a.kind == "mapping"))


def _template(lower: Lowering, node: Node) -> Term:
    pieces = named(node)
    if all(piece.type != "template_substitution" for piece in pieces):
        return made(node, "string", text(node)[1:-1])
    return forms.interpolated(lower, node, pieces, "template_substitution")


def _call(lower: Lowering, node: Node) -> Term:
    term = forms.call()(lower, node)
    callee, *given = term.parts
    loads = callee.kind == "name" and callee.text in ("require", "import")
    if loads and given and given[0].kind == "string":
        return made(node, "import", given[0].text)
    return term


def _pair(lower: Lowering, node: Node) -> Term:
    key = node.child_by_field_name("key")
    if key and key.type == "computed_property_name":
        return made(node, "operator", ":", [forms.inner(lower, key), lower.field(node, "value")])
    return made(node, "keyword", text(key).strip("'\""), [lower.field(node, "value")])


def _shorthand(lower: Lowering, node: Node) -> Term:
    return made(node, "keyword", text(node), [made(node, "name", text(node))])


def _function(lower: Lowering, node: Node) -> Term:
    single = node.child_by_field_name("parameter")
    listed = [lower(single)] if single else lower.children(node.child_by_field_name("parameters"))
    body = forms.returning(lower.field(node, "body"))
    modifiers = group(made(c, "other", "async") for c in node.children if c.type == "async")
    return made(node, "function", label_of(node, "name"), [modifiers, group(listed), body])


def _class(lower: Lowering, node: Node) -> Term:
    decorators = group(forms.inner(lower, c) for c in named(node) if c.type == "decorator")
    bases = group(lower(child) for child in named(node) if child.type == "class_heritage")
    parts = [decorators, bases, lower.field(node, "body")]
    return made(node, "class", label_of(node, "name"), parts)


def _for(lower: Lowering, node: Node) -> Term:
    first, condition, step = (
        lower.field(node, f) for f in ("initializer", "condition", "increment")
    )
    body = lower.block(node.child_by_field_name("body"))
    return made(node, "block", parts=[first, made(node, "loop", "while", [step, condition, body])])


def _try(lower: Lowering, node: Node) -> Term:
    body, last = lower.field(node, "body"), lower.field(node, "finalizer")
    handler = lower.block(node.child_by_field_name("handler"))
    return made(node, "try", parts=[body, handler, NOTHING, last])


def _import(lower: Lowering, node: Node) -> Term:
    """Each name is assigned a module, or an attribute of one."""
    module = made(node, "import", label_of(node, "source")[1:-1])
    clause = next((child for child in named(node) if child.type == "import_clause"), None)
    bound = []
    for item in named(clause):
        for one in named(item) if item.type in ("named_imports", "namespace_import") else [item]:
            member = label_of(one, "name")
            value = made(one, "attribute", member, [module]) if member else module
            name = made(one, "name", label_of(one, "alias") or member or text(one))
            bound.append(made(one, "assign", "=", [name, value]))
    return made(node, "block", parts=bound) if clause else module


def _element(lower: Lowering, node: Node) -> Term:
    """`<Button a="b">` calls Button. A tag of HTML is a string."""
    tag, *attributes = lower.children(node) or [NOTHING]
    if tag.kind == "name" and tag.text[:1].islower():
        return made(node, "other", f"<{tag.text}>", attributes)
    return made(node, "call", "jsx", [tag, *attributes])


def _markup_text(lower: Lowering, node: Node) -> Term:
    return made(node, "string", " ".join(text(node).split()))


def _declarations(lower: Lowering, node: Node) -> Term:
    declared = lower.children(node)
    return declared[0] if len(declared) == 1 else group(declared)


LOWERING = Lowering(
    {
        "program statement_block class_body": forms.listing("block"),
        "identifier this super import": forms.leaf("name"),
        "number": forms.leaf("number"),
        "true false null undefined": forms.constant,
        "string": forms.quoted,
        "regex": forms.leaf("string"),
        "template_string": _template,
        "member_expression": forms.fields("attribute", "object", named_by="property"),
        "subscript_expression": forms.fields("operator", "object", "index", label="[]"),
        "call_expression": _call,
        "new_expression": forms.call("constructor", "new"),
        "pair pair_pattern": _pair,
        "shorthand_property_identifier shorthand_property_identifier_pattern": _shorthand,
        "array array_pattern": forms.listing("sequence", "list"),
        "object object_pattern": forms.listing("mapping"),
        "binary_expression unary_expression await_expression": forms.operator,
        "assignment_expression assignment_pattern object_assignment_pattern": forms.fields(
            "assign", "left", "right", label="="
        ),
        "augmented_assignment_expression": forms.fields(
            "assign", "left", "right", named_by="operator"
        ),
        "update_expression": forms.update,
        "variable_declarator": forms.fields("assign", "name", "value", label=":="),
        "required_parameter optional_parameter": lambda lower, node: lower.field(node, "pattern"),
        "lexical_declaration variable_declaration": _declarations,
        "arrow_function function_expression function_declaration method_definition": _function,
        "generator_function generator_function_declaration": _function,
        "class class_declaration abstract_class_declaration": _class,
        "if_statement": forms.fields("if", "condition", "consequence{}", "alternative{}"),
        "ternary_expression": forms.fields("if", "condition", "consequence", "alternative"),
        "for_in_statement": forms.fields("loop", "left", "right", "body{}", label="for"),
        "while_statement": forms.fields("loop", "", "condition", "body{}", label="while"),
        "for_statement": _for,
        "try_statement": _try,
        "catch_clause": forms.fields("handler", "", "parameter", "body"),
        "return_statement": forms.listing("return"),
        "throw_statement": forms.listing("raise"),
        "import_statement": _import,
        "jsx_opening_element jsx_self_closing_element": _element,
        "jsx_text": _markup_text,
        "expression_statement parenthesized_expression else_clause finally_clause": forms.inner,
        "as_expression satisfies_expression non_null_expression jsx_expression": forms.inner,
        "jsx_closing_element type_annotation type_arguments empty_statement": forms.dropped,
    }
)
