"""Finding the sites at which a mutant has an effect, and registering its infection checks."""

from __future__ import annotations

import ast
from collections.abc import Collection, Mapping
from functools import cache

from .checks import infection_check
from .infection import InfectionTracker
from .messages import MutantEdit, MutantLocation
from .sources import ParsedFile, StatementSite, constant_default, functions_around, is_bare_constant


def locate(
    file: ParsedFile, edit: MutantEdit, infection: InfectionTracker, kinds: Collection[str]
) -> MutantLocation | None:
    site = file.site_at(edit)
    # A leading string or future import has no probe before it.
    if site is None or is_bare_constant(site.node) or isinstance(site.node, ast.ImportFrom):
        return None
    around, sites = functions_around(site), [site.number]
    if constant_default(file, site, edit):
        around, sites = [site], [file.entry(site), ~site.number]
    check = infection_check(file, site, edit) if kinds else None
    marks = {check.kind: infection.add(check, sites)} if check and check.kind in kinds else {}
    entry = file.entry(around[0]) if around else None
    return MutantLocation(sites, entry, marks, bool(around) and _may_loop(file, around[0]))


def statement_lines(files: Mapping[str, ParsedFile]) -> dict[int, tuple[str, int]]:
    """The file and line of each site that line coverage counts."""
    return {
        site.number: (name, site.node.lineno)
        for name, file in files.items()
        for site in file.sites
        if not is_bare_constant(site.node) and getattr(site.node, "module", "") != "__future__"
    }


def _may_loop(file: ParsedFile, function: StatementSite) -> bool:
    """Whether a function has a `while` loop, or is called from one in its file."""
    names, loops = _loops(file)
    inside = any(function.start <= start < function.end for start in loops)
    return inside or getattr(function.node, "name", "") in names


@cache
def _loops(file: ParsedFile) -> tuple[set[str], list[int]]:
    loops = [site for site in file.sites if isinstance(site.node, ast.While)]
    calls = [n.func for loop in loops for n in ast.walk(loop.node) if isinstance(n, ast.Call)]
    names = {getattr(callee, "id", None) or getattr(callee, "attr", "") for callee in calls}
    return names, [loop.start for loop in loops]
