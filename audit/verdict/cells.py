"""Builds a subsystem's cell of the report: its verdict, evidence and call path."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from ...core.model.audit import Cell, Evidence, Grounds, Place, Role
from ..extract.facts import Symbol
from ..link.program import Program
from ..match.clones import Copy
from ..match.subsystems import SubsystemResult
from ..state.usage import DemoUsage
from ..state.variables import named_function
from ..state.words import SearchTerms
from .non_uses import NonUses
from .rule import verdict
from .uncertainty import uncertain_places

_MOST_PER_ROLE = 20


def cell_of(program: Program, non_uses: NonUses, result: SubsystemResult) -> Cell:
    usage = result.usage
    possible_use = [result.possible_use] if result.possible_use else []
    facts = Grounds(
        library_owns=bool(usage.owned),
        demo_calls=bool(usage.sites or possible_use),
        demo_copies=bool(result.copies),
    )
    calls = (
        program.place(site.step.file, site.at, f"uses {site.target.qualified_name}")
        for site in usage.sites
    )
    unsure = [result.possible_use] if result.possible_use and not result.is_sure else []
    unsure += uncertain_places(program, SearchTerms.of(result.terms), usage)
    return Cell(
        subsystem=result.subsystem,
        verdict=verdict(facts.library_owns, facts.demo_calls, facts.demo_copies),
        refs=len(usage.sites or possible_use),
        facts=facts,
        certainty="low" if unsure else "high",
        terms=result.terms,
        evidence=(
            *_evidence("library_state", library_places(program, usage)),
            *_evidence("demo_state", copy_places(program, result.copies)),
            *_evidence("call", possible_use or calls),
            *_evidence("discounted", () if facts.demo_calls else non_uses.of(usage.owned)),
        ),
        path=tuple(_path(program, usage)),
        doubts=tuple(unsure[:_MOST_PER_ROLE]),
        public=result.is_public,
    )


def library_places(program: Program, usage: DemoUsage) -> Iterator[Place]:
    for state in usage.owned.states:
        yield program.place(state.symbol.file, state.symbol.start, f"holds {state.name}")
        for write in state.writes:
            writer = write.step.owner
            if program.in_library(writer):
                yield program.place(
                    write.step.file, write.step.at, f"{writer.qualified_name} writes it"
                )
    for function in usage.owned.transitions:
        note = f"{function.qualified_name} computes the next value"
        yield program.place(function.file, function.start, note)


def copy_places(program: Program, copies: Iterable[Copy]) -> Iterator[Place]:
    for copy in copies:
        for state in copy.owned.states:
            for write in state.writes:
                yield program.place(write.step.file, write.step.at, f"writes its own {state.name}")
            yield program.place(state.symbol.file, state.symbol.start, f"holds {state.name}")
        for function in copy.owned.transitions:
            note = f"{function.qualified_name} does the same work"
            yield program.place(function.file, function.start, note)


def _evidence(role: Role, places: Iterable[Place]) -> list[Evidence]:
    found: dict[tuple[str, int], Evidence] = {}
    for place in places:
        entry = Evidence(role=role, file=place.file, line=place.line, note=place.note)
        found.setdefault((place.file, place.line), entry)
        if len(found) == _MOST_PER_ROLE:
            break
    return list(found.values())


def _path(program: Program, usage: DemoUsage) -> Iterator[Place]:
    """The shortest call path from a root of the demo to the subsystem's state."""
    owned = usage.owned
    ends = [s for s in owned.writers if s in program.live and program.in_library(s)]
    ends = ends or [symbol for symbol in owned.code if usage.leads_here(symbol)]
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
