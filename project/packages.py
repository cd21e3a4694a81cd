"""The packages of a repository, how they depend on each other, and which of them a change affects.

A package is a folder with a manifest. One folder may hold packages of several kinds.
"""

import posixpath
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from ..core.disk import decoded
from ..core.documents import strings
from ..core.files import matcher
from ..core.project import Project
from ..languages.javascript.package_json import PackageJson
from ..languages.language import ManifestFile, ManifestFormat
from ..languages.registry import find_language, languages
from .manifests import files_named, manifest
from .memo import once_per_project

_FORMATS = {
    name: manifest_format
    for language in languages()
    for manifest_format in language.packaging.manifests
    for name in manifest_format.files
}
_INPUTS = re.compile(
    r"(^|/)((tests?|__tests__|specs?)/[^/]+|_*fixtures?_*|test[-_]?data|templates?|vendor"
    r"|third_party)/"
)


@dataclass(frozen=True)
class Package:
    folder: str
    """Relative to the project's root, which is `.`."""
    kind: str
    """The kind of its manifest, such as `python`, `node` or `cargo`."""
    name: str = ""
    manifest: dict[str, Any] = field(default_factory=dict, compare=False, repr=False)
    """Its parsed manifest, if that is TOML or JSON."""
    depends_on: frozenset[str] = frozenset()
    """The folders of the repository's other packages that its manifest requires."""

    @cached_property
    def package_json(self) -> PackageJson:
        """Its fields are all empty for a package of another kind."""
        return PackageJson.of(self.manifest if self.kind == "node" else {})

    def path(self, relative: str) -> str:
        """Turn a path relative to the package into one relative to the project's root."""
        return posixpath.normpath(posixpath.join(self.folder, relative))

    def holds(self, path: str) -> bool:
        return lies_in(path, self.folder)


def lies_in(path: str, folder: str) -> bool:
    return folder == "." or f"{path}/".startswith(f"{folder}/")


@once_per_project
def packages_of(project: Project) -> tuple[Package, ...]:
    """Return the packages, outermost first, with those implied by source that has no manifest."""
    files: dict[tuple[str, str], list[ManifestFile]] = {}
    for path in project.files:
        if known := _FORMATS.get(posixpath.basename(path)):
            files.setdefault((_folder_of(path), known.kind), []).append(
                _read_manifest(project, path)
            )
    found = [_declared(folder, kind, own) for (folder, kind), own in files.items()]
    members = workspace_members(project, found)
    found = [one for one in found if one in members or not _INPUTS.search(f"{one.folder}/")]
    found += _without_manifest(project, found)
    linked = []
    for package in found:
        own = files.get((package.folder, package.kind), ())
        required = {name for file in own for name in _format_of(file).requires(file)}
        others = (one for one in found if one.kind == package.kind and one is not package)
        folders = frozenset(one.folder for one in others if one.name and one.name in required)
        linked.append(replace(package, depends_on=folders))
    return tuple(sorted(linked, key=lambda package: (_depth(package.folder), package.folder)))


def package_of(project: Project, path: str) -> Package | None:
    """Return the innermost package that holds a file, preferring those of the file's language."""
    holding = [package for package in packages_of(project) if package.holds(path)]
    kinds = _kinds_for(path)
    fitting = [package for package in holding if package.kind in kinds]
    return max(fitting or holding, key=lambda package: _depth(package.folder), default=None)


def judged_packages(project: Project) -> tuple[Package, ...]:
    """Return the packages that the change can affect, or all of them if there is no change."""
    if project.change is None:
        return packages_of(project)
    paths = {path for file in project.change.files for path in (file.path, file.old_path) if path}
    # Documentation that changes along with one package must not select every other package.
    code = [path for path in paths if not path.endswith((".md", ".rst"))]
    return affected_by(project, code or paths) or packages_of(project)


def affected_by(project: Project, paths: Iterable[str]) -> tuple[Package, ...]:
    """Return the packages that hold these files, and those whose tests may run them.

    The latter are their dependents, and the packages of the same kind that enclose them.
    """
    packages = packages_of(project)
    pending = [owner for path in paths for owner in _owners(project, path)]
    affected: set[Package] = set()
    while pending:
        if (package := pending.pop()) not in affected:
            affected.add(package)
            same_kind = (other for other in packages if other.kind == package.kind)
            pending += [other for other in same_kind if package.folder in other.depends_on]
    return tuple(
        package
        for package in packages
        if any(one.kind == package.kind and package.holds(one.folder) for one in affected)
    )


def workspace_members(project: Project, packages: Iterable[Package]) -> set[Package]:
    """The Node.js packages that an npm, Yarn, Bun or pnpm workspace lists."""
    node = [package for package in packages if package.kind == "node"]
    members: set[Package] = set()
    for root in node:
        listed = manifest(project, root.path("pnpm-workspace.yaml")).get("packages")
        globs = [*root.package_json.workspaces, *strings(listed)]
        is_member = matcher(
            "!" * glob.startswith("!") + root.path(f"{glob.lstrip('!')}/package.json")
            for glob in globs
        )
        members.update(one for one in node if is_member(one.path("package.json")))
    return members


def _owners(project: Project, path: str) -> list[Package]:
    """Return a file's package. Data and loose scripts belong to every package in that folder."""
    owner = package_of(project, path)
    if owner is None:
        return []
    if find_language(path) and owner.name:
        return [owner]
    holding = [package for package in packages_of(project) if package.holds(path)]
    innermost = max(_depth(package.folder) for package in holding)
    return [owner, *(package for package in holding if _depth(package.folder) == innermost)]


def _kinds_for(path: str) -> set[str]:
    """Return the kinds of package that a source file can belong to."""
    language = find_language(path)
    return {one.kind for one in language.packaging.manifests} if language else set()


def _read_manifest(project: Project, path: str) -> ManifestFile:
    document = manifest(project, path) if path.endswith((".toml", ".json")) else {}
    return ManifestFile(path, decoded(project.read(path) or b"", "replace"), document)


def _format_of(file: ManifestFile) -> ManifestFormat:
    return _FORMATS[posixpath.basename(file.path)]


def _declared(folder: str, kind: str, files: list[ManifestFile]) -> Package:
    name = next(filter(None, (_format_of(file).name(file) for file in files)), "")
    return Package(folder, kind, name, next((f.document for f in files if f.document), {}))


def _without_manifest(project: Project, declared: list[Package]) -> Iterator[Package]:
    """Yield packages for source that no manifest covers, where its language needs none."""
    # Among packages in one folder the first owns the data files, so marked roots come first.
    for language in sorted(languages(), key=lambda one: not one.packaging.root_markers):
        if (markers := language.packaging.root_markers) is None:
            continue
        kind = language.packaging.manifests[0].kind
        around = [package for package in declared if package.kind == kind]
        code = (path for path in project.files if find_language(path) is language)
        loose = [path for path in code if not any(package.holds(path) for package in around)]
        marked = set(map(_folder_of, files_named(project, *markers)))
        for folder in [*sorted(marked, key=lambda folder: (_depth(folder), folder)), "."]:
            is_input = _INPUTS.search(f"{folder}/") or folder.split("/")[-1] in ("test", "tests")
            if not is_input and any(lies_in(path, folder) for path in loose):
                loose = [path for path in loose if not lies_in(path, folder)]
                yield Package(folder, kind)


def _folder_of(path: str) -> str:
    return posixpath.dirname(path) or "."


def _depth(folder: str) -> int:
    return 0 if folder == "." else folder.count("/") + 1
