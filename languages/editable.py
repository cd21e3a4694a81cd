"""Refusing source that is too costly to mutate or empty: minified or very deeply nested files."""

from tree_sitter import Node

from ..core.bounds import DEEPEST_SYNTAX, LONGEST_LINE
from ..core.source import Source, Unreadable
from .syntax import parse

_ADVICE = "Leave it out with 'exclude' in the settings."


def editable(source: Source) -> Source:
    """Return the source unchanged. Raises Unreadable if it is minified or nested too deeply."""
    root = parse(source)
    if line := _first_long_line(source, root):
        raise Unreadable(
            f"{source.path}:{line} has over {LONGEST_LINE} bytes of code on one line, so it looks "
            f"minified or generated. {_ADVICE}"
        )
    if node := _too_deep(root):
        raise Unreadable(
            f"{source.path}:{source.line_at(node.start_byte)} is nested over {DEEPEST_SYNTAX} "
            f"levels deep. {_ADVICE}"
        )
    return source


def _first_long_line(source: Source, root: Node) -> int | None:
    """Find an overlong line of code. One that is mostly a string or a comment does not count."""
    for number, line in enumerate(source.data.splitlines(), 1):
        if len(line) > LONGEST_LINE:
            start, quarter = source.offset(number, 1), len(line) // 4
            middle = root.descendant_for_byte_range(start + quarter, start + 3 * quarter) or root
            if middle.child_count and "string" not in middle.type and not middle.is_extra:
                return number
    return None


def _too_deep(root: Node) -> Node | None:
    """Find a node past the depth limit. Subtrees that are too small to hold one are skipped."""
    pending = [(root, 0)]
    while pending:
        node, depth = pending.pop()
        if depth > DEEPEST_SYNTAX:
            return node
        if depth + node.descendant_count > DEEPEST_SYNTAX:
            for child in node.named_children:
                # Python's own grammar nests these, each in the one before it.
                depth += child.type == "elif_clause" or node.type == "concatenated_string"
                pending.append((child, depth + 1))
    return None
