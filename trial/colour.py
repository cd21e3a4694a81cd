"""A project may force its tools to colour their output."""

import re

_ESCAPE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


def uncoloured(output: str) -> str:
    return _ESCAPE.sub("", output)
