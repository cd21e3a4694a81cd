"""The audit, from a project to its section of the report."""

from dataclasses import dataclass, field

from msgspec.structs import replace

from ..core.model.audit import Audit, Cell
from ..core.project import Project
from ..core.syntax import language_of
from ..project.layout import Layout, layout_of
from ..rules.packs.catalogue import named_subsystems
from .application import private_files, shape_of
from .blame import is_touched
from .cells import Finding, cell_of
from .craft import craft_of
from .discounts import Discounts, named_parts
from .doubts import unread
from .extract.files import LANGUAGES
from .inquiry import Inquiry
from .owners import Owner, owners_of
from .program import Program
from .room import without_collection


@dataclass(frozen=True)
class Examination:
    """The audit, and what an ablation needs to put it to the test."""

    audit: Audit
    owners: dict[str, tuple[Owner, ...]] = field(default_factory=dict)
    parity: tuple[str, ...] = ()
    """The test files that drive the demo."""
    unit_tests: tuple[str, ...] = ()


def audit(project: Project) -> Audit:
    return examine(project).audit


@without_collection()
def examine(project: Project) -> Examination:
    subsystems = named_subsystems(project.settings)
    whole = layout_of(project)
    layout = readable(whole)
    if refusal := _obstacle(project, whole, layout):
        return Examination(refusal)
    program = Program(project, layout)
    if subsystems:
        findings = Inquiry(program).named(subsystems)
    elif program.library:
        findings = Inquiry(program).unnamed(private_files(program))
    else:
        program.set_apart_the_unreached()
        findings = Inquiry(program).unnamed()
    cells = _cells(program, findings)
    unit_tests = tuple(path for path in layout.tests if path not in program.parity)
    settings = project.settings
    given = {"library": settings.library, "demo": settings.demo, "subsystems": subsystems or None}
    section = Audit(
        disposition=sum(cell.verdict in ("L1", "L2") for cell in cells),
        cells=cells,
        shape=shape_of(program, cells, named=bool(subsystems)),
        library=tuple(sorted(program.library)),
        demo=tuple(sorted(program.demo)),
        inferred=tuple(key for key in ("library", "demo", "subsystems") if given[key] is None),
        unread=tuple(unread(program)),
        craft=craft_of(project, unit_tests),
    )
    owners = {f.subsystem: owners_of(program, f.usage.holding) for f in findings}
    return Examination(section, owners, program.parity, unit_tests)


def readable(layout: Layout) -> Layout:
    """The part that is in a language with a fact extractor."""
    parts = (layout.library, layout.demo, layout.tests)
    return Layout(*(tuple(p for p in part if language_of(p) in LANGUAGES) for part in parts))


def _obstacle(project: Project, whole: Layout, layout: Layout) -> Audit | None:
    # A library may well be absent. A demo that is named and not there is a slip in the settings.
    if project.settings.demo and not whole.demo:
        return Audit.not_evaluated(
            f"No source file matches demo = {list(project.settings.demo)}. Correct the globs, or "
            "write demo = [] if there is none."
        )
    others = [path for path in whole.library if language_of(path) not in LANGUAGES]
    if len(others) > len(layout.library):
        languages = " or ".join(sorted({str(language_of(path)).title() for path in others}))
        reason = f"The audit reads Python, TypeScript and JavaScript, and not {languages}."
        return Audit.not_evaluated(reason, applies=False)
    if not layout.library and not layout.demo:
        reason = (
            "No source files were found outside the tests. Name them with `library` and `demo`."
        )
        return Audit.not_evaluated(reason, applies=False)
    return None


def _cells(program: Program, findings: list[Finding]) -> tuple[Cell, ...]:
    names = (symbol.name for finding in findings for symbol in named_parts(finding.usage.holding))
    discounts, change = Discounts(program, names), program.project.change
    cells = []
    for finding in findings:
        cell = cell_of(program, discounts, finding)
        old = change and cell.is_finding() and not is_touched(program, change, finding)
        cells.append(replace(cell, predates_change=True) if old else cell)
    return tuple(cells)
