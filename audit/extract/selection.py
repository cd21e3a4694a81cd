"""Chooses the files to read when only a change is audited, so that a large project stays fast."""

from collections.abc import Iterator, Set

from ...core.change import Change
from ...core.project import Project
from ...project.imports import imported_modules, imports_of, is_source
from ...project.packages import judged_packages, package_of

LARGEST_SCOPE = 1_500_000
"""The most source that is read whole, in characters. This is about 40,000 lines."""
SURROUNDINGS = 500_000
"""How many characters are read around the changed files of a larger project."""


def files_to_read(project: Project, sources: Set[str]) -> set[str]:
    """The affected packages and their imports or, if those are too large, the nearest files."""
    if project.change is None:
        return set(sources)
    judged = set(judged_packages(project))
    packages = {path for path in sources if package_of(project, path) in judged}
    changed = set(sources).intersection(_touched(project, project.change))
    reached = imports_of(project).closure(packages | changed).intersection(sources)
    return (
        reached if _size(project, reached) <= LARGEST_SCOPE else around(project, changed, sources)
    )


def around(project: Project, paths: Set[str], sources: Set[str]) -> set[str]:
    """The paths, and as many other sources as the size limit allows, nearest by imports first."""
    imports = imports_of(project)
    if _size(project, sources) <= LARGEST_SCOPE:
        return set(sources)
    importers = imports.importers(sources)
    found, budget = sorted(paths), SURROUNDINGS
    seen = set(found)
    for path in found:
        for other in (*sorted(importers[path]), *sorted(imports.of(path))):
            if other in sources and other not in seen:
                seen.add(other)
                if (budget := budget - _size(project, {other})) < 0:
                    return set(found)
                found.append(other)
    return set(found)


def _touched(project: Project, change: Change) -> Iterator[str]:
    """The changed files, and those that they no longer import, which may now be unused."""
    imports = imports_of(project)
    for file in change.files:
        yield file.name
        if file.old_path and is_source(file.old_path):
            old = (change.before(file.old_path) or b"").decode(errors="replace")
            kept = {imported.module for imported in imports.scan(file.name).imports}
            for module in imported_modules(file.old_path, old) - kept:
                yield from imports.resolve(module, file.old_path)


def _size(project: Project, paths: Set[str]) -> int:
    return sum(len(imports_of(project).text(path)) for path in paths)
