"""Python, with the tests of pytest and unittest."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from ...core.source import Source
from .. import lowering as forms
from ..lowering import Lowering, applied, group, label_of, made, named
from ..syntax import parse, text
from ..terms import NOTHING, Term
from ..testcases import Case

DEFINITION = re.compile(rb"\b(?:def|class) +(\w+)")
_NO_TEST = frozenset({"fixture", "property", "cached_property"})
_HOLDS_TESTS = re.compile(r"^(Test|test_)|(Mixin|Base|Tests)$")


def lower(source: Source) -> Term:
    return LOWERING(parse(source))


def cases(source: Source, root: Term) -> Iterator[Case]:
    return _cases(source, root, (root,), tuple(_file_marks(root)))


def _cases(
    source: Source, block: Term, around: tuple[Term, ...], inherited: tuple[Term, ...]
) -> Iterator[Case]:
    for term in block.parts:
        if term.kind == "function":
            marks = (*term.parts[0].parts, *_marks_after(term, block))
            if term.text.startswith("test") and _NO_TEST.isdisjoint(m.name for m in marks):
                suite = tuple(outer.text for outer in around[1:])
                yield Case(source, suite, term.text, term, term, marks, inherited, around)
        elif term.kind == "class":
            bases = {base.name for base in term.parts[1].parts} - {"object"}
            if _HOLDS_TESTS.search(term.text) or any(map(_is_test_base, bases)):
                own = (*term.parts[0].parts, *_marks_after(term, block), *_file_marks(term.body))
                yield from _cases(source, term.body, (*around, term), (*inherited, *own))
        elif term.kind in ("block", "if", "try", "with"):
            yield from _cases(source, term, around, inherited)


def _is_test_base(name: str) -> bool:
    return bool(re.search("Test|Case|Mixin|Base(?!Model)|Suite", name))


def _file_marks(block: Term) -> Iterator[Term]:
    """Yield the marks for a whole file or class: `pytestmark`, `__test__` or a top-level skip."""
    for term in block.parts:
        target = term.parts[0].dotted if term.kind == "assign" else None
        if target == "pytestmark":
            value = term.parts[1]
            yield from value.parts if value.kind == "sequence" else [value]
        elif target == "__test__" or term.dotted == "pytest.skip":
            yield term


def _marks_after(definition: Term, block: Term) -> Iterator[Term]:
    target = f"{definition.text}.__test__"
    return (t for t in block.parts if t.kind == "assign" and t.parts[0].dotted == target)


def _block(lower: Lowering, node: Node) -> Term:
    statements = (term for term in lower.children(node) if term.kind != "string")
    return made(node, "block", parts=statements)


def _string(lower: Lowering, node: Node) -> Term:
    pieces = named(node)[1:-1]
    if all(piece.type != "interpolation" for piece in pieces):
        return made(node, "string", "".join(map(text, pieces)))
    return forms.interpolated(lower, node, pieces, "interpolation")


def _joined(lower: Lowering, node: Node) -> Term:
    parts = lower.children(node)
    if all(part.kind == "string" for part in parts):
        return made(node, "string", "".join(part.text for part in parts))
    return made(node, "operator", "format", parts)


def _comparison(lower: Lowering, node: Node) -> Term:
    operands = lower.children(node)
    signs = [sign.type for sign in node.children_by_field_name("operators")]
    steps = [applied(node, sign, operands[at : at + 2]) for at, sign in enumerate(signs)]
    return steps[0] if len(steps) == 1 else made(node, "operator", "and", steps)


def _pair(lower: Lowering, node: Node) -> Term:
    key, value = lower.field(node, "key"), lower.field(node, "value")
    if key.kind == "string":
        return made(node, "keyword", key.text, [value])
    return made(node, "operator", ":", [key, value])


def _definition(lower: Lowering, node: Node) -> Term:
    definition = node.child_by_field_name("definition") or node
    decorators = group(forms.inner(lower, d) for d in named(node) if d.type == "decorator")
    is_class = definition.type == "class_definition"
    listed = definition.child_by_field_name("superclasses" if is_class else "parameters")
    body = forms.returning(lower.field(definition, "body"))
    parts = [decorators, group(lower.children(listed)), body]
    return made(node, "class" if is_class else "function", label_of(definition, "name"), parts)


def _if(lower: Lowering, node: Node) -> Term:
    otherwise = NOTHING
    for clause in [node, *node.children_by_field_name("alternative")][::-1]:
        if clause.type == "else_clause":
            otherwise = lower.field(clause, "body")
        else:
            parts = (lower.field(clause, "condition"), lower.field(clause, "consequence"))
            otherwise = group(
                [Term("if", "", (*parts, otherwise), clause.start_byte, node.end_byte)]
            )
    return otherwise.parts[0]


def _choice(lower: Lowering, node: Node) -> Term:
    then, condition, otherwise = [*lower.children(node), NOTHING, NOTHING][:3]
    return made(node, "if", parts=[condition, then, otherwise])


def _loop(lower: Lowering, node: Node) -> Term:
    kind = node.type.removesuffix("_statement")
    over = lower.field(node, "right" if kind == "for" else "condition")
    loop = made(node, "loop", kind, [lower.field(node, "left"), over, lower.field(node, "body")])
    after = node.child_by_field_name("alternative")
    return group([loop, lower.field(after, "body")]) if after else loop


def _try(lower: Lowering, node: Node) -> Term:
    clauses = named(node)
    handlers = group(_handler(lower, c) for c in clauses if c.type == "except_clause")
    last = {clause.type: named(clause)[-1] for clause in clauses if named(clause)}
    after = [lower(last.get("else_clause")), lower(last.get("finally_clause"))]
    return made(node, "try", parts=[lower.field(node, "body"), handlers, *after])


def _handler(lower: Lowering, node: Node) -> Term:
    *head, body = lower.children(node) or [NOTHING]
    caught = head[0] if head else NOTHING
    name, caught = caught.parts if caught.kind == "assign" else (NOTHING, caught)
    return made(node, "handler", parts=[caught, name, body])


def _alias(lower: Lowering, node: Node) -> Term:
    value, target = [*lower.children(node), NOTHING][:2]
    return made(node, "assign", "=", [target, value])


def _with(lower: Lowering, node: Node) -> Term:
    return made(node, "with", parts=[forms.inner(lower, node), lower.field(node, "body")])


def _import(lower: Lowering, node: Node) -> Term:
    """Each name is assigned a module, or an attribute of one."""
    origin = label_of(node, "module_name")
    bound = []
    for item in named(node)[1:] if origin else named(node):
        name, alias = label_of(item, "name") or text(item), label_of(item, "alias")
        if origin:
            value = made(item, "attribute", name, [made(item, "import", origin)])
        else:
            name = name if alias else name.partition(".")[0]
            value = made(item, "import", name)
        bound.append(made(item, "assign", "=", [made(item, "name", alias or name), value]))
    return made(node, "block", parts=bound)


LOWERING = Lowering(
    {
        "module block": _block,
        "identifier": forms.leaf("name"),
        "integer float": forms.leaf("number"),
        "true false none": forms.constant,
        "string": _string,
        "concatenated_string": _joined,
        "attribute": forms.fields("attribute", "object", named_by="attribute"),
        "call": forms.call(),
        "keyword_argument": forms.fields("keyword", "value", named_by="name"),
        "pair": _pair,
        "list list_pattern": forms.listing("sequence", "list"),
        "set": forms.listing("sequence", "set"),
        "tuple expression_list pattern_list tuple_pattern": forms.listing("sequence", "tuple"),
        "dictionary": forms.listing("mapping"),
        "subscript": forms.listing("operator", "[]"),
        "binary_operator boolean_operator unary_operator not_operator await": forms.operator,
        "comparison_operator": _comparison,
        "conditional_expression": _choice,
        "assignment": forms.fields("assign", "left", "right", label="="),
        "augmented_assignment": forms.fields("assign", "left", "right", named_by="operator"),
        "named_expression default_parameter typed_default_parameter": forms.fields(
            "assign", "name", "value", label="="
        ),
        "for_in_clause": forms.fields("loop", "left", "right", "", label="for"),
        "as_pattern": _alias,
        "function_definition class_definition decorated_definition lambda": _definition,
        "if_statement": _if,
        "for_statement while_statement": _loop,
        "try_statement": _try,
        "with_statement": _with,
        "with_clause": forms.listing("block"),
        "return_statement": forms.listing("return"),
        "raise_statement": forms.listing("raise"),
        "assert_statement": forms.listing("assert"),
        "import_statement import_from_statement": _import,
        "expression_statement parenthesized_expression with_item": forms.inner,
        "as_pattern_target typed_parameter": forms.inner,
        "future_import_statement": forms.dropped,
    }
)
