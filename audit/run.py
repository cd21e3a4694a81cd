"""Runs the audit's five phases on a project, and assembles its section of the report."""

from dataclasses import dataclass, field

from msgspec.structs import replace

from ..core.model.audit import Audit, Cell
from ..core.project import Project
from ..languages.registry import find_language
from ..project.gc_pause import gc_paused
from ..project.imports import is_source
from ..project.layout import Layout, layout_of
from ..rules.packs.catalogue import named_subsystems
from .extract.selection import files_to_read
from .link.program import Program
from .match.subsystems import SubsystemMatcher, SubsystemResult
from .state.owners import Owner, owners_of
from .verdict.blame import is_touched, removed_names
from .verdict.cells import cell_of
from .verdict.non_uses import NonUses
from .verdict.packaging import packaging_of
from .verdict.shape import shape_of
from .verdict.uncertainty import unread
from .verdict.units import unit_results


@dataclass(frozen=True)
class Examination:
    """The audit's section of the report, and the further results that other checks need."""

    audit: Audit
    owners: dict[str, tuple[Owner, ...]] = field(default_factory=dict)
    """For each subsystem, the functions that an ablation replaces with no-ops."""
    parity: tuple[str, ...] = ()
    """The test files that drive the demo."""
    unit_tests: tuple[str, ...] = ()
    offered: tuple[Cell, ...] = ()
    """The public units that the report leaves out because there is no demo to use them."""
    copies: dict[str, tuple[Owner, ...]] = field(default_factory=dict)
    """For each subsystem, the functions of the demo's copies of it."""
    demo_owners: tuple[Owner, ...] = ()
    """All the demo's functions that change state of its own."""


def audit(project: Project) -> Audit:
    from .unwired.run import with_unwired  # networkx is slow to import.

    return with_unwired(project, examine(project).audit)


@gc_paused()
def examine(project: Project) -> Examination:
    subsystems, layout = named_subsystems(project.settings), layout_of(project)
    if refusal := _not_evaluated(project, layout):
        return Examination(refusal)
    sources = set(filter(is_source, (*layout.library, *layout.demo)))
    # A named subsystem is MISSING only if no file has it, so all are read.
    scope = sources if subsystems else files_to_read(project, sources)
    program = Program(project, layout, scope)
    matches = SubsystemMatcher(program).named(subsystems) if subsystems else unit_results(program)
    results = matches.results
    cells = _cells(program, results)
    shape = shape_of(program, cells, named=bool(subsystems), is_whole=scope == sources)
    # Without a demo, unused public API is normal. Report it only if the settings ask for it.
    settings = project.settings
    is_asked = shape == "delivery" or settings.parity is not None or settings.demo is not None
    offered = () if is_asked else tuple(cell for cell in cells if cell.public)
    cells = tuple(cell for cell in cells if is_asked or not cell.public)
    tests = filter(is_source, layout.tests)
    unit_tests = tuple(sorted(set(tests).difference(program.parity)))
    own = program.demo.intersection(layout.commands)
    given = {"library": settings.library, "demo": settings.demo, "subsystems": subsystems or None}
    section = Audit(
        disposition=sum(cell.verdict in ("L1", "L2") for cell in cells),
        cells=cells,
        shape=shape,
        library=tuple(sorted(sources.intersection(layout.library) - own)),
        demo=tuple(sorted(sources.intersection(layout.demo) | own)),
        inferred=tuple(key for key in ("library", "demo", "subsystems") if given[key] is None),
        unread=tuple(unread(program)),
        not_read=len(sources - scope),
        craft=packaging_of(project, unit_tests),
    )
    owners = {
        r.subsystem: owners_of(program, filter(program.in_library, r.usage.owned.code))
        for r in results
    }
    copies = {
        r.subsystem: owners_of(program, (w for copy in r.copies for w in copy.owned.writers))
        for r in results
    }
    in_demo = owners_of(program, filter(program.in_demo, matches.demo_state.writers))
    return Examination(section, owners, program.parity, unit_tests, offered, copies, in_demo)


def _not_evaluated(project: Project, layout: Layout) -> Audit | None:
    """The section to report if the project cannot be audited."""
    # A missing library is a result, but a missing demo is a mistake in the settings.
    if project.settings.demo and not layout.demo:
        return Audit.not_evaluated(
            f"No source file matches demo = {list(project.settings.demo)}. Correct the globs, or "
            "write demo = [] if there is none."
        )
    others = [path for path in layout.library if not is_source(path)]
    readable = list(filter(is_source, {*layout.library, *layout.demo}))
    if len(others) > len(readable):
        titles = {language.title for language in map(find_language, others) if language}
        languages = " or ".join(sorted(titles))
        reason = f"The audit reads Python, TypeScript and JavaScript, and not {languages}."
        return Audit.not_evaluated(reason, applies=False)
    if not readable:
        reason = "No source files were found outside the tests. Name them in the settings."
        return Audit.not_evaluated(reason, applies=False)
    return None


def _cells(program: Program, results: list[SubsystemResult]) -> tuple[Cell, ...]:
    names = (symbol.name for result in results for symbol in result.usage.owned.named_symbols)
    non_uses, change = NonUses(program, names), program.project.change
    removed = removed_names(change, program) if change else set()
    cells = []
    for result in results:
        cell = cell_of(program, non_uses, result)
        old = change and not is_touched(program, change, removed, result)
        cells.append(replace(cell, predates_change=True) if old else cell)
    return tuple(cells)
