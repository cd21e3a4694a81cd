"""Whether a test itself uses a new name, or only the file that it stands in does."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from ...core.syntax import descendants, parse, text
from ...core.testcases import Case

_WORD = re.compile(r"[\w$]+")
_MEMBER = re.compile(r"""(?:\.|::|['"])([\w$]+)""")
_BINDERS = ("function_definition", "function_declaration", "variable_declarator", "assignment")


def uses_any(case: Case, names: frozenset[str]) -> bool:
    """Directly, under an alias, or through a helper or fixture of its own file."""
    source = case.source
    own = source.slice(case.start, case.end)
    if names & set(_MEMBER.findall(own)):
        return True
    root = parse(source)
    outside = [n for n in descendants(root) if not case.start <= n.start_byte < case.end]
    bindings = [pair for node in outside for pair in _bindings(node)]
    # A bare word is a new name only where the file brings it in; a test's own variable is not.
    starred = any(node.type == "wildcard_import" for node in outside)
    leading = set(names) if starred or source.path.endswith((".go", ".java", ".rs")) else set()
    while fresh := {
        bound
        for bound, words, members in bindings
        if bound not in leading and (words & leading or members & names)
    }:
        leading |= fresh
    inside = (n for n in descendants(root) if case.start <= n.start_byte < case.end)
    imported = {bound for n in inside for bound, _, members in _bindings(n) if members & names}
    return bool(imported or leading & set(_WORD.findall(own)))


def _bindings(node: Node) -> Iterator[tuple[str, set[str], set[str]]]:
    """Each name that a node binds, with the words and the foreign names that its value uses."""
    field = node.child_by_field_name
    if node.type in ("aliased_import", "import_specifier", "pair_pattern"):
        original = text(field("name") or field("key"))
        bound = text(field("alias") or field("value")) or original
        yield bound, set(), set(_WORD.findall(original))
    elif node.type in ("import_from_statement", "import_statement") and not field("source"):
        for name in node.children_by_field_name("name"):
            yield text(name), set(), set(_WORD.findall(text(name)))
    elif node.type == "import_statement":  # A default or namespace import has its module's name.
        module = {text(field("source")).strip("'\"").rpartition("/")[2].partition(".")[0]}
        for name in descendants(node):
            if name.type == "identifier" and name.parent and name.parent.type != "import_specifier":
                yield text(name), set(), module
    elif node.type == "shorthand_property_identifier_pattern":
        yield text(node), set(), {text(node)}
    elif node.type in (*_BINDERS, "assignment_expression"):
        value = text(field("body") or field("value") or field("right"))
        members = set(_MEMBER.findall(value)) | set(re.findall(r"require\(.*/(\w+)", value))
        yield text(field("name") or field("left")), set(_WORD.findall(value)), members
