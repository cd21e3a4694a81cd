"""An index of the project's definitions, for resolving what a test imports and calls."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property, lru_cache, partial

from ...core.project import Project
from ...core.source import Source, Unreadable
from ...languages.language import Language
from ...languages.registry import language_for
from ...languages.syntax import language_of
from ...languages.terms import Term, words
from ...project.cases import terms_of
from ...project.support import is_support
from ...project.testfiles import is_test, tests_of
from ...rules.testcode.conventions import PLAIN_METHODS, may_look_outside
from ...rules.testcode.scope import Origin, Scope
from .checks import CheckReader
from .modules import module_origin

_ASSERTS = re.compile(
    r"\b(assert\w*|expect\w*|should|must|fnmatch|snapshot|approve|benchmark|bench|reveal type)\b"
    r"|^(get|find)( all)? by (role|text|label|test|placeholder|alt|title|display)"
    r"|^(with message|raise for status|check (call|output|returncode)|unwrap|try verify)"
)
_VALIDATES = re.compile(r"\b(check|verify|validate|ensure|require|confirm|compare|authorize)\b")


class SuiteIndex:
    def __init__(self, project: Project) -> None:
        self.project = project
        self._tests = tests_of(project)
        self._module_origin = cache(partial(module_origin, project))
        self._fixtures: dict[str, Origin] = {}
        self._readers: dict[Source, CheckReader] = {}
        self._asserting: dict[Term, bool] = {}

    @cached_property
    def code_files(self) -> list[str]:
        """The project's source files, other than its tests."""
        return [path for path in self._files if not self.is_test_code(path)]

    def is_test_code(self, path: str) -> bool:
        return self._tests.includes(path)

    def reader(self, source: Source) -> CheckReader:
        if source not in self._readers:
            scope = Scope(terms_of(source), partial(self._origin, source.path))
            asserts = partial(self._asserts, source)
            self._readers[source] = CheckReader(scope, language_for(source.path), asserts)
        return self._readers[source]

    def checks_something(self, source: Source, definition: Term) -> bool:
        """Whether a function, or any method of a class, holds a check or calls one."""
        if definition not in self._asserting:
            self._asserting[definition] = False  # This ends the search if it is recursive.
            functions = (
                [definition] if definition.kind == "function" else definition.find("function")
            )
            checks = (c for function in functions for c in self.reader(source).read(function))
            self._asserting[definition] = any(not c.claim.is_operator("unfinished") for c in checks)
        return self._asserting[definition]

    def helpers(self, name: str, language: Language) -> Iterator[tuple[Source, Term]]:
        """Each definition of a name among the tests' files."""
        return self._definitions(name, self._helper_index, language)

    def definitions(self, name: str, language: Language) -> Iterator[tuple[Source, Term]]:
        """Each definition of a name in the project's own code."""
        return self._definitions(name, self._code_index, language)

    def _asserts(self, source: Source, call: Term, dropped: bool) -> bool:
        scope, language = self.reader(source).scope, language_for(source.path)
        callee = call.parts[0]
        named = [callee, *(given for given in call.arguments if given.kind == "name")]
        local = [v for term in named for v in scope.values(term) if v.kind == "function"]
        if any(self.checks_something(source, function) for function in local):
            return True
        if scope.value(callee).kind in ("function", "class"):
            return False
        said = words(call.name)
        if _ASSERTS.search(said) or (call.keyword("check") or call).truth:
            return True
        if said.startswith(language.idioms.assertion_prefixes):
            return True
        if call.name in ("execSync", "execFileSync"):
            return dropped
        origin = scope.origin(callee)
        if origin == "plain":
            return False
        imported = scope.value(call.links[0]).links[0].kind == "import"
        if not (origin == "project" and imported) and call.name not in PLAIN_METHODS:
            found = list(self.helpers(scope.path(call)[-1], language))
            if any(self.checks_something(*helper) for helper in found):
                return True
        is_foreign = origin != "project" and not any(self.definitions(call.name, language))
        return dropped and bool(_VALIDATES.search(said)) and is_foreign

    def _origin(self, path: str, term: Term) -> Origin:
        language = language_for(path)
        if term.kind == "fixture":
            return (
                self._fixture_origin(term.text, language)
                if language.idioms.class_fixtures
                else "unknown"
            )
        if term.kind == "import":
            return self._module_origin(term.text, path) if term.text else "unknown"
        plain = language.idioms.plain_names
        return "plain" if plain and term.text in plain.builtins else "unknown"

    def _fixture_origin(self, name: str, language: Language) -> Origin:
        if name not in self._fixtures:
            self._fixtures[name] = "unknown"  # An overriding fixture requests its own name.
            found: set[Origin] = set()
            for source, fixture in self.helpers(name, language):
                scope = self.reader(source).scope
                found |= scope.origins([fixture])
                found.add("unknown" if may_look_outside(scope.reach([fixture])) else "plain")
            if "project" in found or (found and "unknown" not in found):
                self._fixtures[name] = "project" if "project" in found else "plain"
        return self._fixtures[name]

    @cached_property
    def _files(self) -> list[str]:
        return list(filter(language_of, self.project.files))

    @cached_property
    def _helper_index(self) -> dict[str, list[str]]:
        """Index the test files, chosen by path. Reading their role could scan the whole project."""
        return self._index([path for path in self._files if is_test(path)])

    @cached_property
    def _code_index(self) -> dict[str, list[str]]:
        """Index the source, except for the large third-party scripts in sites and build output."""
        return self._index([p for p in self.code_files if _is_tool(p) or not is_support(p)])

    def _index(self, paths: list[str]) -> dict[str, list[str]]:
        """The files that may define each name, so that only those are parsed."""
        index = defaultdict(list)
        for path in paths:
            definition = language_for(path).terms().DEFINITION
            for name in set(definition.findall(self.project.read(path) or b"")):
                index[name.decode()].append(path)
        return index

    def _definitions(
        self, name: str, index: dict[str, list[str]], language: Language
    ) -> Iterator[tuple[Source, Term]]:
        for path in index.get(name, ()):
            if language_for(path) is language:
                with suppress(Unreadable):
                    source = self.project.source(path)
                    yield from ((source, term) for term in definitions_in(source).get(name, ()))


@lru_cache(maxsize=4096)
def definitions_in(source: Source) -> dict[str, list[Term]]:
    """The functions and classes that other files could use, by name."""
    found = defaultdict(list)
    pending, in_tests = [terms_of(source)], is_test(source.path)
    while pending:
        term = pending.pop()
        if term.kind in ("function", "class"):
            found[term.text].append(term)
        elif term.kind in ("assign", "keyword") and term.parts[-1].kind in ("function", "class"):
            name = term.text if term.kind == "keyword" else term.parts[0].name
            found[name].append(term.parts[-1])
        # Other files cannot use what is defined inside a test.
        is_test_body = term.text.startswith("test") or (in_tests and not term.text)
        if term.kind != "function" or not is_test_body:
            pending += term.parts
    return found


def _is_tool(path: str) -> bool:
    return not language_for(path).idioms.bundled_in_sites or path.startswith(
        ("scripts/", "tools/", ".")
    )
