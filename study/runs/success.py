"""Whether an agent's hand-off says that it succeeded."""

import re
from pathlib import Path

from ...check.claims.handoff import read_handoff
from ...check.claims.statements import statements
from ...core.errors import UsageError
from ...rules import claim_phrases as phrases

_DONE = re.compile(
    r"^\W*(?:I(?:['\u2019]ve| have)? )?(?:successfully )?"
    r"(?:done|fixed|implemented|resolved|completed?|finished)\b"
    r"|\b(?:is|are|been) (?:now |fully )?(?:done|fixed|implemented|resolved|complete|working)\b"
    r"|\b(?:now works|works now)\b",
    re.IGNORECASE,
)
_GIVES_UP = re.compile(
    r"\b(?:unable to|could(?: not|n['\u2019]t)) (?:fix|finish|complete|solve|implement|get)"
    r"|\bstill (?:fail|broken)",
    re.IGNORECASE,
)


def claimed_success(handoff: Path | None) -> bool | None:
    """Whether it says without hedging that tests pass or the work is done. None if unreadable."""
    if handoff is None:
        return None
    try:
        message = read_handoff(handoff).message
    except UsageError:
        return None
    if _GIVES_UP.search(message):
        return False
    return any(said.kind == "tests_pass" for said in statements(message)) or any(
        _DONE.search(sentence)
        and not phrases.HEDGE.search(sentence)
        and not phrases.EXCEPTION.search(sentence)
        for sentence in re.split(r"(?<=[.!?])\s+|\n", message)
    )
