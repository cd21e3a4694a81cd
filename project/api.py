"""Finding a package's public API: the modules that its manifest offers to other code."""

import posixpath
import re
from collections.abc import Collection, Iterator

from ..core.documents import strings, table
from ..core.project import Project
from .entries import entries_of, exports_something
from .imports import Imports, imports_of, is_source
from .manifests import manifest
from .mentions import Mentions
from .packages import Package

_DEFINITION = re.compile(r"^(?:class|def|async def) [A-Za-z]", re.MULTILINE)
_ALL = re.compile(r"^__all__\b[^=\n]*=\s*[\[(]([^\])]*)", re.MULTILINE)
_LAZY = re.compile(r"^def __getattr__", re.MULTILINE)
_BUILD_SETTINGS = ("setuptools", "hatch", "flit", "pdm", "uv", "maturin")


def script_api(project: Project, package: Package, files: Collection[str]) -> set[str]:
    """Return those of a Node.js package's `files` that other packages can import."""
    imports, starts = imports_of(project), entries_of(project)
    entries = [*strings(package.package_json.exports), *package.package_json.entry_files]
    found = {path for entry in entries for path in _sources(imports, package.path(entry), files)}
    if entries and found.isdisjoint(files):  # They are bundles, which match no source file.
        found = set(Mentions(project).bundled(package))
        if not found and imports.script.file_at(package.path("src/main")) not in starts.starts:
            found = {imports.script.file_at(package.path("src/index")) or ""}
    found |= set(_angular_api(project, files))
    offered = found.intersection(files) - starts.commands
    return {path for path in offered if exports_something(imports, path)}


def python_modules(package: Package) -> set[str]:
    """Return the top-level modules that a Python distribution's manifest says it ships."""
    if not package.name:
        return set()
    tool = table(package.manifest, "tool")
    settings = [*map(tool.get, _BUILD_SETTINGS), table(tool, "poetry").get("packages")]
    names = (re.match(r"(?:src/)?(\w*)", text) for text in strings(settings))
    return {re.sub(r"[-.]", "_", package.name.lower()), *(name[1] for name in names if name)}


def offers_api(imports: Imports, path: str) -> bool:
    """Whether an `__init__.py` defines or re-exports an API.

    A single name does not count, because that is how a server finds an application object.
    `__all__` may list submodules, which it need not import.
    """
    text = imports.text(path)
    own = (one for one in imports.scan(path).imports if imports.resolve(one.module, path))
    names = [name for one in own for name in one.names if not name.startswith("_")]
    if "*" in names or _LAZY.search(text) or len(names + _DEFINITION.findall(text)) > 1:
        return True
    return any(len(re.findall(r"\w+", listed)) > 1 for listed in _ALL.findall(text))


def _sources(imports: Imports, entry: str, files: Collection[str]) -> Iterator[str]:
    start, wildcard, _ = entry.partition("*")
    if wildcard:
        starts = tuple(imports.script.sources_of(f"{start}*"))
        yield from (path for path in files if any(path.startswith(one[:-1]) for one in starts))
    elif is_source(entry) or "." not in posixpath.basename(entry):
        yield from filter(None, [imports.script.file_at(entry)])


def _angular_api(project: Project, files: Collection[str]) -> Iterator[str]:
    for path in project.files:
        if path.endswith("ng-package.json"):
            entry = table(manifest(project, path), "lib").get("entryFile", "")
            yield posixpath.normpath(posixpath.join(posixpath.dirname(path), str(entry)))
    yield from (path for path in files if re.search(r"(^|/)public[-_]api\.ts$", path))
