"""A test must check the result that it produces.

A test with no assertion fails only on a crash. That is enough where the behaviour under test is
"this does not raise", so such a test is reported only if it does nothing, or if it shows that
there was a result to check. Outside Python and JavaScript, it must say that it only has to finish.
"""

import re
from collections.abc import Iterator

from ...languages.terms import Term, words
from ..testcode.conventions import PLAIN_METHODS, SAYS_NO_ERROR, is_shared
from ..testcode.facts import Facts, Flaw, LintRule

_STATES_A_CONTRACT = re.compile(
    r"\b(smoke|accept\w*|allow\w*|permit\w*|tolerat\w*|valid|ok|okay|legal|safe\w*|harmless|no ?op"
    r"|graceful\w*|silent\w*|swallow\w*|suppress\w*|ignor\w*|survives?|succeeds?|passes|compiles?"
    r"|does nothing|sanity|success\w*|fuzz\w*"
    r"|import\w*|bench\w*|perf|performance|race|crash\w*|terminates?|idempotent|resolves|deadlock"
    r"|nothing happens|possible to|passing|supports|(may|can) be \w+ed|regression"
    r"|segfault|leaks?|works?|compatib\w*|formerly|can (?!not)\w+|(issues?|gh|bug) \d+)\b"
)
_PROMISES_A_RESULT = re.compile(
    r"\b(returns|should return|calculates|computes|equals)\b(?! a promise)"
)
_PROMISES_VISIBLE_CONTENT = re.compile(r"\b(shows?|displays?|hides?|contains?|has|have)\b")
_NAMES_A_RESULT = re.compile(r"\b(results?|res|resp|response|out|output|actual|got|ret|value)\b")
_NAMES_AN_ODD_INPUT = re.compile(r"\b(not \w+(ed|able)|(not|shouldnt|doesnt) (require|need))\b")
_CITES_AN_ISSUE = re.compile(r"#\d+")
_TIMINGS = re.compile(r"(^|/)(perf|performance|profiling|stress)/")
_NAMES_A_MISSING_INPUT = re.compile(r"\b(no|none|null|undefined|without|missing|empty)\b")
_ABOUT_TYPES = re.compile(r"\b(types?|typescript|typed|typings?|infer\w*|generics?|readonly)\b")
_READS_INPUT = re.compile(r"_*([A-Z]|from_?|load|parse|compile|import|open|connect|regist)\w*")
_PRINTS = re.compile(r"p?print|console\.(log|info|dir|table)")
_DRIVES_A_PAGE = frozenset({"page", "render", "fireEvent", "userEvent"})
_CALLS_FOLLOWED = 2


def _find(test: Facts) -> Iterator[Flaw]:
    if test.checks or test.checked_elsewhere or test.generators is not None or not test.case.runs:
        return
    if not test.case.function.parts:
        return  # A title with no body, which runners list as pending.
    does_something = test.body.find("call", "import", "assign", "attribute", "operator")
    if not does_something or not _must_only_complete(test):
        yield Flaw(test.case.whole, "It asserts nothing.")


def _must_only_complete(test: Facts) -> bool:
    """Whether finishing without an error is all that the test sets out to show."""
    if _declares_no_result(test):
        return True
    if not test.has_known_origins:
        return False
    steps = list(_steps(test.body))
    return (
        _is_named_for_a_past_failure(test)
        or _may_fail_without_asserting(steps, test)
        or not _has_something_to_check(steps, test)
    )


def _declares_no_result(test: Facts) -> bool:
    """Whether its wording says that it only must not raise, or its folder holds timing tests."""
    says_so = SAYS_NO_ERROR.search(test.stated) or _STATES_A_CONTRACT.search(test.stated)
    return bool(says_so or _TIMINGS.search(test.case.source.path))


def _is_named_for_a_past_failure(test: Facts) -> bool:
    """A name that cites an issue or an unusual input suggests a regression test for a crash."""
    name = test.case.name
    return bool(_CITES_AN_ISSUE.search(name) or _NAMES_AN_ODD_INPUT.search(words(name)))


def _may_fail_without_asserting(steps: list[Term], test: Facts) -> bool:
    """Whether the compiler, a call that cannot be followed or a timeout may do the checking."""
    returned = [part for step in steps if step.kind == "return" for part in step.parts]
    return (
        _is_about_types(test)
        or any(one.kind == "call" and _has_unknown_callee(one, test) for one in (*steps, *returned))
        or any(test.ends_in(callback) for callback in test.body.find("function"))
    )


