"""Python's probes. No statement can precede `if` on its line, so there one joins the condition."""

import re
from collections.abc import Iterator, Set
from pathlib import Path

from tree_sitter import Node

from ...core.source import Edit, Source
from ..operators import operands
from ..probes import Probed, Probing, Site, insertion, no_edits
from ..syntax import ancestors, captures, text
from .neutral import CONSTRUCTORS

# Both names are builtins, which `inside/probe.py` adds. The expression is always false.
_PROBE = "__deadload_due__[NUMBER] and __deadload__(NUMBER)"
# This loads it in a child process that was not given our environment. It too is always false.
_LOADING = (
    "'__deadload__' not in vars(__import__('builtins')) and "
    "exec(__import__('pathlib').Path({0!a}).read_bytes(), {{}})"
)
_FIRST_EVALUATED = {
    "if_statement": "condition",
    "while_statement": "condition",
    "for_statement": "right",
    "match_statement": "subject",
}
# A declaration holds for its whole function, whether or not it runs.
_BLOCKS_AND_DECLARATIONS = "(block) @block [(global_statement) (nonlocal_statement)] @declaration"
_DECORATED = "decorated_definition"
_DEFINITIONS = ("function_definition", "class_definition", _DECORATED)
_CACHING = re.compile(r"cache|memo", re.IGNORECASE)


def _sites(source: Source, root: Node) -> Iterator[Site]:
    found = captures("python", "(function_definition) @function (yield) @yield", root)
    generators = {_function_around(node) for node in found.get("yield", ())}
    for node in found.get("function", ()):
        name = node.child_by_field_name("name") or node
        statements = _statements(node.child_by_field_name("body") or node)
        holder = node.parent or node
        decorators = map(text, holder.children[:-1] if holder.type == _DECORATED else ())
        if probe := _probe_in(statements, _PROBE):
            yield Site(
                line=source.line_at(name.start_byte),
                start=statements[0].start_byte,
                end=statements[-1].end_byte,
                probe=probe,
                is_constructor=text(name) in CONSTRUCTORS,
                is_cached=any(_CACHING.search(each.partition("(")[0]) for each in decorators),
                is_generator=node in generators,
            )


def _statement_sites(source: Source, root: Node, lines: Set[int]) -> Iterator[Site]:
    found = captures("python", _BLOCKS_AND_DECLARATIONS, root)
    declaring = {each for node in found.get("declaration", ()) for each in (node, *ancestors(node))}
    for node in (each for block in found.get("block", ()) for each in _statements(block)):
        span = range(node.start_point.row + 1, node.end_point.row + 2)
        # The probe of a `try` would go into its body, whose statements have their own.
        is_own = node.type.endswith("_statement") and node.type != "try_statement"
        if is_own and node not in declaring and not lines.isdisjoint(span):
            probe = _probe_in([node], _PROBE)
            yield Site(line=span.start, start=node.start_byte, end=node.end_byte, probe=probe)


def _function_around(node: Node) -> Node | None:
    return next((outer for outer in ancestors(node) if outer.type == "function_definition"), None)


def _support(source: Source, root: Node, probed: Probed) -> tuple[Edit, ...]:
    loading = _LOADING.format(str(probed.trace / "probe.py"))
    statements = [each for each in _statements(root) if each.type != "future_import_statement"]
    return _probe_in(statements, loading) or (insertion(len(source.data), f"\n{loading}\n"),)


def _statements(body: Node) -> list[Node]:
    """Those after the docstring."""
    statements = operands(body)
    first = statements[0].children if statements else []
    is_documented = len(first) == 1 and first[0].type in ("string", "concatenated_string")
    return statements[is_documented:]


def _probe_in(statements: list[Node], probe: str) -> tuple[Edit, ...]:
    """Probe the first statement that is no definition. A body with no other gets no probe."""
    first = next((each for each in statements if each.type not in _DEFINITIONS), None)
    if first is None:
        return ()
    if first.type == "try_statement":
        return _probe_in(operands(first.child_by_field_name("body") or first), probe)
    if node := _first_evaluated(first):
        return insertion(node.start_byte, f"({probe} or ("), insertion(node.end_byte, "))")
    return (insertion(first.start_byte, f"{probe}; "),)


def _first_evaluated(statement: Node) -> Node | None:
    if statement.type != "with_statement":
        field = _FIRST_EVALUATED.get(statement.type)
        return statement.child_by_field_name(field) if field else None
    node = statement
    while node.type.startswith("with_") or node.type in ("parenthesized_expression", "as_pattern"):
        node = operands(node)[0]
    return node


PROBING = Probing(
    sites=_sites,
    stores="""
        [(global_statement) (nonlocal_statement)] @memo
        (assignment left: [(attribute) (subscript)] @store)
        (augmented_assignment left: [(attribute) (subscript)] @store)
        (call function: (attribute object: (_) @store attribute: (_) @method)
            (#any-of? @method "set" "update" "add" "append"))
        (call function: [(attribute attribute: (_) @memo) (identifier) @memo]
            (#any-of? @memo "setdefault" "setattr"))
    """,
    support=_support,
    markers=no_edits,
    runtime={"{trace}/probe.py": Path(__file__).with_name("inside") / "probe.py"},
    statements=_statement_sites,
)
