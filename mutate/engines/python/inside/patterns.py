"""Compiling the baseline's regular expressions ahead of a fork, which finds them in `re`'s cache.

One pattern can take longer to compile than a whole project takes to import.
"""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterable
from contextlib import suppress


def cached_patterns() -> list[tuple[str, int]]:
    keys = list(getattr(re, "_cache", ()))
    return [(text, int(flags)) for kind, text, flags in keys if kind is str]


def compile_patterns(patterns: Iterable[tuple[str, int]]) -> None:
    """A pattern that warns is left out, so that it still warns when the project compiles it."""
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        for text, flags in patterns:
            with suppress(Warning):
                re.compile(text, flags)
