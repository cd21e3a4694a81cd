"""Fills the report's `craft` field: a publishable manifest, unit tests and strict typing.

Stories and tests of the demo are not unit tests. Strict typing is `strict` in a tsconfig or for
mypy, or Pyright's strict mode.
"""

import configparser
import re
from collections.abc import Iterable

from ...core.model.audit import Craft
from ...core.project import Project
from ...project.manifests import files_named, manifest, package_json, table
from ...project.script_paths import compiler_options
from ...project.testfiles import tests_of

_TSCONFIG = re.compile(r"(^|/)tsconfig[^/]*\.json$")
_MANIFESTS = ("ng-package.json", "package.json", "pyproject.toml", "setup.cfg", "setup.py")
_TYPING = ("pyproject.toml", "pyrightconfig.json", "mypy.ini", ".mypy.ini", "setup.cfg")


def packaging_of(project: Project, unit_tests: Iterable[str]) -> Craft:
    configs = [*filter(_TSCONFIG.search, project.files), *files_named(project, *_TYPING)]
    return Craft(
        manifests=tuple(p for p in files_named(project, *_MANIFESTS) if _publishes(project, p)),
        unit_tests=tuple(filter(tests_of(project).holds_tests, unit_tests)),
        strict_typing=tuple(sorted(path for path in configs if _is_strict(project, path))),
    )


def _publishes(project: Project, path: str) -> bool:
    if path.endswith(("ng-package.json", "setup.py")):
        return True
    if path.endswith(".cfg"):
        return _ini(project, path).has_option("metadata", "name")
    if path.endswith(".toml"):
        document = manifest(project, path)
        return "name" in table(document, "project") or "name" in table(document, "tool", "poetry")
    package = package_json(project, path)
    has_entry = package.exports is not None or bool(package.entry_files)
    return bool(package.name) and has_entry and not package.private


def _is_strict(project: Project, path: str) -> bool:
    if _TSCONFIG.search(path):
        return compiler_options(project, path).get("strict", ("", False))[1] is True
    if path.endswith((".ini", ".cfg")):
        return _ini(project, path).get("mypy", "strict", fallback="").lower() in ("true", "1")
    document = manifest(project, path)
    pyright = table(document, "tool", "pyright") if path.endswith(".toml") else document
    mypy = table(document, "tool", "mypy")
    return mypy.get("strict") is True or pyright.get("typeCheckingMode") == "strict"


def _ini(project: Project, path: str) -> configparser.RawConfigParser:
    parser = configparser.RawConfigParser(strict=False)
    try:
        parser.read_string((project.read(path) or b"").decode("utf-8-sig", "replace"))
    except configparser.Error:
        parser.clear()
    return parser
