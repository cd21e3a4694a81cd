"""Which files are mutated, and their mutants."""

import hashlib
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from importlib.util import find_spec

from msgspec import Struct, structs
from tree_sitter import Node

from ..core.errors import UsageError
from ..core.project import Project
from ..core.source import Source, Unreadable
from ..languages.dialect import dialect_of
from ..languages.editable import editable
from ..languages.operators import Table
from ..languages.registry import language_for
from ..languages.syntax import language_of, parse, syntax_errors
from ..project.testfiles import tests_of
from .mutant import Mutant
from .mutmut.adapter import mutmut_candidates
from .mutmut.settings import mutmut_can_mutate
from .native import Candidate, enclosing_function, ignored_lines, native_candidates


class Catalogue(Struct, frozen=True):
    mutants: list[Mutant]
    unparsed: dict[str, str]
    unmutated_lines: dict[str, tuple[int, ...]] = {}
    """By file, the changed lines of code that no mutant touches."""


def readable_sources(project: Project, files: Sequence[str]) -> tuple[list[Source], dict[str, str]]:
    """Return the files that can be mutated, and the reason for each that cannot."""
    sources, unreadable = [], {}
    for path in files:
        try:
            sources.append(editable(project.source(path)))
        except Unreadable as error:
            unreadable[path] = str(error)
    return sources, unreadable


def list_mutants(project: Project, files: Sequence[str], cached: bool = True) -> Catalogue:
    """The mutants of these files in source order: with a change, those on the lines it touched."""
    sources, unparsed = readable_sources(project, files)
    native = project.settings.operators == "native"
    foreign = None if native else mutmut_candidates(project, sources, cached)
    mutants: list[Mutant] = []
    unmutated_lines = {}
    for source in sources:
        root, table = parse(source), language_for(source.path).operators()
        if error_node := next(syntax_errors(root), None):
            unparsed[source.path] = (
                f"{source.path}:{source.line_at(error_node.start_byte)} does not parse, so it is "
                "not mutated in full. Correct it, or leave it out with 'exclude' in the settings."
            )
        if foreign is None:
            candidates, ignored = (
                native_candidates(source, root, table),
                ignored_lines(source, root),
            )
        else:
            candidates, ignored = foreign.get(source.path, []), set()
        ignored = ignored if project.suppressions else set()
        found = list(_identified(source, root, table, candidates, ignored))
        if project.change:
            changed = project.change.lines(source.path)
            found = [m for m in found if source.line_at(m.edit.start) in changed]
            if bare := _without_mutants(source, root, changed, found):
                unmutated_lines[source.path] = bare
        mutants += found
    return Catalogue(mutants, unparsed, unmutated_lines)


def _without_mutants(
    source: Source, root: Node, changed: Collection[int], mutants: Sequence[Mutant]
) -> tuple[int, ...]:
    """Comments, imports, types, brackets and the head of a definition do not count as code."""
    dialect, table = dialect_of(source.path), language_for(source.path).operators()
    lines, pending = set(), [root]
    while pending:
        if dialect.is_inert(node := pending.pop()) or dialect.is_type(node):
            continue
        if table.scope(node) and (body := node.child_by_field_name("body")):
            pending.append(body)
        elif node.named_child_count:
            pending += node.named_children
        elif node.text and node.text.strip(b"{}()[]; \t\r\n") and node.type != "pass_statement":
            lines.add(source.line_at(node.start_byte))
    for edit in (mutant.edit for mutant in mutants):
        lines.difference_update(range(source.line_at(edit.start), source.line_at(edit.end) + 1))
    return tuple(sorted(lines.intersection(changed)))


def _identified(
    source: Source, root: Node, table: Table, candidates: list[Candidate], ignored: set[int]
) -> Iterator[Mutant]:
    """Give each mutant an id that omits its position, so that it lasts when other code moves."""
    seen: Counter[tuple[str | None, ...]] = Counter()
    for candidate in sorted(candidates, key=lambda candidate: candidate.edit):
        edit, line = candidate.edit, source.line_at(candidate.edit.start)
        function = enclosing_function(root, table, edit.start, edit.end)
        what = (candidate.operator, source.slice(edit.start, edit.end), edit.replacement)
        name = (source.path, function, source.line(line).strip(), *what)
        seen[name] += 1
        digest = hashlib.sha256(ascii((name, seen[name])).encode()).hexdigest()
        yield Mutant(digest[:10], source.path, edit, candidate.operator, function, line in ignored)


def find_mutant(project: Project, prefix: str) -> Mutant:
    """Look in every source file and in both catalogues, whichever settings the run had."""
    code = [path for path in project.files if language_of(path)]
    is_test = tests_of(project).includes
    python = [path for path in code if mutmut_can_mutate(path) and not is_test(path)]
    searches = {"native": code, "mutmut": python} if find_spec("mutmut") else {"native": code}
    for operators, files in searches.items():
        settings = structs.replace(project.settings, operators=operators)
        listed = list_mutants(replace(project, settings=settings, change=None), files).mutants
        found = [mutant for mutant in listed if mutant.id.startswith(prefix)]
        if len(found) > 1:
            raise UsageError(f"{len(found)} mutants' ids start with '{prefix}'. Give more of it.")
        if found:
            return found[0]
    raise UsageError(
        f"No mutant has the id '{prefix}'. If its line has changed, run `deadload mutate` again."
    )
