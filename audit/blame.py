"""Whether a change is to blame for a cell."""

import re

from ..core.change import Change
from ..core.facts import Kind
from ..core.syntax import language_of
from ..project.layout import is_test
from .cells import Finding, copy_places, library_places
from .discounts import named_parts
from .program import Program
from .words import Terms, words

_NAME = re.compile(r"[A-Za-z_$][\w$]*")


def is_touched(program: Program, change: Change, finding: Finding) -> bool:
    """It wrote a line of the evidence, or took away a use of the subsystem or its state."""
    usage = finding.usage
    places = [*library_places(program, usage), *copy_places(program, finding.copies)]
    places += [program.place(site.step.file, site.at) for site in usage.sites]
    if any(place.line in change.lines(place.file) for place in places):
        return True
    removed = _removed_names(change, program)
    if not usage.holding:
        return any(Terms.of(finding.terms).match(words(name)) for name in removed)
    idle = [symbol for symbol in usage.holding.code if symbol not in program.live]
    callers = [site.step.owner for symbol in idle for site in program.sites_of[symbol]]
    functions = [symbol for symbol in (*idle, *callers) if symbol.kind is Kind.FUNCTION]
    return any(symbol.name in removed for symbol in (*functions, *named_parts(usage.holding)))


def _removed_names(change: Change, program: Program) -> set[str]:
    """The names that a hunk had, and no longer has, outside the tests and the documents."""
    removed: set[str] = set()
    for file in change.files:
        path = file.old_path or ""
        if is_test(path) or not (language_of(path) or path.endswith(".html")):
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
