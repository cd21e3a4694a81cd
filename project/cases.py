"""Reading a source file into terms and finding its tests, in any language."""

from contextlib import suppress
from functools import lru_cache

from ..core.source import Source, Unreadable
from ..languages.registry import find_language, language_for
from ..languages.terms import Term
from ..languages.testcases import Case


@lru_cache(maxsize=4096)
def terms_of(source: Source) -> Term:
    """Return a file as one term. Raises Unreadable for an unknown language or too deep nesting."""
    try:
        return language_for(source.path).terms().lower(source)
    except RecursionError:
        raise Unreadable(f"{source.path} is nested too deeply to read. Exclude it.") from None


def cases_in(source: Source, *, proofs: bool = False) -> list[Case]:
    """Return a file's tests in source order, whatever its path. Two may have the same name."""
    language = find_language(source.path)
    found = language.terms().cases(source, terms_of(source)) if language else ()
    return [case for case in found if case.runs or proofs]


def readable_cases(source: Source | None) -> list[Case]:
    """Like `cases_in`, but a file that is absent or cannot be read has no tests."""
    with suppress(Unreadable):
        return cases_in(source) if source else []
    return []
