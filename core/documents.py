"""Parsing untrusted TOML, JSON and YAML. Every malformed document raises ValueError."""

import json
import tomllib
from collections.abc import Iterator
from typing import Any

from .disk import decoded

TOO_DEEP = "it is nested too deeply"


def toml_document(raw: bytes) -> dict[str, Any]:
    try:
        return tomllib.loads(decoded(raw))
    except RecursionError:
        raise ValueError(TOO_DEEP) from None


def json_document(text: str | bytes, **options: Any) -> Any:
    try:
        return json.loads(text, **options)
    except RecursionError:
        raise ValueError(TOO_DEEP) from None


def yaml_document(text: str) -> Any:
    """Every scalar is a string, so `on`, `3.10` and a tag such as `!reference` stay as written."""
    import yaml  # It is slow to import, and few commands need it.

    try:
        return yaml.load(text, yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise ValueError(str(error)) from None
    except RecursionError:
        raise ValueError(TOO_DEEP) from None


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
