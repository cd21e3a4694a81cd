"""Applying the rules on fake work to the product's source. `rules/fake_work.py` explains each."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from msgspec.structs import replace

from ...core.model.lint import Finding, Lint
from ...core.project import Project
from ...core.source import Source, Unreadable
from ...languages.registry import find_language
from ...project.filenames import without_namespace
from ...project.layout import layout_of
from ...project.suppressions import suppressions_in
from ...rules.fake_work import FAKE_DATA, RULES, STUB, SWALLOWED_ERROR
from ...rules.file_roles import ILLUSTRATION
from ...rules.testcode.facts import Flaw
from ..catalogue import BAD_SUPPRESSION
from ..judge import finding_at
from ..suppressions import covers, problem_with
from ..tampering.delta import Delta
from .data import fake_data
from .routines import NameSearch, Routine
from .stubs import stubs
from .swallowed import swallowed_errors

_FINDERS = {STUB.name: stubs, FAKE_DATA.name: fake_data, SWALLOWED_ERROR.name: swallowed_errors}
"""A function is reported once, by the first rule that flags it."""


@dataclass(frozen=True, eq=False)
class _Flagged:
    routine: Routine
    rule: str
    flaw: Flaw

    @property
    def shapes(self) -> set[tuple[str, str]]:
        """The function, and the flaw within it. Moving or reformatting them changes neither."""
        return {("", self.routine.term.shape), (self.routine.name, self.flaw.site.shape)}


def fake_work(project: Project, delta: Delta | None, *, suppressions: bool = True) -> Lint:
    """With a change, only what the base did not have is reported. Without, all of it is a note."""
    index, paths = NameSearch(project), _product(project, delta)
    on = {
        name for name, rule in RULES.items() if rule.is_default or name in project.settings.enable
    }
    old = set(_shapes_at_the_base(delta, index)) if delta and paths else set()
    found: list[Finding] = []
    bad: list[Finding] = []
    suppressed: list[Finding] = []
    unread = []
    for path in paths:
        try:
            source = project.source(path)
            flagged = list(_flagged(source, index))
        except Unreadable as error:
            unread.append(str(error))
            continue
        reasons, problems = _allowed(source, flagged, delta) if suppressions else ({}, [])
        bad += problems
        for one in (one for one in flagged if one.rule in on and old.isdisjoint(one.shapes)):
            finding = finding_at(
                source, one.routine.line_of(one.flaw.site), one.rule, one.flaw.message
            )
            if one in reasons:
                suppressed.append(replace(finding, evidence=reasons[one]))
            else:
                level = RULES[one.rule].level if delta else "note"
                found.append(replace(finding, level=level))
    return Lint(
        findings=tuple(bad),
        fake_work=tuple(found),
        suppressed=tuple(suppressed),
        unread=tuple(unread),
    )


def _product(project: Project, delta: Delta | None) -> list[str]:
    """The files to judge. An example or a script is entitled to sample data."""
    paths = set(filter(find_language, delta.paths if delta else project.files))
    if not paths:
        return []
    layout = layout_of(project)
    shown = {path for path in layout.demo if ILLUSTRATION.search(without_namespace(path))}
    return sorted(paths.intersection(layout.product) - shown)


def _flagged(source: Source, index: NameSearch) -> Iterator[_Flagged]:
    try:
        for routine in index.read(source).routines:
            for rule, find in _FINDERS.items():
                if flaw := next(find(routine, index), None):
                    yield _Flagged(routine, rule, flaw)
                    break
    except RecursionError:
        raise Unreadable(f"{source.path} is nested too deeply to read. Exclude it.") from None


def _shapes_at_the_base(delta: Delta, index: NameSearch) -> Iterator[tuple[str, str]]:
    for file in delta.code:
        with suppress(Unreadable):
            yield from (shape for one in _flagged(file.before, index) for shape in one.shapes)
            yield from (("", one.term.shape) for one in index.read(file.before).routines)


def _allowed(
    source: Source, flagged: list[_Flagged], delta: Delta | None
) -> tuple[dict[_Flagged, str], list[Finding]]:
    """The reason for each flaw that a comment allows, and a finding for each bad comment.

    A change cannot suppress its own flaws, and is not blamed for the comments of others.
    """
    added = delta.added_suppressions(source.path) if delta else []
    reasons: dict[_Flagged, str] = {}
    bad = []
    for comment in (one for one in suppressions_in(source) if one not in added):
        for rule in filter(RULES.__contains__, comment.rules):
            hits = [f for f in flagged if f.rule == rule and covers(f.routine, comment.line)]
            if not (problem := problem_with(rule, comment.reason, used=bool(hits))):
                reasons |= dict.fromkeys(hits, comment.reason)
            elif not delta:
                bad.append(finding_at(source, comment.line, BAD_SUPPRESSION, problem))
    return reasons, bad
