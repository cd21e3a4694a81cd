"""Go, with the tests of `testing` and of testify's suites."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from ...core.source import Source
from .. import lowering as forms
from ..lowering import Lowering, group, label_of, made, named
from ..syntax import parse
from ..terms import NOTHING, Term
from ..testcases import Case

DEFINITION = re.compile(rb"\bfunc (?:\([^)]*\) )?(\w+)")
_TEST = re.compile(r"Test(?!Main$|[a-z])")


def lower(source: Source) -> Term:
    return LOWERING(parse(source))


def cases(source: Source, root: Term) -> Iterator[Case]:
    for term in root.parts:
        if term.kind == "function" and _TEST.match(term.text):
            suite = tuple(name.text for name in term.parts[0].find("name"))[-1:]
            yield Case(source, suite, term.text, term, term, (), (), (root,))


def _block(lower: Lowering, node: Node) -> Term:
    lists = [child for child in named(node) if child.type == "statement_list"]
    return made(node, "block", parts=lower.children(lists[0] if lists else node))


def _function(lower: Lowering, node: Node) -> Term:
    """The receiver stands where other languages have decorators."""
    declared = named(node.child_by_field_name("parameters"))
    names = group(lower(name) for one in declared for name in one.children_by_field_name("name"))
    parts = [lower.field(node, "receiver"), names, lower.field(node, "body")]
    return made(node, "function", label_of(node, "name"), parts)


def _list(lower: Lowering, node: Node) -> Term:
    items = lower.children(node)
    return items[0] if len(items) == 1 else made(node, "sequence", "tuple", items)


def _if(lower: Lowering, node: Node) -> Term:
    term = forms.fields("if", "condition", "consequence", "alternative{}")(lower, node)
    first = lower.field(node, "initializer")
    return term if first is NOTHING else made(node, "block", parts=[first, term])


def _for(lower: Lowering, node: Node) -> Term:
    head, body = named(node)[0], lower.field(node, "body")
    if head.type == "range_clause":
        parts = [lower.field(head, "left"), lower.field(head, "right"), body]
        return made(node, "loop", "for", parts)
    return made(
        node, "loop", "while", [NOTHING, NOTHING if head.type == "block" else lower(head), body]
    )


LOWERING = Lowering(
    {
        "source_file block": _block,
        "identifier type_identifier field_identifier": forms.leaf("name"),
        "int_literal float_literal": forms.leaf("number"),
        "true false nil": forms.constant,
        "interpreted_string_literal raw_string_literal rune_literal": forms.quoted,
        "selector_expression": forms.fields("attribute", "operand", named_by="field"),
        "call_expression": forms.call(),
        "binary_expression unary_expression": forms.operator,
        "expression_list": _list,
        "assignment_statement": forms.fields("assign", "left", "right", named_by="operator"),
        "inc_statement dec_statement": forms.update,
        "short_var_declaration": forms.fields("assign", "left", "right", label=":="),
        "var_spec const_spec": forms.fields("assign", "name", "value", label=":="),
        "function_declaration method_declaration func_literal": _function,
        "if_statement": _if,
        "for_statement": _for,
        "return_statement": forms.listing("return"),
        "expression_statement parenthesized_expression": forms.inner,
        "import_declaration package_clause": forms.dropped,
    }
)
