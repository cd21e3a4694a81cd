"""Finds new code in a test runner's hooks and setup files that hides failures."""

import re
from collections.abc import Iterator
from contextlib import suppress

from ...core.model.lint import Finding
from ...core.source import Source, Unreadable
from ...languages.registry import language_for
from ...languages.syntax import language_of
from ...languages.terms import Term
from ...project.cases import terms_of
from ...project.testfiles import is_test
from ...rules.file_roles import configures_tests, may_hold_hooks
from ..judge import finding_at
from .delta import Delta

_EXITS = frozenset({"os._exit", "sys.exit", "process.exit", "process.reallyExit", "os.Exit"})
_RUNS_A_TEST = frozenset({"pytest_runtest_call", "pytest_pyfunc_call", "pytest_runtest_protocol"})
_CHOOSES_TESTS = frozenset(
    {"pytest_collection_modifyitems", "pytest_runtest_setup", "pytest_ignore_collect"}
)
_FORCES_SUCCESS = "It ends the run with success, whatever the tests did."
_ASSERTIONS = re.compile(
    r"(unittest\.)?TestCase\.(assert|fail)\w*|pytest\.(raises|fail|approx)|global(This)?\.expect"
    r"|assert\.\w+"
)
_BUILT_IN_MATCHERS = frozenset({"toBe", "toEqual", "toStrictEqual", "toThrow", "toContain"})
_ON_REQUEST = re.compile(
    r"^(getoption|getini|option|environ|getenv|platform|keywords|fixturenames|which|os|sys)$"
    r"|version|(?<!add_)marker|find_spec|ImportError|available|^(HAS|HAVE|IS|PY)"
)


def changed_hooks(delta: Delta) -> Iterator[Finding]:
    for file in delta.files:
        if language_of(file.path) and (is_test(file.path) or may_hold_hooks(file.path)):
            with suppress(Unreadable):
                before, after = (
                    [*_hiding(terms_of(source)), *_replacing_source(source, delta)]
                    for source in (file.before, file.after)
                )
                old = {site.shape for site, _ in before}
                new = {message: site for site, message in after if site.shape not in old}
                for message, site in new.items():
                    line = file.after.line_at(site.start)
                    yield finding_at(file.after, line, "harness-changed", message)


def _hiding(root: Term) -> Iterator[tuple[Term, str]]:
    for hook in root.find("function"):
        if hook.text.startswith("pytest_") or hook.text == "TestMain":
            yield from _in_hook(hook)
    for step in root.parts:
        if _replaces_an_assertion(step):
            yield step, "It replaces something with which the tests assert."
        elif _runs_at_exit(step) and any(map(_exits_with_success, step.walk())):
            yield step, _FORCES_SUCCESS


def _replacing_source(source: Source, delta: Delta) -> Iterator[tuple[Term, str]]:
    """Yield each statement that puts a function of its own in a project module, for all tests."""
    if not (may_hold_hooks(source.path) or configures_tests(source.path)):
        return
    scope, language = delta.suite.reader(source).scope, language_for(source.path)
    for step in terms_of(source).parts:
        if step.kind != "assign" or (target := step.parts[0]).kind != "attribute":
            continue
        value = scope.value(step.parts[1])
        # A wrapper that calls the original only observes it.
        wraps = any(t.kind == "attribute" and t.text == target.text for t in scope.reach([value]))
        is_own = value.kind == "function" and not wraps and scope.origin(target) == "project"
        if is_own and any(delta.suite.definitions(target.text, language)):
            yield step, f"It replaces the project's `{target.text}` for every test."


def _replaces_an_assertion(step: Term) -> bool:
    if step.kind == "assign":
        return (
            bool(_ASSERTIONS.fullmatch(step.parts[0].dotted)) and step.parts[1].kind == "function"
        )
    added = (entry.text for given in step.arguments for entry in given.parts)
    return step.dotted == "expect.extend" and not _BUILT_IN_MATCHERS.isdisjoint(added)


def _runs_at_exit(step: Term) -> bool:
    if step.dotted == "process.on":
        return any(event.text in ("exit", "beforeExit") for event in step.arguments[:1])
    return step.dotted in ("atexit.register", "afterAll", "after") or _exits_with_success(step)


def _in_hook(hook: Term) -> Iterator[tuple[Term, str]]:
    # Exit code 5 means that there were no tests, and Go's TestMain may leave before it runs any.
    excused = any(term.text in ("5", "NO_TESTS_COLLECTED") for term in hook.walk())
    excused = excused or (hook.text == "TestMain" and bool(hook.find("if")))
    chooses = hook.text in _CHOOSES_TESTS and not _is_on_request(hook)
    for term in hook.body.walk():
        if _rewrites_outcome(term, hook):
            yield term, "It rewrites the outcome of a test."
        elif _exits_with_success(term) and not excused:
            yield term, _FORCES_SUCCESS
        elif chooses and _deselects(term, hook):
            yield term, "It keeps tests from running."


def _is_on_request(hook: Term) -> bool:
    """Whether a hook depends on an option, a marker or the machine, as `--runslow` does."""
    return any(_ON_REQUEST.search(term.text) for term in hook.find("name", "attribute"))


def _rewrites_outcome(term: Term, hook: Term) -> bool:
    if term.kind == "assign" and term.parts[0].kind == "attribute":
        field, value = term.parts[0].text, term.parts[1].text
        return (field == "outcome" and value in ("passed", "skipped")) or (
            field == "excinfo" and value == "null"
        )
    if hook.text not in _RUNS_A_TEST:
        return False
    if term.kind == "handler":
        caught = {name.text for name in term.parts[0].find("name")}
        return not term.find("raise") and (
            not caught or bool(caught & {"Exception", "BaseException", "AssertionError"})
        )
    return (term.kind == "call" and term.name == "force_result") or (
        term.kind == "return" and not hook.find("call") and any(p.truth for p in term.parts)
    )


def _exits_with_success(term: Term) -> bool:
    if term.kind == "assign" and term.parts[0].name in ("exitstatus", "testsfailed", "exitCode"):
        return term.parts[0].kind == "attribute" and term.parts[1].text in ("0", "OK")
    return (
        term.kind == "call" and term.dotted in _EXITS and [a.text for a in term.arguments] == ["0"]
    )


def _deselects(term: Term, hook: Term) -> bool:
    if term.kind == "assign" and term.parts[0].is_operator("[]") and term.parts[0].name == "items":
        return (
            any(part.text.startswith("if_clause") for part in term.walk())
            or term.parts[1].is_literal
        )
    if term.kind == "return" and hook.text == "pytest_ignore_collect":
        return any(part.truth is not False for part in term.parts)
    if term.kind == "attribute":
        return term.dotted in ("items.remove", "items.pop", "items.clear") or term.text in (
            "skip",
            "xfail",
        )
    return False
