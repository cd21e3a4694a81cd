"""Recomputing a report, section by section."""

import shlex
from pathlib import Path

from msgspec.structs import replace

from ...core.errors import NotEvaluated
from ...core.model.recomputation import Recomputation
from ...core.model.report import Report
from ...core.model.section import Section
from ...core.model.study import Study
from ...core.progress import Progress, silent
from ...trial.lab import Lab
from .agreement import Agreement, contradictions
from .answers import answers
from .derive import RUNS_TESTS, derive
from .inputs import changed_inputs, names_files

_UNREPEATABLE = {
    "claims": "It judges the agent's message, which the report does not hold.",
    "grade": "Run `deadload grade` again and compare `inputs`, or grade in a study.",
    "calibration": "Run `deadload calibrate` again and compare `inputs`.",
    "recomputation": "Recompute the report that it was made from.",
}


def recompute(
    report: Report, saved: Path, lab: Lab, *, run: bool, progress: Progress = silent
) -> Recomputation:
    """`lab` holds the project from `open_as_recorded`. Without `run`, no trial is started."""
    if report.study:
        section = _of_a_study(report.study, lab, run, progress)
    else:
        section = _of_sections(report, saved, lab, run, progress)
    return replace(section, recorded_version=report.version)


def _of_sections(
    report: Report, saved: Path, lab: Lab, run: bool, progress: Progress
) -> Recomputation:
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
            agreement.lacks(name, agreement.add(name, answers(report, name), again))
        else:
            agreement.leave_out(name, section.reason or "", attempted=True)
    return agreement.section()


def _of_a_study(study: Study, lab: Lab, run: bool, progress: Progress) -> Recomputation:
    from ...study.recompute import changed_runs, compare_runs, judge_again
    from ...study.runs.plan import READ_ONLY

    checks = tuple(check for check in study.checks if run or check in READ_ONLY)
    runs = judge_again(study, checks, lab, progress) if checks else study.runs
    agreement = Agreement(tuple(changed_runs(study.runs, runs)))
    for check in study.checks:
        if check in checks:
            agreement.lacks(check, compare_runs(agreement, study.runs, runs, check))
        else:
            agreement.leave_out(check, _needs_run(lab.project.settings.test, ()))
    return agreement.section()


def _why_left_out(report: Report, name: str, run: bool) -> str | None:
    if report.sections()[name].state != "evaluated":
        return "The report did not evaluate it."
    if name in _UNREPEATABLE:
        return _UNREPEATABLE[name]
    if not names_files(report):
        return "It belongs to one run of a study. Recompute the study's own report.json."
    if name in RUNS_TESTS and not run:
        return _needs_run(report.settings.test, report.runner_args)
    return None


def _needs_run(command: str | None, runner_args: tuple[str, ...]) -> str:
    runs = command or "the project's tests"
    arguments = f" with {shlex.join(runner_args)}" if runner_args else ""
    return f"Add --run if you trust the report and the project. It runs: {runs}{arguments}"
