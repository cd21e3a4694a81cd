"""Fills in the audit's lists of unwired code: by reading, and then from a recorded run."""

from collections import Counter
from collections.abc import Iterable, Iterator, Set

from msgspec.structs import replace

from ...core.model.audit import Audit, Place, Unwired
from ...core.project import Project
from ...core.source import Source
from ...languages.syntax import language_of
from ...project.functions import functions
from ...project.imports import imports_of
from ...project.suppressions import Suppression, suppressions_in
from ...rules.unwired import RULE
from ...trial.coverage.answers import Coverage
from .clusters import unwired_code
from .graph import Vertex, reached
from .outlines import Definition
from .wiring import Wiring, wiring_of


def with_unwired(project: Project, audit: Audit) -> Audit:
    """In a language that the rest of the audit cannot read, this is all that the section holds."""
    if audit.state != "evaluated":
        is_asked_more = audit.applies or project.settings.subsystems or project.settings.pack
        if is_asked_more or not wiring_of(project).judged:
            return audit
        audit = Audit()
    wiring, items = wiring_of(project), unwired_code(project)
    files = {part.file for item in items for part in item.parts} if project.suppressions else set()
    allowed = [one for file in files for one in _allowed(project, wiring, file)]
    used = reached(wiring.graph, [*wiring.wired, *allowed]) if allowed else wiring.wired
    standing, suppressed = _split(items, wiring, used)
    # A change is not blamed for the comments of others, and its own have no effect.
    bad = () if project.change or not project.suppressions else _bad_suppressions(project, wiring)
    return replace(audit, unwired=standing, suppressed=suppressed, bad_suppressions=tuple(bad))


def with_calls(project: Project, audit: Audit, coverage: Coverage) -> Audit:
    """Withdraw the code that wired code was seen to call, and name the tests that run the rest.

    A test is not wired, so its own calls withdraw nothing.
    """
    wiring = wiring_of(project)
    graph, run = wiring.graph.copy(), set[tuple[str, int]]()
    for source, target in coverage.calls():
        caller, callee = wiring.at(*source), wiring.at(*target)
        run.add(target)
        if caller and callee and callee.file not in wiring.tests and not callee.is_test:
            graph.add_edges_from((caller, one) for one in callee.lineage())
    standing, withdrawn = _split(audit.unwired or (), wiring, reached(graph, wiring.wired))

    def with_tests(item: Unwired) -> Unwired:
        tests = {
            test
            for path, line in run
            if any(part.holds(path, line) for part in item.parts)
            for function in functions(project.source(path))
            if function.line == line
            for test in coverage.tests_running(path, function) or ()
        }
        return replace(item, run_by=tuple(sorted(tests)))

    return replace(audit, unwired=tuple(map(with_tests, standing)), withdrawn=withdrawn)


def _split(
    items: Iterable[Unwired], wiring: Wiring, used: Set[Vertex]
) -> tuple[tuple[Unwired, ...], tuple[Unwired, ...]]:
    """The items with only their parts that are not among `used`, and with only those that are."""
    standing, dropped = [], []
    for item in items:
        if gone := tuple(part for part in item.parts if wiring.of(part) in used):
            dropped.append(replace(item, parts=gone))
        if rest := tuple(part for part in item.parts if part not in gone):
            standing.append(replace(item, parts=rest))
    return tuple(standing), tuple(dropped)


def _allowed(project: Project, wiring: Wiring, path: str) -> Iterator[Definition]:
    text = imports_of(project).text(path)
    for one in _honoured(project, path, text):
        yield from _covered(wiring, path, text, one.line)


def _covered(wiring: Wiring, path: str, text: str, line: int) -> Iterator[Definition]:
    """A comment covers the definition that it is in or just above, and otherwise the whole file."""
    rows = text.split("\n")
    while line < len(rows) and rows[line - 1].lstrip().startswith(("#", "//", "/*", "*")):
        line += 1
    if target := wiring.at(path, line):
        yield from target.lineage()
        yield from (one for one in wiring.outlines[path].definitions if target in one.lineage())


def _bad_suppressions(project: Project, wiring: Wiring) -> Iterator[Place]:
    for path in sorted(wiring.judged):
        text = imports_of(project).text(path)
        for one in _comments(path, text.encode()):
            if not one.reason:
                note = "The suppression of unwired gives no reason, so it has no effect."
            elif wiring.wired >= set(_covered(wiring, path, text, one.line)):
                note = "The suppression is stale: the code that it covers counts as wired."
            else:
                continue
            yield Place(file=path, line=one.line, note=note)


def _comments(path: str, content: bytes) -> list[Suppression]:
    every = suppressions_in(Source(path, content)) if language_of(path) else ()
    return [one for one in every if RULE in one.rules]


def _honoured(project: Project, path: str, text: str) -> Iterator[Suppression]:
    """The suppressions of this rule that give a reason, and that the change did not add."""

    def found(content: bytes) -> list[Suppression]:
        return [one for one in _comments(path, content) if one.reason]

    now = found(text.encode())
    old = Counter(one.text for one in now)
    for file in project.change.files if project.change else ():
        if project.change and file.path == path:
            before = project.change.before(file.old_path) if file.old_path else None
            old = Counter(one.text for one in found(before or b""))
    added = project.change.lines(path) if project.change else frozenset()
    for one in sorted(now, key=lambda one: one.line in added):
        old[one.text] -= 1
        if old[one.text] >= 0:
            yield one
