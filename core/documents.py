"""TOML and JSON that others wrote. Whatever is wrong with one, the error is a ValueError."""

import json
import tomllib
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
