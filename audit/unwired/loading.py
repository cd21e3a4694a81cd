"""Finds the files that each file loads: by an import, by a path or by a computed name."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ...core.project import Project
from ...project.imports import Import, imports_of, is_source, scan
from ...project.mentions import Mentions
from ..extract.files import module_system
from .outlines import Outline, words

_SUFFIX = re.compile(r"""\.(?:py|[cm]?[jt]sx?)(?=["'`?\s])""")
_FILE_NAME = re.compile(rf"(?<![\w.-])([\w.-]+){_SUFFIX.pattern}")
_INDEXES = ("index", "__init__")


class Loads(NamedTuple):
    imported: frozenset[str]
    whole: frozenset[str]
    """The files of which it may use any export, without naming it."""
    idle: frozenset[str] = frozenset()
    """The files whose default export it imports and never uses."""


class Loader:
    def __init__(self, project: Project, outlines: Mapping[str, Outline]) -> None:
        self._imports, self._mentions = imports_of(project), Mentions(project)
        self._known = frozenset(filter(is_source, outlines))
        self._by_stem: dict[str, list[str]] = defaultdict(list)
        for path in self._known:
            self._by_stem[stem(path)].append(path)

    def loads(self, outline: Outline, old_text: str | None = None) -> Loads:
        """`old_text` is the file's text at the base, if the outline is of that."""
        path = outline.module.file
        if path not in self._known:
            return Loads(frozenset(), frozenset())
        found = self._imports.scan(path) if old_text is None else scan(path, old_text)
        imported = {file for one in found.imports for file in self._files(one, path)}
        globs = (one for one in found.imports if one.module.endswith("*"))
        whole = {file for one in globs for file in self._files(one, path)}
        for mention in self._mentions.of(found.strings, path):
            (imported if mention.name else whole).add(mention.file)
        idle = set[str]()
        if outline.naming:
            code = "\n".join(one.code for one in (outline.module, *outline.definitions))
            modules = outline.naming.modules
            unused = modules.idle(f"{outline.imports}\n{code}") if modules else ()
            idle.update(file for name in unused for file in self._files(Import(name), path))
            whole.update(set(self._loaded_indirectly(outline, code, imported)) - idle)
        imported.update(above for file in whole | imported for above in self._above(file, path))
        return Loads(*(self._known & files - {path} for files in (imported, whole, idle)))

    def _files(self, one: Import, importer: str) -> list[str]:
        """An import that does not resolve may use an alias, so it is matched by its last name."""
        if found := list(self._imports.loaded_by(one, importer)):
            return found
        system = module_system(importer)
        if system.standard_library:
            is_installed = one.module.partition(".")[0] in system.standard_library
            names = [one.module.rpartition(".")[2], *one.names]
        else:
            is_installed, names = (
                self._imports.script.is_dependency(one.module),
                [stem(one.module)],
            )
        alike = (file for name in names for file in self._by_stem.get(name, ()))
        return [] if is_installed else [file for file in alike if module_system(file) is system]

    def _above(self, path: str, importer: str) -> Iterator[str]:
        if module_system(path).has_dotted_names:
            yield from self._imports.python.packages_above(path, importer)

    def _loaded_indirectly(self, outline: Outline, code: str, imported: set[str]) -> Iterator[str]:
        path, modules = outline.module.file, outline.naming and outline.naming.modules
        for name in set(_FILE_NAME.findall(code)) if _SUFFIX.search(code) else ():
            yield from self._by_stem.get(name, ())
        if not modules:
            return
        for name in modules.inspected(f"{outline.imports}\n{code}"):
            yield from imported.intersection(self._by_stem.get(stem(name), ()))
        if modules.computed_import.search(code):
            # It may load any file beside it, or any whose name or folder it mentions.
            named = set[str]().union(*words(f"{outline.imports}\n{code}"))
            named.add(posixpath.basename(posixpath.dirname(path)))
            for file in self._known:
                folder = posixpath.dirname(file.removesuffix("/__init__.py"))
                folder = posixpath.dirname(folder) if "/index." in file else folder
                is_named = not named.isdisjoint((stem(file), posixpath.basename(folder)))
                if is_named and module_system(file) is module_system(path):
                    yield file


def stem(path: str) -> str:
    """The last name by which a file is imported."""
    folder, name = posixpath.split(path)
    name = posixpath.splitext(name)[0] if is_source(name) else name
    return (posixpath.basename(folder) if name in _INDEXES else name).lstrip("@#~$")
