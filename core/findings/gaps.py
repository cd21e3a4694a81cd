"""Code that the tests do not check.

An untested file, a hunk that can be reverted and a surviving mutant may all show the same missing
test. The broadest of them becomes the item, and the narrower ones are its evidence.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..explanations.catalogue import advice_for
from ..model.item import Item
from ..model.mutation import Gap, MutantResult, Mutation
from ..model.relevance import NO_CODE_LOADED, ChangedLines, Relevance, Untested
from .failures import name_of
from .replay import Replay
from .wording import counted, listed, sentence

# How likely a surviving mutant is to show a real gap. Skipped work or a wrong branch is a bug in
# any program, while a different constant or order is often just as correct.
_LOW, _USUAL, _HIGH = 1, 3, 5
_WEIGHTS = {
    **dict.fromkeys(("return-value", "drop-call", "drop-assignment"), _HIGH),
    **dict.fromkeys(("condition", "negation", "not", "logical"), _HIGH),
    **dict.fromkeys(("string", "number", "swap-elements", "reverse", "optional-chain"), _LOW),
}
_MOST_FOR_A_CHANGE = 3


def weight_of(operator: str) -> int:
    return _WEIGHTS.get(operator, _USUAL)


@dataclass(frozen=True)
class Survivors:
    """A gap of the mutation section, with its mutants."""

    gap: Gap
    mutants: Sequence[MutantResult]

    @property
    def weights(self) -> list[int]:
        """The weight of each mutant. Uncovered code has at least the usual weight."""
        least = _USUAL if self.is_uncovered else _LOW
        telling = [one for one in self.mutants if not one.minor] or self.mutants
        return [max(least, weight_of(one.operator)) for one in telling] or [_USUAL]

    @property
    def weight(self) -> int:
        return sum(self.weights)

    @property
    def is_uncovered(self) -> bool:
        return any(mutant.status == "no_coverage" for mutant in self.mutants)

    def lies_in(self, lines: ChangedLines) -> bool:
        return self.gap.file == lines.file and lines.line <= self.gap.line < lines.end_line


def ranked_survivors(mutation: Mutation) -> list[Survivors]:
    by_id = {mutant.id: mutant for mutant in mutation.mutants}
    found = [
        Survivors(gap, [by_id[id] for id in gap.mutants if id in by_id]) for gap in mutation.gaps
    ]
    return sorted(found, key=lambda one: (one.gap.only_wording, -max(one.weights), -one.weight))


def untested_files(relevance: Relevance, mutation: Mutation, replay: Replay) -> Iterator[Item]:
    survivors = [one for one in ranked_survivors(mutation) if not one.gap.only_wording]
    passing = [name_of(t) for t in relevance.tests if t.verdict in ("irrelevant", "needs_symbol")]
    unloaded = [lines for lines in relevance.untested if lines.why == NO_CODE_LOADED]
    for lines in (lines for lines in relevance.untested if lines not in unloaded[1:]):
        advice = (one.gap.advice for one in survivors if one.gap.file == lines.file)
        why = lines.why or next(advice, "")
        if lines in unloaded and unloaded[1:]:
            why += f". The same holds for {listed(other.file for other in unloaded[1:])}"
        yield _untested(lines, why, passing, relevance, replay)
        passing = []  # Only the first item names these tests.


def unchecked_code(
    relevance: Relevance, mutation: Mutation, replay: Replay, *, focused: bool
) -> list[Item]:
    """Notes for the files that are not untested as a whole, in order of weight."""
    reported = {lines.file for lines in relevance.untested}
    survivors = [
        one
        for one in ranked_survivors(mutation)
        if one.gap.file not in reported and not one.gap.only_wording
    ]
    hunks: dict[str, list[ChangedLines]] = defaultdict(list)
    for hunk in relevance.unnoticed:
        if hunk.file not in reported and (not focused or is_in_doubt(hunk, mutation)):
            hunks[hunk.file].append(hunk)
    ranked = []
    for file, some in hunks.items():
        within = [one for one in survivors if any(map(one.lies_in, some))]
        functions = {(file, one.gap.function) for one in within}
        survivors = [one for one in survivors if (one.gap.file, one.gap.function) not in functions]
        ranked.append((_HIGH + sum(one.weight for one in within), _hunks(some, within, replay)))
    for group in _by_cause(survivors):
        if not focused or max(group[0].weights) > _LOW:
            ranked.append((sum(one.weight for one in group), _survivors(group, replay)))
    items = [item for _, item in sorted(ranked, key=lambda entry: -entry[0])]
    return items[:_MOST_FOR_A_CHANGE] if focused else items


def is_in_doubt(hunk: ChangedLines, mutation: Mutation) -> bool:
    """Whether the tests miss a mutant in a hunk, or mutation left it undecided.

    A hunk whose mutants were all killed is most likely a refactoring or a message.
    """
    gaps = (one for one in ranked_survivors(mutation) if not one.gap.only_wording)
    if not mutation.mutants or any(one.lies_in(hunk) for one in gaps):
        return True
    return any(
        mutant.status == "not_evaluated"
        and mutant.file == hunk.file
        and hunk.line <= mutant.line < hunk.end_line
        for mutant in mutation.mutants
    )


def _by_cause(survivors: Sequence[Survivors]) -> list[list[Survivors]]:
    """Group survivors by function. A file's functions with only uncovered code form one group."""
    run = {(one.gap.file, one.gap.function) for one in survivors if not one.is_uncovered}
    groups: dict[tuple[str | None, ...], list[Survivors]] = defaultdict(list)
    for one in survivors:
        function = (one.gap.file, one.gap.function)
        groups[function if function in run else (one.gap.file,)].append(one)
    return list(groups.values())


