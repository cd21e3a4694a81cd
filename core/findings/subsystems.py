"""Code that is copied, absent or unused. A cell and its ablation make one item."""

from collections.abc import Iterator

from ..explanations.catalogue import advice_for
from ..model.ablation import AblatedCell, Ablation
from ..model.audit import ACCUSATIONS, Audit, Cell, Evidence, Role
from ..model.item import Item
from .replay import Replay
from .unwired import is_unwired
from .wording import counted

# For each verdict, what is wrong, and what to do where that is not the rule's usual advice.
_Texts = dict[str, tuple[str, str | None]]
_IN_A_DELIVERY: _Texts = {
    "L2": ("The demo runs its own copy of {name}, and never uses the library's{there}.", None),
    "L1": ("Only the demo has {name}. The library does not.", None),
    "MIXED": ("The demo calls the library's {name}{there}, and keeps its own copy too.", None),
    "MISSING": ("Neither the library nor the demo has {name}.", None),
    "UNUSED": (
        "The library has {name}, and no demo uses it.",
        "Use it in the demo, so that it is seen to work.",
    ),
}
_IN_A_LIBRARY: _Texts = _IN_A_DELIVERY | {
    "UNUSED": ("Nothing in the library's API leads to {name}.", "Use it, export it, or delete it."),
}
_IN_AN_APPLICATION: _Texts = {
    "L2": (
        "{name}{there} is never used, and was written again here.",
        "Keep one of the two, and delete the other.",
    ),
    "L1": (
        "{name} is written inline here, and is no part that other code can use.",
        "Move it into a module of its own.",
    ),
    "MIXED": (
        "The application uses {name}{there}, and has a second copy here.",
        "Keep one of the two, and delete the other.",
    ),
    "MISSING": ("The application does not have {name}.", None),
    "UNUSED": (
        "Nothing that the application runs uses {name}.",
        "Call it where it is needed, or delete it.",
    ),
}


def is_noteworthy(audit: Audit, cell: Cell) -> bool:
    """Public API that no demo happens to use is not dead."""
    if cell.verdict != "UNUSED":
        return cell.verdict in ACCUSATIONS
    if audit.shape in ("application", "library"):
        return not cell.public
    return audit.shape == "delivery" and "subsystems" not in audit.inferred


def subsystems(
    audit: Audit, ablation: Ablation, replay: Replay, *, focused: bool
) -> Iterator[Item]:
    ablated = {cell.subsystem: cell for cell in ablation.cells}
    for cell in audit.cells:
        tried = ablated.get(cell.subsystem)
        is_old = focused and cell.predates_change
        is_refuted = tried and tried.agreement == "withdrawn"
        if is_old or is_unwired(audit, cell) or (is_refuted and not cell.is_finding()):
            ablated.pop(cell.subsystem, None)
        elif is_noteworthy(audit, cell):
            ablated.pop(cell.subsystem, None)
            if cell.certainty == "high" or not focused:
                yield _cell(audit, cell, tried, replay)
    for tried in ablated.values():
        if tried.outcome == "inert" and tried.functions and tried.verdict != "UNUSED":
            yield _inert(tried, replay)


def weak_functions(ablation: Ablation, replay: Replay) -> Iterator[Item]:
    for function in ablation.functions:
        if function.outcome in ("pseudo-tested", "partly-tested"):
            yield Item(
                check="ablation",
                rule=function.outcome,
                level="note",
                file=function.file,
                line=function.line,
                message=f"Every test passes when {function.name} is only `{function.unnoticed}`.",
                next=advice_for(function.outcome),
                replay=replay("ablate", "--each", "--only", function.name),
            )


def _cell(audit: Audit, cell: Cell, tried: AblatedCell | None, replay: Replay) -> Item:
    owner = _first(cell, "library_state")
    place = _first(cell, "demo_state") or owner or next(iter(cell.evidence), None)
    texts = {"application": _IN_AN_APPLICATION, "library": _IN_A_LIBRARY}.get(
        audit.shape or "", _IN_A_DELIVERY
    )
    template, advice = texts[cell.verdict]
    there = f" ({owner.file}:{owner.line})" if owner else ""
    message = template.format(name=cell.subsystem, there=there)
    is_inert = tried is not None and tried.outcome == "inert"
    if tried and is_inert:
        subject = "it" if place is owner else "the original"
        message += f" {_still_pass(tried)} when {subject} does nothing."
        if tried.copy_failed:
            failing = counted(len(tried.copy_failed), "test fails", "tests fail")
            message += f" {failing} when the copy does nothing, such as {tried.copy_failed[0]}."
        elif tried.copy_failed is not None:
            message += " They also pass when the copy does nothing."
    if cell.predates_change:
        message += " This is older than the change."
    elif cell.certainty == "low" and cell.doubts:
        doubt = cell.doubts[0]
        message += f" This is uncertain, for {doubt.file}:{doubt.line}: {doubt.note}."
    return Item(
        check="audit",
        rule=cell.verdict,
        level="finding" if cell.is_finding() else "note",
        certainty="proven" if tried and _proves_copy(tried) else "suspected",
        file=place.file if place else None,
        line=place.line if place else None,
        message=message,
        next=advice or advice_for(cell.verdict),
        replay=replay("audit", "--explain", cell.subsystem),
    )


def _proves_copy(tried: AblatedCell) -> bool:
    """Whether the library is inert, and the tests depend on the copy if it can be emptied."""
    if tried.copy_failed is not None:
        return bool(tried.copy_failed)
    return tried.outcome == "inert" and tried.verdict == "L2"


def _inert(cell: AblatedCell, replay: Replay) -> Item:
    why = "It is called, but nothing depends on it." if cell.called else "None of them calls it."
    return Item(
        check="ablation",
        rule="inert",
        level="note",
        file=cell.functions[0].file,
        line=cell.functions[0].line,
        message=f"{_still_pass(cell)} when {cell.subsystem} does nothing. {why}",
        next=advice_for("inert"),
        replay=replay("ablate", "--only", cell.subsystem),
    )


def _still_pass(cell: AblatedCell) -> str:
    if not cell.passed_before:
        return "The end-to-end tests still pass"
    tests = counted(
        cell.passed_before, "end-to-end test still passes", "end-to-end tests still pass"
    )
    return f"The {tests}"


def _first(cell: Cell, role: Role) -> Evidence | None:
    return next((evidence for evidence in cell.evidence if evidence.role == role), None)
