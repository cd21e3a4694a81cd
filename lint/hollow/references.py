"""What a test may check without running a function: constants, types, data files and programs.

A recording does not show their use, so a test that may refer to any of them is no stand-in.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import PurePosixPath

from tree_sitter import Node

from ...core.source import Source, Unreadable
from ...languages.registry import language_for
from ...languages.syntax import ancestors, descendants, language_of, parse, text
from ...languages.terms import Term
from ...project.filenames import is_build_file
from ...project.functions import functions, raising
from ...project.imports import imports_of
from ...project.layout import layout_of
from ...project.packages import packages_of
from ...rules.testcode.conventions import is_shared, may_look_outside
from ...rules.testcode.facts import Facts
from ...rules.testcode.mocks import patches
from ...trial.loading import breaking
from ..reading.suite import SuiteIndex

_FUNCTION = re.compile(r"function|method|lambda")
_IMPORT = re.compile(r"import|use_declaration|impl_item")
_MODULE = re.compile(r"mod_item|internal_module")


class ProjectUses:
    def __init__(self, suite: SuiteIndex) -> None:
        self._suite, self._project = suite, suite.project

    def may_use_project(self, test: Facts) -> bool:
        if test.type_level or is_shared(test) or self.may_read_files(test):
            return True
        if test.has_known_origins:
            case = test.case
            return "project" in test.scope.origins([case.function, *case.marks, *case.inherited])
        names = self._identifiers(test).union(_top_level_macros(test.case.source))
        return not names.isdisjoint(self._declared)

    def may_read_files(self, test: Facts) -> bool:
        """A mock does not count, and nor does a page, since the code that fills it is recorded."""
        mocked = {path[0] for path in patches(test)}
        terms = [term for _, term in self._reached(test) if term.text not in mocked]
        strings = (term.text.rpartition("/")[2] for term in terms if term.kind == "string")
        return may_look_outside(terms, page=False) or not self._file_names.isdisjoint(strings)

    def declarations_in(self, test: Facts) -> set[str]:
        """The project's constants and types that a test names."""
        return {name for name in self._identifiers(test) if self._declared.get(name)}

    def types_in(self, test: Facts) -> set[str]:
        """The project's types in a test's annotations. A type checker may fail it over those."""
        as_values = {term.text for _, term in self._reached(test)}
        return self.declarations_in(test) - as_values

    def uses_a_helper(self, test: Facts) -> bool:
        """Whether it uses code of another of the tests' files, which may be what it tests."""
        resolve, path = imports_of(self._project).resolve, test.case.source.path
        return any(
            (source.path != path and term.kind in ("function", "class"))
            or (term.kind == "import" and term.text and resolve(term.text, source.path))
            for source, term in self._reached(test, setup=False)
        )

    def without_the_project(self, errors: bool) -> dict[str, bytes]:
        """Edits that spoil the data, and empty each source file where the language allows it.

        With `errors`, every function of the other source files raises.
        """
        root, files = self._project.root, breaking(self._data_files())
        for path in filter(language_of, layout_of(self._project).product):
            if (empty := language_for(path).idioms.empty_module) is not None:
                files[path] = empty.encode()
            elif errors:
                source = self._project.source(path)
                files[path] = raising(source, functions(source)).encode()
        return {path: data for path, data in files.items() if not (root / path).is_symlink()}

    def _data_files(self) -> Iterator[str]:
        """The top folder of a package holds the settings of tools, without which no test starts."""
        tops = {".", *(package.folder for package in packages_of(self._project))}
        for path in self._project.files:
            place = PurePosixPath(path)
            is_setting = str(place.parent) in tops or "/." in f"/{path}" or is_build_file(path)
            if not (is_setting or language_of(path) or self._suite.is_test_code(path)):
                yield path

    def _reached(self, test: Facts, setup: bool = True) -> Iterator[tuple[Source, Term]]:
        """The terms that a test leads to, in its own file and in the helpers of others."""
        case = test.case
        roots = [case.function, *case.marks, *case.inherited, *(test.setup if setup else ())]
        pending, followed = [(case.source, roots)], set()
        while pending:
            source, roots = pending.pop()
            scope = self._suite.reader(source).scope
            for term in scope.reach(roots):
                yield source, term
                is_free = term.kind == "name" and scope.origin(term) == "unknown"
                if (is_free or term.kind == "fixture") and term.text not in followed:
                    followed.add(term.text)
                    helpers = self._suite.helpers(term.text, test.language)
                    pending += [(home, [helper]) for home, helper in helpers]

    def _identifiers(self, test: Facts) -> set[str]:
        """Terms leave types out, so these are read from the syntax tree."""
        spans: dict[Source, set[int]] = {}
        imported: set[str] = set()
        for source, term in self._reached(test):
            if term.links[0].kind == "import":  # Its statement may import other names too.
                imported.add(term.name)
            else:
                spans.setdefault(source, set()).update(range(term.start, term.end))
        for outer in (outer for outer in test.case.around if outer.kind == "class"):
            methods = [range(one.start, one.end) for one in outer.find("function")]
            spans[test.case.source] |= set(range(outer.start, outer.end)).difference(*methods)
        return imported | {
            text(node)
            for source, offsets in spans.items()
            for node in _identifiers_of(source)
            if node.start_byte in offsets
        }

    @cached_property
    def _file_names(self) -> set[str]:
        return {path.rpartition("/")[2] for path in self._project.files}

    @cached_property
    def _declared(self) -> dict[str, bool]:
        """The top-level names of the source, each with whether it is more than a function."""
        found: dict[str, bool] = {}
        for path in self._suite.code_files:
            with suppress(Unreadable):
                for name, is_function in _declarations(parse(self._project.source(path))):
                    found[name] = found.get(name, False) or not is_function
        return found


@lru_cache(maxsize=64)
def _identifiers_of(source: Source) -> list[Node]:
    return [node for node in descendants(parse(source)) if node.type.endswith("identifier")]


def _top_level_macros(source: Source) -> Iterator[str]:
    """A macro of the project may write the code that the tests of its file run."""
    for node in _identifiers_of(source):
        around = [outer.type for outer in ancestors(node)]
        if "macro_invocation" in around[:2] and not any(map(_FUNCTION.search, around)):
            yield text(node)


def _declarations(root: Node) -> Iterator[tuple[str, bool]]:
    """Each name with whether it is a function's. A macro may declare any name that it is given."""
    pending = list(root.named_children)
    while pending:
        node = pending.pop()
        names = [*node.children_by_field_name("name"), *node.children_by_field_name("left")]
        if _MODULE.search(node.type) or not (names or _IMPORT.search(node.type)):
            pending += () if _FUNCTION.search(node.type) else node.named_children
            if node.type == "identifier" and node.parent and node.parent.type == "token_tree":
                yield text(node), False
        elif "method" not in node.type and not _IMPORT.search(node.type):
            value = node.child_by_field_name("value") or node
            yield from ((text(name), bool(_FUNCTION.search(value.type))) for name in names)
