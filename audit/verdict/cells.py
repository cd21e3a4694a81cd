"""From what was found about one subsystem to its cell of the report."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from ...core.model.audit import Cell, Evidence, Grounds, Place, Role
from ..extract.facts import Symbol
from ..link.program import Program
from ..match.copies import Copy
from ..state.usage import Usage
from ..state.variables import named_function
from ..state.words import Terms
from .non_uses import Discounts
from .rule import verdict
from .uncertainty import doubts

_MOST_PER_ROLE = 20


@dataclass(frozen=True)
class Finding:
    subsystem: str
    terms: tuple[str, ...]
    usage: Usage
    copies: Sequence[Copy]
    presumed: Place | None = None
    """Where it may be used in a way that the flow of values does not show."""
    is_sure: bool = True
    is_public: bool = False


def cell_of(program: Program, discounts: Discounts, finding: Finding) -> Cell:
    usage = finding.usage
    presumed = [finding.presumed] if finding.presumed else []
    facts = Grounds(
        library_owns=bool(usage.holding),
        demo_calls=bool(usage.sites or presumed),
        demo_copies=bool(finding.copies),
    )
    calls = (
        program.place(site.step.file, site.at, f"uses {site.target.qualified_name}")
        for site in usage.sites
    )
    unsure = [finding.presumed] if finding.presumed and not finding.is_sure else []
    unsure += doubts(program, Terms.of(finding.terms), usage)
    return Cell(
        subsystem=finding.subsystem,
        verdict=verdict(facts.library_owns, facts.demo_calls, facts.demo_copies),
        refs=len(usage.sites or presumed),
        facts=facts,
        certainty="low" if unsure else "high",
        terms=finding.terms,
        evidence=(
            *_evidence("library_state", library_places(program, usage)),
            *_evidence("demo_state", copy_places(program, finding.copies)),
            *_evidence("call", presumed or calls),
            *_evidence("discounted", () if facts.demo_calls else discounts.of(usage.holding)),
        ),
        path=tuple(_path(program, usage)),
        doubts=tuple(unsure[:_MOST_PER_ROLE]),
        public=finding.is_public,
    )


def library_places(program: Program, usage: Usage) -> Iterator[Place]:
    for state in usage.holding.states:
        yield program.place(state.symbol.file, state.symbol.start, f"holds {state.name}")
        for write in state.writes:
            writer = write.step.owner
            if program.in_library(writer):
                yield program.place(
                    write.step.file, write.step.at, f"{writer.qualified_name} writes it"
                )
    for function in usage.holding.transitions:
        note = f"{function.qualified_name} computes the next value"
        yield program.place(function.file, function.start, note)


def copy_places(program: Program, copies: Iterable[Copy]) -> Iterator[Place]:
    for copy in copies:
        state = copy.profile.state
        for change in sorted(copy.changes, key=lambda change: not change.computes):
            step = change.write.step
            yield program.place(step.file, step.at, f"writes its own {state.name}")
        yield program.place(state.symbol.file, state.symbol.start, f"holds {state.name}")


def _evidence(role: Role, places: Iterable[Place]) -> list[Evidence]:
    found: dict[tuple[str, int], Evidence] = {}
    for place in places:
        entry = Evidence(role=role, file=place.file, line=place.line, note=place.note)
        found.setdefault((place.file, place.line), entry)
        if len(found) == _MOST_PER_ROLE:
            break
    return list(found.values())


def _path(program: Program, usage: Usage) -> Iterator[Place]:
    holding = usage.holding
    ends = [s for s in holding.writers if s in program.live and program.in_library(s)]
    ends = ends or [symbol for symbol in holding.code if usage.leads_here(symbol)]
    if not usage.sites or not ends:
        return
    path = min(map(program.path_to, ends), key=len)
    yield program.place(path[0].file, path[0].start, f"starts at {_label(path[0])}")
    for caller, callee in pairwise(path):
        sites = (site for site in program.sites_of[callee] if site.step.owner is caller)
        site = next(sites, None)
        file, at = (site.step.file, site.at) if site else (callee.file, callee.start)
        yield program.place(file, at, f"reaches {_label(callee)}")


def _label(symbol: Symbol) -> str:
    if symbol.name == "<view>":
        return f"the view of {symbol.qualified_name}"
    inner = named_function(symbol) is not symbol
    return f"a callback in {symbol.qualified_name}" if inner else symbol.qualified_name
