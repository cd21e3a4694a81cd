"""Go's probes call a package that is added to the module, and each test names itself to it."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from tree_sitter import Node

from ...core.source import Edit, Source
from ..compiled.probes import sites_in
from ..probes import Probed, Probing, insertion
from ..syntax import text
from .neutral import declared
from .noops import EARLY_RETURN

_PACKAGE = "deadloadprobe"
_TEST = re.compile(r"(Test|Fuzz|Example)(?![a-z])")


def _support(source: Source, root: Node, probed: Probed) -> Iterator[Edit]:
    clause = next(node for node in root.children if node.type == "package_clause")
    yield insertion(clause.end_byte, f'; import "{probed.package}/{_PACKAGE}"')


def _markers(source: Source, root: Node, probed: Probed) -> list[Edit]:
    functions = (node for node in root.children if node.type == "function_declaration")
    edits = [edit for node in functions if (edit := _marker(source.path, node))]
    return [*_support(source, root, probed), *edits] if edits else []


def _marker(path: str, function: Node) -> Edit | None:
    """A test ends with its cleanup, which waits for its parallel subtests."""
    name, body = text(function.child_by_field_name("name")), function.child_by_field_name("body")
    if not (path.endswith("_test.go") and body and _TEST.match(name)) or name == "TestMain":
        return None
    opening = f'{_PACKAGE}.Open("{path.rpartition("/")[0]}/::{name}")'
    handles = [text(each) for each, _ in declared(function.child_by_field_name("parameters"))]
    is_named = handles[:1] not in ([], [""], ["_"])
    code = f" {handles[0]}.Cleanup({opening});" if is_named else f" defer {opening}();"
    return insertion(body.start_byte + 1, code)


PROBING = Probing(
    sites=partial(sites_in, EARLY_RETURN, f" {_PACKAGE}.Hit(NUMBER);"),
    stores="""
        (assignment_statement left: (expression_list (_) @store))
        (selector_expression field: (_) @memo (#any-of? @memo "Do" "Store" "LoadOrStore"))
    """,
    support=_support,
    markers=_markers,
    runtime={f"{{package}}/{_PACKAGE}/probe.go": Path(__file__).with_name("inside") / "probe.go"},
)
