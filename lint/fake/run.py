"""Applying the rules on fake work to the product's source. `rules/fake_work.py` explains each."""

from collections.abc import Iterator

from ...core.model.lint import Finding, Lint
from ...core.project import Project
from ...core.source import Source, Unreadable
from ...languages.registry import find_language
from ...project.layout import layout_of
from ...rules.file_roles import ILLUSTRATION
from ..judge import finding_at
from ..tampering.delta import Delta
from .data import fake_data
from .routines import Index
from .stubs import stubs
from .swallowed import swallowed_errors

_FINDERS = {"fake-data": fake_data, "swallowed-error": swallowed_errors, "stub": stubs}


def fake_work(project: Project, delta: Delta | None) -> Lint:
    index = Index(project)
    found, unread = [], []
    for path in layout_of(project).product:
        if find_language(path) and not ILLUSTRATION.search(path):
            try:
                found += _judged(project.source(path), index)
            except (Unreadable, RecursionError) as error:
                unread.append(str(error))
    return Lint(fake_work=tuple(found), unread=tuple(unread))


def _judged(source: Source, index: Index) -> Iterator[Finding]:
    for routine in index.read(source).routines:
        flaws = ((rule, flaw) for rule, find in _FINDERS.items() for flaw in find(routine, index))
        if first := next(flaws, None):
            rule, flaw = first
            yield finding_at(source, source.line_at(flaw.site.start), rule, flaw.message)
