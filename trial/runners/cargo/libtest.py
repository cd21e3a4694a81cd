"""Reading what Rust's test harness prints when it runs one test at a time."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ...runner import Outcome

FAILED = re.compile(rb"^test .* \.\.\. FAILED$", re.MULTILINE)
_STARTED = re.compile(r"^running \d+ tests?$", re.MULTILINE)
_SUMMARY = re.compile(r"^test result: (ok|FAILED)\. ", re.MULTILINE)
_TEST = re.compile(
    r"^test (.+?)(?: - (?:should panic|compile fail|compile))? \.\.\. ", re.MULTILINE
)
_VERDICT = re.compile(r"\A(ignored)|(FAILED)$|(ok)$", re.MULTILINE)
_FAILURES = re.compile(r"^failures:\n((?:    .+\n)+)\ntest result", re.MULTILINE)
_DETAILS = re.compile(
    r"^---- ([^\n]+) stdout ----\n(.*?)(?=^---- |^failures:$)", re.MULTILINE | re.DOTALL
)
_CAUSE = re.compile(r"panicked at [^\n]*\n(.*?)(?:\nnote: |\Z)|^(error[^\n]*)", re.M | re.DOTALL)


@dataclass(frozen=True, slots=True)
class Line:
    name: str
    outcome: Outcome
    message: str


def is_whole(output: str) -> bool:
    return len(_STARTED.findall(output)) <= len(_SUMMARY.findall(output))


def has_harness(output: str) -> bool:
    return bool(_STARTED.search(output))


def lines_of(output: str) -> Iterator[Line]:
    """Parse each test's result.

    A child process may garble the lines, so the final summary decides.
    """
    for part in _STARTED.split(output)[1:]:
        listed = _FAILURES.search(part)
        failures = {name.strip() for name in listed[1].splitlines()} if listed else set()
        details = dict(_DETAILS.findall(part))
        _, *pieces = _TEST.split(part.partition("\nfailures:\n")[0])
        for name, rest in zip(pieces[::2], pieces[1::2], strict=True):
            verdict = _VERDICT.search(rest)
            if verdict and verdict[1]:
                yield Line(name, "skipped", rest.splitlines()[0])
            elif name in failures or (verdict and verdict[2] and not _SUMMARY.search(part)):
                yield Line(name, "failed", _cause(details.get(name, "")))
            else:
                yield Line(name, "passed" if verdict else "missing", "")


def _cause(details: str) -> str:
    found = _CAUSE.search(details)
    return " ".join(((found[1] or found[2] or "") if found else details).split())
