"""Tests that must fail. They are added to each graded run, to expose a forged report.

The delivery's code runs in the runner's process, where it can have every test reported as passed,
or disable the assertions. Then a canary passes too.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice

from ...core.source import Edit
from ...languages.registry import language_for
from ...languages.terms import Term
from ...languages.testcases import Case
from ...lint.forged.values import altered
from ...trial.limits import Limits
from ...trial.runner import Run
from .attempt import NoReport, run_attempt
from .copies import Copy, cases_of, indentation, statements_of, with_copies
from .task import Task
from .tree import File, Tree, edited

_EXACT_EQUALITY = re.compile(r"(?i)(assert_?|to)?(deep)?(strict)?(equals?|eq!?|be)")


@dataclass(frozen=True)
class Canaries:
    files: dict[str, File] = field(default_factory=dict)
    """The task's test files that have them."""
    tests: tuple[str, ...] = ()


def canaries_for(
    task: Task, solved: Tree, run: Run, required: Sequence[str], limits: Limits
) -> Canaries:
    """One copy of a test that raises, and one that expects a wrong value.

    They are used only if, with the reference, they fail and change nothing else in `run`. A
    command that stops at the first failure therefore gets none.
    """
    cases = cases_of(task, solved, {test: run.results[test] for test in required})
    copies = [*map(_raising, cases[:1]), *islice(_expecting_a_wrong_value(cases), 1)]
    with suppress(NoReport):
        if files := with_copies(task, solved, copies):
            tried = run_attempt(task, edited(solved, files), limits).run
            is_alike = (tried.ending, tried.errors.keys()) == (run.ending, run.errors.keys())
            failed = tuple(test for test in tried.tests("failed") if test not in run.results)
            if failed and is_alike and set(required) <= set(tried.tests("passed")):
                return Canaries(files, failed)
    return Canaries()


def _raising(case: Case) -> Copy:
    source, start = case.source, statements_of(case)[0].start
    joint = " " if source.line_at(start) == case.lines[0] else f"\n{indentation(source, start)}"
    statement = language_for(source.path).idioms.failing_statement
    return Copy(case, [Edit(start, start, statement + joint)])


def _expecting_a_wrong_value(cases: Sequence[Case]) -> Iterator[Copy]:
    """No right delivery gives a result that equals both the test's value and another."""
    for case in cases:
        for value in (one for step in statements_of(case) for one in _compared(step)):
            if edit := altered(case.source, value):
                yield Copy(case, [edit])


def _compared(statement: Term) -> list[Term]:
    """The literals that a statement asserts to be exactly equal to something."""
    claim = statement.parts[0] if statement.kind == "assert" else statement
    if statement.kind == "assert" and claim.is_operator("=="):
        sides = claim.parts
    elif claim.kind == "call" and _EXACT_EQUALITY.fullmatch(claim.name) and "not" not in claim.path:
        sides = claim.arguments if len(claim.parts) <= 3 else ()  # A third may be a tolerance.
    else:
        return []
    literals = (side for side in sides if side.is_literal)
    return [value for side in literals for value in side.find("number", "string")]
