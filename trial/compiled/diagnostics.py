"""The errors that compilers and interpreters print when code does not build or import."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from ..colour import uncoloured
from .outcome import Diagnostic, first_errors

_COMPILERS = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        r"^(?:vet: )?(?P<file>[^\s:][^:\n]*\.go):(?P<line>\d+):(?:\d+:)? (?P<message>.+)$",
        r"^error(?:\[E\d+\])?: (?P<message>.+)\n +--> (?P<file>.+\.rs):(?P<line>\d+):",
        r"^\[ERROR\] (?P<file>.+?\.java):\[(?P<line>\d+)(?:,\d+)?\] (?P<message>.+)$",
        r"^(?P<file>\S.*\.java):(?P<line>\d+): error: (?P<message>.+)$",
        r"^e: (?:file://)?(?P<file>.+\.kts?):(?P<line>\d+):\d+:? (?P<message>.+)$",
        r"^(?P<file>\S+\.[cm]?tsx?)[(:](?P<line>\d+)[,:]\d+(?:\):| -) error "
        r"(?P<message>TS\d+: .+)$",
    )
]
_IMPORT_FAILURE = re.compile(
    r"^(?:E +)?((?:ImportError|ModuleNotFoundError|SyntaxError|IndentationError)\b.*"
    r"|Error(?: \[ERR_MODULE_NOT_FOUND\])?: Cannot find (?:module|package) .*)$",
    re.MULTILINE,
)
_GO_BUILD_FAILED = re.compile(r"\[(build|setup) failed\]")
_LOADING = "the code under test"


def diagnostics_in(output: str, root: Path, folder: str = ".") -> Iterator[Diagnostic]:
    """Read compiler errors from output. A path is relative to `folder`, or else to the root."""
    output = uncoloured(output).replace(f"{root}/", "")
    found = (match for compiler in _COMPILERS for match in compiler.finditer(output))
    for match in sorted(found, key=re.Match.start):
        nearby = os.path.normpath(os.path.join(folder, match["file"]))
        file = nearby if (root / nearby).exists() else os.path.normpath(match["file"])
        yield Diagnostic(file, int(match["line"]), match["message"])


def load_errors_in(output: str, root: Path, reported: bool) -> dict[str, str]:
    """The build or import errors of an unknown command.

    `reported` says that it wrote results. gotestsum does so even for a failed build.
    """
    if reported and not _GO_BUILD_FAILED.search(output):
        return {}
    errors = first_errors(diagnostics_in(output, root))
    failures = _IMPORT_FAILURE.findall(uncoloured(output))
    return errors or ({_LOADING: failures[-1]} if failures else {})
