"""A test must reach the project's code.

One that uses only the language, well-known libraries and its own file's definitions passes
whatever the project does. It is reported only if no indirect route can lead to the project, and
it is not meant to test something else, such as a test helper or the platform.
"""

import re
from collections import Counter
from collections.abc import Iterator

from ...languages.terms import Term, words
from ..testcode.conventions import is_shared, may_look_outside
from ..testcode.facts import Facts, Flaw, LintRule

_ABOUT_A_FAKE = re.compile(r"\b(fixtures?|fake|stub)\b")
_REACT = re.compile(r"(@testing-library/)?react(-\w+)?(/.*)?")
_ABOUT_THE_PLATFORM = re.compile(
    r"\b(stdlib|standard library|(python|node) version|polyfill\w*|upstream|cpython"
    r"|(jest|vitest|pytest) (is|does|behaves))\b"
)


def _find(test: Facts) -> Iterator[Flaw]:
    if not test.checks or test.type_level or test.may_reach_project:
        return
    if _may_reach_project_indirectly(test) or _has_another_subject(test):
        return
    if "local" in test.origins:
        message = f"It tests `{_stand_in(test)}`, which this file defines, and no project code."
        yield Flaw(test.case.whole, message)
    else:
        yield Flaw(test.case.whole, "It tests only what it computes itself, and no project code.")


def _may_reach_project_indirectly(test: Facts) -> bool:
    """Whether project code may run although no name in the test leads to it."""
    reached = list(test.scope.reach([test.case.function, *test.setup]))
    return (
        may_look_outside(reached)
        or is_shared(test)
        or _uses_own_jsx(reached, test)
        or _converts_to_the_project(test)
        or _imports_for_effect(test)
    )


def _has_another_subject(test: Facts) -> bool:
    """Whether it is meant to test a fake, the platform or a test helper."""
    named = f"{test.suite_words} {words(test.case.name)}"
    says_so = _ABOUT_A_FAKE.search(named) or _ABOUT_THE_PLATFORM.search(f"{named} {test.stated}")
    return bool(says_so) or _tests_a_helper(test)


def _tests_a_helper(test: Facts) -> bool:
    """Whether it is named for a function with which other tests of the file test the project."""
    subject = _stems(test.case.name) - {"test"}
    called = (call.parts[0] for call in test.calls if subject <= _stems(call.name))
    helpers = {value for callee in called for value in test.scope.values(callee)}
    return bool(helpers) and any(
        any(helpers.intersection(test.scope.values(call.parts[0])) for call in other.find("call"))
        and "project" in test.scope.origins([other])
        for other in test.case.around[0].find("function")
        if not other.holds(test.case.function)
    )


def _converts_to_the_project(test: Facts) -> bool:
    """Whether it calls a library's `to_PROJECT()`, which imports the project by itself."""
    targets = {call.name[3:] for call in test.calls if call.name.startswith("to_")}
    paths = test.code_files() if targets else ()
    return any(p.removeprefix("src/").removesuffix(".py").split("/")[0] in targets for p in paths)


def _imports_for_effect(test: Facts) -> bool:
    """A project module that is imported and never used may register a codec or the like."""
    if not test.language.idioms.python_imports:
        return False
    file = test.case.around[0]
    named = Counter(name.text for name in file.find("name"))
    return any(
        step.parts[1].kind == "import"
        and named[step.parts[0].text] == 1
        and test.scope.origin(step.parts[1]) == "project"
        for step in file.find("assign")
    )


def _stems(name: str) -> set[str]:
    return {word[:4] for word in words(name).split()}


def _uses_own_jsx(reached: list[Term], test: Facts) -> bool:
    """Outside React, JSX calls a factory that the build chooses, which may be the project's."""
    if not any(
        term.kind in ("other", "call") and term.text.startswith(("jsx", "<")) for term in reached
    ):
        return False
    return not any(_REACT.fullmatch(module.text) for module in test.case.around[0].find("import"))


def _stand_in(test: Facts) -> str:
    def is_local(term: Term) -> bool:
        return term.kind == "name" and test.scope.origin(term) == "local"

    reached = (*test.body.walk(), *test.scope.reach([test.body, *test.setup]))
    return next((term.text for term in reached if is_local(term)), "a function")


RULE = LintRule(
    name="stand-in",
    summary="The test reaches no project code: only a copy or stand-in written in its own file.",
    fine="Any import, fixture, base class or global that may lead to the project; a subprocess, "
    "a request or the project's files; a test that says it is of a fake or of the platform.",
    find=_find,
    needs_origins=True,
    yields_to=("tautology", "mocked-subject", "source-text"),
    flagged="""
        def total(prices):
            return sum(prices)

        def test_copy():
            assert total([3, 4]) == 7
        """,
    spared="""
        import subprocess

        def run(*words):
            return subprocess.run(["shop", *words], capture_output=True).stdout

        def test_command():
            assert run("total") == b"7"
        """,
)
