"""Reading the message of a failure, whichever runner gave it."""

import re

ASSERTION = re.compile(r"Assertion\w*|\bassert|\bexpect", re.IGNORECASE)
_ERROR_LINE = re.compile(r"^(?:E\s+)?([\w.]*(?:Error|Exception)\b.*)", re.MULTILINE)
_VARYING_DETAIL = re.compile(r"0x[0-9a-f]+|(?<![\w.])/[^\s'\":]+/|(?<=:)\d+")


def gist(message: str) -> str:
    """Return the last line that names an error, or else the first line."""
    named: list[str] = _ERROR_LINE.findall(message)
    return (named[-1] if named else message.strip().partition("\n")[0]).strip()


def same_cause(one: str, other: str) -> bool:
    """Compare two errors, ignoring addresses, temporary folders, ports and line numbers."""
    return _VARYING_DETAIL.sub("", gist(one)) == _VARYING_DETAIL.sub("", gist(other))


def is_assertion(message: str) -> bool:
    return bool(ASSERTION.search(gist(message)))
