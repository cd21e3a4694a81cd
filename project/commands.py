"""Finding the modules of a Python library that form its own command-line program."""

import posixpath
import re
from collections.abc import Iterator, Set

from ..core.project import Project
from .entries import entries_of
from .imports import Imports, imports_of
from .packages import lies_in

_DEFINITION = re.compile(r"^(?:class|def|async def) ", re.MULTILINE)


def own_programs(project: Project, library: Set[str], *, has_api: bool) -> set[str]:
    """Return the files of `library` that only its own programs use.

    In a package with an API, `if __name__ == "__main__"` is taken for a self-test, not a program.
    """
    imports, entries = imports_of(project), entries_of(project)
    modules = {path for path in library if path.endswith(".py")}
    if not (started := modules & (entries.starts | (set() if has_api else entries.runnable))):
        return set()
    importers = imports.importers(modules)
    started = {path for path in started if path in entries.commands or importers[path] <= started}
    delegates = {other for path in started for other in _delegates_of(imports, path)} & modules
    found = started | {path for path in delegates if importers[path] <= started}
    for folder in {posixpath.dirname(path) for path in found}:
        inside = {path for path in modules if lies_in(path, folder)}
        is_inner = f"{posixpath.dirname(folder)}/__init__.py" in modules
        if is_inner and all(importers[path] <= inside | found for path in inside):
            found |= inside
    return found


def _delegates_of(imports: Imports, path: str) -> Iterator[str]:
    """Yield the modules whose function a launcher calls, if the launcher defines nothing itself."""
    for imported in () if _DEFINITION.search(imports.text(path)) else imports.scan(path).imports:
        for other in imports.resolve(imported.module, path) if len(imported.names) == 1 else ():
            is_class = re.search(
                rf"^class {re.escape(imported.names[0])}\b", imports.text(other), re.M
            )
            if not is_class:
                yield other
