"""Reading the comments that switch a check off: `# deadload: ignore[RULE] reason`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ..core.source import Source
from ..languages.syntax import parse, text

_COMMENT = re.compile(rb"deadload: *ignore\b|pragma: *no mutate")
_PARTS = re.compile(r"deadload: *ignore\[([^\]\n]*)\]([^\n]*)")


@dataclass(frozen=True)
class Suppression:
    line: int
    text: str
    rules: tuple[str, ...]
    """Empty for a comment that suppresses mutants."""
    reason: str


def suppressions_in(source: Source) -> Iterator[Suppression]:
    if not (places := list(_COMMENT.finditer(source.data))):
        return
    root = parse(source)
    for place in places:
        node = root.descendant_for_byte_range(*place.span())
        if node and "comment" in node.type:
            comment = text(node).removesuffix("*/").strip()
            found = _PARTS.search(comment)
            rules = tuple(rule.strip() for rule in found[1].split(",")) if found else ()
            reason = found[2].strip(" \t\r:-") if found else ""
            yield Suppression(source.line_at(place.start()), comment, rules, reason)
