"""A property test's inputs must reach the behaviour that it is about.

A parser rejects nearly all random text or bytes, so a test that passes them straight in exercises
only the rejection. A test that expects the rejection is fine if another gives the parser input too.
"""

import re
from collections.abc import Iterator

from ...languages.terms import Term, words
from ..testcode.facts import Check, Facts, Flaw, LintRule

_NOISE = re.compile(r"text|binary|string|uint8Array|anything")
_RUST_NOISE = re.compile(r'any::<(u8|String|Vec<u8>)>|"\.\*"|"\\\\PC\*"|:(Vec<u8>|String)')
_READS_A_FORMAT = re.compile(r"\b(parse|decode|decompress|deserialize|loads?|unpack|from|read)\b")


def _find(test: Facts) -> Iterator[Flaw]:
    if not test.generators or not test.checks or not all(map(_is_noise, test.generators)):
        return
    if not (parsers := _given_raw_input(test)):
        return
    if all(_after_acceptance(check, test) for check in test.checks):
        message = "It asserts only where random input is accepted, and that hardly ever happens."
        yield Flaw(test.case.whole, message, level="note")
    elif all(map(_expects_rejection, test.checks)) and not any(map(test.calls_elsewhere, parsers)):
        message = "Its random input only ever reaches the rejection."
        yield Flaw(test.case.whole, message, level="note")


def _is_noise(generator: Term) -> bool:
    """Whether a generator gives arbitrary text or bytes."""
    if generator.kind == "keyword":
        return _is_noise(generator.parts[0])
    if generator.kind == "string":
        return bool(_RUST_NOISE.search(generator.text))
    narrowed = generator.keyword("alphabet") or any(
        a.kind != "mapping" for a in generator.arguments
    )
    return bool(_NOISE.fullmatch(generator.name)) and not narrowed


def _given_raw_input(test: Facts) -> list[Term]:
    """The calls that take an input straight to a parser, and not through an encoder first."""
    parsers = (call for call in test.calls if _READS_A_FORMAT.search(words(call.name)))
    inputs = ((call, test.scope.value(given)) for call in parsers for given in call.arguments[:1])
    return [call for call, given in inputs if not given.is_literal and not _is_built(given, test)]


def _is_built(given: Term, test: Facts) -> bool:
    values = (test.scope.value(name) for name in given.find("name"))
    return any(
        term.find("call") or term.is_operator("+", "format")
        for term in (given, *values)
        if term.kind != "other"
    )


def _after_acceptance(check: Check, test: Facts) -> bool:
    if check.guard("branch"):
        return True
    attempts = (attempt for attempt in test.body.find("try") if attempt.parts[1].parts)
    return any(a.parts[0].holds(check.site) or a.parts[2].holds(check.site) for a in attempts)


def _expects_rejection(check: Check) -> bool:
    claim = check.claim
    gives_nothing = claim.is_operator("is", "==") and claim.parts[1].text == "null"
    return (
        claim.is_operator("raises")
        or gives_nothing
        or claim.name == "is_err"
        or bool(check.guard("handler"))
    )


RULE = LintRule(
    name="rejection-only",
    find=_find,
    yields_to=("no-crash-property",),
    emptying=None,
    flagged="""
        import pytest
        from hypothesis import given, strategies as st
        from shop import decode

        @given(data=st.binary(max_size=8))
        def test_decoding(data):
            with pytest.raises(ValueError):
                decode(data)
        """,
    spared="""
        from hypothesis import given, strategies as st
        from shop import decode, encode

        @given(st.binary())
        def test_round_trip(data):
            assert decode(encode(data)) == data
        """,
)
