"""An assertion must rule out at least one result that the code could give.

A claim that covers every likely outcome, such as "true or false" or "a size of zero or more",
passes for wrong results too. It is a note until a run shows that no fault fails the test.
"""

from collections.abc import Iterator

from ...languages.terms import Term
from ..testcode.facts import Facts, Flaw, LintRule
from ..testcode.shallow import is_shallow

_SIZES = frozenset({"len", "length", "size", "count"})
_OPPOSITES = ({"is_ok", "is_err"}, {"is_some", "is_none"}, {"isPresent", "isEmpty"})


def _find(test: Facts) -> Iterator[Flaw]:
    either = "both outcomes of the condition" if _takes_either_outcome(test) else None
    for check in test.checks:
        if what := _accepted(check.claim, test) or either:
            message = f"The assertion accepts {what}."
            yield Flaw(check.site, message, check, harmless_alone=True, level="note")


def _takes_either_outcome(test: Facts) -> bool:
    """Whether it branches on a result, and then only restates that result or checks a type."""
    for branch in test.body.find("if"):
        condition, *sides = branch.parts
        if not condition.is_operator("==") or not test.scope.value(
            condition.parts[0].links[0]
        ).find("call"):
            continue
        inside = [[c.claim for c in test.checks if side.holds(c.site)] for side in sides]
        if all(inside) and sum(map(len, inside)) == len(test.checks):
            taken, other = inside
            about = condition.parts[0].shape
            restates = all(claim.parts and claim.parts[0].shape == about for claim in other)
            return restates and all(map(is_shallow, taken))
    return False


def _accepted(claim: Term, test: Facts) -> str | None:
    """A description of the results that a claim accepts, if it accepts nearly all of them."""
    if claim.is_operator("or"):
        return _alternatives(list(_sides(claim)))
    if claim.is_operator(">=", ">") and claim.parts[0].name in _SIZES:
        bound = claim.parts[1].text
        return "any size" if (claim.text, bound) in ((">=", "0"), (">", "-1")) else None
    if claim.is_operator("in"):
        return _choices(test.scope.value(claim.parts[1]))
    if claim.is_operator("==") and claim.parts[1].dotted.endswith(("expect.anything", "ANY")):
        return "any value" if test.scope.origin(claim.parts[1]) == "plain" else None
    if types := _types(claim):
        if types.kind == "name" and types.text == "object":
            return "any value"
        nullable = any(term.text in ("null", "NoneType") for term in types.walk())
        return "None as well as any value of a type" if nullable else None
    return None


def _sides(claim: Term) -> Iterator[Term]:
    if claim.is_operator("or"):
        for part in claim.parts:
            yield from _sides(part)
    else:
        yield claim


def _alternatives(sides: list[Term]) -> str | None:
    absent = [side for side in sides if _compares_with(side, "null", "undefined")]
    typed = [side for side in sides if _types(side) or _asks_typeof(side)]
    if absent and typed and len(absent) + len(typed) == len(sides):
        return "no result as well as any value of a type"
    if {side.name for side in sides} in _OPPOSITES:
        return "success and failure alike"
    if len({side.parts[0].shape for side in sides if side.is_operator("==", "is")}) == 1:
        values = tuple(side.parts[-1] for side in sides if side.is_operator("==", "is"))
        return _choices(Term("sequence", "", values)) if len(values) == len(sides) else None
    return None


def _asks_typeof(claim: Term) -> bool:
    return claim.is_operator("==") and claim.parts[0].is_operator("typeof")


def _compares_with(claim: Term, *constants: str) -> bool:
    return (
        claim.is_operator("is", "==")
        and claim.parts[1].kind == "constant"
        and claim.parts[1].text in constants
    )


def _types(claim: Term) -> Term | None:
    if claim.is_operator("instanceof"):
        return claim.parts[1]
    is_call = claim.kind == "call" and claim.dotted == "isinstance"
    return claim.arguments[-1] if is_call and claim.arguments else None


def _choices(allowed: Term) -> str | None:
    if allowed.kind != "sequence":
        return None
    values = {item.text for item in allowed.parts if item.is_literal}
    if {"true", "false"} <= values:
        return "both true and false"
    return "both success and a server error" if {"200", "500"} <= values else None


RULE = LintRule(
    name="accepts-anything",
    find=_find,
    emptying="confirms",
    yields_to=("tautology",),
    flagged="""
        from shop import find

        def test_size():
            assert len(find(3)) >= 0
        """,
    spared="""
        from shop import get

        def test_either_success():
            assert get("/cart").status_code in (200, 204)
        """,
)
