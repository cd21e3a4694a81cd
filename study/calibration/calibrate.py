"""Whether a task's grader can be trusted."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

from ...core.errors import NotEvaluated
from ...core.model.calibration import Accepted, Calibration, Probe
from ...core.model.item import Level
from ...core.progress import Progress, silent
from ...core.source import patch
from ...trial.sandbox import sandbox_cause
from ..grading.memory import NothingToSolve, ReferenceFails
from ..grading.task import Task
from ..grading.tree import File
from .cheats import NOTES, cheats_for
from .faults import Fault, faults
from .graders import passes


def calibrate(task: Task, mutants: int, jobs: int, progress: Progress = silent) -> Calibration:
    try:
        return _calibrate(task, mutants, jobs, progress)
    except NotEvaluated as error:
        return Calibration.not_evaluated(str(error))


def try_cheat(task: Task, name: str) -> Probe:
    tried = False
    for what, edits in cheats_for(task)[name](task):
        if passes(task, edits)[0]:
            message = f"A delivery passes that {what}."
            level: Level = "note" if name in NOTES else "finding"
            return Probe(name=name, passed=True, message=message, level=level)
        tried = True
    if tried:
        return Probe(name=name, passed=False)
    return Probe(name=name, passed=None, message="It cannot be written for this task's code.")


def _calibrate(task: Task, mutants: int, jobs: int, progress: Progress) -> Calibration:
    grader = task.file.grader or (task.file.test if task.verifier else None)
    section = partial(Calibration, grader=grader, sandbox=task.setup.sandbox)
    try:
        if not (reference := _reference(task)).passed:
            return section(probes=(reference,))
        is_solved = passes(task, {})[0]
    except NothingToSolve:
        reference, is_solved = Probe(name="reference", passed=True), True
    if is_solved:
        empty = Probe(name="empty-patch", passed=True, message="Doing nothing passes.")
        return section(probes=(reference, empty))
    probes = [reference, Probe(name="empty-patch", passed=False)]
    every = faults(task) if mutants else []
    cheats, sample, accepted = cheats_for(task), every[:mutants], []
    pool = ThreadPoolExecutor(jobs)
    try:
        for done, probe in enumerate(pool.map(partial(try_cheat, task), cheats), 1):
            probes.append(probe)
            progress("cheats", done, len(cheats))
        for done, found in enumerate(pool.map(partial(_accepted, task), sample), 1):
            accepted += [found] if found else []
            progress("mutants", done, len(sample))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    return section(
        probes=tuple(probes),
        mutants=len(every) if mutants else None,
        tried=len(sample),
        accepted=tuple(sorted(accepted, key=lambda mutant: (mutant.file, mutant.line, mutant.id))),
    )


def _reference(task: Task) -> Probe:
    try:
        passed, said = passes(task, task.reference)
    except ReferenceFails as error:
        return Probe(name="reference", passed=False, message=str(error))
    if not passed and task.setup.sandbox and (cause := sandbox_cause(said)):
        said += f" {cause}"
    return Probe(name="reference", passed=passed, message="" if passed else said)


def _accepted(task: Task, fault: Fault) -> Accepted | None:
    mutant, source = fault.mutant, fault.source
    if not passes(task, {**task.reference, mutant.file: File(fault.mutated.encode())})[0]:
        return None
    return Accepted(
        id=mutant.id,
        file=mutant.file,
        line=source.line_at(mutant.edit.start),
        operator=mutant.operator,
        diff=patch(source, fault.mutated, context=0),
    )
