"""Rust, with its own tests, those of proptest and quickcheck, and Kani's and Verus's proofs."""

import re
from collections.abc import Iterator
from dataclasses import replace

from tree_sitter import Node

from ...core.source import Source
from .. import lowering as forms
from ..lowering import Lowering, group, label_of, made, named
from ..syntax import parse
from ..terms import NOTHING, Kind, Term
from ..testcases import Case
from . import verus

DEFINITION = re.compile(rb"\b(?:fn|macro_rules!) +(\w+)")
_TEST_MARKS = frozenset({"test", "rstest", "test_case", "quickcheck", "proptest"})
_PLAIN_MACRO = re.compile(
    rb"\b((?:prop_|debug_)?assert(?:_eq|_ne)?|prop_assume)!(?=\()|\bvec!(?=\[)"
)
_PROPERTIES = re.compile(rb"\b(?:\w+::)?(?:proptest|quickcheck)!(?=\s*\{)")
_STRATEGIES = re.compile(
    rb"(\bfn \w+\()(\s*(?:mut |ref )?(?:\w+|\([\w, ]+\)) in\s.*?)(\)\s*\{\s)", re.S
)


def lower(source: Source) -> Term:
    return LOWERING(parse(replace(source, data=without_macros(source.data))))


def cases(source: Source, root: Term) -> Iterator[Case]:
    yield from _cases(source, root, (root,))
    yield from verus.proofs(source, root)


def without_macros(data: bytes) -> bytes:
    """The grammar does not read inside a macro, so some become plain code of the same length."""
    data = _PLAIN_MACRO.sub(lambda found: (found[1] or b"").ljust(len(found[0])), data)
    if not _PROPERTIES.search(data):
        return data
    data = _PROPERTIES.sub(lambda found: b"mod ".ljust(len(found[0]), b"_"), data)
    return _STRATEGIES.sub(lambda found: found[1] + b" " * len(found[2]) + found[3], data)


def _cases(source: Source, block: Term, around: tuple[Term, ...]) -> Iterator[Case]:
    for term in block.parts:
        if term.kind == "class":
            yield from _cases(source, term.body, (*around, term))
        elif term.kind == "function":
            marks = (*term.parts[0].parts, *_property_marks(source, term, around[-1]))
            runs = any(mark.name in _TEST_MARKS for mark in marks)
            if runs or any(mark.dotted == "kani.proof" for mark in marks):
                suite = tuple(module.text for module in around[1:] if module.text.strip("_"))
                yield Case(source, suite, term.text, term, term, marks, (), around, runs)


def _property_marks(source: Source, function: Term, module: Term) -> Iterator[Term]:
    """In `proptest! { }` or `quickcheck! { }`, a mark with the macro's name and the signature."""
    if module.kind != "class" or module.text.strip("_"):
        return
    macro = (
        "proptest"
        if b"proptest!" in source.data[module.start : module.body.start]
        else "quickcheck"
    )
    signature = source.slice(function.start, function.body.start).partition(f"fn {function.text}")[
        2
    ]
    parts = (Term("name", macro), Term("string", "".join(signature.split())))
    yield Term("call", "", parts, function.start, function.body.start)


def _block(lower: Lowering, node: Node) -> Term:
    """Attributes stand before their item. An expression at the end is returned."""
    terms: list[Term] = []
    attributes: list[Node] = []
    for child in named(node):
        if child.type == "attribute_item":
            attributes.append(child)
            continue
        term = lower(child)
        if attributes:
            rest = term.parts[1:] if term.kind in ("function", "class") else (NOTHING, term)
            kind: Kind = "function" if term.kind == "function" else "class"
            marks = group(map(lower, attributes))
            term = Term(kind, term.text, (marks, *rest), attributes[0].start_byte, term.end)
        elif node.type == "block" and _is_value(child, term):
            term = made(child, "return", parts=[term])
        terms.append(term)
        attributes = []
    return made(node, "block", parts=terms)


def _is_value(node: Node, term: Term) -> bool:
    after = node.next_named_sibling
    last = after is None or after.is_extra
    return (
        last
        and term.kind != "return"
        and node.type.endswith(("expression", "identifier", "literal", "invocation"))
    )


def _attribute(lower: Lowering, node: Node) -> Term:
    path, *given = lower.children(node) or [NOTHING]
    return made(node, "call", parts=[path, *given])


def _macro(lower: Lowering, node: Node) -> Term:
    return made(node, "call", "!", lower.children(node))


def _closure(lower: Lowering, node: Node) -> Term:
    body = forms.returning(lower.field(node, "body"))
    return made(node, "function", parts=[NOTHING, lower.field(node, "parameters"), body])


def _let(lower: Lowering, node: Node) -> Term:
    term = forms.fields("assign", "pattern", "value", label=":=")(lower, node)
    otherwise = lower.field(node, "alternative")
    return term if otherwise is NOTHING else made(node, "if", parts=[term, NOTHING, otherwise])


def _module(lower: Lowering, node: Node) -> Term:
    return made(
        node, "class", label_of(node, "name"), [NOTHING, NOTHING, lower.field(node, "body")]
    )


LOWERING = Lowering(
    {
        "source_file block declaration_list": _block,
        "parameters closure_parameters": forms.listing("block"),
        "identifier type_identifier self crate super": forms.leaf("name"),
        "integer_literal float_literal": forms.leaf("number"),
        "boolean_literal": forms.constant,
        "string_literal raw_string_literal char_literal": forms.quoted,
        "field_expression": forms.fields("attribute", "value", named_by="field"),
        "scoped_identifier": forms.fields("attribute", "path", named_by="name"),
        "call_expression": forms.call(),
        "macro_invocation": _macro,
        "attribute": _attribute,
        "array_expression": forms.listing("other", "array"),
        "binary_expression unary_expression": forms.operator,
        "try_expression": forms.listing("operator", "?"),
        "await_expression": forms.listing("operator", "await"),
        "assignment_expression": forms.fields("assign", "left", "right", label="="),
        "compound_assignment_expr": forms.fields("assign", "left", "right", named_by="operator"),
        "let_declaration let_condition": _let,
        "parameter": lambda lower, node: lower.field(node, "pattern"),
        "function_item": forms.fields("function", "", "parameters", "body", named_by="name"),
        "closure_expression": _closure,
        "mod_item": _module,
        "if_expression": forms.fields("if", "condition", "consequence", "alternative{}"),
        "for_expression": forms.fields("loop", "pattern", "value", "body", label="for"),
        "return_expression": forms.listing("return"),
        "expression_statement parenthesized_expression else_clause": forms.inner,
        "attribute_item generic_function": forms.inner,
        "empty_statement": forms.dropped,
    }
)
