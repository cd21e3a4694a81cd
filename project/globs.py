"""The globs of JavaScript's tools, which have braces and groups that git's globs lack."""

import posixpath
import re
from collections.abc import Iterable, Iterator

_PART = re.compile(r"\*\*/|\*\*|[?@+*]?\([^()]*\)|\{[^{}]*\}|\[\w+\]|.")
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
_MOST_WILDCARDS = 8
"""Each wildcard multiplies the time that it can take to reject a path."""


def javascript_globs(folder: str, globs: Iterable[str]) -> Iterator[re.Pattern[str]]:
    """Yield a pattern of whole paths for each glob, relative to `folder`. Negations are skipped."""
    for glob in globs:
        if not glob.startswith("!") and glob.count("*") <= _MOST_WILDCARDS:
            path = posixpath.normpath(posixpath.join(folder, glob))
            yield re.compile(f"{_translated(path)}$")


def _translated(glob: str) -> str:
    return "".join(map(_translated_part, _PART.findall(glob)))


def _translated_part(part: str) -> str:
    if part in _WILDCARDS or len(part) == 1:
        return _WILDCARDS.get(part) or re.escape(part)
    if part[0] == "[":
        return part
    choices = re.split("[,|]", part.lstrip("?@+*")[1:-1])
    return f"(?:{'|'.join(map(_translated, choices))}){'?' * (part[0] in '?*')}"
