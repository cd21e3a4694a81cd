"""Splitting one package into its library and its programs, without settings.

The files are grouped into areas: each top-level folder, and each top-level file. An area is library
if the manifest offers it, and a program if an entry point lies in it. Imports decide the rest. An
index is the module through which a folder is imported: `__init__.py` or `index.js`.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from ..core.project import Project
from .api import offers_api, python_modules, script_api
from .commands import own_programs
from .entries import entries_of
from .imports import imports_of
from .packages import Package

_CONTAINERS = frozenset({"src", "source", "packages", "projects", "apps", "libs"})
"""Folders that only hold other parts."""
_INDEX_MODULE = re.compile(r"(src/(\w+/)?)?(__init__\.py|index\.[cm]?[jt]s)")
_INNER_LIBRARY = re.compile(r"(.*/lib)/.*|(.*)/index\.[cm]?[jt]s")
_VIEW = re.compile(r"\.([jt]sx|vue|svelte|astro|html?|component\.ts)$")


@dataclass(frozen=True)
class Roles:
    library: frozenset[str]
    programs: frozenset[str]
    api: frozenset[str]
    """The library's files that others are meant to import."""
    commands: frozenset[str]
    """The library's files that make up a program of its own."""
    is_declared: bool
    """Whether a manifest names the library."""


def roles_in(
    project: Project, package: Package, files: Collection[str], examples: Collection[str]
) -> Roles:
    """`examples` are the project's files that are known to be programs, and not among `files`."""
    areas = _Areas(project, package, files, examples)
    library = areas.library()
    if not library and package.kind == "node" and _expects_a_library(project):
        library = areas.inner_library()
    if package.kind == "node" and areas.offered:
        library -= entries_of(project).starts - areas.offered
    api = areas.api(library)
    return Roles(
        library=frozenset(library),
        programs=frozenset(files).difference(library),
        api=frozenset(api),
        commands=frozenset(own_programs(project, library, has_api=bool(api))),
        is_declared=bool(areas.offered),
    )


def _expects_a_library(project: Project) -> bool:
    return bool(project.settings.subsystems or project.settings.pack)


