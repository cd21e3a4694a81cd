"""Recognises claims about a value's type or presence, which say nothing of its content."""

from ...languages.terms import Term

_QUERIES = frozenset({"isinstance", "hasattr", "callable", "Array.isArray"})


def is_shallow(claim: Term) -> bool:
    if claim.is_operator("and", "or"):
        return all(map(is_shallow, claim.parts))
    if claim.is_operator("==", "is"):
        left, right = claim.parts
        return left.is_operator("typeof") or (right.text == "true" and is_shallow(left))
    if claim.is_operator("not") and claim.parts[0].is_operator("is", "=="):
        absent = claim.parts[0].parts[1]
        return absent.kind == "constant" and absent.text in ("null", "undefined")
    return claim.is_operator("instanceof") or (claim.kind == "call" and claim.dotted in _QUERIES)
