"""A type check as part of the suite: an error inside a test fails that test."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ....core.source import Source, Unreadable
from ....languages.syntax import descendants, language_of, parse, text
from ...runner import Result, Run
from .arguments import names_of

_DIAGNOSTIC = re.compile(
    r"^(?P<file>\S.*?)(?:\((?P<line>\d+),\d+\):|:(?P<pretty>\d+):\d+ -) "
    r"(?P<message>error TS\d+: .*)",
    re.MULTILINE,
)


@dataclass(frozen=True)
class TypeDiagnostic:
    file: str
    line: int
    message: str


def diagnostics_in(output: str, folder: str) -> list[TypeDiagnostic]:
    """What the TypeScript compiler reported, when it ran in `folder`."""
    return [
        TypeDiagnostic(
            posixpath.normpath(posixpath.join(folder, found["file"].removeprefix("Error: "))),
            int(found["line"] or found["pretty"]),
            found["message"].strip(),
        )
        for found in _DIAGNOSTIC.finditer(output)
    ]


def with_diagnostics(run: Run, diagnostics: Sequence[TypeDiagnostic], root: Path) -> Run:
    """Add type errors to a run.

    A failed test keeps its own message, and other errors go to the file.
    """
    results, errors = dict(run.results), dict(run.errors)
    for diagnostic in diagnostics:
        around = _tests_around(diagnostic, run.results, root)
        for test in around:
            if run.results[test].outcome == "passed":
                message = f"{results[test].message}\n{diagnostic.message}".strip()
                results[test] = replace(results[test], outcome="failed", message=message)
        if not around:
            errors.setdefault(diagnostic.file, diagnostic.message)
    ending = "broken" if errors and run.ending == "finished" else run.ending
    return replace(run, ending=ending, results=results, errors=errors)


def _tests_around(
    diagnostic: TypeDiagnostic, results: Mapping[str, Result], root: Path
) -> list[str]:
    """The tests that hold an error: several for a table of cases. Without lines, the
    title decides.
    """
    own = {test: result for test, result in results.items() if result.file == diagnostic.file}
    for head, title in _calls_around(diagnostic, root) if own else ():
        if found := [
            test
            for test, result in own.items()
            if (result.line in head if result.line else names_of(test)[-1] == title)
        ]:
            return found
    return []


def _calls_around(diagnostic: TypeDiagnostic, root: Path) -> Iterator[tuple[range, str]]:
    """For each call, innermost first: its lines up to its arguments, and its first argument."""
    try:
        source = Source.decode(diagnostic.file, (root / diagnostic.file).read_bytes())
    except (OSError, Unreadable):
        return
    nodes = list(descendants(parse(source))) if language_of(source.path) else []
    for node in reversed(nodes):
        first, last = node.start_point.row + 1, node.end_point.row + 1
        arguments = node.child_by_field_name("arguments")
        if arguments and arguments.named_children and first <= diagnostic.line <= last:
            title = text(arguments.named_children[0])[1:-1]
            yield range(first, arguments.start_point.row + 2), title