def _untested(
    lines: Untested, why: str, passing: Sequence[str], relevance: Relevance, replay: Replay
) -> Item:
    is_proven = relevance.certainty == "proven"
    said = ["This change brings no test. The suite was not run to its end, so it may also fail."]
    if is_proven:
        evidence = f": {why.removesuffix('.')}" if why else ""
        said = [f"No test fails without this change{evidence}."]
    if passing:
        verb = "pass" if passing[1:] else "passes"
        said.append(f"{listed(passing)} {verb} with or without it.")
    return Item(
        check="relevance",
        rule="untested",
        level="finding",
        certainty=relevance.certainty,
        file=lines.file,
        line=lines.line,
        end_line=_end(lines),
        message=" ".join(said),
        next=advice_for("untested"),
        replay=replay("show", lines.mutant) if lines.mutant else replay("relevance"),
    )


def _hunks(hunks: Sequence[ChangedLines], within: Sequence[Survivors], replay: Replay) -> Item:
    first = next((hunk for hunk in hunks if within and within[0].lies_in(hunk)), hunks[0])
    message = f"Every test still passes when {_part(first)} is undone"
    message += f", and {within[0].gap.advice}." if within else "."
    if others := [str(hunk.line) for hunk in hunks if hunk is not first]:
        message += f" The same holds at {'lines' if others[1:] else 'line'} {listed(others)}."
    return Item(
        check="relevance",
        rule="unnoticed-hunk",
        level="note",
        file=first.file,
        line=first.line,
        end_line=_end(first),
        message=message,
        next=advice_for("unnoticed-hunk"),
        replay=replay("relevance"),
    )


def _part(hunk: ChangedLines) -> str:
    if hunk.end_line - hunk.line > 1:
        return f"the change to lines {hunk.line}-{hunk.end_line - 1}"
    return "the change to this line" if hunk.end_line > hunk.line else "this deletion"


def _survivors(group: Sequence[Survivors], replay: Replay) -> Item:
    best = group[0]
    gap = best.gap
    message = f"In {gap.function}, {gap.advice}." if gap.function else sentence(gap.advice)
    functions = [one.gap.function or "the top level" for one in group]
    if others := [function for function in functions if function != functions[0]]:
        message += f" Code in {listed(others)} is never run either."
    elif group[1:]:
        message += f" The tests miss edits in {counted(len(group) - 1, 'more place')} there."
    tests = [test for mutant in best.mutants[:1] for test in mutant.covered_by[:1]]
    rule = "no-coverage" if best.is_uncovered else "survivor"
    advice = advice_for(rule)
    if tests and not best.is_uncovered:
        advice += f" {tests[0]} runs this line."
    return Item(
        check="mutation",
        rule=rule,
        level="note",
        file=gap.file,
        line=gap.line,
        message=message,
        next=advice,
        replay=replay("show", *gap.mutants[:1]),
    )


def _end(lines: ChangedLines) -> int | None:
    return lines.end_line if lines.end_line > lines.line + 1 else None


def other_notes(relevance: Relevance, replay: Replay) -> Iterator[Item]:
    """Minor notes, which `check` leaves out when it judges a change."""
    for test in () if relevance.untested else relevance.tests:
        if test.verdict in ("irrelevant", "needs_symbol"):
            how = "without the change" if test.verdict == "irrelevant" else "on empty stubs"
            yield Item(
                check="relevance",
                rule="irrelevant-test",
                level="note",
                file=test.file,
                line=test.line,
                message=f"{name_of(test)} passes {how} too.",
                next=advice_for("irrelevant-test"),
                replay=replay("relevance"),
            )
    for caller in relevance.neighbours:
        yield Item(
            check="relevance",
            rule="untested-caller",
            level="note",
            file=caller.file,
            line=caller.line,
            message=f"{caller.name} also calls {caller.calls}, and no test notices when it raises.",
            next=f"Check that {caller.name} still works with the change.",
            replay=replay("relevance"),
        )
