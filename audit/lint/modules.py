"""Whose module an import names: the project's, a well-known library's, or one that is unknown."""

import json
import posixpath
import re
import sys
from contextlib import suppress
from functools import cached_property

from ...core.project import Project
from ...core.scope import Origin
from ...project.layout import is_test
from ...rules.testing import PLAIN_MODULES

_ALIASES = ("@/", "~/", "#", "src/", "$lib")


class Modules:
    def __init__(self, project: Project, code_files: list[str]) -> None:
        self._project = project
        self._python = [path.removesuffix(".py") for path in code_files if path.endswith(".py")]

    def origin(self, module: str, importer: str, language: str) -> Origin:
        """A helper of the tests is unknown, since it may lead to the project."""
        return (
            self._of_python(module) if language == "python" else self._of_script(module, importer)
        )

    def _of_python(self, module: str) -> Origin:
        path = module.strip(".").replace(".", "/")
        first = path.partition("/")[0]
        if module[0] != "." and first not in self._top_level:
            if first in PLAIN_MODULES["python"]:
                return "plain"
            if first in sys.stdlib_module_names:
                return "unknown"
        in_tests = re.search(r"(^|/)(tests?|conftest)(/|$)", path)
        return "project" if first in self._python_names and not in_tests else "unknown"

    def _of_script(self, module: str, importer: str) -> Origin:
        if module.startswith((".", *_ALIASES)):
            folder = posixpath.dirname(importer) if module[0] == "." else ""
            target = posixpath.normpath(posixpath.join(folder, module))
            helps = is_test(f"{target}.js") or re.search(
                "(?i)test|mock", posixpath.basename(target)
            )
            return "unknown" if helps else "project"
        if any(module == name or module.startswith(f"{name}/") for name in self._packages):
            return "project"
        return "plain" if module.removeprefix("node:") in PLAIN_MODULES["javascript"] else "unknown"

    @cached_property
    def _python_names(self) -> set[str]:
        return {part for path in self._python for part in path.split("/")}

    @cached_property
    def _top_level(self) -> set[str]:
        return {path.removeprefix("src/").partition("/")[0] for path in self._python}

    @cached_property
    def _packages(self) -> set[str]:
        names = set()
        for path in self._project.files:
            if posixpath.basename(path) == "package.json":
                with suppress(ValueError, KeyError, TypeError):
                    names.add(str(json.loads(self._project.read(path) or b"")["name"]))
        return names
