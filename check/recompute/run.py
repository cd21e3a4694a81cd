"""Recomputing a report, section by section."""

import shlex
from pathlib import Path

from msgspec.structs import replace

from ...core.errors import NotEvaluated
from ...core.model.lint import Lint
from ...core.model.recomputation import Recomputation
from ...core.model.report import Report
from ...core.model.section import Section
from ...core.progress import Progress
from ...lint.prove import prove
from ...trial.baseline import some_of
from ...trial.lab import Lab
from .agreement import Agreement, contradictions
from .answers import Answer, answers, found_by_trials, is_from_a_trial
from .derive import Derive, runs_tests
from .inputs import changed_inputs, names_files

_UNREPEATABLE = {
    "claims": "It judges the agent's message, which the report does not hold.",
    "grade": "Run `deadload grade` again and compare `inputs`, or grade in a study.",
    "calibration": "Run `deadload calibrate` again and compare `inputs`.",
    "recomputation": "Recompute the report that it was made from.",
}


def recompute_sections(
    report: Report, saved: Path, lab: Lab, derive: Derive, *, run: bool, progress: Progress
) -> Recomputation:
    """Compare each section with what `derive` gives. Without `run`, no test is started."""
    changed = tuple(changed_inputs(lab.project, report, saved)) if names_files(report) else ()
    agreement = Agreement(changed, disagreements=list(contradictions(report)))
    for name in report.sections():
        if reason := _why_left_out(report, name, run):
            agreement.leave_out(name, reason)
            continue
        try:
            section = derive(report, name, lab, progress)
        except NotEvaluated as error:
            section = Section.not_evaluated(str(error))
        if section.state == "evaluated":
            again = answers(replace(report, **{name: section}), name)
            recorded = answers(report, name)
            if report.upgraded:
                again = _without_recent(name, recorded, again, agreement)
            agreement.note_undecided(name, agreement.add(name, recorded, again))
            if isinstance(section, Lint) and report.lint and found_by_trials(report.lint):
                _try_again(report, report.lint, section, lab if run else None, agreement)
        else:
            agreement.leave_out(name, section.reason or "", attempted=True)
    return agreement.section()


def _without_recent(
    name: str, recorded: dict[str, Answer], derived: dict[str, Answer], agreement: Agreement
) -> dict[str, Answer]:
    """Leave out, by name, what an older report lacks only because its writer had fewer rules."""
    recent = [key for key, one in derived.items() if one.is_recent and key not in recorded]
    if recent:
        agreement.leave_out(name, f"Rules that are newer than the report find {some_of(recent)}.")
    return {key: one for key, one in derived.items() if key not in recent}


def _try_again(
    report: Report, recorded: Lint, read: Lint, lab: Lab | None, agreement: Agreement
) -> None:
    """Repeat the trials of only those tests that they accused, since a budget chose the rest."""
    if not lab:
        advice = advice_to_run(report.settings.test, report.runner_args)
        agreement.leave_out("lint", f"Some of its findings come from running tests. {advice}")
        return
    accused = {(one.file, one.test) for one in recorded.findings if is_from_a_trial(one)}
    tried = prove(lab, read, only=accused)
    if tried.unproven:
        agreement.leave_out("lint", tried.unproven, attempted=True)
    else:
        agreement.add("lint", found_by_trials(recorded), found_by_trials(tried))


def _why_left_out(report: Report, name: str, run: bool) -> str | None:
    if report.sections()[name].state != "evaluated":
        return "The report did not evaluate it."
    if name in _UNREPEATABLE:
        return _UNREPEATABLE[name]
    if not names_files(report):
        return "It belongs to one run of a study. Recompute the study's own report.json."
    if runs_tests(report, name) and not run:
        return advice_to_run(report.settings.test, report.runner_args)
    return None


def advice_to_run(command: str | None, runner_args: tuple[str, ...]) -> str:
    runs = command or "the project's tests"
    arguments = f" with {shlex.join(runner_args)}" if runner_args else ""
    return f"Add --run if you trust the report and the project. It runs: {runs}{arguments}"
