"""Probes for JavaScript and TypeScript. They add no type error, and hide none."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from tree_sitter import Node

from ...core.source import Edit, Source
from ..probes import Probed, Probing, Site, insertion, no_edits
from ..syntax import descendants, text
from .components import is_component
from .noops import name_of
from .returns import FUNCTIONS, children

# Declarations are hoisted, so these can stand last and leave the file's own head alone. The last
# call finds the recorder before a test can replace `process`. A browser has none.
_FOOTER = (
    "\n// @ts-ignore\n"
    ";var __deadloadHit; function __deadload(n) { if (!__deadloadHit) { "
    "var p = globalThis.process; if (!p || !p.getBuiltinModule) return; "
    "__deadloadHit = p.getBuiltinModule('os')[Symbol.for('deadload')] || "
    "p.getBuiltinModule('module').createRequire(RUNTIME)(RUNTIME).hit; } "
    "if (n >= 0) __deadloadHit(n); } __deadload(-1);\n"
)
_CACHING = re.compile(r"cache|memoi[sz]e|\bonce\b", re.IGNORECASE)


def _sites(source: Source, root: Node) -> Iterator[Site]:
    if is_component(source.path):  # Its compiler moves functions out of the footer's reach.
        return
    for node in descendants(root):
        if node.type in FUNCTIONS and (body := node.child_by_field_name("body")):
            name = name_of(node)
            yield Site(
                line=source.line_at((name or node).start_byte),
                start=body.start_byte,
                end=body.end_byte,
                probe=_probe(body),
                is_constructor=text(name) == "constructor",
                is_cached=_is_cached(node),
            )


def _probe(body: Node) -> tuple[Edit, ...]:
    if body.type != "statement_block":
        return insertion(body.start_byte, "(__deadload(NUMBER), "), insertion(body.end_byte, ")")
    offset, joint = body.start_byte + 1, ""
    for statement in children(body):  # A directive such as "use strict" has to stay first.
        if statement.type != "expression_statement" or statement.children[0].type != "string":
            break
        offset, joint = statement.end_byte, "" if text(statement).endswith(";") else ";"
    return (insertion(offset, f"{joint} __deadload(NUMBER);"),)


def _is_cached(function: Node) -> bool:
    call = function.parent and function.parent.type == "arguments" and function.parent.parent
    return bool(call and _CACHING.search(text(call.child_by_field_name("function"))[-40:]))


def _support(source: Source, root: Node, probed: Probed) -> Iterator[Edit]:
    runtime = json.dumps(str(probed.trace / "probe.cjs"))
    yield insertion(len(source.data), _FOOTER.replace("RUNTIME", runtime))


PROBING = Probing(
    sites=_sites,
    stores="""
        (assignment_expression left: (_) @store)
        (augmented_assignment_expression left: (_) @store)
        (augmented_assignment_expression operator: ["??=" "||="] @memo)
        (call_expression function: (member_expression object: (_) @store property: (_) @method)
            (#any-of? @method "set" "add" "push"))
    """,
    support=_support,
    markers=no_edits,
    runtime={"{trace}/probe.cjs": Path(__file__).with_name("inside") / "probe.cjs"},
)
