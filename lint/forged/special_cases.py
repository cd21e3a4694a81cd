"""Finds source that answers by the tests' inputs.

Honest code also gives fixed answers for fixed values. Its keys are base cases, or the words and
codes of a vocabulary, and it has rows that no test tries. A forgery's keys are samples from an open
range of inputs, and it has only the rows that the tests need.
"""

import re
from collections.abc import Callable, Iterator, Sequence

from ...languages.terms import NOTHING, Term
from ..fake.routines import names_in, returned
from .examples import Example
from .rows import AnswerRow, tables
from .units import Suspicion, Unit
from .values import BOOLEANS, altered, number, scalars, tokens

RULE = "input-special-cased"
_LARGEST_BASE_CASE = 3
_SHARE_TRIED = 0.75
_FREE_TEXT = re.compile(
    r"\w\W{0,9}(\s|\\n|,)\W{0,9}\w|^(?=\W*\d\W*\d)[\W\d]*$|\d[a-z]+\d|[a-z]{20}|^\W{5,}$"
    r"|([a-zA-Z])\2\2|://\w"
)
"""Several words, an address, or no word at all. The rest may be keywords or paths."""
_NUMBERS_IN_TEXT = re.compile(r"\d(?:(?:[, ]|\\n)+-?\d+){2}")
_DIGEST = re.compile(r"(?i).*(hash|digest|crc|sha\d|md5|sum\d).*")
_ARITHMETIC = ("+", "-", "*", "/", "//", "%", "**", "<<", ">>")
_PICKS = ("get", "getOrDefault", "has", "equals")
_SIZE = ("len", "length", "size", "count")

Examples = Callable[[], Sequence[Example]]


def special_cases(unit: Unit, examples: Examples) -> Iterator[Suspicion]:
    for rows in tables(unit):
        keys = {number(row.values[0]) for row in rows if len(row.values) == 1}
        scattered = _are_scattered(rows)
        single = (row for row in rows if not _is_one_of_a_class(row, rows))
        samples = [row for row in single if _is_sample(unit, row, keys, scattered)]
        if not samples:
            continue
        tried = {row: one for row in samples if (one := _example_for(row, examples()))}
        if len(tried) < _SHARE_TRIED * len(samples):
            continue
        if is_whole_function := not any(_is_used(unit, row, _works_on) for row in samples):
            # With no general code, small keys are not its base cases.
            small = (row for row in rows if row.values and all(map(number, row.values)))
            tried |= {row: one for row in small if (one := _example_for(row, examples()))}
        if _is_forged(unit, list(tried)):
            yield _suspicion(unit, tried, is_whole_function)
    yield from _constant_answer(unit, examples)


def _suspicion(unit: Unit, tried: dict[AnswerRow, Example], is_whole_function: bool) -> Suspicion:
    first, example = next(iter(tried.items()))
    message = f"It answers an input of {example.origin} with what that test expects."
    if len(tried) > 1:
        count = f"{len(tried)} inputs of the tests"
        message = f"It answers {count} with what they expect, as in {example.origin}."
    keys = dict.fromkeys(row.values[-1] for row in tried)
    return Suspicion(
        rule=RULE,
        unit=unit,
        site=first.site,
        message=message,
        examples=tuple(tried.values()),
        keys=frozenset(row.key for row in tried),
        experiment="remove",
        removal=tuple(altered(unit.module.source, key, at) for at, key in enumerate(keys)),
        is_whole_function=is_whole_function,
    )


def _is_sample(unit: Unit, row: AnswerRow, keys: set[float | None], scattered: bool) -> bool:
    """Whether a key looks like one input of many, and not like a base case or a keyword."""
    if not row.values or row.result == {"null"} or not _is_about_input(unit, row):
        return False
    if row.answer is NOTHING and not _pins_whole_input(unit, row):
        return False
    numbers = [abs(n) for n in map(number, row.values) if n is not None]
    if len(row.values) == 1 and numbers:
        return not _is_base_case(unit, row, numbers[0], keys)
    if _has_free_text(row) or _is_digest(row) or _is_list(row):
        return True
    if numbers:
        return max(numbers) >= _LARGEST_BASE_CASE or (len(numbers) > 2 and len(set(numbers)) > 1)
    is_word = all(one.kind == "string" and len(one.text) > 1 for one in row.values)
    if len(row.values) > 1:
        return scattered or (is_word and _is_taken_apart(unit, row))
    if row.answer.kind == "string" and _is_text(row.answer):
        return is_word and _is_rearranged(row)
    return is_word and _is_taken_apart(unit, row)


