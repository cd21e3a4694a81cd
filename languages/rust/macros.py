"""The arguments of Rust's formatting macros. The grammar reads them as tokens, and not as code."""

from tree_sitter import Node

from ...core.source import Source
from ..compiled.operators import last_name
from ..operators import operands
from ..syntax import parse

_FORMATTING = {"format", "format_args", "print", "println", "write", "writeln"}
_CALLER = b"const _:T=f"


def formatted_arguments(node: Node) -> Node | None:
    """Parse a formatting macro's tokens as the arguments of a call, at the same offsets."""
    if node.type != "macro_invocation" or last_name(node.children[0]) not in _FORMATTING:
        return None
    tokens = node.children[-1]
    if tokens.start_byte < len(_CALLER):
        return None
    call = _CALLER.rjust(tokens.start_byte) + b"(" + (tokens.text or b"")[1:-1] + b");"
    root = parse(Source("macro.rs", call))
    return None if root.has_error else operands(operands(root)[0])[-1].children[-1]
