"""The files inside a Python package that make up a program of its own."""

import posixpath
import re
from collections.abc import Iterator, Set

from ..core.project import Project
from .entries import entries_of
from .imports import Imports, imports_of
from .packages import lies_in

_DEFINITION = re.compile(r"^(?:class|def|async def) ", re.MULTILINE)


def own_programs(project: Project, library: Set[str], *, has_api: bool) -> set[str]:
    """In a package that offers an API, a main guard only lets a module try itself out."""
    imports, entries = imports_of(project), entries_of(project)
    modules = {path for path in library if path.endswith(".py")}
    if not (started := modules & (entries.starts | (set() if has_api else entries.runnable))):
        return set()
    importers = imports.importers(modules)
    started = {path for path in started if path in entries.commands or importers[path] <= started}
    handed = {other for path in started for other in _handed_over_to(imports, path)} & modules
    found = started | {path for path in handed if importers[path] <= started}
    for folder in {posixpath.dirname(path) for path in found}:
        inside = {path for path in modules if lies_in(path, folder)}
        is_inner = f"{posixpath.dirname(folder)}/__init__.py" in modules
        if is_inner and all(importers[path] <= inside | found for path in inside):
            found |= inside
    return found


def _handed_over_to(imports: Imports, path: str) -> Iterator[str]:
    """A `__main__.py` often defines nothing, and only calls a function of another module."""
    for imported in () if _DEFINITION.search(imports.text(path)) else imports.scan(path).imports:
        for other in imports.resolve(imported.module, path) if len(imported.names) == 1 else ():
            is_class = re.search(
                rf"^class {re.escape(imported.names[0])}\b", imports.text(other), re.M
            )
            if not is_class:
                yield other