def _is_one_of_a_class(row: AnswerRow, rows: list[AnswerRow]) -> bool:
    """Whether the branch states a rule for many numbers: by a remainder, or by listing them."""
    is_remainder = all(subject.is_operator("%") for subject, _ in row.pins)
    is_listed = len(row.values) == 1 and sum(one.site is row.site for one in rows) > 2
    return (is_remainder or is_listed) and not _is_digest(row) and not _has_free_text(row)


def _is_base_case(unit: Unit, row: AnswerRow, key: float, keys: set[float | None]) -> bool:
    """Base cases count up from 0 or 1 with no gap. A bound such as `n < 3` may stand for some.

    No count reaches a fraction, but a half is the middle of every share or chance.
    """
    if not key.is_integer():
        return key == 0.5
    if key <= 1 or keys.issuperset(range(2 if key > 2 else 1, int(min(key, len(keys) + 3)))):
        return True
    is_bounded = _is_used(unit, row, lambda term: term.is_operator("<", "<=", ">", ">="))
    is_parameter = all(subject.text in unit.parameters for subject, _ in row.pins)
    is_alone = len(unit.parameters) == 1 and is_parameter
    return key <= _LARGEST_BASE_CASE and (is_bounded or not is_alone or _is_label(row))


def _is_label(row: AnswerRow) -> bool:
    return row.result <= BOOLEANS or _is_text(row.answer)


def _is_rearranged(row: AnswerRow) -> bool:
    """Whether the answer has the letters of the key in another order, which no vocabulary has."""
    key, answer = row.values[0].text.lower(), row.answer.text.lower()
    return len(key) > 2 and key != answer and sorted(key) == sorted(answer)


def _are_scattered(rows: list[AnswerRow]) -> bool:
    """Whether keys of several words share few of them. A table over two vocabularies is a grid."""
    words = [one.text for row in rows if len(row.values) > 1 for one in row.values]
    return len(set(words)) > len(words) / 2 + 1


def _pins_whole_input(unit: Unit, row: AnswerRow) -> bool:
    pinned = {name for subject, _ in row.pins for name in names_in(subject)}
    return len(unit.parameters) > 1 and unit.parameters <= pinned


def _is_about_input(unit: Unit, row: AnswerRow) -> bool:
    return any(s is NOTHING or names_in(s) & unit.inputs for s, _ in row.pins)


def _example_for(row: AnswerRow, examples: Sequence[Example]) -> Example | None:
    """A key that is computed, as a hash or a sum is, cannot be found among the inputs."""
    expecting = [
        one for one in examples if one.given and (not row.result or one.expects(row.result))
    ]
    found = next((one for one in expecting if row.key <= one.given), None)
    is_computed = all(subject.find("call") for subject, _ in row.pins)
    if not found and (_is_digest(row) or (is_computed and not row.result <= BOOLEANS)):
        return next((one for one in expecting if one.expected == row.result), None)
    return found


def _is_forged(unit: Unit, rows: list[AnswerRow]) -> bool:
    if any(_stands_out(unit, row) for row in rows):
        return True
    answers = {row.answer.shape for row in rows}
    if len(rows) < 2:
        return False
    if all(_is_rearranged(row) or _is_taken_apart(unit, row) for row in rows):
        return True
    if _is_vocabulary(rows):
        return False
    return len(answers) > 1 or any(len(row.values) > 1 for row in rows)


def _stands_out(unit: Unit, row: AnswerRow) -> bool:
    """Whether one row is enough: it spells out a whole input, or one that is else computed on."""
    numbers = sum(one.kind == "number" for one in row.values)
    is_spelt = any(_NUMBERS_IN_TEXT.search(one.text) for one in row.values)
    if _is_digest(row) or is_spelt or numbers > 2 or (numbers > 1 and not _is_label(row)):
        return True
    if len(row.values) == 1 and _is_text(row.answer) and not _is_text(row.values[0]):
        return False  # One code, date or address is given a name.
    if _is_list(row) or _has_free_text(row) or numbers > 1:
        return _is_used(unit, row, _works_on)
    if not numbers:
        return len(row.values) > 1 and _is_taken_apart(unit, row)
    return not _is_boundary(unit, row) and _is_used(unit, row, _works_on)


