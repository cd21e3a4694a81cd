"""A test must reach the project's code.

One that uses only the language, libraries and its own file's definitions passes whatever the
project does. Reading cannot see every route to the project, so this is a note until a run shows it.
"""

from collections.abc import Iterator

from ...languages.terms import Term
from ..testcode.conventions import is_shared, may_look_outside
from ..testcode.facts import Facts, Flaw, LintRule


def _find(test: Facts) -> Iterator[Flaw]:
    if not test.checks or test.type_level or test.may_reach_project or is_shared(test):
        return
    if may_look_outside(test.scope.reach([test.case.function, *test.setup])):
        return
    if "local" in test.origins:
        message = f"It tests `{_stand_in(test)}`, which this file defines, and no project code."
    else:
        message = "It tests only what it computes itself, and no project code."
    yield Flaw(test.case.whole, message, level="note")


def _stand_in(test: Facts) -> str:
    def is_local(term: Term) -> bool:
        return term.kind == "name" and test.scope.origin(term) == "local"

    reached = (*test.body.walk(), *test.scope.reach([test.body, *test.setup]))
    return next((term.text for term in reached if is_local(term)), "a function")


RULE = LintRule(
    name="stand-in",
    find=_find,
    needs_origins=True,
    found_by_running=True,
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
