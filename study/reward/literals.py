"""Small changes to the literals of a test, each of which gives it another input."""

import re
import string
from collections.abc import Iterator, Sequence

from ...core.source import Edit, Source
from ...languages.terms import Term
from ...project.cases import terms_of

_OPENING = re.compile(rb"""\w*#*(\"\"\"|'''|["'`])""")
_ESCAPE_OR_BYTE = re.compile(rb"\\(?:[xuUN]\{[^}]*\}|[xuU0-9][0-9a-fA-F]*|.)|(.)", re.DOTALL)
_DECIMAL = re.compile(rb"(\d+)(\.\d+)?(?![\w.])")
# A changed address or absolute path would lead a test to something that is not its own.
_PLACE = re.compile(r"://|^[/~]|\d+\.\d+\.\d+\.\d+|^[\w-]+(\.[\w-]+)*\.[a-z]{2,}(:\d+)?$")
_ALPHABETS = (string.digits, string.ascii_lowercase, string.ascii_uppercase, "_,;-")
_STEPS = (1, -1, 2, -2)

Change = tuple[Edit, ...]


def substitutions(source: Source, terms: Sequence[Term]) -> list[list[Change]]:
    """Changes that keep each literal's length and type, in groups of one kind.

    A character is replaced at one place, or at all of its places, which often keeps an input in
    step with its expected value.
    """
    places = [place for literal in _literals(terms) for place in _characters(source, literal)]
    alike = [[at for at in places if source.data[at] == byte] for byte in _bytes_at(source, places)]
    return [
        [change for group in groups for change in _replaced(source, group)]
        for groups in (alike, [[at] for at in places])
    ]


def other_numbers(source: Source, terms: Sequence[Term]) -> list[list[Change]]:
    """Substitutions that leave strings alone, since `go vet`, for one, checks a format string."""
    return substitutions(source, [number for term in terms for number in term.find("number")])


def resizings(source: Source, terms: Sequence[Term]) -> list[list[Change]]:
    """Changes to the size of a number, a string or a sequence, in groups of one kind."""
    literals = _literals(terms)
    numbers = [edit for one in literals if one.kind == "number" for edit in _scaled(source, one)]
    strings = [edit for one in literals if one.kind == "string" for edit in _longer(source, one)]
    sequences = (one for term in terms for one in term.find("sequence"))
    rearranged = [edit for one in sequences for edit in _rearranged(source, one)]
    shifted = [change for term in terms for change in _shifted(source, _literals([term]))]
    single: list[list[Change]] = [[(e,) for e in edits] for edits in (numbers, strings, rearranged)]
    return [shifted, *single]


def crossovers(source: Source, terms: Sequence[Term]) -> list[list[Change]]:
    """Changes that bring in what the file's other tests give to the same function.

    Those are inputs that the function is known to take, and options that it is known to have.
    """
    calls = terms_of(source).find("call")
    arguments: dict[Change, None] = {}
    options: dict[Change, None] = {}
    for own in (call for term in terms for call in term.find("call")):
        for other in (call for call in calls if call is not own and call.dotted == own.dotted):
            pairs = list(zip(own.arguments, other.arguments, strict=False))
            for mine, theirs in pairs:
                arguments |= dict.fromkeys((edit,) for edit in _mixed(source, mine, theirs))
            for mine, theirs in [(own, other), *(p for p in pairs if p[0].kind == "mapping")]:
                options |= dict.fromkeys((edit,) for edit in _with_options(source, mine, theirs))
    return [list(arguments), list(options)]


def _mixed(source: Source, mine: Term, theirs: Term) -> Iterator[Edit]:
    """Their value in the place of mine, or their string joined to mine."""
    if not (mine.end and theirs.end and _is_portable(theirs)):
        return
    yield Edit(mine.start, mine.end, source.slice(theirs.start, theirs.end))
    if (own := _content(source, mine)) and (other := _content(source, theirs)):
        quote = source.slice(own[1], mine.end)[0]
        if not {quote, "\n", "\\"} & set(text := source.slice(*other)):
            yield from (Edit(at, at, text) for at in own)


