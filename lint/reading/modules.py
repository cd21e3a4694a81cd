"""Classifies an imported module as the project's, a well-known library's, or unknown."""

import posixpath

from ...core.project import Project
from ...languages.registry import language_for
from ...project.imports import imports_of
from ...project.testfiles import tests_of
from ...rules.testcode.scope import Origin


def module_origin(project: Project, module: str, importer: str) -> Origin:
    """A test helper has the origin `unknown`, since it may lead to the project."""
    idioms = language_for(importer).idioms
    resolve = imports_of(project).resolve
    found = resolve(module, importer)
    if idioms.python_imports:
        top = module.partition(".")[0] or module
        found = found or resolve(top, importer)
        # A namespace package resolves to a folder.
        found = [path if path.endswith(".py") else f"{path}/" for path in found]
    else:
        top = module.removeprefix("node:")
        if not found and module.startswith("."):  # It is data, or output that is not built yet.
            found = [posixpath.normpath(posixpath.join(posixpath.dirname(importer), module))]
    if found:
        return "unknown" if tests_of(project).includes(found[0]) else "project"
    return "plain" if idioms.plain_names and top in idioms.plain_names.modules else "unknown"
