"""Splits source of any language into identifiers, without parsing it."""

import re

_ONLY_NAMES = re.sub(rb"[^\w$]", b" ", bytes(range(256)))


def identifiers(data: bytes) -> list[bytes]:
    """Every run of ASCII identifier characters. This is much faster than a regular expression."""
    return data.translate(_ONLY_NAMES).split()
