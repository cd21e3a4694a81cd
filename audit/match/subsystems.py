"""The two ways to ask: about subsystems that are named, or about each unit of the library."""

from collections.abc import Mapping, Sequence

from ...core.settings import Subsystem
from ..extract.facts import Name, Step, Symbol
from ..link.modules import is_python
from ..link.program import Program
from ..state.ambiguous_terms import Homonyms
from ..state.def_use import Origins
from ..state.ownership import Claim, Holding, Ownership
from ..state.profiles import Profile, Profiler
from ..state.pure_functions import Pure
from ..state.usage import Usage, usages
from ..state.variables import State, is_kept_by_library, states_of
from ..state.words import Terms
from ..state.writes import Writes, named_parts
from ..verdict.cells import Finding
from ..verdict.non_uses import Discounts
from .clones import Original, TwinIndex, unit_jobs, unit_names, unit_terms
from .copies import Comparison, Copy


class Inquiry:
    def __init__(self, program: Program) -> None:
        self._program = program
        writes = Writes(program)
        self._states = states_of(program, writes)
        self._origins = Origins(program, writes)
        self._ownership = Ownership(
            program,
            self._states,
            Pure(program, writes, {s.symbol for s in self._states if s.writes}),
        )
        self._profiler = Profiler(program, self._origins)

    def named(self, subsystems: Mapping[str, Subsystem]) -> list[Finding]:
        given = {name: entry.terms or (name,) for name, entry in subsystems.items()}
        terms = {name: Terms.of((*found, name)) for name, found in given.items()}
        homonyms = Homonyms({name: found.given for name, found in terms.items()})
        claims = self._ownership.claims(terms, homonyms)
        kept = self._kept(in_library=False)
        options = {state.symbol for state in kept if self._is_options(state)}
        own = (state for state in kept if state.symbol not in options)
        in_demo = filter(None, map(self._profiler.profile, own))
        not_meant = {p: homonyms.not_meant_by_state(p.state) for p in in_demo}
        findings = []
        for name, entry in subsystems.items():
            rivals = Terms.of(term for other in given if other != name for term in given[other])
            claim = self._with_symbols(entry, claims[name])
            profiles = [profile for profile, others in not_meant.items() if name not in others]
            usage, copies = self._judge(claim, profiles, terms[name], rivals)
            findings.append(Finding(name, given[name], usage, copies))
        return findings

    def unnamed(self) -> list[Finding]:
        """A unit that is no one's API may also have its twin in the library itself."""
        program, layout = self._program, self._program.layout
        private = program.library if layout.is_application and not layout.api else frozenset()
        units = self._ownership.units()
        names, jobs = unit_names(units), unit_jobs(units)
        discounts = Discounts(program, (unit.name for unit in units))
        in_demo = TwinIndex(self._kept(in_library=False), self._profiler)
        in_library = TwinIndex(self._kept(in_library=True) if private else (), self._profiler)
        findings = []
        for unit, usage in zip(units, usages(program, list(units.values())), strict=True):
            terms = unit_terms(jobs[unit], usage.holding)
            sought = Terms.of(terms)
            original = Original(program, Terms.of(jobs[unit]), usage.holding)
            # Of course a file names what it uses.
            mentions = set() if usage.sites else discounts.files_that_mention(unit)
            if layout.is_application:  # And its own file does, where its relatives lie.
                mentions = mentions - {unit.file}
            # An application that uses a unit is free to keep state like it elsewhere.
            is_cleared = layout.is_application and bool(usage.sites)
            candidates = [] if is_cleared else in_demo.near(original, sought, mentions)
            if unit.file in private and not usage.sites:
                near = in_library.near(original, sought, mentions)
                candidates += [p for p in near if self._is_stranger(p, unit)]
            language = is_python(
                unit.file
            )  # Code in another language could not have used the unit.
            candidates = [p for p in candidates if is_python(p.state.symbol.file) == language]
            comparison = Comparison(program, self._origins, sought, Terms(()), usage)
            own = comparison.own(candidates)
            alike = [c.profile for c in own if original.is_twin(c, mentioned=c.file in mentions)]
            twins = comparison.copies(alike, named=False)
            findings.append(Finding(names[unit], terms, usage, twins))
        return findings

    def _kept(self, *, in_library: bool) -> list[State]:
        return [s for s in self._states if is_kept_by_library(self._program, s) == in_library]

    def _is_options(self, state: State) -> bool:
        """A record that starts as a copy of the library's defaults only tells it what to do."""
        program = self._program
        return any(
            (variable := program.flow.variable(part, write.step.file))
            and program.in_library(variable)
            for write in state.writes
            for name, part in named_parts(write.value)
            if name == "..." and isinstance(part, Name)
        ) and any(self._is_given_to_library(step) for step in state.readers)

    def _is_given_to_library(self, step: Step) -> bool:
        callees = self._program.graph.targets.get(step.owner, ())
        return any(map(self._program.in_library, callees))

    def _is_stranger(self, profile: Profile, unit: Symbol) -> bool:
        """Classes with a common ancestor are alike by design."""
        ancestry = self._program.flow.ancestry
        return set(ancestry(profile.state.unit)).isdisjoint(ancestry(unit))

    def _with_symbols(self, entry: Subsystem, claim: Claim) -> Claim:
        if not entry.symbols:
            return claim
        holding = self._ownership.by_symbols(entry.symbols)
        return Claim(holding | claim.named if entry.terms else holding)

    def _judge(
        self, claim: Claim, profiles: Sequence[Profile], terms: Terms, rivals: Terms
    ) -> tuple[Usage, Sequence[Copy]]:
        """What is less surely the subsystem's can clear the demo, and can never convict it."""
        lesser = claim.scattered | claim.helpers | (Holding() if claim.named else claim.hinted)
        holdings = (claim.named, claim.named | lesser, claim.hinted, Holding())
        surest, widest, hinted, absent = (
            Comparison(self._program, self._origins, terms, rivals, usage)
            for usage in usages(self._program, holdings)
        )
        if surest.usage.sites:
            return surest.usage, surest.copies(profiles)
        if widest.usage.sites:
            apart = widest.kept_apart(profiles, inputs_count=True)
            by_terms = {copy.profile for copy in absent.own(profiles) if copy.computed}
            rivals_it = (c.profile in by_terms and not widest.is_namesake(c) for c in apart)
            if not apart or not (claim.named or any(rivals_it)):
                return widest.usage, []
        if claim.named:
            return surest.usage, surest.copies(profiles)
        if claim.hinted and not hinted.usage.sites:
            return hinted.usage, hinted.copies(profiles)
        copies = absent.copies(profiles)
        return (absent if copies else widest).usage, copies
