"""Reading a project's own manifests. One that is broken says nothing, and is no error."""

import re
from collections.abc import Iterator
from typing import Any

from ..core.disk import decoded
from ..core.documents import json_document, toml_document, yaml_document
from ..core.project import Project

# A string or comment that is never closed matches too, or each later one would search to the end.
_NOT_JSON = re.compile(r'("(?:\\.|[^"\\])*+"?)|//[^\r\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)
_LAST_COMMA = re.compile(r'("(?:\\.|[^"\\])*+"?)|,(?=\s*[\]}])')


def manifest(project: Project, path: str) -> dict[str, Any]:
    """A TOML or YAML file, or a JSON file that may have comments and trailing commas."""
    text = decoded(project.read(path) or b"", "replace")
    try:
        if path.endswith(".toml"):
            return toml_document(text.encode())
        if path.endswith((".yml", ".yaml")):
            found = yaml_document(text) if text else None
        else:
            found = json_document(_LAST_COMMA.sub(r"\1", _NOT_JSON.sub(r"\1", text)))
    except ValueError:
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
