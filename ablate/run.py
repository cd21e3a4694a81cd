"""Ablating each subsystem, and comparing the outcome with the audit's verdict."""

from collections.abc import Collection, Iterator

from msgspec.structs import replace

from ..audit.run import Examination, examine
from ..core.change import Change
from ..core.errors import NotEvaluated
from ..core.files import matcher
from ..core.model.ablation import Ablation
from ..core.model.audit import Audit, Cell, Place
from ..core.progress import Progress, silent
from ..core.project import Project
from ..trial.baseline import NoTests, some_of
from ..trial.lab import Lab
from .cells import Experiment, undecided
from .parity import Parity, parity_in
from .targets import Target, subsystem_names, target_of, targets_for

FEW_PARITY_TESTS = 50

_NO_FUNCTIONS = "The library has no function that owns this state."
_NONE_RUNS = "No test of {} runs here, and no other file drives the demo."
_ONLY_EDITED = "The change only edits subsystems that are in use. `ablate` empties them."


def ablate(
    lab: Lab,
    examination: Examination | None = None,
    progress: Progress = silent,
    only: Collection[str] = (),
    *,
    thorough: bool = True,
) -> Ablation:
    """Without `thorough`, many tests are not run for an old subsystem that is in use."""
    examination = examination or examine(lab.project)
    names = subsystem_names(lab.project, examination, only)
    files = _parity_files(lab.project, examination)
    change = lab.project.change if not only and "subsystems" in examination.audit.inferred else None
    if change:
        names = _touched_by(names, examination, change)
    if reason := _why_not(names, files, examination):
        return Ablation.not_evaluated(reason, applies=False)
    try:
        may_spare = not thorough and any(_files_of(name, examination) for name in names)
        parity = parity_in(lab, files) if change and may_spare else None
        if change and parity and len(parity.tests) > FEW_PARITY_TESTS:
            names = _in_question(names, examination, change)
            if not names:
                return Ablation.not_evaluated(_ONLY_EDITED, applies=False)
        targets = targets_for(lab.project, examination, names)
        if reason := _why_nothing_to_empty(targets, examination):
            return Ablation.not_evaluated(reason, applies=any(one.problem for one in targets))
        parity = parity or parity_in(lab, files)
        experiment = Experiment(parity, examination.audit, [t for t in targets if t.functions])
        experiment.run(progress)
        is_whole = not only and not lab.project.change and examination.audit.shape == "delivery"
        share = (
            experiment.share(target_of(lab.project, examination.demo_owners)) if is_whole else None
        )
    except NotEvaluated as error:
        if isinstance(error, NoTests) and files and lab.project.settings.parity is None:
            return Ablation.not_evaluated(_NONE_RUNS.format(some_of(files)), applies=False)
        return Ablation.not_evaluated(str(error))
    cells = (
        experiment.cells.get(target.name) or undecided(target, target.problem or _NO_FUNCTIONS)
        for target in targets
    )
    remarks = _remarks(parity, experiment.flaky, files)
    return Ablation(cells=tuple(cells), remarks=tuple(remarks), share=share)


def withdrawing(audit: Audit, ablation: Ablation) -> Audit:
    """Return the audit with low certainty on each verdict that a run refuted."""
    refuted = {cell.subsystem: cell for cell in ablation.cells if cell.agreement == "withdrawn"}

    def corrected(cell: Cell) -> Cell:
        if not (found := refuted.get(cell.subsystem)):
            return cell
        first = found.functions[0]
        note = f"withdrawn: {found.failed[0]} fails when the library does nothing"
        doubt = Place(file=first.file, line=first.line, note=note)
        return replace(cell, certainty="low", doubts=(doubt, *cell.doubts))

    return replace(audit, cells=tuple(map(corrected, audit.cells)))


def _touched_by(names: list[str], examination: Examination, change: Change) -> list[str]:
    """Keep the subsystems that the change touches or shares a file with.

    In an application, only a subsystem with a second copy is worth the runs. A subsystem whose use
    the audit only presumed is left out.
    """
    audit, changed = examination.audit, {file.path for file in change.files}
    cells = {cell.subsystem: cell for cell in audit.cells if cell.path or not cell.refs}
    if audit.shape == "application":
        cells = {name: cell for name, cell in cells.items() if cell.facts.demo_copies}
    return [
        name
        for name in names
        if (cell := cells.get(name))
        if not cell.predates_change or changed & _files_of(name, examination)
    ]


def _in_question(names: list[str], examination: Examination, change: Change) -> list[str]:
    """Keep the subsystems that are new, or that the audit does not call used.

    Emptying any other fails much of the suite, and says less than the mutants of the changed lines.
    """
    added = {file.path for file in change.files if file.old_path is None}
    used = {cell.subsystem for cell in examination.audit.cells if cell.verdict == "ND"}
    return [name for name in names if name not in used or added & _files_of(name, examination)]


def _files_of(subsystem: str, examination: Examination) -> set[str]:
    return {owner.file for owner in examination.owners.get(subsystem, ())}


def _parity_files(project: Project, examination: Examination) -> Collection[str] | None:
    """Return the parity files, or None if the audit cannot read the tests and all of them count."""
    if project.settings.parity is not None:
        return list(filter(matcher(project.settings.parity), project.files))
    return examination.parity if examination.audit.state == "evaluated" else None


def _why_not(
    names: list[str], files: Collection[str] | None, examination: Examination
) -> str | None:
    undriven, shape = files is not None and not files, examination.audit.shape
    if shape == "application" and (undriven or not names):
        return "Nothing of this application is in question. `ablate --each` tries each function."
    if (undriven and shape != "delivery") or (shape == "library" and not names):
        return "There is no demo to run the library through. `ablate --each` needs none."
    if undriven:
        return "No test drives the demo. If one does, name its file in the 'parity' setting."
    if not names and examination.audit.cells:
        return "The change touches no subsystem. Without --base, each is tried."
    return None


def _why_nothing_to_empty(targets: list[Target], examination: Examination) -> str | None:
    if any(target.functions for target in targets):
        return None
    problem = next(filter(None, (target.problem for target in targets)), None)
    cause = "The audit listed no subsystems here, so no" if examination.audit.reason else "No"
    return problem or (
        f"{cause} subsystem has a function to empty. Name some with 'symbols' in "
        "the settings, or use `ablate --each`."
    )


def _remarks(parity: Parity, flaky: set[str], files: Collection[str] | None) -> Iterator[str]:
    if parity.unrun:
        yield f"No test of {some_of(parity.unrun)} ran. To include them, give --test."
    if failing := [*parity.red, *sorted(flaky)]:
        yield f"Left out, for failing with no edit: {some_of(failing)}."
    if files is None:
        yield "Every test counted as a parity test. Name the right ones in the 'parity' setting."
