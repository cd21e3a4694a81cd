"""A test should check the result that it produces.

A test with no assertion fails only on a crash. That may be all that it is meant to show, and its
name cannot be trusted to say so, so it is a note. One that does nothing at all is a finding.
"""

from collections.abc import Iterator

from ..testcode.facts import Facts, Flaw, LintRule


def _find(test: Facts) -> Iterator[Flaw]:
    if test.checks or test.checked_elsewhere or test.generators is not None or not test.case.runs:
        return
    if not test.case.function.parts:
        return  # A title with no body, which runners list as pending.
    does_something = test.body.find("call", "import", "assign", "attribute", "operator")
    # An empty body may be there to show that the set-up works, as in Spring's `contextLoads`.
    is_idle = not (does_something or test.setup or test.case.inherited or "project" in test.origins)
    yield Flaw(test.case.whole, "It asserts nothing.", level="finding" if is_idle else "note")


RULE = LintRule(
    name="no-assertion",
    find=_find,
    found_by_running=True,
    yields_to=("swallowed-failure",),
    flagged="""
        from shop import total

        def test_total():
            result = total([3, 4])
            print(result)
        """,
    spared="""
        import pytest
        from shop import validate

        def test_negative_price():
            with pytest.raises(ValueError):
                validate(-1)
        """,
)
