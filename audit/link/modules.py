"""Resolves imports: which file an import names, and which variable an imported name refers to."""

from collections.abc import Iterable, Iterator
from functools import cache

from tree_sitter import Node

from ...core.project import Project
from ...core.source import Source
from ...languages.syntax import parse
from ...project.imports import imports_of, is_source
from ..extract.facts import FileFacts, Imported, Kind, Symbol
from ..extract.files import facts_of, module_system


class Modules:
    """The project's modules. A file is extracted when it is first needed."""

    def __init__(
        self,
        project: Project,
        files: Iterable[str],
        tests: Iterable[str] = (),
        kept_trees: Iterable[str] = (),
    ) -> None:
        """Syntax trees are large, so only those of `kept_trees` are kept after extraction."""
        self.project = project
        self._trees: dict[str, Node | None] = dict.fromkeys(kept_trees)
        self._tests = frozenset(tests)
        self._paths = self._tests.union(files)
        self._imports = imports_of(project)
        self.python, self.script = self._imports.python, self._imports.script
        self._facts: dict[str, FileFacts] = {}
        self._found = cache(self._find)
        self.origin = cache(self._origin)
        self.export = cache(self._export)

    def facts(self, path: str) -> FileFacts:
        if path not in self._facts:
            if path in self._paths:
                self._facts[path] = facts_of(self.project, path, self._parse)
            else:  # A Python package that is only a folder.
                self._facts[path] = FileFacts(Symbol("", Kind.MODULE, path, 0, 0, None))
        return self._facts[path]

    def tree(self, path: str) -> Node:
        root = self._trees[path] = self._trees.get(path) or parse(self.project.source(path))
        return root

    def paths(self, imported: Imported) -> list[str]:
        return self._found(imported.module, imported.file)

    def targets(self, imported: Imported) -> list[Symbol]:
        """The modules, or the variables in them, that an import names. Empty if it is external."""
        modules = [self.facts(path).module for path in self.paths(imported)]
        if imported.name is None:
            return modules
        return [found for module in modules if (found := self.export(module, imported.name))]

    def is_installed(self, imported: Imported) -> bool:
        """Whether an unresolved import names the standard library or a declared dependency."""
        if standard_library := module_system(imported.file).standard_library:
            return imported.module.partition(".")[0] in standard_library
        return self.script.is_dependency(imported.module)

    def free_name(self, file: str, name: str) -> Symbol | None:
        """Resolve a name that a file does not bind, through its star imports."""
        facts = self.facts(file) if module_system(file).star_import_binds_names else None
        return self.export(facts.module, name) if facts and facts.stars else None

    def exported(self, module: Symbol) -> Iterator[str]:
        return (name for facts in self._with_stars(module) for name in facts.exports)

    def _parse(self, source: Source) -> Node:
        if source.path not in self._trees:
            return parse(source)
        root = self.tree(source.path)
        return root.walk().node or root  # A fresh node, since nodes cache their children.

    def _find(self, name: str, importer: str) -> list[str]:
        found = self._imports.resolve(name, importer)
        if name == "*" and module_system(importer).has_dotted_names:
            found = list(dict.fromkeys((*found, *self._plugins(importer))))
        if name.endswith("*") and importer not in self._tests:  # A product does not load its tests.
            found = [path for path in found if path not in self._tests]
        # A file that was not selected for reading is treated like an external dependency.
        return [path for path in found if path in self._paths or not is_source(path)]

    def _plugins(self, importer: str) -> Iterator[str]:
        """The modules of imported packages, for an import such as `f"{rules.__name__}.{name}"`."""
        imports = (i for i in self.facts(importer).imports if not i.module.endswith("*"))
        for target in (self.origin(t) for imported in imports for t in self.targets(imported)):
            if target.kind is Kind.MODULE and target.file.endswith("__init__.py"):
                yield from self.python.find(".*", target.file)

    def _origin(self, variable: Symbol) -> Symbol:
        """Follow a chain of imports to the definition, or to the last import if it is external."""
        seen = {variable}
        while variable.imports and (targets := self.targets(variable.imports)):
            if targets[0] in seen:  # As in `from . import sibling`.
                child = self._child(variable.file, variable.imports.name or "")
                return child or variable
            if len(targets) > 1:
                break
            seen.add(variable := targets[0])
        return variable

    def _export(self, module: Symbol, name: str) -> Symbol | None:
        for facts in self._with_stars(module):
            starred = (
                facts.module is not module and module_system(facts.module.file).has_implicit_exports
            )
            public = facts.public
            hidden = starred and (name.startswith("_") if public is None else name not in public)
            if name in facts.exports and not hidden:
                return facts.exports[name]
        return self._child(module.file, name)

    def _child(self, package: str, name: str) -> Symbol | None:
        child = self.python.child(package, name)
        return self.facts(child).module if child else None

    def _with_stars(self, module: Symbol) -> list[FileFacts]:
        found = [self.facts(module.file)]
        for facts in found:
            starred = (self.facts(p) for star in reversed(facts.stars) for p in self.paths(star))
            found += [other for other in starred if other not in found]
        return found
