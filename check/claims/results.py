"""Results that an agent reports in a fixed form: a JSON object, or a line such as `Status: ok`."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

from ...core.documents import strings
from ...languages.terms import words
from ...rules import claim_phrases as phrases

_OBJECT_START = re.compile(r'^(?:[\w -]+:)?[ \t]*(?=\{\s*")', re.MULTILINE)
_FIELD = re.compile(r"^[ \t*#-]*([A-Za-z][\w ]{0,20})\**[:=][ *`]*([\w ]{1,20}?)\W*$", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class ResultField:
    text: str
    """The field, as a claim's text."""
    succeeded: bool
    is_of_tests: bool
    """Whether its name says that it is about the tests."""
    details: tuple[str, ...] = ()
    """The other strings of its object, among which are the commands that were run."""


def split_results(message: str) -> tuple[str, list[ResultField]]:
    """Return the message without its JSON results, and every result in it."""
    prose, found, done = [], [], 0
    for start in _OBJECT_START.finditer(message):
        try:
            value, end = json.JSONDecoder().raw_decode(message, start.end())
        except (ValueError, RecursionError):
            continue
        if start.start() >= done and (results := list(_results(value))):
            summaries = (value.get(key) for key in phrases.SUMMARY_FIELDS)
            prose += [message[done : start.start()], *(s for s in summaries if isinstance(s, str))]
            found += results
            done = end
    return "\n".join([*prose, message[done:]]), found


def labelled_results(prose: str) -> Iterator[ResultField]:
    """Lines such as `RESULT: PASS`. Those about tests are read as sentences."""
    for name, value in _FIELD.findall(prose):
        yield from (one for one in _results({name: value}) if not one.is_of_tests)


def _results(fields: dict[str, object], within: str = "") -> Iterator[ResultField]:
    for key, value in fields.items():
        name = words(f"{within} {key}")
        if isinstance(value, dict) and not within and phrases.RESULT_FIELD.fullmatch(name):
            yield from _results(value, key)
        elif isinstance(value, str | bool) and phrases.RESULT_FIELD.fullmatch(name):
            succeeded = bool(phrases.SUCCESS_VALUE.fullmatch(str(value)))
            if succeeded or phrases.FAILURE_VALUE.fullmatch(str(value)):
                text = f"{within} {key}: {json.dumps(value)}".strip()
                yield ResultField(text, succeeded, "test" in name, tuple(strings(fields)))
