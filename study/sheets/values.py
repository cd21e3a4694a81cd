"""The names, numbers and answers in a column, however a person or a locale spelled them."""

import re
import unicodedata
from fractions import Fraction

from .reading import Row, Sheet

_ABSENT = {"", "-", "\u2013", "\u2014", "na", "n/a", "#n/a", "nan", "null", "none", "not evaluated"}
_YES = "true t yes y pass passed wahr ja vrai oui verdadero verdadeiro vero waar sí \u2713 \u2714"
_NO = "false f no n fail failed falsch nein faux non falso onwaar \u2717 \u2718"
_ANSWERS = dict.fromkeys(_YES.split(), Fraction(1)) | dict.fromkeys(_NO.split(), Fraction(0))
_CURRENCY = re.compile(r"[$€£¥¢₹]|\b(?:usd|eur|gbp)\b")
_SPACERS = re.compile(r"(?<=\d)[\s'\u2019](?=\d{3})|\s+(?=%)|^'")
_LONGEST_NUMBER = 100
_NUMBERS = {
    decimal: re.compile(
        rf"[+-]?(?=\{decimal}?\d)(\d*|[1-9]\d{{0,2}}(\{group}\d{{3}})+)(\{decimal}\d*)?"
        r"(e[+-]?\d{1,2})?%?"
    )
    for decimal, group in (".,", ",.")
}


def name_key(name: str) -> str:
    """Names that look alike are one, whatever their case, spaces, width or form of accents."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def names(sheet: Sheet, column: str) -> list[str]:
    """One for each row, spelled as it first was."""
    first: dict[str, str] = {}
    return [first.setdefault(name_key(row.required(column)), row[column]) for row in sheet.rows]


def run_name(row: Row) -> str:
    """pandas writes 2.0 for 2 in a column that has an empty cell."""
    return re.sub(r"^(\d+)[.,]0+$", r"\1", row["run"])


def numbers(sheet: Sheet, column: str) -> list[Fraction | None]:
    """One for each row. Yes is 1, no is 0, and None stands where nothing was measured."""
    texts = [row[column].casefold().replace("\u2212", "-").replace("_", " ") for row in sheet.rows]
    if len(currencies := {unit for text in texts for unit in _CURRENCY.findall(text)}) > 1:
        units = " and ".join(sorted(currencies))
        raise sheet.rows[0].error(f"'{column}' mixes {units}. Convert it to one currency.")
    texts = [_SPACERS.sub("", _CURRENCY.sub("", text).strip()) for text in texts]
    written = [
        (row, text)
        for row, text in zip(sheet.rows, texts, strict=True)
        if text not in _ABSENT and text not in _ANSWERS
    ]
    decimal = _decimal_mark(written, column, sheet.delimiter)
    return [None if text in _ABSENT else _number(text, decimal) for text in texts]


def answers(sheet: Sheet, column: str) -> list[bool | None]:
    found = numbers(sheet, column)
    for row, value in zip(sheet.rows, found, strict=True):
        if value not in (None, 0, 1):
            raise row.error(
                f"'{column}' is {row[column]}, which is neither yes nor no. Give one row for each "
                "run, with 1 or 0."
            )
    return [None if value is None else bool(value) for value in found]


def _decimal_mark(written: list[tuple[Row, str]], column: str, delimiter: str) -> str:
    """`1,234` has two readings. The rest of the column decides, or else the delimiter's locale."""
    possible, doubtful = set(_NUMBERS), None
    for row, text in written:
        marks = {mark for mark, pattern in _NUMBERS.items() if pattern.fullmatch(text)}
        if not marks or len(text) > _LONGEST_NUMBER:
            raise row.error(
                f"'{column}' is '{row[column][:_LONGEST_NUMBER]}', which is not a number, yes or "
                "no. Correct it, or leave it empty if the run was not evaluated."
            )
        if not (possible := possible & marks):
            raise row.error(
                f"'{column}' is '{row[column]}', but a row above has the other decimal mark. "
                "Use either points or commas."
            )
        if len({_number(text, mark) for mark in marks}) > 1:
            doubtful = doubtful or row
    if len(possible) == 1:
        return possible.pop()
    usual = "," if delimiter == ";" else "."
    if doubtful and usual not in doubtful[column]:
        raise doubtful.error(
            f"'{column}' is '{doubtful[column]}', which may be a decimal or thousands. Write it "
            f"with no separator of thousands, and with '{usual}' before the decimals."
        )
    return usual


def _number(text: str, decimal: str) -> Fraction:
    if text in _ANSWERS:
        return _ANSWERS[text]
    plain = text.replace("," if decimal == "." else ".", "").replace(decimal, ".")
    return Fraction(plain.removesuffix("%")) / (100 if plain.endswith("%") else 1)
