"""Whether a test with no check of its own may still be checked by something else."""

import re

from ...languages.terms import Term
from ...rules.testcode.conventions import PLAIN_MARKS
from ...rules.testcode.facts import Facts
from .suite import SuiteIndex

_CHECKING_MARK = re.compile("compare|bench|mypy|limit|timeout")
_CHECKING_OPTIONS = ("expected", "expectedExceptions", "timeout")
_PLAIN_MACROS = frozenset({"print", "println", "eprintln", "dbg", "format"})


def checked_elsewhere(test: Facts, suite: SuiteIndex) -> bool:
    case = test.case
    return (
        test.type_level
        or _fixture_checks(test, suite)
        or any(_mark_may_check(mark, test) for mark in (*case.marks, *case.inherited))
        or any(_may_check_unseen(call, test) for call in test.calls)
        or any(map(_calls_what_it_is_given, test.body.find("function")))
        or any(map(_turns_warnings_into_errors, test.calls))
        or (_inherits(test) and not test.calls)  # It switches off a test of its base class.
    )


def _fixture_checks(test: Facts, suite: SuiteIndex) -> bool:
    """Whether a hook or fixture of the file asserts, or another file's does in its teardown."""
    language = test.language
    given = [value for name in _parameters(test) for value in test.scope.values(name)]
    marks = (m for m in (*test.case.marks, *test.case.inherited) if m.name == "usefixtures")
    for name in (string.text for mark in marks for string in mark.find("string")):
        if any(suite.checks_something(*found) for found in suite.helpers(name, language)):
            return True
    near = [*test.setup, *(part for value in given for part in value.parts)]
    if any(suite.checks_something(test.case.source, f) for f in near if f.kind == "function"):
        return True
    for value in (value for value in given if value.kind == "fixture"):
        for source, fixture in suite.helpers(value.text, language):
            yields = (term.start for term in fixture.find("other") if term.text.startswith("yield"))
            teardown = max(yields, default=fixture.end)
            if any(check.site.start > teardown for check in suite.reader(source).read(fixture)):
                return True
    return False


def _mark_may_check(mark: Term, test: Facts) -> bool:
    if not test.language.idioms.class_fixtures:
        return mark.name == "should_panic" or any(map(mark.keyword, _CHECKING_OPTIONS))
    if "mark" in mark.path:
        return _turns_warnings_into_errors(mark) or bool(_CHECKING_MARK.search(mark.name))
    return mark.name not in PLAIN_MARKS


def _may_check_unseen(call: Term, test: Facts) -> bool:
    """Whether a call leads to code that the lint cannot see, and that may fail the test."""
    callee, own = call.parts[0], {name.text for name in _parameters(test)}
    if call.text == "!":
        return call.name not in _PLAIN_MACROS
    if call.path[0] == "super":
        return True
    idioms = test.language.idioms
    if idioms.class_fixtures:
        inherited = call.path[0] == "self" and len(callee.links) == 2 and _inherits(test)
        return (inherited and not test.scope.values(callee)) or call.dotted in own
    if call.name == idioms.subtest_call:
        return not call.find("function")
    # A callee that is given the test's handle, such as `done` or Go's `t`, can fail the test.
    passed = {name.text for given in call.arguments for name in given.find("name")}
    return idioms.failing_handle and bool(own & passed) and not test.case.marks


def _calls_what_it_is_given(callback: Term) -> bool:
    """Whether a callback calls one of its parameters, which may be a function that asserts."""
    given = {name.text for name in callback.parts[1].find("name")} - {"resolve", "reject"}
    return any(call.dotted in given for call in callback.find("call"))


def _turns_warnings_into_errors(call: Term) -> bool:
    filters = call.name in ("filterwarnings", "simplefilter")
    return filters and any(text.text.startswith("error") for text in call.find("string"))


def _inherits(test: Facts) -> bool:
    return any(term.kind in ("name", "attribute") for term in test.setup)


def _parameters(test: Facts) -> list[Term]:
    listed = test.case.function.parts[1].parts if test.case.function.parts else ()
    return [term for term in listed if term.kind == "name"]
