"""Where two derivations of a section differ, and where a report contradicts itself."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from ...core.model.mutation import same_status
from ...core.model.recomputation import ChangedInput, Disagreement, LeftOut, Recomputation
from ...core.model.report import Report
from ...mutate.score import count, score
from ...trial.baseline import some_of
from .answers import NO_VERDICT, Answer


@dataclass
class Agreement:
    """Counts matching verdicts. A subject that either side did not evaluate is not counted."""

    changed_inputs: tuple[ChangedInput, ...]
    compared: bool = False
    verdicts: int = 0
    agreeing: int = 0
    disagreements: list[Disagreement] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)

    def add(
        self, section: str, recorded: Mapping[str, Answer], derived: Mapping[str, Answer]
    ) -> list[str]:
        """Compare one section. Return the subjects that had a verdict and got none this time."""
        self.compared, undecided = True, []
        for subject in {**recorded, **derived}:
            old, new = recorded.get(subject), derived.get(subject)
            then, now = (answer.verdict if answer else None for answer in (old, new))
            if now == NO_VERDICT and then not in (None, NO_VERDICT):
                undecided.append(subject)
            if NO_VERDICT in (then, now):
                continue
            self.verdicts += 1
            aspects: dict[str, tuple[object, object]] = {"verdict": (then, now)}
            if old and new and _same(then, now):
                self.agreeing += 1
                # An edit moves lines and changes counts, so after one only the verdicts are
                # compared.
                names = () if self.changed_inputs else old.grounds
                aspects = {name: (old.grounds[name], new.grounds[name]) for name in names}
            self.disagreements += _differing(section, subject, aspects)
        return undecided

    def note_undecided(self, section: str, undecided: list[str]) -> None:
        if undecided:
            reason = f"This time there was no verdict for {some_of(undecided)}."
            self.leave_out(section, reason, attempted=True)

    def leave_out(self, section: str, reason: str, *, attempted: bool = False) -> None:
        self.left_out.append(LeftOut(section=section, reason=reason, attempted=attempted))

    def section(self) -> Recomputation:
        return Recomputation(
            verdicts=self.verdicts if self.compared else None,
            agreeing=self.agreeing if self.compared else None,
            disagreements=tuple(self.disagreements),
            changed_inputs=self.changed_inputs,
            left_out=tuple(self.left_out),
        )


def contradictions(report: Report) -> Iterator[Disagreement]:
    """The totals that do not follow from the report's own verdicts."""
    if (audit := report.audit) and audit.state == "evaluated" and (audit.shape or audit.cells):
        disposition = sum(cell.verdict in ("L1", "L2") for cell in audit.cells)
        yield from _differing("audit", "total", {"disposition": (audit.disposition, disposition)})
    if (mutation := report.mutation) and mutation.state == "evaluated":
        counts = count(mutation.mutants)
        totals = {"counts": (mutation.counts, counts), "score": (mutation.score, score(counts))}
        yield from _differing("mutation", "total", totals)
    # The findings decide the exit code. Their wording and grouping may change between releases, so
    # only the set of checks that have a finding is compared.
    listed, due = (
        {item.check for item in one.findings if item.level == "finding"}
        for one in (report, report.updated())
    )
    for check in sorted(due - listed):
        yield from _differing(check, "findings", {"listed": ("none", "some")})


def _same(then: Any, now: Any) -> bool:
    """Verdicts match if they are equal, or if they are mutant statuses that mean the same."""
    return same_status(then, now)


def _differing(
    section: str, subject: str, aspects: Mapping[str, tuple[object, object]]
) -> Iterator[Disagreement]:
    for aspect, values in aspects.items():
        if values[0] != values[1]:
            recorded, derived = (None if value is None else str(value) for value in values)
            yield Disagreement(
                section=section, subject=subject, aspect=aspect, recorded=recorded, derived=derived
            )
