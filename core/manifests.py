"""Reading a project's own manifests. One that is broken says nothing, and is no error."""

import json
import re
import tomllib
from collections.abc import Iterator
from typing import Any

from .project import Project

_NOT_JSON = re.compile(r'("(?:\\.|[^"\\])*")|//[^\n]*|/\*.*?\*/', re.DOTALL)
_LAST_COMMA = re.compile(r'("(?:\\.|[^"\\])*")|,(?=\s*[\]}])')


def manifest(project: Project, path: str) -> dict[str, Any]:
    """A TOML file, or a JSON file that may have comments and trailing commas."""
    text = (project.read(path) or b"").decode("utf-8-sig", "replace")
    try:
        if path.endswith(".toml"):
            return tomllib.loads(text)
        found = json.loads(_LAST_COMMA.sub(r"\1", _NOT_JSON.sub(r"\1", text)))
    except (ValueError, RecursionError):
        return {}
    return found if isinstance(found, dict) else {}


def table(document: object, *keys: str) -> dict[str, Any]:
    """The table under these keys, or an empty one where anything else is there."""
    for key in keys:
        document = document.get(key) if isinstance(document, dict) else None
    return document if isinstance(document, dict) else {}


def strings(value: object) -> Iterator[str]:
    """Every string in a value, at any depth."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from strings(part)


def files_named(project: Project, *names: str) -> list[str]:
    return [path for path in project.files if path.rpartition("/")[2] in names]
