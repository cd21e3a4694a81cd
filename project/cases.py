"""Finding the tests of a file, in any language."""

import importlib
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Protocol, cast

from ..core.source import Source, Unreadable
from ..languages.syntax import language_of
from ..languages.terms import Term
from ..languages.testcases import Case


class Reader(Protocol):
    """A module of `languages`."""

    DEFINITION: re.Pattern[bytes]
    """Finds at least every name that a file defines, without parsing it."""

    def lower(self, source: Source) -> Term: ...

    def cases(self, source: Source, root: Term) -> Iterator[Case]: ...


def reader_for(path: str) -> Reader | None:
    language = language_of(path)
    if not language:
        return None
    name = "javascript" if language == "typescript" else language
    return cast(Reader, importlib.import_module(f"..languages.{name}.terms", __package__))


@lru_cache(maxsize=4096)
def terms_of(source: Source) -> Term:
    """A whole file. Raises Unreadable where it is in no known language, or nested too deeply."""
    reader = reader_for(source.path)
    if not reader:
        raise Unreadable(f"{source.path} is in no language that deadload reads.")
    try:
        return reader.lower(source)
    except RecursionError:
        raise Unreadable(f"{source.path} is nested too deeply to read. Exclude it.") from None


def cases_in(source: Source, *, proofs: bool = False) -> list[Case]:
    """The tests of a file, whatever its path, in source order. Two may have the same name."""
    reader = reader_for(source.path)
    found = reader.cases(source, terms_of(source)) if reader else ()
    return [case for case in found if case.runs or proofs]
