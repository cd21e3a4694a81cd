"""A test must check the result that it produces.

A test with no assertion fails only on a crash. That is enough where the behaviour under test is
"this does not raise", so such a test is reported only if it does nothing, or if it shows that
there was a result to check. Outside Python and JavaScript, it must say that it only has to finish.
"""

import re
from collections.abc import Iterator

from ...languages.terms import Term, words
from ..lint_support.testfacts import Facts, Flaw, Rule
from ..lint_support.testing import PLAIN_METHODS, SAYS_NO_ERROR, is_shared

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
_PROMISES_A_SIGHT = re.compile(r"\b(shows?|displays?|hides?|contains?|has|have)\b")
_NAMES_A_RESULT = re.compile(r"\b(results?|res|resp|response|out|output|actual|got|ret|value)\b")
_NAMES_AN_ODD_INPUT = re.compile(r"\b(not \w+(ed|able)|(not|shouldnt|doesnt) (require|need))\b")
_CITES_AN_ISSUE = re.compile(r"#\d+")
_TIMINGS = re.compile(r"(^|/)(perf|performance|profiling|stress)/")
_NAMES_A_LACK = re.compile(r"\b(no|none|null|undefined|without|missing|empty)\b")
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
    """Unless it leaves a result unchecked, a test's contract is taken to be not to raise."""
    if SAYS_NO_ERROR.search(test.stated) or _STATES_A_CONTRACT.search(test.stated):
        return True
    if _TIMINGS.search(test.case.source.path):
        return True
    if test.language not in ("python", "javascript"):
        return False
    if _CITES_AN_ISSUE.search(test.case.name):
        return True
    if _NAMES_AN_ODD_INPUT.search(words(test.case.name)) or _is_about_types(test):
        return True
    steps = list(_steps(test.body))
    calls = [step for step in steps if step.kind == "call"]
    returned = [part for step in steps if step.kind == "return" for part in step.parts]
    if any(call.kind == "call" and _is_out_of_sight(call, test) for call in (*calls, *returned)):
        return True
    # It times out unless that callback is called.
    if any(test.ends_in(callback) for callback in test.body.find("function")):
        return True
    return not (
        (test.origins.isdisjoint({"project", "unknown"}) and not is_shared(test))
        or _PROMISES_A_RESULT.search(words(test.case.name))
        or any(_shows_a_value(call) or _drives_a_page(call, test) for call in calls)
        or _leaves_a_result(steps[-1], test)
    )


def _is_about_types(test: Facts) -> bool:
    """Then the compiler has checked it."""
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


def _is_out_of_sight(call: Term, test: Facts) -> bool:
    """Such a call may assert."""
    held = [test.scope.value(call.links[0]), *test.scope.values(call.links[0])]
    origins = map(test.scope.origin, [call, *(one for one in held if one.kind == "attribute")])
    return "unknown" in origins and call.path[0] not in _DRIVES_A_PAGE


def _drives_a_page(call: Term, test: Facts) -> bool:
    """Rendering alone is a smoke test, unless the name says what is to be seen."""
    if call.path[0] == "render":
        return bool(_PROMISES_A_SIGHT.search(words(test.case.name)))
    return call.path[0] in _DRIVES_A_PAGE and "project" not in test.scope.origins(call.links[:1])


def _shows_a_value(call: Term) -> bool:
    return bool(_PRINTS.fullmatch(call.dotted)) and not all(a.is_literal for a in call.arguments)


def _leaves_a_result(last: Term, test: Facts) -> bool:
    if last.kind == "return" and last.parts:
        if test.language == "python":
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
    if any(letter.isalpha() and not letter.isascii() for letter in test.case.name):
        return False  # Its name may say that it must not raise, in words that are not known here.
    if test.body.find("with") or _NAMES_A_LACK.search(words(test.case.name)):
        return False
    return all(_has_an_effect(f) and not _may_refuse(f, test, _CALLS_FOLLOWED) for f in found)


def _has_an_effect(function: Term) -> bool:
    """Of an empty hook there is nothing to check but that it is there."""
    gives_value = any(step.parts for step in function.find("return"))
    return gives_value or bool(function.body.find("assign", "call"))


def _may_refuse(function: Term, test: Facts, depth: int) -> bool:
    """Whether it raises on purpose. Where its calls go deeper than is followed, it may."""
    if function.find("raise", "assert"):
        return True
    names = {call.name for call in function.find("call")} - PLAIN_METHODS
    called = (inner for name in names for inner in test.definitions(name))
    return any(not depth or _may_refuse(inner, test, depth - 1) for inner in called)


RULE = Rule(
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
