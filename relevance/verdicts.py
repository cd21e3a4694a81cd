"""Deciding the verdict of a passing test from its outcome without the change."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

from ..core.model.relevance import Verdict
from ..languages.dialect import dialect_of
from ..languages.registry import languages
from ..languages.testcases import Case
from ..trial.confirm import rerun
from ..trial.lab import Lab
from ..trial.observe import Files, Observed, observe
from .sides import Sides
from .uses import uses_any


@dataclass(frozen=True, slots=True)
class TestVerdict:
    verdict: Verdict
    message: str = ""


@dataclass(frozen=True, slots=True)
class _Attempt:
    """The last tree in which a test ran, and what it did there."""

    stage: int
    seen: Observed


def without_change(
    lab: Lab,
    sides: Sides,
    brought: Collection[str],
    others: Collection[str],
    case_of: Callable[[str], Case | None],
    whole: bool,
) -> dict[str, TestVerdict]:
    """Judge each test that the change `brought`, and each of the `others` that fails without it."""
    found = _on_the_base(lab, sides, brought, others, case_of, whole)
    unjudged = [test for test in brought if found[test].verdict == "not_evaluated"]
    if unjudged and sides.dependency_files:
        # They may need a dependency that the change added for them.
        found |= _on_the_base(
            lab, replace(sides, new_dependencies=True), unjudged, (), case_of, whole
        )
    return found


def _on_the_base(
    lab: Lab,
    sides: Sides,
    brought: Collection[str],
    others: Collection[str],
    case_of: Callable[[str], Case | None],
    whole: bool,
) -> dict[str, TestVerdict]:
    trees = [sides.base_with_tests()]
    plain = observe(lab, trees[0], [*brought, *others], whole or bool(others))
    last = {test: _Attempt(0, seen) for test, seen in plain.items()}
    names: frozenset[str] = frozenset()
    for follow_moves in (True, False):
        pending = [t for t, attempt in last.items() if _wants_stubs(attempt)]
        tree, new_names = sides.base_with_stubs(follow_moves) if pending else (trees[-1], names)
        if _edits(lab, tree) != _edits(lab, trees[-1]):
            trees.append(tree)
            names = new_names
            for test, seen in observe(lab, tree, pending, whole).items():
                last[test] = _Attempt(len(trees) - 1, seen)
    last = {t: a for t, a in last.items() if t in brought or a.seen.outcome == "failed"}
    flaky = _flaky(lab, trees, last, whole or bool(others))
    decisions = {}
    for test, attempt in last.items():
        if test in flaky:
            decisions[test] = TestVerdict("flaky", "Without the change it passes only at times.")
        else:
            decisions[test] = _decision(plain[test], attempt, case_of(test), names)
    return decisions


def _edits(lab: Lab, tree: Files) -> Files:
    return {path: data for path, data in tree.items() if data != lab.project.read(path)}


def _wants_stubs(attempt: _Attempt) -> bool:
    if attempt.seen.outcome == "failed":
        return attempt.stage == 0 and _lacks_a_name(attempt.seen)
    return attempt.seen.outcome != "passed"


def _lacks_a_name(seen: Observed) -> bool:
    return any(one.dialect().missing_name.search(seen.message) for one in languages())


def _flaky(lab: Lab, trees: list[Files], last: dict[str, _Attempt], whole: bool) -> set[str]:
    flaky: set[str] = set()
    for stage, tree in enumerate(trees):
        ran = {
            test: attempt.seen
            for test, attempt in last.items()
            if attempt.stage == stage and attempt.seen.outcome in ("passed", "failed")
        }
        flaky |= rerun(lab, tree, ran, whole, times=1).flaky
    return flaky


def _decision(
    plain: Observed, last: _Attempt, case: Case | None, names: frozenset[str]
) -> TestVerdict:
    """`plain` is what the test did on the base with no stubs."""
    seen = last.seen

    def needs_a_name() -> bool:
        # If the file loaded and the test then failed, the test itself used the missing name.
        return plain.outcome == "failed" or case is None or uses_any(case, names)

    match seen.outcome:
        case "passed" if not last.stage:
            return TestVerdict("irrelevant")
        case "passed" if needs_a_name():
            return TestVerdict("needs_symbol", "It passes when the new names are empty stubs.")
        case "passed":
            return TestVerdict("irrelevant", "Only its file needs a new name.")
        case "failed" if last.stage and any(
            one.dialect().undeclared.fullmatch(seen.message) for one in languages()
        ):
            return TestVerdict("needs_symbol", "On empty stubs, it lacks only their types.")
        case "failed":
            return TestVerdict("relevant", seen.message)
        case "unloaded" if case is None or dialect_of(case.source.path).compiled:
            return TestVerdict(
                "not_evaluated", f"Without the change it does not build: {seen.message}"
            )
        # The file's top-level code failed, either on the old code or on a stub that the test uses.
        case "unloaded" if not _lacks_a_name(plain) or (seen != plain and needs_a_name()):
            return TestVerdict("relevant", seen.message)
        case "unloaded":
            return TestVerdict(
                "not_evaluated", f"Without the change it does not load: {seen.message}"
            )
        case "skipped":
            return TestVerdict("not_evaluated", f"Without the change it is skipped: {seen.message}")
    return TestVerdict("not_evaluated", "Without the change the runner has no such test.")
