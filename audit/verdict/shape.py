"""Classifies a project as a library with a demo, a library alone, or an application.

In a library with no demo, the cells are the units that its API does not lead to, and those that a
command of its own uses. In an application they are the stateful parts that it never runs, those of
them that were written again, and the used units of its packages and inner libraries. A package with
both an API and a command is an application if the command uses at least half of its units.
"""

from collections.abc import Sequence

from ...core.model.audit import Cell, Shape
from ..link.program import Program


def shape_of(program: Program, cells: Sequence[Cell], *, named: bool, is_whole: bool) -> Shape:
    """`is_whole` says that every file was read, so that the cells cover the whole project."""
    layout = program.layout
    if named and program.demo:
        return "delivery" if program.library else "application"
    if not layout.is_application:
        return "delivery" if layout.demo or _has_a_copy(cells) else "library"
    if not layout.api:
        return "application"
    # It has an API and a command. It is a library if the command uses under half the units.
    unused = sum(cell.public for cell in cells)
    is_mostly_run = is_whole and 2 * unused <= len(cells)
    return "application" if is_mostly_run or _has_a_copy(cells) else "library"


def _has_a_copy(cells: Sequence[Cell]) -> bool:
    return any(cell.facts.demo_copies for cell in cells)
