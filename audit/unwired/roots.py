"""Finds where the search starts: the entry points, the public API and the files not judged."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Set
from functools import cached_property

from ...core.project import Project
from ...project.entries import CALLED_BY_NAME, entries_of
from ...project.imports import is_source
from ...project.layout import layout_of
from ...project.packages import Package, package_of
from .graph import References, Vertex, reached
from .loading import Loads
from .outlines import Definition, Outline, words

_MANUAL = re.compile(r"(^|/)(README[^/]*|docs?/.*)\.(md|rst)$")
_IMPORTED = re.compile(r"\b(?:from|import) ([\w.]++)(?= import\b| as |[`,;]|\s*?$)", re.MULTILINE)
_LEAST_REACHED = 0.5
"""If less of a package's files are reached, an entry point is taken to have been missed."""


class Roots:
    def __init__(
        self,
        project: Project,
        references: References,
        outlines: Mapping[str, Outline],
        loads: Mapping[str, Loads],
        judged: Set[str],
    ) -> None:
        """`outlines` and `loads` are without the tests."""
        self._project, self._references = project, references
        self._outlines, self._loads, self._judged = outlines, loads, judged
        self._layout, self._entries = layout_of(project), entries_of(project)
        self._imported = {path for one in loads.values() for path in one.imported}
        self._packages: dict[Package | None, list[str]] = defaultdict(list)
        for path in sorted(judged):
            self._packages[package_of(project, path)].append(path)

    def all(self, tested: Set[str]) -> list[Vertex]:
        """`tested` are the files that tests import. This adds the API's edges to the graph."""
        programs = list(self._programs(tested))
        roots = [*programs, *self._opened(list(self._api()))]
        found = reached(self._references.graph, roots)
        for paths in self._packages.values():
            missed = [path for path in paths if self._outlines[path].module not in found]
            is_mostly_missed = len(paths) - len(missed) < len(paths) * _LEAST_REACHED
            if is_mostly_missed and self._lacks_an_entry(missed):
                tops = [path for path in missed if path not in self._imported]
                roots += self._opened(list(self._references.exports(tops or missed)))
        return roots

    def _lacks_an_entry(self, missed: list[str]) -> bool:
        """A small package that has an entry point may well be mostly unwired."""
        return len(missed) > 3 or self._entries.starts.isdisjoint(self._judged)

    def _programs(self, tested: Set[str]) -> Iterator[Vertex]:
        entries, references = self._entries, self._references
        started = {*entries.starts, *entries.runnable}
        for path, outline in self._outlines.items():
            is_alone = path not in self._imported
            modules = outline.naming and outline.naming.modules
            is_script = is_alone and outline.runs and path not in tested
            if path not in self._judged:
                yield from (outline.module, *outline.definitions)
            elif not modules or path in started or is_script:
                yield outline.module
            called = (one for one in outline.definitions if one.name in CALLED_BY_NAME)
            for function in called if modules and (is_alone or path in started) else ():
                yield from function.lineage()
        # Running a file calls none of its exports.
        programs = entries.starts - entries.conventional
        for file, name in entries.mentions:
            if file in self._outlines and name:
                yield self._outlines[file].module
                for one in references.resolve(name, file):
                    yield from (one, *references.offered_by(one)) if type(one) is Definition else ()
            elif file in self._outlines and file not in programs:
                yield from references.exports([file])

    def _api(self) -> Iterator[Vertex]:
        layout, references = self._layout, self._references
        library, api = {*layout.library, *layout.apart}, set(layout.api)
        offered = api.intersection(self._outlines)
        programs = self._entries.starts | self._entries.runnable.intersection(layout.demo)
        for package, paths in self._packages.items():
            has_program = not programs.isdisjoint(paths)
            is_library = not layout.is_application or not has_program
            for path in paths:
                if self._is_importable(path, package, is_library=is_library and path in library):
                    yield from references.exports([path])
            if not layout.is_application and api.isdisjoint(paths):
                yield from references.exports(self._outermost(library.intersection(paths)))
            if not is_library and api.intersection(paths):
                yield from self._documented(paths)
                offered -= {path for path in api.intersection(paths) if self._is_internal(path)}
        yield from references.exports(offered)

    def _is_internal(self, index: str) -> bool:
        """An application re-exports for its own use, unless the manual imports the package."""
        naming = self._outlines[index].naming
        if not (naming and naming.modules and naming.modules.exports_everything):
            return False
        folders = posixpath.dirname(index).split("/")
        names = (".".join(folders[start:]) for start in range(len(folders)))
        prefixes = {name.rsplit(".", n)[0] for name in names for n in range(len(folders))}
        return prefixes.isdisjoint(_IMPORTED.findall(self._manual))

    @cached_property
    def _manual(self) -> str:
        manuals = map(self._project.read, filter(_MANUAL.search, self._project.files))
        return b"\n".join(filter(None, manuals)).decode(errors="replace")

    def _outermost(self, library: Set[str]) -> list[str]:
        """Where no API is known, the library's files that the others do not import are its API."""
        inner = {path for importer in library for path in self._loads[importer].imported}
        return [path for path in library - inner if is_source(path)]

    def _is_importable(self, path: str, package: Package | None, *, is_library: bool) -> bool:
        naming = self._outlines[path].naming
        if naming and naming.is_importable:
            folder = package.folder if package else "."
            return naming.is_importable(path, folder, self._project.read)
        is_private = re.search(r"/_(?!_init__)", path) is not None
        modules = naming and naming.modules
        return bool(modules and modules.exports_everything and is_library and not is_private)

    def _documented(self, paths: list[str]) -> Iterator[Vertex]:
        """In a package that is both a program and a library, the manual says what else is API."""
        named = set[str]().union(*words(self._manual))
        for outline in map(self._outlines.__getitem__, paths):
            modules = outline.naming and outline.naming.modules
            dotted = ".".join(posixpath.splitext(outline.module.file)[0].split("/")[-2:])
            if modules and modules.exports_everything and dotted in self._manual:
                for one in self._references.offered_by(outline.module):
                    yield from one.lineage() if one.word in named else ()

    def _opened(self, api: list[Vertex]) -> list[Vertex]:
        """The API may return any object that it makes, so those objects' methods are API too."""
        references, opened = self._references, set[Definition]()
        modules = [outline.module for outline in self._outlines.values()]
        while True:
            found = reached(references.graph, api).difference(modules, opened)
            classes = [one for one in found if type(one) is Definition and one.kind == "class"]
            if not classes:
                return api
            opened.update(classes)
            for one in classes:
                references.link(one, references.offered_by(one))
