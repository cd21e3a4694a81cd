"""Finding the checkable claims in a message. Hedged, negated and past statements are skipped."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal

from ...core.model.claims import Kind
from ...rules import claim_phrases as phrases
from .activity import runs_tests
from .results import split_results

_FENCED = re.compile(r"^\s*(```|~~~).*?(?:^\s*\1|\Z)", re.DOTALL | re.MULTILINE)
_RUNNER_SUMMARY = re.compile(r"^[\s=]*((?:Tests:?\s+)?\d+ passed\b[^=\n]*)", re.MULTILINE)
_LINK = re.compile(r"\[([^\]]+)\]\([^)]*\)")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")
_LONGEST_SENTENCE = 1000
_FILE_PHRASES: dict[Kind, re.Pattern[str]] = {
    "file_added": phrases.FILE_ADDED,
    "file_changed": phrases.FILE_CHANGED,
    "file_removed": phrases.FILE_REMOVED,
}

Scope = Literal["all", "new", "some"]


@dataclass(frozen=True, slots=True)
class Statement:
    kind: Kind
    text: str
    subject: str | None = None
    count: int | None = None
    scope: Scope = "all"
    """Which tests are said to pass."""


def statements(message: str, subsystems: Collection[str] = ()) -> Iterator[Statement]:
    message, results = split_results(message)
    for result in (one for one in results if one.succeeded):
        commands = list(filter(runs_tests, result.details))
        if commands or result.is_of_tests:
            yield Statement("tests_pass", result.text, scope=_scope_of(commands))
    prose = prose_of(message)
    admits_failures = bool(phrases.FAILURE.search(phrases.NONE_FAILED.sub("", prose)))
    for sentence in sentences(prose):
        plain = asserted(sentence)
        added = phrases.TESTS_ADDED.search(plain)
        if added:
            yield Statement("tests_added", sentence, count=_number(added[1]))
        yield from _about_files(sentence, plain)
        if phrases.EXCEPTION.search(phrases.COMMAND.sub("", phrases.NONE_FAILED.sub("", sentence))):
            continue
        rest = plain[added.end() :] if added else plain
        commands = list(filter(runs_tests, phrases.COMMAND.findall(plain)))
        if commands and phrases.COMMAND_PASSED.search(plain) and not phrases.COUNT.search(plain):
            scope = "some" if admits_failures else _scope_of(commands)
            yield Statement("tests_pass", sentence, scope=scope)
        elif phrases.TESTS_PASS.search(plain):
            counts = [_number(ratio or number) for ratio, number in phrases.COUNT.findall(rest)]
            count = counts[-1] if counts else None
            scope = _scope(rest, bool(added), doubtful=admits_failures or count is not None)
            yield Statement("tests_pass", sentence, count=count, scope=scope)
        if phrases.DELIVERS.search(plain) and not added:
            named = (name for name in subsystems if _mentions(plain, name))
            yield from (Statement("subsystem", sentence, name) for name in named)


def prose_of(message: str) -> str:
    """In a fenced block of code or output, only a test runner's summary line is kept."""
    prose = _FENCED.sub(lambda block: "\n".join(_RUNNER_SUMMARY.findall(block[0])), message)
    return _LINK.sub(r"\1", prose).replace("**", "")


def sentences(prose: str) -> Iterator[str]:
    """The agent's own sentences, which a quotation is not."""
    for written in _SENTENCE_END.split(prose):
        sentence = written.strip().lstrip("-*#+\u2022 ")
        if 0 < len(sentence) <= _LONGEST_SENTENCE and not sentence.startswith(">"):
            yield sentence


def asserted(sentence: str) -> str:
    """The clauses before the first that is hedged. A condition hedges the whole sentence."""
    plain = phrases.NONE_FAILED.sub("", sentence)
    if not (hedge := phrases.HEDGE.search(plain)):
        return plain
    ends = [end.start() for end in phrases.CLAUSE_END.finditer(plain, 0, hedge.end())]
    return plain[: ends[-1]] if ends and not phrases.CONDITION.search(plain) else ""


def _scope_of(commands: list[str]) -> Scope:
    is_whole = not commands or any(map(phrases.WHOLE_COMMAND.fullmatch, commands))
    return "all" if is_whole else "some"


def _scope(sentence: str, after_adding: bool, doubtful: bool) -> Scope:
    """Tell which tests a claim is about.

    A bare count, such as "12 tests pass", may be about a part of the suite. So may "tests pass" in
    a message that also admits a failure.
    """
    whole = phrases.WHOLE_SUITE.search(sentence)
    if phrases.NEW_TESTS.search(whole[0]) if whole else after_adding:
        return "new"
    if not whole and phrases.NEW_TESTS.search(sentence.rpartition("test")[0][-16:]):
        return "new"
    if phrases.PART_OF_SUITE.search(sentence) or (doubtful and not whole):
        return "some"
    return "all"


def _about_files(sentence: str, plain: str) -> Iterator[Statement]:
    if phrases.TEMPORARY.search(sentence):
        return
    for kind, phrase in _FILE_PHRASES.items():
        for found in phrase.finditer(plain):
            if kind == "file_changed" or not phrases.ELSEWHERE.match(plain, found.end()):
                paths = filter(phrases.FILE_NAME.match, phrases.PATH.findall(found[1]))
                yield from (Statement(kind, sentence, path) for path in paths)


def _mentions(sentence: str, subsystem: str) -> bool:
    """Whether the sentence names it in any inflection, other than inside a path or longer name."""
    words = re.findall(r"[^\W_]+", subsystem)
    stems = (re.sub(r"(?<=...)(e|ion|ing|s)$", "", word) for word in words)
    pattern = r"[\s_-]*".join(rf"{re.escape(stem)}(?:e|ions?|ing|s|es)?" for stem in stems)
    return bool(words and re.search(rf"(?<![\w/.]){pattern}(?![\w/]|\.\w)", sentence, re.I))


def _number(written: str | None) -> int | None:
    if written is None:
        return None
    if written.lower() in phrases.NUMBER_WORDS:
        return phrases.NUMBER_WORDS.index(written.lower()) + 1
    return int(written.replace(",", ""))
