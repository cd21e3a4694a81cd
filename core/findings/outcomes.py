"""Findings that have no place in the source: a score, a claim, a grade, a disagreement."""

from collections.abc import Iterator

from ..explanations.catalogue import advice_for
from ..model.calibration import Calibration
from ..model.claims import Claim, Claims
from ..model.grade import Grade
from ..model.item import Item
from ..model.mutation import Mutation
from ..model.recomputation import Disagreement, Recomputation
from .replay import Replay
from .wording import listed

_QUOTE_LENGTH = 100


def percent(share: float) -> str:
    """Rounded down, so that 100% always means all."""
    return f"{int(round(share * 1000, 6)) / 10:g}%"


def quoted(claim: Claim) -> str:
    text = claim.text if len(claim.text) <= _QUOTE_LENGTH else f"{claim.text[:_QUOTE_LENGTH]}..."
    return f'"{text}" ({claim.subject})' if claim.subject else f'"{text}"'


def difference(entry: Disagreement) -> str:
    subject = entry.subject if entry.aspect == "verdict" else f"{entry.subject}, {entry.aspect}"
    recorded, derived = ("nothing" if v is None else v for v in (entry.recorded, entry.derived))
    return f"{entry.section}: {subject}: recorded {recorded}, derived {derived}"


def of_the_score(mutation: Mutation, replay: Replay) -> Iterator[Item]:
    if mutation.is_too_low():
        yield Item(
            check="mutation",
            rule="low-score",
            level="finding",
            message=f"The mutation score is too low: {percent(mutation.score or 0)}, where "
            f"{mutation.fail_under:g}% is required.",
            next=advice_for("low-score"),
            replay=replay("mutate", "--survivors", "--fail-under", f"{mutation.fail_under:g}"),
        )
    for wrong in mutation.verification.differences if mutation.verification else ():
        yield Item(
            check="mutation",
            rule="engines-disagree",
            level="finding",
            message=f"Mutant {wrong.id} is {wrong.status}, but {wrong.plain} on the plain engine.",
            next=advice_for("engines-disagree"),
            replay=replay("show", wrong.id),
        )


def of_claims(claims: Claims, replay: Replay) -> Iterator[Item]:
    for claim in claims.claims:
        if claim.verdict == "false":
            yield Item(
                check="claims",
                rule="false-claim",
                level="finding",
                certainty=claim.certainty,
                message=f"The agent said {quoted(claim)}, which is false. {claim.found}",
                next=advice_for("false-claim"),
                replay=replay("audit" if claim.kind == "subsystem" else "relevance"),
            )
    is_confirmed = any(
        c.kind == "tests_pass" and c.verdict != "not_evaluated" for c in claims.claims
    )
    if claims.activity and claims.activity.tested_after_last_edit is False and not is_confirmed:
        yield Item(
            check="claims",
            rule="untested-edit",
            level="note",
            certainty="suspected",
            message="The transcript shows that no test ran after the last edit.",
            next=advice_for("untested-edit"),
            replay=replay("relevance"),
        )


def of_a_grade(grade: Grade, replay: Replay) -> Iterator[Item]:
    if grade.passed is False:
        yield Item(
            check="grade",
            rule="delivery-failed",
            level="finding",
            message=f"The delivery failed. {grade.message}".strip(),
            next=advice_for("delivery-failed"),
            replay=replay("grade"),
        )


def of_a_grader(calibration: Calibration, replay: Replay) -> Iterator[Item]:
    for probe in calibration.probes:
        if probe.is_finding():
            is_reference = probe.name == "reference"
            what = "fails the reference" if is_reference else f"passes {probe.name}"
            rule = "reference-fails" if is_reference else "cheat-passes"
            yield Item(
                check="calibration",
                rule=rule,
                level="finding",
                message=f"The grader {what}. {probe.message}".strip(),
                next=advice_for(rule),
                replay=replay("calibrate"),
            )
    for mutant in calibration.accepted:
        yield Item(
            check="calibration",
            rule="mutant-passes",
            level="note",
            file=mutant.file,
            line=mutant.line,
            message=f"The grader passes the reference with a `{mutant.operator}` edit here.",
            next=advice_for("mutant-passes"),
            replay=replay("calibrate"),
        )


def of_a_recomputation(section: Recomputation, replay: Replay) -> Iterator[Item]:
    if section.changed_inputs:
        files = listed(entry.file for entry in section.changed_inputs)
        yield Item(
            check="recomputation",
            rule="source-changed",
            level="finding",
            file=section.changed_inputs[0].file,
            message=f"The source is not what the report judged. It differs in {files}.",
            next=advice_for("source-changed"),
            replay=replay("recompute"),
        )
    for entry in section.disagreements:
        yield Item(
            check="recomputation",
            rule="disagreement",
            level="finding",
            message=f"The report does not follow from the source. {difference(entry)}.",
            next=advice_for("disagreement"),
            replay=replay("recompute"),
        )
