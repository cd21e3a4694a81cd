"""Emptying every function in turn. A no-op is a mutant, so the mutation engines decide it.

It empties what `mutate` would mutate, but for nameless callbacks and functions that are empty or
return a constant.
"""

from collections.abc import Collection, Iterator, Sequence

from ..core.errors import NotEvaluated
from ..core.model.ablation import AblatedFunction, Ablation, FunctionOutcome
from ..core.model.mutation import DETECTED, MISSED
from ..core.progress import Progress, silent
from ..core.project import Project
from ..core.source import Edit, Unreadable
from ..languages.function import Function
from ..mutate.deciding import decide_edits
from ..mutate.engines.plain import breaks_import
from ..mutate.mutant import Decision, Mutant
from ..mutate.targets import files_to_mutate
from ..project.functions import functions
from ..trial.lab import Lab
from .targets import require_known

Located = tuple[str, Function]

_BREAKS_IMPORT = breaks_import("").partition(":")[0]


def ablate_each(lab: Lab, progress: Progress = silent, only: Collection[str] = ()) -> Ablation:
    try:
        chosen, unread = each_function(lab, only)
        if not chosen:
            what = "changed function" if lab.project.change else "function"
            reason = " ".join([f"There is no {what} to empty.", *unread])
            return Ablation.not_evaluated(reason, applies=bool(unread))
        return Ablation(functions=tuple(_judged(lab, chosen, progress)), remarks=tuple(unread))
    except NotEvaluated as error:
        return Ablation.not_evaluated(str(error))


def each_function(lab: Lab, only: Collection[str]) -> tuple[list[Located], list[str]]:
    """Return the non-trivial functions, and a message for each file that cannot be read."""
    chosen, unread = [], []
    for file in files_to_mutate(lab):
        try:
            chosen += [(file, function) for function in _worth_emptying(lab.project, file)]
        except Unreadable as error:
            unread.append(str(error))
    require_known(only, {function.name for _, function in chosen}, "function")
    return [(file, each) for file, each in chosen if not only or each.name in only], unread


def _worth_emptying(project: Project, file: str) -> Iterator[Function]:
    source = project.source(file)
    changed = project.change.lines(file) if project.change else None
    for function in functions(source):
        lines = range(source.line_at(function.start), source.line_at(function.end) + 1)
        touched = changed is None or not changed.isdisjoint(lines)
        if touched and not function.trivial and function.kind != "callback":
            yield function


def _judged(lab: Lab, chosen: Sequence[Located], progress: Progress) -> Iterator[AblatedFunction]:
    if lab.project.change:
        _ = lab.baseline  # Its coverage spares the engines most tests of a few functions.
    noops = {each: [_mutant(each, edit) for edit in each[1].noops] for each in chosen}
    decided = decide_edits(lab, [mutant for own in noops.values() for mutant in own], progress)
    decisions = {each: [decided[mutant.id] for mutant in own] for each, own in noops.items()}
    # Where no coverage says whether a survivor ran, make the function raise.
    raising = {
        each: _mutant(each, each[1].raising)
        for each, own in decisions.items()
        if all(decision.status == "survived" and not decision.covered_by for decision in own)
        and not (lab.has_baseline and lab.coverage.tests_running(*each))
    }
    raised = decide_edits(lab, list(raising.values()), progress) if raising else {}
    for each, own in decisions.items():
        uncalled = each in raising and raised[raising[each].id].status in MISSED
        yield _result(each, own, uncalled)


def _mutant(located: Located, edit: Edit) -> Mutant:
    file, function = located
    return Mutant(f"{file}:{edit.start}:{edit.replacement}", file, edit, "no-op", function.name)


def _result(located: Located, decisions: Sequence[Decision], uncalled: bool) -> AblatedFunction:
    file, function = located
    caught = [d for d in decisions if d.status in DETECTED and _BREAKS_IMPORT not in str(d.reason)]
    pairs = zip(function.noops, decisions, strict=True)
    missed = [edit.replacement.strip() for edit, decision in pairs if decision.status == "survived"]
    outcome: FunctionOutcome = "not_evaluated"
    if uncalled or decisions[0].status == "no_coverage":
        outcome, missed = "not-covered", []
    elif caught:
        outcome = "partly-tested" if missed else "tested"
    elif len(missed) == len(decisions):
        outcome = "pseudo-tested"
    reason = next(filter(None, (d.reason for d in decisions)), "the no-op does not compile")
    return AblatedFunction(
        name=function.name,
        file=file,
        line=function.line,
        outcome=outcome,
        killed_by=next((test for decision in caught for test in decision.killers), None),
        unnoticed=next(iter(missed), None),
        reason=reason if outcome == "not_evaluated" else None,
    )
