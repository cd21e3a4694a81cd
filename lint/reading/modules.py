"""Whose module an import names: the project's, a well-known library's, or one that is unknown."""

import posixpath

from ...core.project import Project
from ...project.imports import imports_of
from ...project.testfiles import tests_of
from ...rules.lint_support.scope import Origin
from ...rules.lint_support.testing import PLAIN_MODULES


def module_origin(project: Project, module: str, importer: str) -> Origin:
    """A helper of the tests is unknown, since it may lead to the project."""
    is_python = importer.endswith(".py")
    resolve = imports_of(project).resolve
    top = (module.partition(".")[0] or module) if is_python else module.removeprefix("node:")
    found = resolve(module, importer) or (resolve(top, importer) if is_python else [])
    if not found and not is_python and module.startswith("."):  # Data, or what is not built yet.
        found = [posixpath.normpath(posixpath.join(posixpath.dirname(importer), module))]
    if not found:
        plain = PLAIN_MODULES["python" if is_python else "javascript"]
        return "plain" if top in plain else "unknown"
    is_folder = is_python and not found[0].endswith(".py")
    return "unknown" if tests_of(project).includes(found[0] + "/" * is_folder) else "project"
