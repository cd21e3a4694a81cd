"""The functions of a suite's source, numbered, and the files with which a run records them."""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from tree_sitter import Node

from ...core.project import Project
from ...core.source import Edit, Source, Unreadable
from ...languages.editable import editable
from ...languages.probes import Probed, Site, no_edits
from ...languages.registry import grammar_for, language_for
from ...languages.syntax import captures, language_of, parse, text
from ...project.inputs import digest
from ...project.packages import Package, judged_packages, package_of
from ...project.testfiles import is_outside_the_suite, tests_of
from ..workspace import Workspace

_LOOKUP = "|".join(
    [
        r"(?:!|\b(?:not|in|return|typeof)\s+)PLACE(?![.(])",
        r"PLACE(?:\[[^]]*\])?\s*(?:is |[=!]==? ?(?:null|nil|undefined)|or |\|\||\?\?)",
        r"PLACE\.(?:get|has|containsKey)\(",
        r"= PLACE\[",
        r"\b(?:has|get)attr\(",
    ]
)
"""How the five languages ask whether a place, or a table, already has a value."""
_MOST_STATEMENTS = 100
"""Each test's record lists those that it skipped, and a larger change reaches most tests anyway."""


@dataclass(frozen=True, eq=False)
class ProbedFile:
    source: Source
    sites: dict[int, Site]
    """By number, outer functions before inner ones."""

    def around(self, start: int, end: int) -> int | None:
        """The innermost function whose body holds these offsets."""
        inside = (n for n, s in reversed(self.sites.items()) if s.start <= start and end <= s.end)
        return next(inside, None)

    def at_line(self, line: int) -> int | None:
        """The innermost function whose body has some of a line."""
        spans = reversed(self._lines.items())
        return next((number for number, lines in spans if line in lines), None)

    @cached_property
    def storing(self) -> frozenset[int]:
        """The functions that may leave something for a later test to find."""
        return frozenset(n for name in ("memo", "store") for n, _ in self._captured(name))

    @cached_property
    def memoising(self) -> frozenset[int]:
        """The functions that may return what an earlier call stored: they look, and then write."""
        found = {number for number, _ in self._captured("memo")}
        for number, place in self._captured("store"):
            end = (place.parent or place).end_byte
            if _is_looked_up(place, self.source.slice(self.sites[number].start, end)):
                found.add(number)
        return frozenset(found)

    def _captured(self, name: str) -> Iterator[tuple[int, Node]]:
        """What a constructor writes to is new, and so is left out."""
        for node in self._stores.get(name, ()):
            number = self.around(node.start_byte, node.end_byte)
            if number is not None and not self.sites[number].is_constructor:
                yield number, node

    @cached_property
    def _stores(self) -> dict[str, list[Node]]:
        query = language_for(self.source.path).probing().stores
        return captures(grammar_for(self.source.path).name, query, parse(self.source))

    @cached_property
    def _lines(self) -> dict[int, range]:
        line_at = self.source.line_at
        return {n: range(line_at(s.start), line_at(s.end - 1) + 1) for n, s in self.sites.items()}


class ChangedStatement(NamedTuple):
    """A statement that the change touches. It has a probe of its own."""

    key: str
    """It is the same in any run in which the function has the same body."""
    function: int
    site: Site


