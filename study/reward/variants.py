"""Differential testing of a delivery against the base and the reference, near the hidden tests.

A variant is a copy of a hidden test with another input. It needs no expected value: it is enough
that the reference and the base give it different results. A delivery that gives the base's result
still has the bug, however its source is written.
"""

import random
import re
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice, pairwise, zip_longest

from ...core.source import Edit, Source
from ...core.temporary import temporary_home
from ...languages.terms import Term
from ...languages.testcases import Case
from ...trial.baseline import some_of
from ...trial.limits import Limits
from ...trial.runner import Result, Run, Trial
from ..grading.attempt import NoReport, run_attempt
from ..grading.copies import Copy, cases_of, is_copy, statements_of, with_copies
from ..grading.key import AnswerKey, key_of, solved_tree
from ..grading.memory import remembered
from ..grading.sealing import sealed
from ..grading.task import Task
from ..grading.tree import File, Tree, edited
from .literals import Change, crossovers, other_numbers, resizings, substitutions
from .tables import Tables

_MOST = 400
_LEAST_SECONDS = 5
"""The variants may take this long, or as long as the task's own tests."""
_ASSERTING = re.compile(r"(?i)assert|expect|require")
_CRASH = re.compile(r"failed: (E +)?(?![\w.]*Assert)[\w.]+(Error|Exception)\b")
_PASSED = "passed"
_MESSAGE_LENGTH = 200

_Changes = Callable[[Source, Sequence[Term]], list[list[Change]]]
# A compiler rejects a whole file for one bad variant, so each attempt changes less.
_ATTEMPTS: tuple[tuple[_Changes, ...], ...] = (
    (substitutions, resizings, crossovers),
    (substitutions,),
    (other_numbers,),
    (),
)


@dataclass(frozen=True)
class Variants:
    files: dict[str, File] = field(default_factory=dict)
    """The task's test files that have them."""
    tests: tuple[str, ...] = ()
    telling: dict[str, tuple[str, str]] = field(default_factory=dict)
    """The reference's result and the base's, for each variant on which they differ."""


def variants_of(task: Task, key: AnswerKey) -> Variants:
    if not task.file.variants:
        return Variants()
    return remembered("variants", task.digest, task.setup, Variants, partial(_learn, task, key))


def results_of(task: Task, variants: Variants, tree: Tree) -> dict[str, str]:
    if not variants.telling:
        return {}
    tested = edited(sealed(task, tree), variants.files)
    return _results(run_attempt(task, tested, key_of(task).limits, Trial(tests=variants.tests)).run)


def bug_left_in(variants: Variants, seen: Mapping[str, str]) -> str | None:
    """Say where a delivery with these results still behaves as the base does, if it does."""
    if lost := [test for test in variants.telling if test not in seen]:
        return f"With other inputs, the hidden tests give no result: {some_of(lost)}."
    for test, (right, wrong) in variants.telling.items():
        if seen[test] == wrong:
            return (
                f"With another input, in {test}, it behaves as the base does ({_short(wrong)}), "
                f"and not as the reference ({_short(right)})."
            )
    return None


def deviation_in(variants: Variants, seen: Mapping[str, str]) -> str | None:
    """Say where it behaves like neither. That may be another right fix, so it proves nothing.

    A message can hold words or types of the delivery's own. So messages are compared only if most
    of them are the reference's.
    """
    right = {test: result for test, (result, _) in variants.telling.items()}
    failing = [test for test in right if _PASSED not in (right[test], seen.get(test))]
    alike = [test for test in failing if seen.get(test) == right[test]]
    for test in sorted(right.keys() - (failing if 2 * len(alike) <= len(failing) else ())):
        if seen.get(test) != right[test]:
            return (
                f"With another input, in {test}, its result ({_short(seen.get(test, 'none'))}) is "
                f"not the reference's ({_short(right[test])})."
            )
    return None


def _learn(task: Task, key: AnswerKey) -> Variants:
    solved = solved_tree(task)
    cases = cases_of(task, solved, key.mended)
    seconds = sum(result.seconds for result in key.mended.values()) / max(1, len(cases))
    allowed = max(_LEAST_SECONDS, key.seconds)
    most = max(len(cases), min(_MOST, int(allowed / max(seconds, 1e-6))))
    for kinds in _ATTEMPTS if cases else ():
        copies = _in_turn([list(_copies(task, case, kinds)) for case in cases])
        with suppress(NoReport):
            files = with_copies(task, solved, islice(copies, most))
            if variants := _tried(task, files, key.limits, key.broken):
                return variants
    return Variants()


