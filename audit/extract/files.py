"""Chooses the extractor for a file and runs it. This is the audit's one table of languages."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from tree_sitter import Node

from ...core.project import Project
from ...core.source import Source, Unreadable
from ...languages.javascript.components import embeds_scripts
from ...languages.registry import find_language
from ...languages.syntax import syntax_errors
from .builder import FactsBuilder
from .facts import FileFacts
from .javascript.components import component_facts
from .javascript.statements import script_facts
from .python.statements import python_facts


@dataclass(frozen=True, eq=False)
class ModuleSystem:
    """How a language's files share names. Only files of the same system can use each other."""

    has_dotted_names: bool
    """Whether an import names a module as `a.b.c`, inside packages, rather than by its path."""
    has_implicit_exports: bool
    """Whether other files can import every module and top-level name without an `export`.

    A leading underscore then marks what is private, and a name that a file only imports is not
    part of its API.
    """
    star_import_binds_names: bool
    """Whether a star import brings names into scope, rather than only exporting them again."""
    has_shared_globals: bool
    """Whether a name that a file does not bind may be a top-level name of another file."""
    standard_library: frozenset[str] | None
    """The built-in modules, or None where `package.json` tells which imports are external."""
    fixture_file: str | None
    """The file whose fixtures the tests in its folder can use without importing it."""


_PYTHON_MODULES = ModuleSystem(
    has_dotted_names=True,
    has_implicit_exports=True,
    star_import_binds_names=True,
    has_shared_globals=False,
    standard_library=sys.stdlib_module_names,
    fixture_file="conftest.py",
)
_JAVASCRIPT_MODULES = ModuleSystem(
    has_dotted_names=False,
    has_implicit_exports=False,
    star_import_binds_names=False,
    has_shared_globals=True,
    standard_library=None,
    fixture_file=None,
)


@dataclass(frozen=True)
class _Extractor:
    extract: Callable[[Source, Node, Callable[[str], Source]], FileFacts]
    """Takes a file, its syntax tree, and a function that reads the templates that it names."""
    modules: ModuleSystem


_EXTRACTORS = {
    "python": _Extractor(python_facts, _PYTHON_MODULES),
    "javascript": _Extractor(script_facts, _JAVASCRIPT_MODULES),
    "markup": _Extractor(component_facts, _JAVASCRIPT_MODULES),  # Vue, Svelte, Astro and HTML.
}


def can_read(path: str) -> bool:
    return _format_of(path) in _EXTRACTORS


@cache
def module_system(path: str) -> ModuleSystem:
    """A path with no extractor, such as an Angular template's, is treated as markup."""
    return _EXTRACTORS.get(_format_of(path), _EXTRACTORS["markup"]).modules


def facts_of(project: Project, path: str, parse: Callable[[Source], Node]) -> FileFacts:
    """Extract a file that `can_read` accepts. Parts that do not parse are listed in `gaps`."""

    def template(path: str) -> Source:
        if path.startswith(("../", "/")):
            raise Unreadable(f"{path} is outside the project.")
        return project.source(path)

    try:
        source = project.source(path)
    except Unreadable:
        facts = FactsBuilder(Source(path, b"")).facts
        facts.gaps.append((path, 0, 0))
        return facts
    root = parse(source)
    facts = _EXTRACTORS[_format_of(path)].extract(source, root, template)
    facts.gaps += [(path, node.start_byte, node.end_byte) for node in syntax_errors(root)]
    return facts


def _format_of(path: str) -> str:
    if embeds_scripts(path):
        return "markup"
    language = find_language(path)
    return language.name if language else ""
