"""Finds the callers of functions for other checks, using only the `extract` and `link` phases."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from ..core.project import Project
from ..project.gc_pause import gc_paused
from ..project.layout import layout_of
from .extract.facts import Kind, Symbol
from .extract.files import can_read
from .extract.selection import around
from .link.modules import Modules
from .link.points_to import PointsTo


@dataclass(frozen=True, order=True)
class Caller:
    file: str
    line: int
    name: str


def callers(
    project: Project, functions: Iterable[tuple[str, int]]
) -> dict[tuple[str, int], tuple[Caller, ...]]:
    """The callers of each function, which is given as its file and any line in it.

    Tests are not searched. In a large project, only the files nearest to the functions are.
    """
    functions = list(functions)
    sources = set(filter(can_read, layout_of(project).product))
    paths = sorted(around(project, {file for file, _ in functions} & sources, sources))
    with gc_paused():
        modules = Modules(project, paths)
        points_to = PointsTo(modules, [modules.facts(path) for path in paths])
        points_to.resolve_unknown_calls()
    wanted = {place: _function_at(modules, *place) for place in functions}
    found: dict[Symbol | None, set[Caller]] = defaultdict(set)
    targets = set(wanted.values())
    for step, at, target in points_to.all_links():
        if target in targets and target not in step.owner.lineage():
            line = project.source(step.file).line_at(at)
            found[target].add(Caller(step.file, line, step.scope.qualified_name))
    return {place: tuple(sorted(found[function])) for place, function in wanted.items()}


def _function_at(modules: Modules, file: str, line: int) -> Symbol | None:
    named = [s for s in modules.facts(file).symbols if s.kind is Kind.FUNCTION and s.name]
    if not named:
        return None
    line_at = modules.project.source(file).line_at
    outer = (symbol for symbol in named if line_at(symbol.start) <= line <= line_at(symbol.end))
    return max(outer, key=lambda symbol: symbol.start, default=None)
