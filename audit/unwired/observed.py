"""Corrects the unwired items of an audit from the calls that a run recorded."""

from collections.abc import Iterable

from msgspec.structs import replace

from ...core.model.audit import Audit
from .graph import reached
from .wiring import Wiring

Location = tuple[str, int]
"""A file, and any line of a function in it."""


def withdraw_called(
    audit: Audit, wiring: Wiring, calls: Iterable[tuple[Location, Location]]
) -> Audit:
    """Move to `withdrawn` the code that wired code was seen to call, and all that it uses.

    Each call is a caller and its callee. A test is not wired, so its own calls withdraw nothing.
    """
    graph = wiring.graph.copy()
    for source, target in calls:
        caller, callee = wiring.at(*source), wiring.at(*target)
        if caller and callee and callee.file not in wiring.tests and not callee.is_test:
            graph.add_edges_from((caller, one) for one in callee.lineage())
    wired = reached(graph, wiring.wired)
    standing, withdrawn = [], list(audit.withdrawn)
    for item in audit.unwired:
        called = tuple(part for part in item.parts if wiring.of(part) in wired)
        if called:
            withdrawn.append(replace(item, parts=called))
        if rest := tuple(part for part in item.parts if part not in called):
            standing.append(replace(item, parts=rest))
    return replace(audit, unwired=tuple(standing), withdrawn=tuple(withdrawn))