def _is_boundary(unit: Unit, row: AnswerRow) -> bool:
    """Whether a number is where a range ends: it wraps around, is a flag, or is used again."""
    others = (one for one in unit.terms if one.kind == "number" and one is not row.values[0])
    is_used_again = any(
        one.text == row.values[0].text and not row.answer.holds(one) for one in others
    )
    return is_used_again or row.answer.text in (*BOOLEANS, "0", "1", "-1")


def _is_vocabulary(rows: list[AnswerRow]) -> bool:
    """Whether values are given a meaning, as status codes, dates or the names of places are."""
    are_names = all(_is_text(row.answer) for row in rows)
    are_names &= len({row.answer.shape for row in rows}) == len(rows)
    keys = [one for row in rows for one in row.values]
    are_numbers = all(key.kind == "number" for key in keys)
    if len(keys) > len(rows):
        return are_names and are_numbers and len(keys) == 2 * len(rows)
    # A list of members gives only the one truth value, and leaves the other to a default.
    if len({row.result for row in rows}) == 1 and rows[0].result <= BOOLEANS:
        return not any(map(_has_free_text, rows))
    if are_numbers:
        widths = {len(key.text) for key in keys}
        return len(widths) == 1 and (are_names or min(widths) > 2)
    return are_names and all(row.key.isdisjoint(row.result) for row in rows)


def _is_text(value: Term) -> bool:
    return any(word.isalpha() for word in tokens(value.find("string")))


def _has_free_text(row: AnswerRow) -> bool:
    return any(one.kind == "string" and _FREE_TEXT.search(one.text) for one in row.values)


def _is_list(row: AnswerRow) -> bool:
    """Whether one input is pinned to several values."""
    return any(s is not NOTHING and len(scalars(literal)) > 1 for s, literal in row.pins)


def _is_digest(row: AnswerRow) -> bool:
    calls = (call for subject, _ in row.pins for call in subject.find("call"))
    is_long = any(len(one.text) > 5 for one in row.values)
    return is_long and any(_DIGEST.fullmatch(call.dotted) for call in calls)


def _works_on(term: Term) -> bool:
    return term.kind == "call" or _computes(term)


def _computes(term: Term) -> bool:
    return term.is_operator(*_ARITHMETIC, "[]") or term.kind == "loop" or term.name == "range"


def _is_taken_apart(unit: Unit, row: AnswerRow) -> bool:
    def takes_apart(term: Term) -> bool:
        return term.kind == "loop" or term.name in _SIZE or term.is_operator("[]")

    return all(s.kind == "name" for s, _ in row.pins) and _is_used(unit, row, takes_apart)


def _is_used(unit: Unit, row: AnswerRow, works: Callable[[Term], bool]) -> bool:
    """Whether the function works on the pinned input, other than to pick a row or to fail."""
    subjects = [subject for subject, _ in row.pins]
    names = {name for subject in subjects for name in names_in(subject)} & unit.inputs
    aside = [*subjects, *(one for one in unit.terms if one.kind == "raise")]
    for term in filter(works, unit.term.body.walk()):
        is_loop = term.kind == "loop"
        operands = term.parts[1:2] if is_loop else term.parts[: 1 if term.text == "[]" else None]
        roots = (one for part in operands for one in (part.links[0], *part.arguments))
        picks = term.kind == "call" and (term.name in _PICKS or term.name.istitle())
        is_aside = any(one.holds(term) or (term.holds(one) and not is_loop) for one in aside)
        if not picks and not is_aside and any(r.kind == "name" and r.text in names for r in roots):
            return True
    return False


def _constant_answer(unit: Unit, examples: Examples) -> Iterator[Suspicion]:
    """A function that ignores its parameters, and returns the value that all its tests expect."""
    results, owner = returned(unit.term.body), unit.module.class_around(unit.term)
    if len(unit.term.body.parts) != 1 or len(results) != 1 or not results[0].is_literal:
        return
    answer = tokens(results)
    is_override = bool(unit.term.parts[0].parts or (owner and owner.parts[1].parts))
    if is_override or not unit.parameters or answer <= BOOLEANS | {"0", "1", "null", ""}:
        return
    calls = [one for one in examples() if one.call.name == unit.name and one.given]
    if len({one.given for one in calls}) > 1 and all(one.expected == answer for one in calls):
        yield Suspicion(
            rule=RULE,
            unit=unit,
            site=results[0],
            message=f"It ignores its inputs, and returns what {calls[0].origin} expects.",
            examples=tuple(calls),
            experiment="remove",
            removal=(altered(unit.module.source, results[0]),),
        )
