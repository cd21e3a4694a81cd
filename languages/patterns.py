"""Finding and mutating regular expressions, in the syntax that the five languages share."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from ..core.source import Edit
from .operators import Rewrite, operands
from .syntax import ancestors, assignment_sides, descendants, text

_TOKENS = rb"""
    (?P<escape>ESCAPE(?:[pPNux]\{[^}]*\}|ESCAPE|.))
  | (?P<set>\[\^?\]?(?:ESCAPE(?:ESCAPE|.)|\[:\w+:\]|[^]])*\])
  | (?P<group>\((?:\?(?:<?[=!]|P?<\w+>|P=\w+|\#[^)]*|[a-zA-Z-]*:?|>))?)
  | (?P<repeat>[*+?]|\{(?P<least>\d+)(?P<range>,(?P<most>\d*))?\})[?+]?
  | COMMENT
  | .
"""
_REPEATS = {b"*": ["+"], b"+": ["*", ""], b"?": [""]}
_LOOKAROUND = {b"(?=": "(?!", b"(?!": "(?=", b"(?<=": "(?<!", b"(?<!": "(?<="}
_JOINING = ("concatenated_string", "binary_", "parenthesized_expression", "expression_list")
_VERBOSE = re.compile(r"\.(VERBOSE|X|COMMENTS)\b")


def regex_arguments(callee: str, raw: str = "(?!)") -> Rewrite:
    """Make a rewrite for a list of arguments, whose first is a pattern if its callee ends so.

    `raw` matches the start of a literal in which a backslash is written once.
    """
    takes_pattern = re.compile(rf"(?:{callee})$")

    def rewrite(arguments: Node) -> Iterator[Edit]:
        if (given := operands(arguments)) and takes_pattern.search(_callee(arguments)):
            verbose = any(_VERBOSE.search(text(flags)) for flags in given[1:])
            for literal in _literals(given[0], follow=True):
                yield from _literal_edits(literal, bool(re.match(raw, text(literal))), verbose)

    return rewrite


def _callee(arguments: Node) -> str:
    """The code before a list of arguments, back to any earlier call in a chain."""
    call = arguments.parent or arguments
    before = (call.text or b"")[: arguments.start_byte - call.start_byte]
    return before.rpartition(b")")[2].decode(errors="replace").strip()


def _literals(value: Node, follow: bool) -> Iterator[Node]:
    """The strings that a value is joined from, also through one variable of the same file."""
    if value.type.startswith(_JOINING):
        yield from (one for part in operands(value) for one in _literals(part, follow))
    elif "string" in value.type:
        yield value
    elif follow and value.type == "identifier":
        yield from (one for origin in _origins(value) for one in _literals(origin, False))


def _origins(variable: Node) -> list[Node]:
    """What the nearest scope assigns to a variable, or what callers pass as a first parameter."""
    scopes = list(ancestors(variable))
    for scope in scopes:
        field = scope.child_by_field_name
        if not (parameters := field("parameters")) and scope.parent:
            continue
        found = [
            sides[1]
            for sides in map(assignment_sides, _without_functions(scope))
            if sides and sides[0].text == variable.text
        ]
        names = [n for n in descendants(parameters) if n.type == "identifier"] if parameters else []
        if names and names[0].text == variable.text:
            lists = (n for n in descendants(scopes[-1]) if n.type.startswith("argument"))
            calls = (one for one in lists if _callee(one) == text(field("name")))
            found += (first for one in calls for first in operands(one)[:1])
        if found or any(name.text == variable.text for name in names):
            return found
    return []


def _without_functions(scope: Node) -> Iterator[Node]:
    pending = [scope]
    while pending:
        yield (node := pending.pop())
        pending += (one for one in node.named_children if not one.child_by_field_name("parameters"))


def _literal_edits(literal: Node, raw: bool, verbose: bool) -> Iterator[Edit]:
    """Values that are put into the literal are left as they are."""
    if not (opening := re.match(rb"""\w*#*("{3}|'{3}|["'`])""", written := literal.text or b"")):
        return
    pattern = bytearray(written[opening.end() : len(written.rstrip(b"#")) - len(opening[1])])
    start = literal.start_byte + opening.end()
    values = [c for c in literal.children if c.type in ("interpolation", "template_substitution")]
    for value in values:
        pattern[value.start_byte - start : value.end_byte - start] = b"_" * len(value.text or b"")
    for edit in pattern_edits(bytes(pattern), start, raw, verbose):
        if not any(edit.start < v.end_byte and v.start_byte < edit.end for v in values):
            yield edit


def pattern_edits(written: bytes, offset: int, raw: bool, verbose: bool = False) -> Iterator[Edit]:
    """Edit the text between a literal's quotes, which lies at `offset` in its file.

    Unless it is `raw`, a backslash of the pattern is written as two. Each edit leaves the pattern
    valid, and most of them are small enough to pass a test that has only one example.
    """
    tokens = _TOKENS.replace(b"ESCAPE", rb"\\" if raw else rb"\\\\?")
    is_verbose = verbose or re.match(rb"\s*\(\?[a-z]*x", written)
    tokens = tokens.replace(b"COMMENT", rb"\#[^\n]*" if is_verbose else rb"(?!)")
    groups: list[list[int]] = [[-1]]
    for token in re.finditer(tokens, written, re.VERBOSE | re.DOTALL):
        start, end = token.span("repeat" if token["repeat"] else 0)
        for replacement in _replacements(token):
            if replacement or end - start < len(written):
                # A lazy `a+?` must not become the optional `a?`.
                yield Edit(
                    offset + start, offset + (end if replacement else token.end()), replacement
                )
        if token["group"]:
            groups.append([end - 1])
        elif token[0] == b"|":
            groups[-1].append(start)
        elif token[0] == b")" and groups[1:]:
            yield from _without_alternatives(written, offset, [*groups.pop(), start])
    if not groups[1:]:
        yield from _without_alternatives(written, offset, [*groups[0], len(written)])


def _replacements(token: re.Match[bytes]) -> list[str]:
    written = token[0].decode(errors="replace")
    if token["escape"]:
        letter = written.lstrip("\\")
        if len(letter) == 1 and letter in "dswDSW":
            return [written.swapcase()]
        return [""] if letter in ("b", "A", "Z", "z") else ["."] if letter == "." else []
    if token["set"]:
        return ["[" + written[2:] if written[1] == "^" else "[^" + written[1:]]
    if token["least"]:
        least, most = int(token["least"]), token["most"]
        if not token["range"]:
            return [f"{{{least + 1}}}"]
        fewer = [f"{{{least - 1},{most.decode()}}}"] if least else []
        return [*fewer, f"{{{least},{int(most) + 1}}}"] if most else fewer
    if token["repeat"]:
        return _REPEATS[token["repeat"]]
    if token[0] in _LOOKAROUND:
        return [_LOOKAROUND[token[0]]]
    return [""] if written in ("^", "$") else []


def _without_alternatives(written: bytes, offset: int, bars: list[int]) -> Iterator[Edit]:
    """Drop each alternative, with one of its bars. `bars` also has the two ends of the group."""
    for number in range(len(bars) - 1 if bars[2:] else 0):
        start, end = bars[number] + (number == 0), bars[number + 1] + (number == 0)
        # Without a capturing group, the later ones would have other numbers.
        if not re.search(rb"(?<!\\)\((?!\?[:=!])", written[start:end]):
            yield Edit(offset + start, offset + end, "")
