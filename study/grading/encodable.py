"""A delivery chooses its file names and messages, and not all of those can be written as JSON."""

import json
from typing import TypeVar

import msgspec

_Struct = TypeVar("_Struct", bound=msgspec.Struct)


def encodable(struct: _Struct) -> _Struct:
    """With `?` for each byte that was not UTF-8, and each half of a surrogate pair."""
    text = json.dumps(msgspec.to_builtins(struct), ensure_ascii=False)
    return msgspec.json.decode(text.encode(errors="replace"), type=type(struct))
