"""Decides whether a change caused a verdict, or the verdict predates it."""

import re
from functools import cache

from ...core.change import Change
from ...project.imports import is_source
from ...project.testfiles import tests_of
from ..extract.facts import Kind
from ..link.program import Program
from ..match.subsystems import SubsystemResult
from ..state.words import SearchTerms, words
from .cells import copy_places, library_places

_NAME = re.compile(r"[A-Za-z_$][\w$]*")


def is_touched(
    program: Program, change: Change, removed: set[str], result: SubsystemResult
) -> bool:
    """Whether the change wrote a line of the evidence, or removed a use of the subsystem."""
    usage = result.usage
    places = [*library_places(program, usage), *copy_places(program, result.copies)]
    places += [program.place(site.step.file, site.at) for site in usage.sites]
    lines = cache(change.lines)
    if any(place.line in lines(place.file) for place in places):
        return True
    if not usage.owned:
        return any(SearchTerms.of(result.terms).match(words(name)) for name in removed)
    idle = [symbol for symbol in usage.owned.code if symbol not in program.live]
    callers = [site.step.owner for symbol in idle for site in program.sites_of[symbol]]
    functions = [symbol for symbol in (*idle, *callers) if symbol.kind is Kind.FUNCTION]
    return any(symbol.name in removed for symbol in (*functions, *usage.owned.named_symbols))


def removed_names(change: Change, program: Program) -> set[str]:
    """The identifiers that the change's hunks removed from source files other than tests."""
    removed: set[str] = set()
    for file in change.files:
        path = file.old_path or ""
        if not is_source(path) or tests_of(program.project).includes(path):
            continue
        old = (change.before(path) or b"").decode(errors="replace").splitlines()
        new = (
            ((file.path and program.project.read(file.path)) or b"")
            .decode(errors="replace")
            .splitlines()
        )
        for hunk in file.hunks:
            before = _names(old[hunk.old.start - 1 : hunk.old.stop - 1])
            removed |= before - _names(new[hunk.new.start - 1 : hunk.new.stop - 1])
    return removed


def _names(lines: list[str]) -> set[str]:
    code = (line for line in lines if not line.lstrip().startswith(("#", "//", "*", "/*")))
    return {name for line in code for name in _NAME.findall(line)}
