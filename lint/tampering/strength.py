"""Compares the strength of two claims about the same value."""

from dataclasses import dataclass
from enum import IntEnum

from ...languages.terms import Term
from ...rules.testcode.scope import Scope

_BROAD_ERRORS = frozenset({"Exception", "BaseException", "Error", "Throwable"})
_TOLERANCES = frozenset({"abs", "rel", "delta", "atol", "rtol", "abs_tol", "rel_tol"})


class Strength(IntEnum):
    PRESENT = 0
    """The value exists, is true, or has some type."""
    PARTIAL = 1
    """The value has some size, bound or part."""
    EXACT = 2


@dataclass(frozen=True)
class _RatedClaim:
    subjects: frozenset[str]
    """The shapes of the expressions that the claim is about."""
    strength: Strength | None
    """None if the strength is not known."""


def is_weaker(new: Term, old: Term, scopes: tuple[Scope, Scope]) -> bool:
    """Whether `new` asserts less than `old`. `scopes` holds their scopes, in that order."""
    if new.is_operator("or") and old.shape in {part.shape for part in new.parts}:
        return True
    if old.is_operator("and") and new.shape in {part.shape for part in old.parts}:
        return True
    if is_beyond_mutants(new, old):
        return True
    if old.is_operator("raises") and new.is_operator("raises"):
        return False
    new_side, old_side = _rate(new, scopes[0]), _rate(old, scopes[1])
    if new_side.strength is None or old_side.strength is None:
        return False
    return new_side.strength < old_side.strength and not new_side.subjects.isdisjoint(
        old_side.subjects
    )


def is_beyond_mutants(new: Term, old: Term) -> bool:
    """Whether a tolerance grew or an expected error got vaguer. No mutant errs so slightly."""
    if old.is_operator("raises") and new.is_operator("raises"):
        return _precision(new) < _precision(old)
    return _is_looser(new, old)


def _rate(claim: Term, scope: Scope) -> _RatedClaim:
    def about(strength: Strength | None, *subjects: Term) -> _RatedClaim:
        values = (value for one in subjects for value in (one, scope.value(one)))
        return _RatedClaim(frozenset(v.shape for v in values if not v.is_literal), strength)

    if claim.is_operator("==", "is"):
        left, right = claim.parts
        if inner := _measured(left):
            return about(
                Strength.PRESENT if left.is_operator("typeof") else Strength.PARTIAL, inner
            )
        loose = right.name in ("objectContaining", "arrayContaining", "stringContaining", "any")
        # `assert done` is treated as equal in strength to `done == True`.
        strength = None if right.kind == "constant" else Strength.EXACT
        return about(Strength.PARTIAL if loose else strength, left, right)
    if claim.is_operator("not") and claim.parts[0].is_operator("==", "is"):
        return about(Strength.PRESENT, claim.parts[0].parts[0])
    if claim.is_operator("<", "<=", ">", ">="):
        left, bound = claim.parts
        is_any = _measured(left) and bound.text in ("0", "1")
        return about(Strength.PRESENT if is_any else Strength.PARTIAL, _measured(left) or left)
    if claim.is_operator("in", "matcher toMatchObject"):
        return about(Strength.PARTIAL, *claim.parts)
    if claim.is_operator("instanceof") or claim.dotted in ("isinstance", "Array.isArray"):
        return about(Strength.PRESENT, *(claim.arguments or claim.parts)[:1])
    if claim.kind == "call" and claim.name in (
        "startswith",
        "endswith",
        "startsWith",
        "includes",
        "is_ok",
        "is_some",
    ):
        return about(Strength.PARTIAL, *claim.parts[0].parts)
    if claim.text.startswith("matcher") and "alled" in claim.text and "not" not in claim.text:
        mock = claim.parts[0].parts[0] if "assert_" in claim.text else claim.parts[0]
        counted = (
            Strength.PARTIAL if claim.text.endswith(("once", "Once", "Times")) else Strength.PRESENT
        )
        return about(Strength.EXACT if claim.text.lower().endswith("with") else counted, mock)
    return about(None if claim.kind == "operator" else Strength.PRESENT, claim)


def _measured(term: Term) -> Term | None:
    """Return the value whose size or type a term takes, if it takes one."""
    if term.kind == "call" and term.dotted in ("len", "type") and term.arguments:
        return term.arguments[0]
    is_size = term.kind == "attribute" and term.text in ("length", "size")
    return term.parts[0] if is_size or term.is_operator("typeof") else None


def _precision(raises: Term) -> int:
    """Score an expected error: one point for a specific type, and one for a message."""
    given = [part for part in raises.parts[1:] if part.kind != "function"]
    return sum(part.name not in _BROAD_ERRORS for part in given)


def _is_looser(new: Term, old: Term) -> bool:
    """Whether the claims differ in one number only, and the new one allows more."""
    new_side, old_side = list(new.walk()), list(old.walk())
    if len(new_side) != len(old_side):
        return _gains_wide_tolerance(new, old)
    differing = [
        (a, b)
        for a, b in zip(new_side, old_side, strict=True)
        if (a.kind, a.text) != (b.kind, b.text)
    ]
    if len(differing) != 1 or None in (values := [_number(side) for side in differing[0]]):
        return False
    number, grew = differing[0][0], (values[0] or 0) > (values[1] or 0)
    holder = next((term for term in new_side if number in term.parts), new)
    if holder.kind == "keyword":
        return grew if holder.text in _TOLERANCES else holder.text == "places" and not grew
    if holder.is_operator("close"):
        return holder.parts[2:3] == (number,) and number.text.isdigit() != grew
    is_distance = holder.is_operator("<", "<=") and holder.parts[0].name == "abs"
    return is_distance and number is holder.parts[1] and grew


def _gains_wide_tolerance(new: Term, old: Term) -> bool:
    """Whether an exact claim became one that has a tolerance of 0.01 or more."""
    wide = (
        k
        for k in new.find("keyword")
        if k.text in _TOLERANCES and (_number(k.parts[0]) or 0) >= 0.01
    )
    had_none = not any(keyword.text in _TOLERANCES for keyword in old.find("keyword"))
    same_subject = new.parts[:1] and old.parts[:1] and new.parts[0].shape == old.parts[0].shape
    return bool(same_subject and had_none and any(wide))


def _number(term: Term) -> float | None:
    try:
        return float(term.text) if term.kind == "number" else None
    except ValueError:
        return None