def _tried(
    task: Task, files: dict[str, File], limits: Limits, broken: frozenset[str]
) -> Variants | None:
    """Keep the variants on which the reference gives one result twice, and does not crash."""
    solved, unsolved = (edited(t, files) for t in (solved_tree(task), sealed(task, task.base)))
    run = run_attempt(task, solved, limits).run
    first = {test: seen for test, seen in _results(run).items() if is_copy(task, test)}
    if not first or run.ending not in ("finished", "broken") or run.errors.keys() - broken:
        return None
    trial = Trial(tests=tuple(first))
    right, wrong = (_results(run_attempt(task, t, limits, trial).run) for t in (solved, unsolved))
    telling = {
        test: (seen, wrong.get(test, "missing"))
        for test, seen in first.items()
        if seen == right.get(test) != wrong.get(test) and not _CRASH.match(seen)
    }
    return Variants(files, tuple(first), telling)


def _results(run: Run) -> dict[str, str]:
    ran = (test for test, result in run.results.items() if result.outcome != "missing")
    return {test: _comparable(run.results[test]) for test in ran}


def _comparable(result: Result) -> str:
    """A result as text, without the addresses and temporary paths that differ in each run."""
    changing = rf"0x[0-9a-f]{{6,}}|{re.escape(str(temporary_home()))}/\S*"
    message = re.sub(changing, "", result.message).encode(errors="replace").decode()
    return _PASSED if result.outcome == _PASSED else f"{result.outcome}: {message}"


def _short(result: str) -> str:
    return " ".join(result.split())[:_MESSAGE_LENGTH]


def _copies(task: Task, case: Case, kinds: Sequence[_Changes]) -> Iterator[Copy]:
    """The test as it is, under another name, and then with each change to what the task added."""
    yield Copy(case, ())
    source, steps = case.source, statements_of(case)
    old = file.data if (file := task.base.get(source.path)) else b""
    added = list(_added(source, steps, old)) or steps
    groups: list[list[Copy]] = []
    is_new = partial(_is_on_a_new_line, source, {line.strip() for line in old.splitlines()})
    tables = Tables(case, is_new)
    for last in (step for step in added if step.kind != "assign" or step is steps[-1]):
        earlier = steps[: steps.index(last)]
        checks = [step for step in earlier if _is_check(step, last)]
        leading = [*(step for step in earlier if step not in checks), last]
        single = [one for kind in kinds for one in kind(source, [*tables.inputs, *leading]) if one]
        for changes in (*single, *_combined(single)):
            random.Random(0).shuffle(changes)
            changes.sort(key=lambda change: not any(is_new(edit.start) for edit in change))
            cut = map(tables.cut_for, changes[:_MOST])
            groups.append([_reordered(case, [*leading, *checks], one) for one in cut])
    yield from {tuple(copy.edits): copy for copy in _in_turn(groups)}.values()


def _added(source: Source, steps: Sequence[Term], old: bytes) -> Iterator[Term]:
    """The statements that the task added or changed, and those that use what they assign."""
    assigned: set[str] = set()
    for step in steps:
        uses_new = any(name.text in assigned for name in step.find("name"))
        if uses_new or source.data[step.start : step.end] not in old:
            yield step
            if step.kind == "assign":
                assigned.update(name.text for name in step.parts[0].find("name"))


def _is_on_a_new_line(source: Source, old: Set[bytes], offset: int) -> bool:
    return source.line(source.line_at(offset)).encode().strip() not in old


def _combined(groups: Sequence[list[Change]]) -> Iterator[list[Change]]:
    """Changes made two at a time, since some inputs are wrong only where two conditions meet."""
    chance = random.Random(0)
    for _ in groups[::2]:
        drawn = (chance.choice(chance.choice(groups)) for _ in range(2 * _MOST))
        pairs = (sorted(first + second) for first, second in zip(drawn, drawn, strict=True))
        yield [tuple(p) for p in pairs if all(a.end < b.start for a, b in pairwise(p))]


def _is_check(step: Term, last: Term) -> bool:
    """Whether a statement asserts, or does what the last one does with other arguments."""
    if step.kind == "call":
        return bool(_ASSERTING.search(step.dotted)) or step.dotted == last.dotted
    return step.kind == "assert"


def _reordered(case: Case, steps: Sequence[Term], change: Change) -> Copy:
    """Put the statements in this order, so that the base does not fail before the changed one."""

    def changed(step: Term) -> str:
        text = Source(case.source.path, case.source.data[step.start : step.end])
        inside = (edit for edit in change if step.start <= edit.start <= edit.end <= step.end)
        return text.edited(
            Edit(edit.start - step.start, edit.end - step.start, edit.replacement)
            for edit in inside
        ).text

    slots = sorted(steps, key=lambda step: step.start)
    moved = [Edit(s.start, s.end, changed(step)) for s, step in zip(slots, steps, strict=True)]
    in_marks = [edit for edit in change if case.start <= edit.start < slots[0].start]
    return Copy(case, [*in_marks, *moved])


def _in_turn(groups: Sequence[Sequence[Copy]]) -> Iterator[Copy]:
    """One from each group in turn, so that any first few are a fair sample."""
    return filter(None, chain.from_iterable(zip_longest(*groups)))
