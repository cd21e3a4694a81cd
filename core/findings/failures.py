"""Findings for tests that fail with the change, and notes for flaky tests."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from ..explanations.catalogue import advice_for
from ..model.item import Item
from ..model.relevance import BrokenTest, JudgedTest, LoadError, Relevance
from .replay import Replay
from .wording import counted, error_line, listed

_Test = BrokenTest | JudgedTest


def failures(relevance: Relevance, replay: Replay) -> Iterator[Item]:
    again = replay("relevance")
    yield from (_load_error(error, again) for error in relevance.load_errors)
    yield from (_old_error(error, again) for error in relevance.old_errors)
    explained = {test for error in relevance.load_errors for test in error.tests}
    tests: list[_Test] = [*relevance.broken, *relevance.having("failing")]
    for group in _by_cause([test for test in tests if test.id not in explained]):
        yield _failure(group, again)


def flaky_tests(relevance: Relevance, replay: Replay) -> Iterator[Item]:
    for test in relevance.having("flaky"):
        yield Item(
            check="relevance",
            rule="flaky-test",
            level="note",
            file=test.file,
            line=test.line,
            message=f"{name_of(test)} is flaky. {test.message}".strip(),
            next=advice_for("flaky-test"),
            replay=replay("relevance"),
        )


def name_of(test: _Test) -> str:
    return test.id.removeprefix(f"{test.file}::")


def _load_error(error: LoadError, again: str) -> Item:
    stopped = counted(len(error.tests), "test") if error.tests else "tests"
    return Item(
        check="relevance",
        rule="load-error",
        level="finding",
        file=error.file,
        line=error.line,
        message=f"The code does not build or load, so {stopped} cannot run: "
        + error_line(error.message),
        next=advice_for("load-error"),
        replay=again,
    )


def _old_error(error: LoadError, again: str) -> Item:
    return Item(
        check="relevance",
        rule="load-error",
        level="note",
        file=error.file,
        line=error.line,
        message="The code does not build or load, with the change or without it, so "
        f"{counted(len(error.tests), 'test')} of the change cannot be judged: "
        + error_line(error.message),
        next="Fix this error, and check again.",
        replay=again,
    )


def _by_cause(tests: Sequence[_Test]) -> list[list[_Test]]:
    """Tests that fail with one error have one cause. The rest are grouped by their file."""
    by_error: dict[str, list[_Test]] = defaultdict(list)
    for test in tests:
        by_error[error_line(test.message)].append(test)
    groups: dict[tuple[str, str | None], list[_Test]] = defaultdict(list)
    for error, group in by_error.items():
        for test in group:
            groups[("error", error) if error and group[1:] else ("file", test.file)].append(test)
    return list(groups.values())


def _failure(tests: Sequence[_Test], again: str) -> Item:
    first, names = tests[0], listed(map(name_of, tests))
    old = sum(isinstance(test, BrokenTest) for test in tests)
    if len(tests) == 1:
        what = f"{names} passed before the change, and now fails" if old else f"{names} fails"
    else:
        before = f", of which {old} passed before the change" if old else ""
        what = f"{len(tests)} tests fail{before}: {names}"
        alike = len({error_line(test.message) for test in tests}) == 1
        what += f". {'Each' if alike else 'The first'} says" if first.message else ""
    rule = "broken-test" if old else "failing-test"
    return Item(
        check="relevance",
        rule=rule,
        level="finding",
        file=first.file,
        line=first.line,
        message=f"{what}: {error_line(first.message)}" if first.message else f"{what}.",
        next=advice_for(rule),
        replay=again,
    )
