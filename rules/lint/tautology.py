"""An assertion must depend on what the code under test does.

A claim that is true by its form, such as `x or True` or `x == x`, holds for any implementation.
Some forms may be meant, as in a test of determinism or of a module's exports, or to end a test
that only has to finish. Those are notes.
"""

import re
from collections import Counter
from collections.abc import Iterator

from ...core.model.item import Level
from ...languages.terms import Term
from ..testcode.facts import Check, Facts, Flaw, LintRule

_CONSTANT = ("it asserts a constant", "it compares constants")
_ITSELF = "it compares a value with itself"
_ALWAYS_THERE = re.compile(r"(get|query|find)(All)?By[A-Z]\w*|container|baseElement")
_NEVER_UNDEFINED = re.compile(r"query(All)?By[A-Z]\w*|querySelector(All)?|getElementById")
_MOCK_TYPO = re.compile(r"called_once(_with)?|called_with|not_called")


def _find(test: Facts) -> Iterator[Flaw]:
    for check in test.checks:
        if why := _why_always_true(check.claim, test):
            claim, message = check.claim, f"The assertion cannot fail: {why}."
            if claim.kind == "sequence" or claim.is_operator("or"):
                yield Flaw(check.site, message, check)
            elif not test.type_level:
                is_empty = why in _CONSTANT and not _may_mark_the_end(check, test)
                is_slip = is_empty or why == _ITSELF or bool(_MOCK_TYPO.fullmatch(claim.name))
                level: Level = "finding" if is_slip else "note"
                yield Flaw(check.site, message, check, harmless_alone=True, level=level)


def _may_mark_the_end(check: Check, test: Facts) -> bool:
    """Whether the test calls something, and keeps no result that it then ignores."""
    uses = Counter(name.text for name in test.body.find("name"))
    kept = (step.parts[0] for step in test.body.find("assign") if step.find("call"))
    is_ignored = any(
        name.kind == "name" and name.text != "_" and uses[name.text] == 1 for name in kept
    )
    return not is_ignored and any(not check.site.holds(call) for call in test.calls)


def _why_always_true(claim: Term, test: Facts) -> str | None:
    """Why a claim holds whatever the project's code does."""
    value = _literal_value(claim, test)
    if value.truth or (value.is_operator("not") and value.parts[0].truth is False):
        return "it asserts a constant"
    if claim.kind == "sequence" and claim.parts:
        return f"a {claim.text} that is not empty is always true"
    if claim.is_operator("or"):
        return _why_either_holds(claim, test)
    if claim.is_operator("and"):
        reasons = [_why_always_true(part, test) for part in claim.parts]
        return reasons[0] if all(reasons) else None
    if claim.is_operator("==", "is", "<=", ">=", "<", ">"):
        reasons_for = (_why_comparison_holds, _why_typeof_holds, _why_it_is_read_back)
        return next(filter(None, (why(claim, test) for why in reasons_for)), None)
    if claim.kind in ("call", "attribute") and _MOCK_TYPO.fullmatch(claim.name):
        return f"a mock makes up `{claim.name}`, and it is always true"
    return _why_presence_holds(claim, test)


def _why_either_holds(claim: Term, test: Facts) -> str | None:
    left, right = claim.parts[0], claim.parts[-1]
    if left.truth or right.truth:
        return "one side of the `or` is a true constant"
    if any(
        a.is_operator("not") and a.parts[0].shape == b.shape
        for a, b in ((left, right), (right, left))
    ):
        return "it says that something holds or does not"
    return None


def _why_comparison_holds(claim: Term, test: Facts) -> str | None:
    left, right = (_literal_value(side, test) for side in claim.parts)
    if all(
        part.kind in ("number", "string", "constant", "operator")
        for side in (left, right)
        for part in side.walk()
    ):
        differs = left.is_literal and right.is_literal and left.shape != right.shape
        return None if differs and claim.is_operator("==", "is") else "it compares constants"
    if claim.is_operator("<", ">"):
        return None
    if claim.parts[0].shape == claim.parts[1].shape and claim.parts[0].kind == "name":
        return _ITSELF
    if claim.text == "==" and _only_computes(test):
        left, right = map(test.scope.value, claim.parts)
        awaits_again = left.is_operator("await") and not left.find("call")
        is_made = left.name[:1].isupper() or left.is_literal
        if left.shape == right.shape and not is_made and not awaits_again:
            return "both sides are the same expression"
    return None


