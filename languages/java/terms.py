"""Java, with the tests of JUnit, TestNG and jqwik."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from ...core.source import Source
from .. import lowering as forms
from ..lowering import Lowering, group, label_of, made, named
from ..syntax import parse
from ..terms import NOTHING, Term
from ..testcases import Case

DEFINITION = re.compile(rb"[\w>\]] (\w+)\([^;()]*\)[^;()]*\{")
_TEST_MARKS = frozenset({"Test", "ParameterizedTest", "RepeatedTest", "Property"})


def lower(source: Source) -> Term:
    return LOWERING(parse(source))


def cases(source: Source, root: Term) -> Iterator[Case]:
    return _cases(source, root, (root,))


def _cases(source: Source, block: Term, around: tuple[Term, ...]) -> Iterator[Case]:
    classes = around[1:]
    for term in block.parts:
        if term.kind == "class":
            yield from _cases(source, term.body, (*around, term))
        elif term.kind == "function" and classes and _is_test(term, classes[-1]):
            suite = tuple(outer.text for outer in classes)
            inherited = tuple(mark for outer in classes for mark in outer.parts[0].parts)
            yield Case(source, suite, term.text, term, term, term.parts[0].parts, inherited, around)


def _is_test(method: Term, owner: Term) -> bool:
    if any(mark.name in _TEST_MARKS for mark in method.parts[0].parts):
        return True
    junit3 = any(base.text == "TestCase" for base in owner.parts[1].walk())
    return junit3 and method.text.startswith("test") and not method.parts[1].parts


def _marks(lower: Lowering, node: Node) -> Term:
    listed = (mark for child in named(node) if child.type == "modifiers" for mark in named(child))
    return group(map(lower, listed))


def _class(lower: Lowering, node: Node) -> Term:
    parts = [_marks(lower, node), lower.field(node, "superclass"), lower.field(node, "body")]
    return made(node, "class", label_of(node, "name"), parts)


def _method(lower: Lowering, node: Node) -> Term:
    listed = node.child_by_field_name("parameters")
    parameters = lower.children(listed) if listed and listed.child_count else [lower(listed)]
    body = forms.returning(lower.field(node, "body"))
    parts = [_marks(lower, node), group(parameters), body]
    return made(node, "function", label_of(node, "name"), parts)


def _invocation(lower: Lowering, node: Node) -> Term:
    callee = lower.field(node, "name")
    if owner := node.child_by_field_name("object"):
        callee = Term("attribute", callee.text, (lower(owner),), node.start_byte, callee.end)
    arguments = lower.children(node.child_by_field_name("arguments"))
    return made(node, "call", parts=[callee, *arguments])


def _creation(lower: Lowering, node: Node) -> Term:
    term = forms.call("type", "new")(lower, node)
    members = [lower(child) for child in named(node) if child.type == "class_body"]
    return made(node, "call", "new", [*term.parts, *members])


def _declaration(lower: Lowering, node: Node) -> Term:
    declared = map(lower, node.children_by_field_name("declarator"))
    return made(node, "block", parts=[_marks(lower, node), *declared])


def _try(lower: Lowering, node: Node) -> Term:
    clauses = named(node)
    handlers = group(lower(clause) for clause in clauses if clause.type == "catch_clause")
    last = group(forms.inner(lower, c) for c in clauses if c.type == "finally_clause")
    term = made(node, "try", parts=[lower.field(node, "body"), handlers, NOTHING, last])
    resources = node.child_by_field_name("resources")
    return made(node, "with", parts=[lower(resources), group([term])]) if resources else term


def _catch(lower: Lowering, node: Node) -> Term:
    parameter = named(node)[0]
    caught = group(lower(child) for child in named(parameter) if child.type == "catch_type")
    return made(
        node, "handler", parts=[caught, lower.field(parameter, "name"), lower.field(node, "body")]
    )


LOWERING = Lowering(
    {
        "program block class_body constructor_body": forms.listing("block"),
        "identifier type_identifier this super": forms.leaf("name"),
        "decimal_integer_literal decimal_floating_point_literal": forms.leaf("number"),
        "hex_integer_literal": forms.leaf("number"),
        "true false null_literal": forms.constant,
        "string_literal character_literal": forms.quoted,
        "field_access": forms.fields("attribute", "object", named_by="field"),
        "scoped_identifier": forms.fields("attribute", "scope", named_by="name"),
        "method_invocation": _invocation,
        "object_creation_expression": _creation,
        "annotation": forms.call("name"),
        "marker_annotation formal_parameter": lambda lower, node: lower.field(node, "name"),
        "element_value_pair": forms.fields("keyword", "value", named_by="key"),
        "binary_expression unary_expression instanceof_expression": forms.operator,
        "assignment_expression": forms.fields("assign", "left", "right", named_by="operator"),
        "update_expression": forms.update,
        "variable_declarator resource": forms.fields("assign", "name", "value", label=":="),
        "local_variable_declaration field_declaration": _declaration,
        "class_declaration record_declaration interface_declaration": _class,
        "method_declaration constructor_declaration lambda_expression": _method,
        "if_statement": forms.fields("if", "condition", "consequence{}", "alternative{}"),
        "enhanced_for_statement": forms.fields("loop", "name", "value", "body{}", label="for"),
        "try_statement try_with_resources_statement": _try,
        "catch_clause": _catch,
        "return_statement": forms.listing("return"),
        "throw_statement": forms.listing("raise"),
        "assert_statement": forms.listing("assert"),
        "expression_statement parenthesized_expression generic_type": forms.inner,
        "import_declaration package_declaration": forms.dropped,
    }
)
