"""Reads a project into its reference graph, and tells which of its code is wired."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass
from typing import Literal

from ...core.change import Change
from ...core.model.audit import UnwiredPart
from ...core.project import Project
from ...core.source import Source
from ...languages.registry import find_language
from ...project.demos import examples_among
from ...project.gc_pause import gc_paused
from ...project.imports import imports_of, is_source
from ...project.layout import layout_of
from ...project.memo import once_per_project
from ...project.support import is_foreign
from ...project.testfiles import is_test
from ..extract.selection import LARGEST_SCOPE, files_to_read
from .graph import Graph, References, Vertex, reached
from .loading import Loader, Loads
from .outlines import Definition, Outline, outline_of, unparsed
from .roots import Roots

State = Literal["wired", "tests-only", "dead"]

_NAMES_CODE = re.compile(
    r"\.(html?|mdx|jinja2?|j2|ejs|hbs|njk|pug|liquid|ipynb|tmpl|gohtml|tpl|ftl|vm|jsp|xhtml|[fq]?xml"
    r"|qml|kv|ui|toml|ya?ml|json|ini|cfg|properties|factories|imports|sh|tf|kts?|scala|groovy"
    r"|gradle|drl|[chsS]|cpp|pyx|lalrpop|y|templ)$|/META-INF/|(^|/)[^./]+$"
)
_LARGEST_TEXT = 200_000


@dataclass(frozen=True)
class Wiring:
    graph: Graph
    outlines: Mapping[str, Outline]
    loads: Mapping[str, Loads]
    tests: Set[str]
    judged: Set[str]
    """The files that were parsed. Every other file but a test is taken to be wired."""
    wired: Set[Vertex]
    tested: Set[Vertex]
    """What the tests and the entry points reach together."""

    def state(self, definition: Definition) -> State:
        if definition in self.wired:
            return "wired"
        return "tests-only" if definition in self.tested else "dead"

    def at(self, file: str, line: int) -> Definition | None:
        """The innermost definition around a line. It is None for a file outside the project."""
        if not (outline := self.outlines.get(file)):
            return None
        around = (one for one in reversed(outline.definitions) if line in one.lines)
        return next(around, outline.module)

    def of(self, part: UnwiredPart) -> Definition | None:
        outline = self.outlines[part.file]
        every = (outline.module, *outline.definitions)
        return next((one for one in every if (one.name, one.line) == (part.name, part.line)), None)

    def unwired(self) -> Iterator[Definition]:
        for outline in map(self.outlines.__getitem__, sorted(self.judged)):
            every = (outline.module, *outline.definitions)
            yield from (one for one in every if one not in self.wired and not one.is_test)


@once_per_project
@gc_paused()
def wiring_of(project: Project) -> Wiring:
    """With a change to a large project, only the files near the change are judged."""
    layout, imports = layout_of(project), imports_of(project)
    code = {*layout.library, *layout.demo, *layout.apart, *layout.support, *layout.tests}
    scope = _scope(project, _product(project))
    outlines = {path: unparsed(path, text) for path, text in _other_texts(project, code)}
    for path in sorted(code):
        outlines[path] = _outline(path, imports.text(path), is_judged=path in scope)
    loader = Loader(project, outlines)
    loads = {path: loader.loads(outline) for path, outline in outlines.items()}
    return _searched(project, outlines, loads, set(layout.tests))


def wiring_at_base(project: Project, change: Change) -> Wiring:
    """The wiring with the changed source as the base has it, and with today's entry points."""
    now = wiring_of(project)
    outlines, loads, texts = dict(now.outlines), dict(now.loads), {}
    for file in (file for file in change.files if file.name not in now.tests):
        is_deleted = file.path is None and not is_test(file.name) and find_language(file.name)
        if file.name in outlines or is_deleted:
            old = change.before(file.old_path) if file.old_path else None
            texts[file.name] = text = (old or b"").decode(errors="replace")
            is_judged = bool(is_deleted) or file.name in now.judged
            outlines[file.name] = _outline(file.name, text, is_judged=is_judged)
    loader = Loader(project, outlines)
    # An import of a file that has since been deleted resolves only now.
    for path in outlines if outlines.keys() - loads.keys() else texts:
        loads[path] = loader.loads(outlines[path], texts.get(path))
    return _searched(project, outlines, loads, now.tests)


def _searched(
    project: Project, outlines: dict[str, Outline], loads: dict[str, Loads], tests: Set[str]
) -> Wiring:
    own = {path: outline for path, outline in outlines.items() if path not in tests}
    judged = {path for path, outline in own.items() if outline.naming}
    references = References(outlines, loads)
    imported = {path for test in tests for path in loads[test].imported}
    own_loads = {path: loads[path] for path in own}
    roots = Roots(project, references, own, own_loads, judged).all(imported)
    inline = (one for path in judged for one in outlines[path].definitions if one.is_test)
    test_roots = [*(outlines[path].module for path in tests), *inline]
    graph = references.graph
    tested = reached(graph, [*roots, *test_roots])
    return Wiring(graph, outlines, loads, tests, judged, reached(graph, roots), tested)


def _product(project: Project) -> set[str]:
    """The files whose code should be wired. An example is there to be read.

    So is a demo that the settings name. Any other program is judged, even beside a library.
    """
    layout, settings = layout_of(project), project.settings
    is_inferred = settings.library is None and settings.demo is None
    own = set(layout.product if is_inferred else layout.library)
    return own - examples_among(project, own, set(layout.support))


def _scope(project: Project, product: set[str]) -> set[str]:
    if not project.change:
        return product
    importing = set(filter(is_source, product))
    compiled = product - importing
    if sum(len(imports_of(project).text(path)) for path in compiled) > LARGEST_SCOPE:
        folders = {posixpath.dirname(file.name) for file in project.change.files}
        compiled = {path for path in compiled if posixpath.dirname(path) in folders}
    return files_to_read(project, importing) | compiled


def _outline(path: str, text: str, *, is_judged: bool) -> Outline:
    language = find_language(path)
    if not (language and is_judged):
        return unparsed(path, text)
    return outline_of(Source(path, text.encode()), language.naming())


def _other_texts(project: Project, code: Set[str]) -> Iterator[tuple[str, str]]:
    """Templates, settings and source in other languages, any of which may name a function."""
    for path in project.files:
        is_wanted = is_source(path) or (_NAMES_CODE.search(path) and not is_foreign(path))
        if is_wanted and path not in code and not is_test(path):
            data = project.read(path) or b""
            is_program = (
                "." in posixpath.basename(path) or data.startswith(b"#!") or "-INF/" in path
            )
            if is_program and len(data) <= _LARGEST_TEXT:
                yield path, data.decode(errors="replace")
