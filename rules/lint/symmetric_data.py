"""A test of order needs data for which a wrong order gives a different result.

Reversing a palindrome, sorting equal items or joining two identical arguments gives the same
result in any order. Such data is a fair edge case if the file tries the function on other data too.
"""

import re
from collections.abc import Iterator

from ...languages.terms import Term, words
from ..testcode.facts import Check, Facts, Flaw, LintRule

_REVERSES = re.compile(r"\b(revers|flip|mirror|swap|byteswap|endian)")
_REORDERS = re.compile(r"\b(sort|rotat|transpos|shuffl|order)")
_COMBINES_ARGUMENTS = re.compile(
    r"\b(swap\w*|subtract\w*|divide|concat\w*|interleav\w*|merge\w*|zip|join\w*)\b"
)
_ROUND_TRIP = re.compile(r"\b(round ?trip|order\w*|streams?|decode|unpack|deserialize)\b")
_ABOUT_ORDER = (_REVERSES, _REORDERS, _COMBINES_ARGUMENTS, _ROUND_TRIP)


def _find(test: Facts) -> Iterator[Flaw]:
    said = " ".join(map(words, {call.name for call in test.calls}))
    if test.generators is not None or not any(one.search(said) for one in _ABOUT_ORDER):
        return
    for check in test.checks:
        if check.claim.is_operator("==") and (why := _hides_order(check, test)):
            message = f"{why}, so a wrong order would pass."
            yield Flaw(check.site, message, check, harmless_alone=True, level="note")


def _hides_order(check: Check, test: Facts) -> str | None:
    calls = [
        term
        for term in test.scope.reach([check.claim])
        if term.kind == "call" and test.body.holds(term) and test.scope.origin(term) != "plain"
    ]
    # Searching the file is slow, so it is done only for a test that would be reported.
    others = (other for call in calls for other in test.calls_elsewhere(call))
    why = _why_symmetric(calls, check, test)
    return why if why and not any(_shows_order(other, test) for other in others) else None


def _why_symmetric(calls: list[Term], check: Check, test: Facts) -> str | None:
    inputs = [test.scope.value(given) for call in calls for given in call.arguments]
    inputs = [given for given in inputs if given.kind != "call"]
    call_words = " ".join(words(call.name) for call in calls)
    if len(calls) == 1 and _COMBINES_ARGUMENTS.search(call_words) and _are_identical(inputs):
        return "Its arguments are identical"
    data = [given for given in inputs if given.kind not in ("number", "constant")]
    rows = [_items(given, test) for given in data]
    if not rows or any(len(row) < 2 for row in rows):
        return None
    identical = all(len(set(row)) == 1 for row in rows)
    palindromic = all(row == row[::-1] for row in rows)
    if (identical and _REORDERS.search(call_words)) or (
        palindromic and _REVERSES.search(call_words)
    ):
        return "Its input reads the same in both directions"
    gives_back = any(test.scope.value(side).shape == data[0].shape for side in check.claim.parts)
    has_parts = len(rows[0]) > 2 and not rows[0][0].startswith(("number", "letter"))
    if identical and gives_back and has_parts and _ROUND_TRIP.search(call_words):
        return "All parts of its input are identical"
    return None


def _shows_order(call: Term, test: Facts) -> bool:
    """Whether its arguments differ from each other, or one may read differently backwards."""
    inputs = [test.scope.value(given) for given in call.arguments]
    if len(inputs) > 1:
        return len({given.shape for given in inputs}) > 1
    rows = (_items(given, test) for given in inputs if given.kind != "call")
    return any(not row or row != row[::-1] for row in rows)


def _are_identical(inputs: list[Term]) -> bool:
    """Whether all are one literal. Zeros, separators and empty values are deliberate edges."""
    alike = len(inputs) > 1 and len({given.shape for given in inputs}) == 1
    return (
        alike
        and inputs[0].is_literal
        and inputs[0].kind != "constant"
        and bool(inputs[0].parts or re.search("[A-Za-z1-9]", inputs[0].text))
    )


def _items(data: Term, test: Facts) -> list[str]:
    if data.kind == "string":
        return [f"letter {c}" for c in re.findall(r"\\x..|\\?.", data.text)]
    if data.is_operator("*") and data.parts[-1].text.isdigit() and data.parts[0].kind == "sequence":
        return _items(data.parts[0], test) * min(int(data.parts[1].text), 4)
    if data.kind == "sequence" and not data.find("call", "other"):
        return [test.scope.value(item).shape for item in data.parts]
    return []


RULE = LintRule(
    name="symmetric-data",
    find=_find,
    emptying=None,
    needs_origins=True,
    flagged="""
        from shop import reverse

        def test_reverse():
            assert reverse("level") == "level"
        """,
    spared="""
        from shop import reverse

        def test_reverse():
            assert reverse("tea") == "aet"

        def test_palindrome_is_kept():
            assert reverse("level") == "level"
        """,
)
