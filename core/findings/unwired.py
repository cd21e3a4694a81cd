"""Code that no entry point reaches. A cluster of such code makes one item."""

import re
from collections.abc import Iterator

from ..explanations.catalogue import advice_for
from ..model.audit import Audit, Cell, Unwired, UnwiredPart
from ..model.item import Item
from .replay import Replay
from .wording import listed


def unwired(audit: Audit, replay: Replay, *, focused: bool) -> Iterator[Item]:
    for one in audit.unwired or ():
        if one.cause or one.is_near_change or not focused:
            first = one.parts[0]
            yield Item(
                check="audit",
                rule="unwired",
                level="finding" if one.cause else "note",
                certainty="suspected",
                file=first.file,
                line=first.line,
                message=_message(one)
                + " This is older than the change." * (focused and not one.cause),
                next=(
                    "Restore the call, or delete what is no longer needed."
                    if one.cause == "disconnected"
                    else advice_for("unwired")
                ),
                replay=replay("audit"),
            )
    for comment in audit.bad_suppressions:
        yield Item(
            check="audit",
            rule="bad-suppression",
            level="note",
            certainty="suspected",
            file=comment.file,
            line=comment.line,
            message=comment.note,
            next="Correct the comment, or remove it.",
            replay=replay("audit"),
        )


def _message(one: Unwired) -> str:
    first, *rest = one.parts
    subject = "this module" if first.kind == "module" else f"the {first.kind} {first.name}"
    opening = {
        "added": f"The change adds {subject}, and no entry point reaches it.",
        "disconnected": f"The change removes the last real use of {subject}.",
        None: f"No entry point reaches {subject}.",
    }[one.cause]
    others = f" The same holds for {listed(part.name for part in rest)}." if rest else ""
    return f"{opening} {_users(one)}{others}"


def _users(one: Unwired) -> str:
    if one.run_by:
        return f"Only tests call it: {listed(one.run_by, 2)}."
    return f"Only tests use it: {listed(one.tests, 2)}." if one.tests else "No test uses it."


def is_unwired(audit: Audit, cell: Cell) -> bool:
    """Whether an item on unwired code says what this UNUSED cell says, or was set aside."""
    items = (*(audit.unwired or ()), *audit.withdrawn, *audit.suppressed)
    parts = (part for one in items for part in one.parts)
    return cell.verdict == "UNUSED" and any(_covers(part, cell) for part in parts)


def _covers(part: UnwiredPart, cell: Cell) -> bool:
    is_named = part.name.rpartition(".")[2] in re.split(r"[.+]", cell.subsystem)
    places = (one for one in cell.evidence if one.role == "library_state" and one.file == part.file)
    return any(is_named or part.holds(place.file, place.line) for place in places)
