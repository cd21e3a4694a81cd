"""What the runners need to know of Node.js packages: scripts, links to each other, build output."""

import posixpath
from collections.abc import Iterable
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter

from ....core.project import Project
from ....project.manifests import manifest, strings, table
from ....project.memo import once_per_project
from ....project.packages import Package, lies_in, packages_of, workspace_members

MODULES = "node_modules"
_ALWAYS_OUTPUT = ("dist", "storybook-static")
_OUTPUT_IF_IGNORED = frozenset({"build", "out", "lib", "esm", "cjs"})


@once_per_project
def node_packages(project: Project) -> dict[str, Package]:
    """By folder, outermost first."""
    return {package.folder: package for package in packages_of(project) if package.kind == "node"}


def package_around(project: Project, path: str) -> Package | None:
    """The innermost Node.js package that holds a file or folder."""
    packages = reversed(node_packages(project).values())
    return next((package for package in packages if package.holds(path)), None)


@once_per_project
def members_of(project: Project) -> list[Package]:
    """The packages that a workspace lists, each after those that it uses."""
    return in_order(project, workspace_members(project, node_packages(project).values()))


@once_per_project
def linked_packages(project: Project) -> dict[str, str]:
    """The folder of each package that the project imports by name and holds itself."""
    packages = node_packages(project)
    by_name = {package.name: package.folder for package in packages.values()}
    links = {each.name: each.folder for each in workspace_members(project, packages.values())}
    for package in packages.values():
        for name, version in package.package_json.all_dependencies.items():
            protocol, _, target = version.partition(":")
            is_path = protocol in ("file", "link", "portal")
            if protocol == "workspace" and name in by_name:
                links.setdefault(name, by_name[name])
            elif is_path and package.path(f"{target}/package.json") in project.files:
                links[name] = package.path(target)
    return {name: folder for name, folder in links.items() if _is_inside(name)}


def used_by(project: Project, packages: Iterable[Package]) -> set[Package]:
    """These packages, and the project's own that they depend on at any distance."""
    pending, found = list(packages), set()
    while pending:
        if (package := pending.pop()) not in found:
            found.add(package)
            pending += _used(project, package)
    return found


def in_order(project: Project, packages: Iterable[Package]) -> list[Package]:
    """Sort packages so that each follows its dependencies, unless they form a cycle."""
    listed = sorted(packages, key=lambda package: package.folder)
    with suppress(CycleError):
        graph = {package: _used(project, package) for package in listed}
        return [each for each in TopologicalSorter(graph).static_order() if each in graph]
    return listed


def has_built_entry(project: Project, package: Package) -> bool:
    """Whether a file that the manifest offers to others is one that a build makes."""
    tops = _entry_tops(package)
    return any(top in _ALWAYS_OUTPUT or not _has_files(project, package.path(top)) for top in tops)


def build_output(project: Project, package: Package) -> list[str]:
    """The folders, and the compiler's notes on them, that an earlier build left in a package."""
    options = table(manifest(project, package.path("tsconfig.json")), "compilerOptions")
    certain = set(map(package.path, (*_ALWAYS_OUTPUT, *strings(options.get("outDir")))))
    possible = map(package.path, _entry_tops(package) | _OUTPUT_IF_IGNORED)
    ignored = {folder for folder in possible if not _has_files(project, folder)}
    folders = [
        folder
        for folder in sorted(certain | ignored)
        if folder != package.folder and _is_inside(folder) and (project.root / folder).is_dir()
    ]
    notes = (project.root / package.folder).glob("*.tsbuildinfo")
    return [*folders, *(package.path(note.name) for note in notes)]


def _used(project: Project, package: Package) -> list[Package]:
    links, packages = linked_packages(project), node_packages(project)
    folders = (links.get(name) for name in package.package_json.all_dependencies)
    return [packages[at] for at in folders if at in packages and at != package.folder]


def _entry_tops(package: Package) -> set[str]:
    tops = {posixpath.normpath(entry).split("/")[0] for entry in package.package_json.offered_files}
    return {top for top in tops if "*" not in top}


def _has_files(project: Project, folder: str) -> bool:
    return any(lies_in(path, folder) for path in project.files)


def _is_inside(path: str) -> bool:
    return not {"", ".", "..", MODULES} & set(path.split("/"))
