"""Each section as a table of answers, in which two derivations of it can be compared.

What may differ from run to run, such as `killed_by`, times and messages, is no part of an answer.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from ...core.model.ablation import Ablation
from ...core.model.audit import Audit
from ...core.model.comparison import Comparison
from ...core.model.lint import Finding, Lint
from ...core.model.mutation import Mutation
from ...core.model.relevance import Relevance
from ...core.model.report import Report
from ...lint.catalogue import hollow_rules

NO_VERDICT = "not_evaluated"


@dataclass(frozen=True)
class Answer:
    subject: str
    verdict: str
    grounds: Mapping[str, object] = field(default_factory=dict)
    """The evidence, which must also match if the source has not changed."""
    is_recent: bool = False
    """It comes from a rule or a level that the writer of an `upgraded` report did not have."""


def answers(report: Report, name: str) -> dict[str, Answer]:
    return by_subject(_listed(report, name))


def by_subject(listed: Iterable[Answer]) -> dict[str, Answer]:
    """Index the answers by subject. Repeated subjects are numbered in order."""
    seen: Counter[str] = Counter()
    table = {}
    for answer in listed:
        seen[answer.subject] += 1
        copy = seen[answer.subject]
        table[answer.subject + (f" ({copy})" if copy > 1 else "")] = answer
    return table


def _listed(report: Report, name: str) -> Iterable[Answer]:
    match report.sections()[name]:
        case Audit() as audit:
            return _audit(audit, report.ablation)
        case Lint() as lint:
            return _lint(lint)
        case Relevance() as relevance:
            return _relevance(relevance)
        case Ablation() as ablation:
            return _ablation(ablation)
        case Mutation() as mutation:
            return _mutation(mutation)
        case Comparison() as comparison:
            return _comparison(comparison)
    raise LookupError(name)


def _audit(audit: Audit, ablation: Ablation | None) -> Iterator[Answer]:
    # Ablation lowered the certainty of these cells, which a static audit cannot reproduce.
    withdrawn = {c.subsystem for c in (ablation or Ablation()).cells if c.agreement == "withdrawn"}
    for cell in audit.cells:
        grounds: dict[str, object] = {
            "refs": cell.refs,
            "facts": cell.facts,
            "evidence": ", ".join(f"{e.role} {e.file}:{e.line}" for e in cell.evidence),
        }
        if cell.subsystem not in withdrawn:
            grounds["certainty"] = cell.certainty
        yield Answer(cell.subsystem, cell.verdict, grounds)
    # What a run withdrew is still unwired to one who only reads.
    found = [(one, "unwired") for one in (*(audit.unwired or ()), *audit.withdrawn)]
    found += [(one, "suppressed") for one in audit.suppressed]
    parts = [(part, verdict) for one, verdict in found for part in one.parts]
    for part, verdict in sorted(parts, key=lambda entry: entry[0].line):
        yield Answer(f"{part.file} {part.kind} {part.name}", verdict, {"line": part.line})


def _lint(lint: Lint) -> Iterator[Answer]:
    """Proved and withdrawn findings count alike, since a static lint cannot tell them apart."""
    yield Answer("tests judged", str(lint.tests))
    found = [(finding, "found") for finding in (*lint.findings, *lint.withdrawn, *lint.fake_work)]
    found = [entry for entry in found if not is_from_a_trial(entry[0])]
    found += [(finding, "suppressed") for finding in lint.suppressed]
    for finding, verdict in sorted(found, key=lambda entry: entry[0].line):
        yield _finding(finding, verdict)


def is_from_a_trial(finding: Finding) -> bool:
    """Whether only trying a test showed it to be hollow. `derive` finds all the rest again."""
    return finding.found_by == "running" and finding.rule in hollow_rules()


def found_by_trials(lint: Lint) -> dict[str, Answer]:
    return by_subject(_finding(one, "found") for one in lint.findings if is_from_a_trial(one))


def _finding(finding: Finding, verdict: str) -> Answer:
    place = "::".join(filter(None, (finding.file, *finding.suite, finding.test)))
    is_recent = finding.level == "note" or finding.rule == "answer-forged"
    return Answer(f"{finding.rule} in {place}", verdict, {"line": finding.line}, is_recent)


def _relevance(relevance: Relevance) -> Iterator[Answer]:
    yield from (Answer(test.id, test.verdict) for test in relevance.tests)
    yield from (Answer(test.id, "broken") for test in relevance.broken)
    yield from (Answer(lines.file, "untested") for lines in relevance.untested)
    yield from (Answer(f"{lines.file}:{lines.line}", "unnoticed") for lines in relevance.unnoticed)
    yield from (Answer(f"{n.name} in {n.file}", "untested caller") for n in relevance.neighbours)


def _ablation(ablation: Ablation) -> Iterator[Answer]:
    for cell in ablation.cells:
        grounds = {
            "passed_before": cell.passed_before,
            "passed_after": cell.passed_after,
            "agreement": cell.agreement,
        }
        yield Answer(cell.subsystem, cell.outcome, grounds)
    for function in ablation.functions:
        yield Answer(f"{function.name} in {function.file}", function.outcome)


def _mutation(mutation: Mutation) -> Iterator[Answer]:
    for mutant in mutation.mutants:
        span = f"{mutant.line}:{mutant.column}-{mutant.end_line}:{mutant.end_column}"
        grounds = {"span": span, "replacement": mutant.replacement}
        yield Answer(f"mutant {mutant.id} in {mutant.file}", mutant.status, grounds)


def _comparison(comparison: Comparison) -> Iterator[Answer]:
    for arm in comparison.arms:
        grounds = {name: getattr(arm, name) for name in arm.__struct_fields__}
        undecided = arm.difference is None
        yield Answer(arm.label, NO_VERDICT if undecided else f"{arm.difference:+}", grounds)