class _Areas:
    def __init__(
        self, project: Project, package: Package, files: Collection[str], examples: Collection[str]
    ) -> None:
        self._project, self._package, self._all = project, package, frozenset(files)
        self._imports, self._entries = imports_of(project), entries_of(project)
        self._is_python = package.kind == "python"
        self._has_examples = any(map(package.holds, examples))
        self._api_modules = set() if self._is_python else script_api(project, package, files)
        self._area = {path: self._area_of(path) for path in files}
        self._files: dict[str, set[str]] = defaultdict(set)
        for path, area in self._area.items():
            self._files[area].add(path)
        self._uses = {area: self._used_by(paths) - {area} for area, paths in self._files.items()}
        self._used = self._used_by(examples).union(*self._uses.values())
        self.offered = self._shipped() if self._is_python else self._reached_from_api()
        """The files that the manifest offers, directly or not."""

    def library(self) -> set[str]:
        declared = {self._area[path] for path in self.offered}
        started = {area for area in self._files if area not in declared and self._starts(area)}
        rest = self._files.keys() - declared - started
        if declared:
            programs = self._beside_a_library(declared, started, rest)
        else:
            programs = self._with_no_manifest(started, rest)
        return self._files_of(self._files.keys() - programs)

    def inner_library(self) -> set[str]:
        """Find a library in an application: folders with an index, or else areas with no view."""
        matches = filter(None, map(_INNER_LIBRARY.fullmatch, self._all))
        folders = {f"{found[1] or found[2]}/" for found in matches}
        parts = [{path for path in self._all if path.startswith(folder)} for folder in folders]
        indexed = [part for part in parts if self._is_self_contained(part)]
        plain = (part for part in self._files.values() if not any(map(_VIEW.search, part)))
        started = self._entries.starts
        logic = [part for part in plain if started.isdisjoint(self._imports.closure(part))]
        return set().union(*(indexed or logic))

    def api(self, library: set[str]) -> set[str]:
        if not self._is_python:
            return self._api_modules
        indexes = {path for path in library if path.endswith("__init__.py")}
        tops = (
            p
            for p in indexes
            if posixpath.dirname(posixpath.dirname(p)) + "/__init__.py" not in indexes
        )
        return indexes if any(offers_api(self._imports, path) for path in tops) else set()

    def _beside_a_library(self, declared: set[str], started: set[str], rest: set[str]) -> set[str]:
        """Return the program areas, where the manifest declares the library.

        A program includes the sibling areas that it imports. If the package has no program and no
        example, an area that imports the library and that nothing imports is taken for one.
        """
        programs = set(started)
        for area in started:
            programs |= {one for one in self._closure({area}) & rest if _are_siblings(one, area)}
        programs |= {area for area in rest if self._closure({area}) & started}
        loose_modules = [area for area in declared if area in self._all and not self._is_python]
        outside = {a for a in rest if not any(_are_siblings(a, module) for module in loose_modules)}
        if not programs and not self._has_examples:
            apart = (area for area in outside - self._used if not self._has_index(area))
            expected = _expects_a_library(self._project)
            programs = {area for area in apart if expected or self._uses[area] & declared}
        return programs | {area for area in outside & self._closure(programs) if area in self._all}

    def _with_no_manifest(self, started: set[str], rest: set[str]) -> set[str]:
        free = {area for area in rest if not self._closure({area}) & started}
        library = {area for area in free if self._has_index(area)}
        if not library and self._is_python:
            # A package with a command line of its own is still a package.
            packages = sorted(filter(self._has_index, started))
            library = set(sorted(packages, key=lambda area: len(self._files[area]))[-1:])
        if not started and (self._has_examples or not library):
            return set()
        if not started:  # What nothing imports is a program, unless it is the library's index.
            users = {area for area in rest - self._used if not self._is_index(area)}
            in_use = {area for area in users if self._uses[area] & library}
            return (users - library) or (in_use if in_use != library else set())
        if self._is_python:  # Any folder can be imported, or else any module.
            library = (library | free - self._all) or free
        elif not self._package.manifest or _expects_a_library(self._project):
            loose = started & self._all
            library |= {a for a in free - self._all if not any(_are_siblings(a, s) for s in loose)}
        return self._files.keys() - (self._closure(library) - (started - library))

    def _starts(self, area: str) -> bool:
        files, entries = self._files[area], self._entries
        if posixpath.basename(area) == "lib" or (self._has_index(area) and area in self._used):
            return area in self._used and not self._is_python and bool(files & entries.commands)
        if files & entries.starts or area in self._used:
            return bool(files & entries.starts)
        # A private package with no API cannot be imported, so a file that settings name is run.
        is_closed = self._package.package_json.private and not self._api_modules
        is_named = is_closed and any(mention.file in files for mention in entries.mentions)
        return bool(is_named or files & entries.runnable)

    def _has_index(self, area: str) -> bool:
        """Whether a folder is imported as a whole: a Python package, or one behind an index."""
        files = self._files[area]
        is_package = f"{area}/__main__.py" in files and len(files) > 1
        return (
            is_package
            or posixpath.basename(area) == "lib"
            or any(map(self._is_index, files - {area}))
        )

    def _is_index(self, path: str) -> bool:
        area = self._area.get(path)
        inside = posixpath.basename(path) if area == path else path.removeprefix(f"{area}/")
        is_run = path in self._entries.starts and not self._is_python
        return _INDEX_MODULE.fullmatch(inside) is not None and not is_run

    def _is_self_contained(self, part: set[str]) -> bool:
        reached = self._imports.closure(part) & self._all
        return reached == part and self._entries.starts.isdisjoint(part)

    def _shipped(self) -> set[str]:
        names = python_modules(self._package)
        named = {a for a in self._files if posixpath.basename(a).removesuffix(".py") in names}
        commands = {self._area[path] for path in self._entries.commands & self._all}
        built = {area for area in self._files if self._has_index(area)} if names else set()
        in_src = {area for area in built if posixpath.dirname(area) == self._package.path("src")}
        shipped = (named | in_src) or (built & commands)
        return self._files_of(self._closure(shipped - (commands & self._all)))

    def _reached_from_api(self) -> set[str]:
        return self._imports.closure(self._api_modules) & self._all

    def _area_of(self, path: str) -> str:
        home = "" if self._package.folder == "." else f"{self._package.folder}/"
        parts = path.removeprefix(home).split("/")
        depth = next((n for n, part in enumerate(parts, 1) if part not in _CONTAINERS), len(parts))
        return home + "/".join(parts[:depth])

    def _used_by(self, paths: Iterable[str]) -> set[str]:
        imported = (other for path in paths for other in self._imports.of(path))
        return {self._area[path] for path in imported if path in self._area}

    def _files_of(self, areas: Iterable[str]) -> set[str]:
        return {path for area in areas for path in self._files[area]}

    def _closure(self, areas: set[str]) -> set[str]:
        """Return these areas and all the areas that they import."""
        found = list(areas)
        for area in found:
            found += self._uses[area].difference(found)
        return set(found)


def _are_siblings(one: str, other: str) -> bool:
    return posixpath.dirname(one) == posixpath.dirname(other)
