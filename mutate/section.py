"""From decisions to the report's section."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import groupby

from msgspec.structs import replace

from ..core.model.mutation import MISSED, Gap, Minor, MutantResult, Mutation, Sample, Status
from ..core.project import Project
from ..core.source import Source, patch
from ..languages.registry import language_for
from ..languages.syntax import parse
from .catalogue import Catalogue
from .gaps import gaps_in
from .minor import MinorMutants
from .mutant import Decision, Findings, Mutant
from .native import enclosing_function
from .schedule import SEED
from .score import count, interval, matrix, score, tallies


def mutation_section(
    project: Project,
    catalogue: Catalogue,
    decisions: Mapping[str, Decision],
    findings: Findings,
    exhaustive: bool,
    is_fair: bool = True,
) -> Mutation:
    """`is_fair` says that the decided mutants are a random sample of the catalogue."""
    results: list[MutantResult] = []
    gaps: list[Gap] = []
    runs: dict[tuple[str, str | None], list[bool]] = defaultdict(list)
    for file, group in groupby(catalogue.mutants, lambda mutant: mutant.file):
        source, mutants = project.source(file), list(group)
        root, table = parse(source), language_for(file).operators()
        missed = (m for m in mutants if m.id in decisions and decisions[m.id].status in MISSED)
        why_minor = MinorMutants(source, root).why
        minor = {mutant.id: why for mutant in missed if (why := why_minor(mutant))}
        results += [
            _result(source, m, decisions.get(m.id), minor.get(m.id), exhaustive) for m in mutants
        ]
        gaps += gaps_in(source, root, mutants, decisions, minor)
        for line, ran in findings.coverage.get(file, {}).items():
            written = source.line(line)
            start = source.offset(line, len(written) - len(written.lstrip()) + 1)
            runs[file, enclosing_function(root, table, start, start + 1)].append(ran)
    counts = count(results)
    wanted = len(results) - counts.get("ignored", 0)
    sample = Sample(
        seed=SEED, taken=len(decisions), of=wanted, interval=interval(counts) if is_fair else None
    )
    return Mutation(
        score=score(counts),
        counts=counts,
        routes=dict(Counter(decision.route for decision in decisions.values()).most_common()),
        sample=sample if sample.taken < sample.of else None,
        flaky=tuple(sorted(findings.flaky)),
        unparsed=catalogue.unparsed,
        unmutated_lines=catalogue.unmutated_lines,
        notes=tuple(dict.fromkeys([*findings.notes, *_unjudged(results, decisions)])),
        files=tallies(results, runs, by_function=False),
        functions=tallies(results, runs, by_function=True),
        gaps=tuple(gaps),
        matrix=matrix(results, findings.tests) if exhaustive else None,
        mutants=tuple(results),
    )


def listing_section(project: Project, catalogue: Catalogue) -> Mutation:
    """The mutants with no status, since nothing was run."""
    listed = Decision("not_evaluated", "", reason="only listed")
    results = (
        _result(project.source(m.file), m, None if m.ignored else listed, None, False)
        for m in catalogue.mutants
    )
    return replace(
        Mutation.not_evaluated("The mutants were only listed."),
        unparsed=catalogue.unparsed,
        unmutated_lines=catalogue.unmutated_lines,
        mutants=tuple(results),
    )


def _unjudged(results: list[MutantResult], decisions: Mapping[str, Decision]) -> list[str]:
    refused = (r for r in results if r.status == "not_evaluated" and r.id in decisions)
    return [f"Some code in {r.file} was not judged: {r.reason}." for r in refused]


def _result(
    source: Source, mutant: Mutant, decision: Decision | None, minor: Minor | None, exhaustive: bool
) -> MutantResult:
    undecided: Status = "ignored" if mutant.ignored else "not_evaluated"
    decision = decision or Decision(
        undecided, "", (), None if mutant.ignored else "not in the sample"
    )
    line, column = source.position(mutant.edit.start)
    end_line, end_column = source.position(mutant.edit.end)
    missed = decision.status in MISSED
    return MutantResult(
        id=mutant.id,
        file=mutant.file,
        line=line,
        column=column,
        end_line=end_line,
        end_column=end_column,
        operator=mutant.operator,
        replacement=mutant.edit.replacement,
        status=decision.status,
        killed_by=next(iter(decision.killers), None),
        function=mutant.function,
        route=decision.route or None,
        reason=decision.reason,
        diff=patch(source, source.edited([mutant.edit]), context=1) if missed else None,
        covered_by=decision.covered_by,
        covering=decision.covering,
        killers=decision.killers if exhaustive else (),
        minor=minor,
    )
