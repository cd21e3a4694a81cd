"""Resolving a Python import to the project's files."""

import posixpath
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial


class PythonPaths:
    """A module is named by its path without `.py`, and a package by its folder.

    `sys.path` is not known, so any folder that is no package may be on it, and the nearest wins.
    """

    def __init__(self, files: Iterable[str]) -> None:
        self._files = {_module(file): file for file in sorted(files, key=len)}
        self._packages = {m for m, file in self._files.items() if file.endswith("__init__.py")}
        self._known = set(self._files)
        for module in self._files:
            while module := posixpath.dirname(module):
                self._known.add(module)
        self._tops: dict[str, list[str]] = defaultdict(list)
        for module in sorted(self._known):
            folder, name = posixpath.split(module)
            if folder not in self._packages or not folder:
                self._tops[name].append(folder)

    def find(self, name: str, importer: str) -> list[str]:
        """Return the file or namespace package for a name, or several if the name ends in `*`."""
        folder = posixpath.dirname(importer)
        path = name.lstrip(".").replace(".", "/")
        if path in sys.stdlib_module_names and name[0] != "." and folder in self._packages:
            return []
        if level := len(name) - len(name.lstrip(".")):
            roots = [posixpath.normpath(posixpath.join(folder, *[".."] * (level - 1)))]
        else:
            candidates = self._tops.get(path.partition("/")[0], [folder])
            roots = sorted(candidates, key=partial(_distance, folder))
        modules = [posixpath.normpath(posixpath.join(root, path)).lstrip(".") for root in roots]
        if name.endswith("*"):
            starts = tuple(module[:-1] for module in modules)
            return [file for module, file in self._files.items() if module.startswith(starts)]
        found = [m for m in modules if m in self._known and self._files.get(m) != importer]
        real = [self._files[module] for module in found if module in self._files]
        is_own_package = bool(level and not path) or folder in modules
        return (real or found or ([folder] if is_own_package else []))[:1]

    def is_top(self, name: str) -> bool:
        """Whether an absolute import that starts with this name may lead to the project."""
        return name in self._tops

    def child(self, package: str, name: str) -> str | None:
        module = posixpath.join(_module(package), name)
        return self._files.get(module, module) if module in self._known else None

    def packages_above(self, path: str, importer: str) -> Iterator[str]:
        """Yield the `__init__.py` files that an import runs, except those above the importer."""
        while (path := path.rpartition("/")[0]) and not importer.startswith(f"{path}/"):
            if path in self._packages:
                yield self._files[path]


def _module(file: str) -> str:
    return file.removesuffix(".py").removesuffix("__init__").rstrip("/")


def _distance(folder: str, root: str) -> tuple[bool, bool, int]:
    return root != folder, not f"{folder}/".startswith(f"{root}/".lstrip("/")), len(root)