def _literal_value(term: Term, test: Facts) -> Term:
    """The literal that the test itself assigns to a variable, or else the term unchanged."""
    value = test.scope.value(term)
    if value is term or value.truth is None:
        return term
    steps = (step for outer in test.body.parts for step in (outer, *outer.parts))
    is_set = any(step.kind == "assign" and step.parts[1] is value for step in steps)
    return value if is_set else term


def _only_computes(test: Facts) -> bool:
    """Whether nothing happens between the two sides that could make them differ."""
    if len(test.checks) != 1 or test.body.find("function"):
        return False
    steps = test.body.parts[:-1]
    effects = (step for step in steps if step.kind != "assign" or step.parts[0].kind != "name")
    calls = {step.parts[1].shape for step in steps if step.kind == "assign" and step.find("call")}
    return len(calls) <= 1 and next(effects, None) is None


def _why_it_is_read_back(claim: Term, test: Facts) -> str | None:
    """Recognise a field of a literal that the test wrote, and that no other code can have seen."""
    if any(test.scope.origin(call) != "plain" for call in test.calls):
        return None
    written, expected = (_field(side, test) for side in claim.parts)
    is_same = written.is_literal and written.shape == expected.shape
    is_own = claim.parts[0].kind == "attribute" and test.body.holds(written)
    return "it reads back a value that the test wrote" if is_same and is_own else None


def _field(term: Term, test: Facts) -> Term:
    """The value of `a.b.c`, where a mapping gives it and no later entry may replace it."""
    if term.kind == "attribute" and (owner := _field(term.parts[0], test)).kind == "mapping":
        for entry in owner.parts[::-1]:
            if entry.kind != "keyword":
                break
            if entry.text == term.text:
                return _field(entry.parts[0], test)
    return test.scope.value(term)


def _why_typeof_holds(claim: Term, test: Facts) -> str | None:
    left, right = claim.parts
    is_query = left.is_operator("typeof") and right.text == "function"
    return _why_it_exists(left.parts[0], test) if is_query else None


def _why_presence_holds(claim: Term, test: Facts) -> str | None:
    if claim.is_operator("not") and claim.parts[0].is_operator("is", "=="):
        subject, absent = claim.parts[0].parts
        if absent.kind != "constant" or absent.text not in ("null", "undefined"):
            return None
        value = test.scope.value(subject)
        if (
            absent.text == "undefined"
            and value.kind == "call"
            and _NEVER_UNDEFINED.fullmatch(value.name)
        ):
            return f"{value.name} gives null, which is defined, where it finds nothing"
        if value.kind == "call" and value.text == "new":
            return "`new` always gives an object"
        return _why_it_exists(subject, test)
    if claim.is_operator("instanceof") or (claim.dotted == "isinstance" and claim.arguments):
        subject, *kinds = claim.arguments or claim.parts
        made = test.scope.value(subject)
        is_same = made.kind == "call" and [made.parts[0].shape] == [one.shape for one in kinds]
        return f"it has just made this `{made.name}`" if is_same else None
    if claim.kind == "call" and claim.dotted in ("callable", "hasattr") and claim.arguments:
        return _why_it_exists(claim.arguments[0], test)
    return _why_it_exists(claim, test)


def _why_it_exists(subject: Term, test: Facts) -> str | None:
    value = test.scope.value(subject)
    if value.kind == "attribute" and _ALWAYS_THERE.fullmatch(value.text):
        return f"`{value.text}` is always there"
    # In TypeScript, a function that is only compiled still checks the types that it uses.
    compiled = test.case.source.path.endswith((".ts", ".tsx"))
    if value.kind == "function" and not value.parts[0].find("name") and not compiled:
        return "a function is always there, and this one is not called"
    values = test.scope.values(subject) if subject.kind == "name" else []
    imported = values and all(v.links[0].kind == "import" and not v.find("call") for v in values)
    if imported and not subject.text.isupper() and _calls_no_project_code(test):
        return f"`{subject.text}` is imported, so it is there, and it is not called"
    return None


def _calls_no_project_code(test: Facts) -> bool:
    """Whether it calls no project code. Such a call could fill an imported, empty list."""
    return all(test.scope.origin(call) != "project" for call in test.calls)


RULE = LintRule(
    name="tautology",
    find=_find,
    yields_to=("no-crash-property",),
    flagged="""
        from shop import total

        def test_or():
            assert total([3]) == 3
            assert total([3, 4]) == 8 or True
        """,
    spared="""
        from shop import Price

        def test_equality():
            price = Price(3)
            assert price == price
            assert price != Price(4)
        """,
)
