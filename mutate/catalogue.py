"""Which files are mutated, and their mutants."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

from msgspec import Struct, structs
from tree_sitter import Node

from ..core.errors import UsageError
from ..core.files import matcher
from ..core.layout import is_test, layout_of
from ..core.project import Project
from ..core.source import Source, Unreadable
from ..core.syntax import language_of, parse, syntax_errors
from ..rules.operators.table import Table, table_for
from .mutant import Mutant
from .mutmut.adapter import mutmut_candidates
from .mutmut.settings import mutmut_sources
from .native import Candidate, enclosing_function, ignored_lines, native_candidates


class Catalogue(Struct, frozen=True):
    mutants: list[Mutant]
    unparsed: dict[str, str]


def files_to_mutate(project: Project) -> list[str]:
    """With a change, only the files that it touched."""
    settings = project.settings
    mutable = {path for path in project.files if table_for(language_of(path))}
    paths = settings.source
    if settings.operators == "mutmut":
        mutable = {path for path in mutable if language_of(path) == "python"}
        paths = paths or mutmut_sources(project)
    if paths:
        chosen = {file for path in paths for file in _files_at(project, path, mutable)}
    else:
        layout = layout_of(project)
        chosen = mutable.intersection(layout.library) or mutable.intersection(layout.demo)
        if project.change:
            chosen |= mutable.intersection(layout.demo)
    return sorted(path for path in chosen if not project.change or project.change.lines(path))


def list_mutants(project: Project, files: Sequence[str]) -> Catalogue:
    """The mutants of these files in source order: with a change, those on the lines it touched."""
    sources, unparsed = [], {}
    for path in files:
        try:
            sources.append(project.source(path))
        except Unreadable as error:
            unparsed[path] = str(error)
    foreign = (
        mutmut_candidates(project, sources) if project.settings.operators == "mutmut" else None
    )
    mutants: list[Mutant] = []
    for source in sources:
        root, table = parse(source), table_for(language_of(source.path))
        assert table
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
        found = _identified(source, root, table, candidates, ignored)
        if project.change:
            changed = project.change.lines(source.path)
            found = (m for m in found if source.line_at(m.edit.start) in changed)
        mutants += found
    return Catalogue(mutants, unparsed)


def _files_at(project: Project, path: str, mutable: set[str]) -> list[str]:
    """A path is relative to the project or, failing that, to the working directory."""
    if Path(path).is_absolute() or (Path(path).exists() and not (project.root / path).exists()):
        path = os.path.relpath(Path(path).resolve(), project.root)
    inside = matcher([path])
    found = [file for file in mutable if file == path or (inside(file) and not is_test(file))]
    if not found:
        raise UsageError(
            f"There is no source to mutate at '{path}'. Give --source a file or a folder of the "
            "project that git does not ignore."
        )
    return found


def _identified(
    source: Source, root: Node, table: Table, candidates: list[Candidate], ignored: set[int]
) -> Iterator[Mutant]:
    """An id names no position, so it stays the same while other code moves."""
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
    code = [path for path in project.files if table_for(language_of(path))]
    python = [path for path in code if language_of(path) == "python" and not is_test(path)]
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