class Probes:
    """The source of the judged packages, in the languages that one runner tests."""

    def __init__(self, project: Project, languages: Collection[str], read: bool = True) -> None:
        """Without `read` it is empty, as for a suite that is not recorded."""
        self.project, self.languages = project, languages
        self.files: dict[str, ProbedFile] = {}
        self.tests: set[str] = set()
        """The files of tests and of their helpers, which get no probes."""
        self.owners: list[ProbedFile] = []
        """The file of each function, by its number."""
        judged = {None, *judged_packages(project)}
        for path in (path for path in project.files if read and language_of(path) in languages):
            if tests_of(project).includes(path):
                self.tests.add(path)
            elif package_of(project, path) in judged and self._is_editable(path):
                with suppress(Unreadable):
                    self._add(editable(project.source(path)))

    def site(self, number: int) -> Site:
        return self.owners[number].sites[number]

    @cached_property
    def statements(self) -> dict[int, ChangedStatement]:
        """Their numbers follow those of the functions."""
        found = [each for file in self.files.values() for each in self._changed_in(file)]
        return dict(enumerate(found, len(self.owners))) if len(found) <= _MOST_STATEMENTS else {}

    def install(self, workspace: Workspace, trace: Path) -> dict[str, bytes]:
        """Fill the folder of the trace, and return the files that the workspace needs."""
        files: dict[str, bytes] = {}
        homes = set()
        for path in (*self.files, *self.tests):
            package = package_of(self.project, path) or Package(".", "")
            with suppress(Unreadable):
                if source := self._probed(self.project.source(path), package, trace):
                    files[path] = source.encode()
                    homes.add((language_for(path), package.folder))
        for language, folder in homes:
            for name, runtime in language.probing().runtime.items():
                code = runtime.read_text("utf-8").replace("@TRACE@", _escaped(trace))
                data = code.replace("@ROOT@", _escaped(workspace.root)).encode()
                target = Path(name.format(trace=trace, package=folder))
                if target.is_absolute():
                    target.write_bytes(data)
                else:
                    files[target.as_posix()] = data
        return files

    def _changed_in(self, file: ProbedFile) -> Iterator[ChangedStatement]:
        source, change = file.source, self.project.change
        find = language_for(source.path).probing().statements
        lines = change.lines(source.path) if change else None
        for site in find(source, parse(source), lines) if find and lines else ():
            number = file.around(site.start, site.end)
            if number is not None and (function := file.sites[number]).probe != site.probe:
                place = source.path, number - min(file.sites), site.start - function.start
                key = digest(place, source.data[function.start : function.end])
                yield ChangedStatement(key, number, site)

    def _is_editable(self, path: str) -> bool:
        """A test may compare its data with what it expects, and a link has another file's code."""
        file = self.project.root / path
        return not is_outside_the_suite(path) and file.resolve() == file

    def _add(self, source: Source) -> None:
        root = parse(source)
        if not root.has_error:
            sites = language_for(source.path).probing().sites(source, root)
            ordered = sorted(sites, key=lambda site: (site.start, -site.end))
            file = ProbedFile(source, dict(enumerate(ordered, len(self.owners))))
            self.files[source.path] = file
            self.owners += [file] * len(ordered)

    def _probed(self, source: Source, package: Package, trace: Path) -> Source | None:
        probing, file = language_for(source.path).probing(), self.files.get(source.path)
        sites = file.sites if file else {}
        first = min(sites, default=0)
        probed = Probed(numbers=range(first, first + len(sites)), trace=trace, package=package.name)
        inner = {n: each.site for n, each in self.statements.items() if each.function in sites}
        edits = [edit for n, site in (sites | inner).items() for edit in _numbered(site, n)]
        declare = probing.support if sites else None if file else probing.markers
        if declare and declare is not no_edits:
            edits += declare(source, parse(source), probed)
        return source.edited(edits) if edits else None


def _numbered(site: Site, number: int) -> Iterable[Edit]:
    return (Edit(e.start, e.end, e.replacement.replace("NUMBER", str(number))) for e in site.probe)


def _escaped(path: Path) -> str:
    """For use between double quotes, in any of the languages."""
    return json.dumps(str(path), ensure_ascii=False)[1:-1]


def _is_looked_up(place: Node, code: str) -> bool:
    """Whether code that ends by writing to a place has first asked if a value is there."""
    holder = re.escape(text(place).partition("[")[0])
    return re.search(_LOOKUP.replace("PLACE", rf"(?<!\w){holder}(?!\w)"), code) is not None
