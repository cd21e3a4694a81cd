"""Recomputing a report, section by section."""

import shlex
from pathlib import Path

from msgspec.structs import replace

from ...core.errors import NotEvaluated
from ...core.model.recomputation import LeftOut, Recomputation
from ...core.model.report import Report
from ...core.progress import Progress, silent
from ...trial.baseline import some_of
from ...trial.lab import Lab
from .agreement import Agreement, contradictions
from .answers import answers
from .derive import RUNS_TESTS, derive
from .inputs import changed_inputs

_UNREPEATABLE = {
    "claims": "It judges the agent's message, which the report does not hold.",
    "recomputation": "Recompute the report that it was made from.",
}


def recompute(
    report: Report, saved: Path, lab: Lab, *, run: bool, progress: Progress = silent
) -> Recomputation:
    """`lab` holds the project from `open_as_recorded`. Without `run`, no trial is started in it."""
    changed = tuple(changed_inputs(lab.project, report, saved))
    agreement = Agreement(same_source=not changed, disagreements=list(contradictions(report)))
    left_out = []
    for name in report.sections():
        if reason := _why_left_out(report, name, run):
            left_out.append(LeftOut(section=name, reason=reason))
            continue
        try:
            _compare(report, name, lab, agreement, progress)
        except NotEvaluated as error:
            left_out.append(LeftOut(section=name, reason=str(error), attempted=True))
    return Recomputation(
        recorded_version=report.version,
        verdicts=agreement.verdicts,
        agreeing=agreement.agreeing,
        disagreements=tuple(agreement.disagreements),
        changed_inputs=changed,
        left_out=tuple(left_out),
    )


def _why_left_out(report: Report, name: str, run: bool) -> str | None:
    if report.sections()[name].state != "evaluated":
        return "The report did not evaluate it."
    if name in RUNS_TESTS and not run:
        command = report.settings.test or "the project's tests"
        arguments = f" with {shlex.join(report.runner_args)}" if report.runner_args else ""
        return f"Add --run if you trust the report and the project. It runs: {command}{arguments}"
    return _UNREPEATABLE.get(name)


def _compare(report: Report, name: str, lab: Lab, agreement: Agreement, progress: Progress) -> None:
    section = derive(report, name, lab, progress)
    if section.state != "evaluated":
        raise NotEvaluated(section.reason)
    again = replace(report, **{name: section})
    if undecided := agreement.add(name, answers(report, name), answers(again, name)):
        raise NotEvaluated(f"This time there was no verdict for {some_of(undecided)}.")
