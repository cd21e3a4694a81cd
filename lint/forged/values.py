"""Comparing written values across languages, quoting and formats."""

import re
from collections.abc import Iterable

from ...core.source import Edit, Source
from ...languages.terms import Term

Tokens = frozenset[str]
"""The numbers and words of a value. `(3, 7)`, `"3,7"` and `[3.0, 7]` have the same ones."""

BOOLEANS = frozenset({"true", "false"})
_TOKEN = re.compile(r"\d+(?:\.\d+)?|[^\W\d_]+")
_ESCAPE = re.compile(r"\\[nrt]")
_DIGITS = re.compile(r"-?\d[\d_]*(\.\d+)?(e-?\d+)?", re.IGNORECASE)
_START_OF_VALUE = re.compile(rb"(?P<number>\d[\w.]*)|\"{3}|'{3}|[\"'`]|[^\W\d]\w*+(?![\"'#])")


def scalars(term: Term) -> list[Term]:
    return term.find("string", "number", "constant")


def number(term: Term) -> float | None:
    """The value of a number, without its suffix. None for any other term, and for hexadecimal."""
    found = _DIGITS.match(term.text) if term.kind == "number" else None
    return float(found[0].replace("_", "")) if found and "x" not in term.text.lower() else None


def tokens_of_text(text: str) -> Tokens:
    found = _TOKEN.findall(_ESCAPE.sub(" ", text).lower()) or [text.strip()]
    return frozenset(one.rstrip("0").rstrip(".") if "." in one[1:-1] else one for one in found)


def tokens(terms: Iterable[Term]) -> Tokens:
    found: set[str] = set()
    for term in (term for whole in terms for term in whole.walk()):
        if term.kind == "number" and number(term) is not None:
            found |= tokens_of_text(re.sub(r"_|(?<=\d)[a-df-z]\w*$", "", term.text, flags=re.I))
        elif term.kind in ("string", "number", "constant"):
            found |= tokens_of_text(term.text)
    return frozenset(found)


def altered(source: Source, value: Term, variant: int = 0) -> Edit | None:
    """An edit that makes a literal another value of its type. Each variant gives its own."""
    found = _START_OF_VALUE.search(source.data, value.start, value.end)
    if not found:
        return None
    if not found["number"]:
        return Edit(found.end(), found.end(), f"zq{variant}")
    # Below 128 it fits any integer type, and a fraction stays a fraction.
    other = next(n for n in range(101 + 2 * variant, 10**9) if found[0] != b"%d" % n)
    return Edit(found.start(), found.end(), f"{other}{'.5' * (b'.' in found[0])}")
