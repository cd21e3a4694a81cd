"""The packages of a project: their scripts, their links to each other, and their build output."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from typing import Any

from ...core.documents import json_document
from ...core.files import matcher
from ...core.project import Project

_DEPENDENCIES = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
_ENTRIES = ("main", "module", "browser", "exports", "bin")
_ALWAYS_OUTPUT = frozenset({"dist", "storybook-static"})
_OUTPUT_IF_IGNORED = frozenset({"build", "out", "lib", "esm", "cjs"})
_OUT_DIR = re.compile(rb'"outDir"\s*:\s*"([\w./-]+)"')


@dataclass(frozen=True)
class Package:
    folder: str
    """From the project's root, which is `.`."""
    manifest: dict[str, Any]

    @property
    def name(self) -> str:
        return str(self.manifest.get("name", ""))

    @property
    def scripts(self) -> dict[str, str]:
        return self._table("scripts")

    @property
    def dependencies(self) -> dict[str, str]:
        return {name: spec for key in _DEPENDENCIES for name, spec in self._table(key).items()}

    def script(self, name: str, arguments: str = "") -> str:
        """The shell line that `npm run` would run, with its `pre` step."""
        steps = (self.scripts.get(f"pre{name}"), f"{self.scripts[name]} {arguments}")
        return " && ".join(filter(None, steps))

    def path(self, relative: str) -> str:
        return posixpath.normpath(posixpath.join(self.folder, relative))

    def _table(self, key: str) -> dict[str, str]:
        table = self.manifest.get(key)
        return (
            {name: str(value) for name, value in table.items()} if isinstance(table, dict) else {}
        )


def packages_of(project: Project) -> dict[str, Package]:
    """By folder, outermost first."""
    found = {}
    manifests = (path for path in project.files if posixpath.basename(path) == "package.json")
    for path in sorted(manifests, key=lambda path: path.count("/")):
        with suppress(ValueError):
            if isinstance(manifest := json_document(project.read(path) or b""), dict):
                folder = posixpath.dirname(path) or "."
                found[folder] = Package(folder, manifest)
    return found


def linked_packages(packages: dict[str, Package]) -> dict[str, str]:
    """The folder of each package that the project imports by name and holds itself."""
    by_name = {package.name: package.folder for package in packages.values() if package.name}
    links: dict[str, str] = {}
    for package in packages.values():
        globs = _strings(package.manifest.get("workspaces"))
        member = matcher(package.path(f"{glob}/package.json") for glob in globs)
        links |= {name: at for name, at in by_name.items() if member(f"{at}/package.json")}
        for name, spec in package.dependencies.items():
            protocol, _, target = spec.partition(":")
            if protocol == "workspace" and name in by_name:
                links[name] = by_name[name]
            elif protocol in ("file", "link") and package.path(target) in packages:
                links[name] = package.path(target)
    return {name: folder for name, folder in links.items() if _is_inside(name)}


def built_packages(packages: dict[str, Package], folder: str) -> list[Package]:
    """Those with a build script that tests in `folder` may need, each after those that it uses."""
    links = linked_packages(packages)
    members = [at for at in packages if at in links.values() and at != folder]
    needs = {at: {links.get(name) for name in packages[at].dependencies} for at in members}
    graph = {at: sorted(set(members) & needs[at]) for at in members}
    with suppress(CycleError):
        members = list(TopologicalSorter(graph).static_order())
    ordered = [packages[at] for at in (*members, folder) if at in packages]
    return [package for package in ordered if "build" in package.scripts]


def build_output(project: Project, package: Package) -> list[str]:
    """The folders, and the compiler's notes on them, that an earlier build left in a package."""
    declared = _OUT_DIR.findall(project.read(package.path("tsconfig.json")) or b"")
    certain = {package.path(name) for name in (*_ALWAYS_OUTPUT, *map(bytes.decode, declared))}
    entries = _strings([package.manifest.get(key) for key in _ENTRIES])
    tops = {posixpath.normpath(entry).split("/")[0] for entry in entries} | _OUTPUT_IF_IGNORED
    ignored = {
        folder
        for folder in map(package.path, tops)
        if not any(path.startswith(f"{folder}/") for path in project.files)
    }
    folders = [
        folder
        for folder in sorted(certain | ignored)
        if folder != package.folder and _is_inside(folder) and (project.root / folder).is_dir()
    ]
    notes = (project.root / package.folder).glob("*.tsbuildinfo")
    return [*folders, *(package.path(note.name) for note in notes)]


def _is_inside(path: str) -> bool:
    return not {"", ".", "..", "node_modules"} & set(path.split("/"))


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _strings(inner)
