"""Projects with no demo of their own: a library alone, or an application."""

import re
from collections.abc import Sequence

from ..core.model.audit import Cell, Shape
from .program import Program

_FRONT = re.compile(r"(^|/)(__init__\.py|(index|public[-_]api)\.\w+)$")


def private_files(program: Program) -> frozenset[str]:
    """The files of an application's package: it starts a program, and offers no API."""
    if program.layout.demo or not program.demo:
        return frozenset()
    fronts = (facts for facts in program.files if _FRONT.search(facts.module.file))
    offers = any(
        facts.stars or any(name[:1] != "_" for name in facts.exports)
        for facts in fronts
        if facts.module.file not in program.demo
    )
    return frozenset() if offers else program.library


def shape_of(program: Program, cells: Sequence[Cell], *, named: bool) -> Shape:
    if not program.demo:
        return "library"
    if not program.library:
        return "application"
    if named or program.layout.demo:
        return "delivery"
    if private_files(program):
        return "application"
    return "delivery" if any(cell.facts.demo_copies for cell in cells) else "library"