def _has_something_to_check(steps: list[Term], test: Facts) -> bool:
    """Whether it has a result to assert on, or runs no project code that could crash."""
    calls = [step for step in steps if step.kind == "call"]
    return (
        (not test.may_reach_project and not is_shared(test))
        or bool(_PROMISES_A_RESULT.search(words(test.case.name)))
        or any(_prints_a_value(call) or _drives_a_page(call, test) for call in calls)
        or _leaves_a_result(steps[-1], test)
    )


def _is_about_types(test: Facts) -> bool:
    """Whether it is a TypeScript test of types, which the compiler checks."""
    file = test.case.source.path
    named = words(" ".join([file, *test.case.qualified]))
    return file.endswith((".ts", ".tsx")) and bool(_ABOUT_TYPES.search(named))


def _steps(block: Term) -> Iterator[Term]:
    """The statements that the test itself carries out, without `await`."""
    for step in block.parts or [block]:
        if step.kind in ("with", "loop"):
            yield from _steps(step.body)
        elif step.kind == "try":
            yield from _steps(step.parts[0])
        elif step.kind == "if":
            yield from _steps(step.parts[1])
        elif step.kind == "block" and step.parts:
            yield from _steps(step)
        else:
            yield step.parts[0] if step.is_operator("await") else step


def _has_unknown_callee(call: Term, test: Facts) -> bool:
    """Whether the callee is defined somewhere unknown, so that it may assert."""
    held = [test.scope.value(call.links[0]), *test.scope.values(call.links[0])]
    origins = map(test.scope.origin, [call, *(one for one in held if one.kind == "attribute")])
    return "unknown" in origins and call.path[0] not in _DRIVES_A_PAGE


def _drives_a_page(call: Term, test: Facts) -> bool:
    """Rendering alone is a smoke test, unless the name says what is to be seen."""
    if call.path[0] == "render":
        return bool(_PROMISES_VISIBLE_CONTENT.search(words(test.case.name)))
    return call.path[0] in _DRIVES_A_PAGE and "project" not in test.scope.origins(call.links[:1])


def _prints_a_value(call: Term) -> bool:
    return bool(_PRINTS.fullmatch(call.dotted)) and not all(a.is_literal for a in call.arguments)


def _leaves_a_result(last: Term, test: Facts) -> bool:
    """Whether the last statement produces something that the test then ignores."""
    if last.kind == "return" and last.parts:
        if not test.language.idioms.uses_returned_value:
            return True
        last = last.parts[0]
    if last.kind == "function":
        return not last.parts[0].parts  # With no decorator, nothing runs it.
    if last.kind == "assign":
        kept = last.parts[0]
        is_named = kept.kind == "name" and bool(_NAMES_A_RESULT.search(words(kept.text)))
        return is_named and not _READS_INPUT.fullmatch(last.parts[1].name)
    if last.kind != "call" or _READS_INPUT.fullmatch(last.name) or test.body.find("function"):
        return False
    found = test.definitions(last.name)
    if not found or "project" not in test.scope.origins([last.parts[0]]):
        return False
    if _may_mean_not_to_raise(test):
        return False
    return all(_has_an_effect(f) and not _may_refuse(f, test, _CALLS_FOLLOWED) for f in found)


def _may_mean_not_to_raise(test: Facts) -> bool:
    """Whether it sets up a context, names a missing input, or has a name that is not English."""
    name = test.case.name
    is_not_english = any(letter.isalpha() and not letter.isascii() for letter in name)
    return is_not_english or bool(
        test.body.find("with") or _NAMES_A_MISSING_INPUT.search(words(name))
    )


def _has_an_effect(function: Term) -> bool:
    """Whether it returns or does anything. An empty hook leaves nothing to check."""
    gives_value = any(step.parts for step in function.find("return"))
    return gives_value or bool(function.body.find("assign", "call"))


def _may_refuse(function: Term, test: Facts, depth: int) -> bool:
    """Whether it raises on purpose. Calls that go deeper than `depth` are assumed to."""
    if function.find("raise", "assert"):
        return True
    names = {call.name for call in function.find("call")} - PLAIN_METHODS
    called = (inner for name in names for inner in test.definitions(name))
    return any(not depth or _may_refuse(inner, test, depth - 1) for inner in called)


RULE = LintRule(
    name="no-assertion",
    summary="The test asserts nothing, so only a crash can fail it.",
    fine="An assertion in a helper, fixture or hook; an expected exception; a query that throws; "
    "a check for the compiler; a benchmark; a call that cannot be followed; a test "
    "that says it must not raise, or that ends in a call which may refuse its input.",
    find=_find,
    yields_to=("swallowed-failure",),
    flagged="""
        from shop import total

        def test_total():
            result = total([3, 4])
            print(result)
        """,
    spared="""
        from shop import total

        def test_empty_cart_does_not_raise():
            total([])
        """,
)