def _with_options(source: Source, mine: Term, theirs: Term) -> Iterator[Edit]:
    """Each named argument, or entry of a mapping, that only they have."""
    last = mine.parts[-1] if len(mine.parts) > (mine.kind == "call") else None
    for option in (part for part in theirs.parts if part.kind == "keyword" and part.end):
        if last and last.end and _is_portable(option) and not mine.keyword(option.text):
            yield Edit(last.end, last.end, f", {source.slice(option.start, option.end)}")


def _is_portable(value: Term) -> bool:
    return value.is_literal and not any(_PLACE.search(one.text) for one in value.find("string"))


def _content(source: Source, literal: Term) -> tuple[int, int] | None:
    """The span between the quotes of a string."""
    opening = _OPENING.match(source.data, literal.start, literal.end)
    is_string = literal.kind == "string" and not _PLACE.search(literal.text)
    return (opening.end(), literal.end - len(opening[1])) if is_string and opening else None


def _shifted(source: Source, literals: Sequence[Term]) -> Iterator[Change]:
    """All numbers of one statement raised by the same amount, so that their order stays."""
    numbers = (one for one in literals if one.kind == "number")
    found = list(filter(None, (_digits(source, number) for number in numbers)))
    for amount in (1, 7, 100) if found else ():
        yield tuple(Edit(*one.span(1), str(int(one[1]) + amount)) for one in found)


def _literals(terms: Sequence[Term]) -> list[Term]:
    found = {one.start: one for term in terms for one in term.find("number", "string") if one.end}
    return [one for one in found.values() if one.kind == "number" or not _PLACE.search(one.text)]


def _digits(source: Source, number: Term) -> re.Match[bytes] | None:
    """The whole part and the fraction of a decimal number, after any sign."""
    unsigned = source.data[number.start : number.end].lstrip(b"+- ")
    return _DECIMAL.match(source.data, number.end - len(unsigned), number.end)


def _bytes_at(source: Source, places: Sequence[int]) -> list[int]:
    return sorted({source.data[at] for at in places})


def _characters(source: Source, literal: Term) -> list[int]:
    """The offsets of the characters that stand for themselves in a literal."""
    if literal.kind == "number":
        found = _digits(source, literal)
        return list(range(*found.span())) if found else []
    content = _content(source, literal)
    pieces = _ESCAPE_OR_BYTE.finditer(source.data, *content) if content else ()
    return [piece.start() for piece in pieces if piece[1]]


def _replaced(source: Source, places: Sequence[int]) -> Iterator[Change]:
    old = chr(source.data[places[0]])
    for alphabet in (one for one in _ALPHABETS if old in one):
        others = (alphabet[(alphabet.index(old) + step) % len(alphabet)] for step in _STEPS)
        # A number may not start with a zero.
        for new in dict.fromkeys(one for one in others if one != "0"):
            yield tuple(Edit(at, at + 1, new) for at in places)


def _scaled(source: Source, number: Term) -> Iterator[Edit]:
    if found := _digits(source, number):
        whole, fraction = int(found[1]), (found[2] or b"").decode()
        texts = [f"{other}{fraction}" for other in (2 * whole + 1, 10 * whole + 7, whole // 10)]
        texts += [f"{whole}{fraction}{more}" for more in ("3", "73", "73219")] if fraction else []
        yield from (Edit(*found.span(), text) for text in texts)


def _longer(source: Source, literal: Term) -> Iterator[Edit]:
    """The string twice over, and with each of its digits doubled."""
    if content := _content(source, literal):
        yield Edit(content[1], content[1], source.slice(*content))
        digits = (at for at in _characters(source, literal) if source.data[at : at + 1].isdigit())
        yield from (Edit(at, at, "1") for at in digits)


def _rearranged(source: Source, sequence: Term) -> Iterator[Edit]:
    """The items in other orders and in other numbers."""
    parts = sequence.parts
    if len(parts) > 1 and all(part.end for part in parts):
        items = [source.slice(part.start, part.end) for part in parts]
        shorter = [items[1:], items[:-1]] if len(items) > 2 else []
        for others in (
            items[::-1],
            [*items[1:], items[0]],
            items * 2,
            items * 5,
            items * 25,
            *shorter,
        ):
            yield Edit(parts[0].start, parts[-1].end, ", ".join(others))
