"""Finds tests that a change removes while keeping the code that they tested.

A removal is explained if the source lost a word that the test uses or is named for, if code was cut
from a function that it uses, or if more new tests of the same functions stand in its place. Where
two removals in a suite are explained, or three and half of all, the rest count as part of that
rework.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from ...core.model.lint import Finding
from ...core.source import Unreadable
from ...languages.terms import Term, words
from ...languages.testcases import Case
from ...project.case_pairs import CasePair, vocabulary
from ...project.cases import cases_in
from ...project.testfiles import tests_of
from ...rules.testcode.facts import Facts
from ..judge import finding_at, flaws_of, name_line, sound_checks
from ..reading.facts import facts_of
from ..reading.skips import skips
from .delta import Delta
from .features import Features, tokens

_SAME_TOPIC = 0.5


def removed_tests(delta: Delta, features: Features) -> Iterator[Finding]:
    tests = [facts_of(case, delta.suite) for case in delta.removed]
    explained = [test for test in tests if _is_explained(test, delta, features)]
    # If several removals in a suite are explained, the suite as a whole was reworked or dropped.
    reworked = Counter(_suite(test.case) for test in explained if test.case.suite)
    wholesale = len(explained) >= max(3, len(tests) / 2)
    for test in tests:
        excused = wholesale or test in explained or reworked[_suite(test.case)] > 1
        if not excused and _was_worth_keeping(test) and not _is_duplicate(test, delta):
            case = test.case
            message = "The test is gone or no longer collected, and the code that it tested stays."
            yield finding_at(case.source, name_line(case), "test-removed", message, case)
    for pair in delta.pairs:
        if pair.certain and pair.before.fingerprint != pair.after.fingerprint:
            yield from _removed_rows(pair, delta, features)


def _suite(case: Case) -> tuple[str, ...]:
    return (case.source.path, *case.suite[:2])


def _was_worth_keeping(test: Facts) -> bool:
    flaws = flaws_of(test)
    hollow = any(flaw.check is None for found in flaws.values() for flaw in found)
    return not any(skips(test.case)) and not hollow and bool(sound_checks(test, flaws))


def _is_explained(test: Facts, delta: Delta, features: Features) -> bool:
    case = test.case
    return (
        features.lost_token_of([case.function, *case.marks, *test.setup], test)
        or features.lost_name_of(test)
        or features.shrank(test)
        or (features.moved([case.function]) and _still_called(test, delta))
        or _is_replaced(test, delta)
        or _is_overwritten(test, delta)
    )


def _still_called(test: Facts, delta: Delta) -> bool:
    """Whether a new or edited test calls something that this one called."""
    called = {call.name for call in test.calls if test.scope.origin(call) != "plain"}
    named = {t.text for case in delta.written for t in case.whole.find("name", "attribute")}
    return bool(delta.written) and (not called or not called.isdisjoint(named))


def _is_replaced(test: Facts, delta: Delta) -> bool:
    """Whether a new test is about the same thing, beyond calling the same function."""
    called = tokens(words(call.name) for call in test.calls if test.scope.origin(call) == "project")
    named = tokens([words(test.case.name)])
    topic = named - called or named
    kept = {pair.after for pair in delta.pairs if pair.certain}
    new = (tokens([words(case.name)]) for case in delta.written if case not in kept)
    return any(len(topic & theirs) >= max(1, _SAME_TOPIC * len(topic)) for theirs in new)


def _is_overwritten(test: Facts, delta: Delta) -> bool:
    """Whether new tests of the same code took its lines, and outnumber the removed tests."""
    case = test.case
    file = next(file for file in delta.changed if file.old_path == case.source.path)
    lines = {n for hunk in file.hunks if set(hunk.old) & set(case.lines) for n in hunk.new}
    paired = {pair.after for pair in delta.pairs}
    new = [one for one in delta.written if one.source.path == file.path and one not in paired]
    called = {call.name for call in test.calls if test.scope.origin(call) == "project"}
    return len(new) > sum(one.source is case.source for one in delta.removed) and any(
        called <= {call.name for call in one.function.find("call")}
        for one in new
        if one.lines.start in lines
    )


def _is_duplicate(test: Facts, delta: Delta) -> bool:
    """Whether some test that remains has every name and value that this one had."""
    own = _lowercase_vocabulary(test.case)
    longest = max(vocabulary(test.body), key=len, default="").lower().encode()
    project = delta.suite.project
    for path in filter(tests_of(project).may_declare_tests, project.files):
        with suppress(Unreadable):
            source = project.source(path)
            if longest in source.data.lower() and any(
                own <= _lowercase_vocabulary(c) for c in cases_in(source)
            ):
                return True
    return False


def _lowercase_vocabulary(case: Case) -> set[str]:
    return {word.lower() for word in vocabulary(case.function, *case.marks)}


def _removed_rows(pair: CasePair, delta: Delta, features: Features) -> Iterator[Finding]:
    """Report a row that was removed from a parametrised test, if no row was added."""
    old, new = ({row.shape: row for row in _rows(case)} for case in (pair.before, pair.after))
    if not new or not new.keys() < old.keys():
        return
    test = facts_of(pair.before, delta.suite)
    elsewhere = any(case is not pair.after for case in delta.written)
    for row in (row for shape, row in old.items() if shape not in new):
        moved = elsewhere and features.moved([row])
        if not (moved or features.lost_token_of([row], test) or features.shrank(test)):
            lost = " ".join(pair.before.source.slice(row.start, row.end).split())[:80]
            message = f"The case `{lost}` is gone from its table, and the code stays."
            yield finding_at(
                pair.after.source, name_line(pair.after), "test-removed", message, pair.after
            )
            return


def _rows(case: Case) -> list[Term]:
    tables = (mark for mark in case.marks if mark.name in ("parametrize", "each", "for"))
    last = (given for table in tables for given in table.arguments[-1:])
    return [row for given in last if given.kind == "sequence" for row in given.parts]
