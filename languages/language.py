"""The description of a language: everything that a check may need to know about it.

No field has a default, so a new language has to answer every question. Every command imports all
of the descriptions, so the parts that are slow to import are named with `lazy`.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Set
from functools import cache, partial
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Literal, Protocol

from msgspec import Struct
from tree_sitter import Parser

from ..core.source import Source

if TYPE_CHECKING:
    from .answers import AnswerIdioms
    from .dialect import Dialect
    from .function import Function
    from .naming import Naming
    from .operators import Table
    from .probes import Probing
    from .product import ProductIdioms
    from .terms import Term
    from .testcases import Case


def lazy(name: str) -> Callable[[], Any]:
    """Return a function that imports `module`, or `module:attribute`, on its first call."""
    return cache(partial(resolve_name, name))


class Grammar(Struct, frozen=True, kw_only=True):
    """A tree-sitter grammar, and the files that it parses."""

    name: str
    reported_as: str
    """The language's name in reports and to runners. TSX, for one, is reported as `typescript`."""
    suffixes: tuple[str, ...]
    loader: str
    """The function in the grammar's wheel that returns it, as `module:function`."""


class EmbeddedCode(Struct, frozen=True):
    """The code inside a file of markup."""

    grammar: str
    spans: list[tuple[int, int]]
    data: bytes
    """The whole file, with whatever would confuse the grammar masked. Offsets are unchanged."""


class Syntax(Struct, frozen=True, kw_only=True):
    grammars: tuple[Grammar, ...]
    embedded: Callable[[Source, bytes], EmbeddedCode | None] | None
    """Finds this language's code in markup, given the bytes to parse, or gives None."""
    respell: Callable[[Parser, bytes], bytes] | None
    """Rewrites valid code that the grammar rejects, at the same length, for a second parse."""
    eval_statement: str | None
    """A top-level statement that runs the string literal `{}` as code and defines no name.
    None if there is none. `calibrate` uses it to add cheats to a delivery's source."""


class ManifestFile(Struct, frozen=True):
    path: str
    text: str
    document: dict[str, Any]
    """The parsed content of a TOML or JSON file. It is empty for any other, or a broken one."""


class ManifestFormat(Struct, frozen=True, kw_only=True):
    """A kind of file that makes its folder a package."""

    files: tuple[str, ...]
    kind: str
    """The kind of package, such as `cargo`. A runner chooses its packages by this."""
    name: Callable[[ManifestFile], str]
    """Reads the package's name, which is empty where the file gives none."""
    requires: Callable[[ManifestFile], Iterable[str]]
    """Reads the names of its dependencies. An extra word only adds a package to a check."""


class Packaging(Struct, frozen=True, kw_only=True):
    manifests: tuple[ManifestFormat, ...]
    build_files: str
    """A regular expression for the names of files that new tests may need in order to start:
    manifests, lock files and compiler settings."""
    root_markers: tuple[str, ...] | None
    """Files that show the root of a package that has no manifest. None if one is required."""
    namespace_root: str | None
    """A folder whose subfolders spell a namespace, so that their names say nothing of a role."""
    programs: tuple[str, ...]
    """The toolchain's programs on PATH. Cached results are dropped when one of them changes."""
    variables: str
    """A regular expression for the start of the environment variables that the toolchain reads."""


ReadFile = Callable[[str], bytes | None]


class TestDiscovery(Struct, frozen=True, kw_only=True):
    """Where a runner with no settings looks for tests."""

    __test__ = False

    file_names: str | None
    """A regular expression that is searched for in the path of a test file."""
    searches: Literal["named files", "test folders", "every file"]
    """Each choice includes the ones before it."""
    builds_by_folder: bool
    """Whether the files of a folder are compiled together, with no imports between them."""
    test_only_files: Callable[[Iterable[str], ReadFile], Callable[[str], bool]] | None
    """Given a project's files, tells which of them other source declares to be for tests only."""


class PlainNames(Struct, frozen=True, kw_only=True):
    """Names of the language and of well-known libraries, which cannot lead to project code."""

    builtins: frozenset[str]
    modules: frozenset[str]


class TestIdioms(Struct, frozen=True, kw_only=True):
    """How the language's test libraries are used, where the lint cannot tell it from the terms."""

    __test__ = False

    assertion_errors: frozenset[str]
    """The exception types whose handlers also catch a failed assertion."""
    failed_assertion: str
    """A pattern that is found in the message of a failed assertion, and not in that of a crash."""
    assertion_prefixes: tuple[str, ...]
    """Further lower-case words with which the name of an asserting call may start."""
    assert_objects: bool
    """Whether any method of `assert`, or a matcher on a test's `t`, is an assertion."""
    testify: bool
    """Whether `assert` and `require` take the test's handle first, and suites assert by methods."""
    message_may_lead: bool
    """Whether an assertion's message may be its first argument, as in JUnit 4."""
    permissive_mocks: bool
    """Whether a mock accepts any method, so that a misspelt assertion on it passes."""
    floating_promises: bool
    """Whether work that a test does not await can fail after the test has passed."""
    class_fixtures: bool
    """Whether tests work as in pytest and unittest: parameters are fixtures found by name, marks
    are decorators that can run any code, and `self` may inherit assertions."""
    failing_handle: bool
    """Whether a test's parameter, such as `done` or `t`, lets any callee fail the test."""
    subtest_call: str | None
    """The method that runs a function as a subtest."""
    properties_return_verdict: bool
    """Whether a property-based test may return false instead of asserting."""
    bundled_in_sites: bool
    """Whether documentation and build output often hold large third-party files in it."""
    plain_names: PlainNames | None
    """None if `terms` does not read imports. Rules that trace a name's origin then do not apply."""
    python_imports: bool
    """Whether imports work as in Python: modules have dotted names, an imported name is a copy
    that later patches do not reach, and an import made only for its effect also binds a name."""
    done_callback: bool
    """Whether a test that takes a `done` parameter times out unless it is called."""
    failing_statement: str
    """A statement that always raises, and after which the compiler accepts more code."""
    empty_module: str | None
    """Source that can replace any module without failing those that import it. None if the
    compiler would reject them."""
    reports_ignored_tests: bool
    """Whether the `ignored-test` rule judges tests that are skipped unconditionally."""


class TermReader(Protocol):
    """A language's `terms` module, which reads source for the lint and finds its tests."""

    DEFINITION: re.Pattern[bytes]
    """Finds at least every name that a file defines, without parsing it."""

    def lower(self, source: Source) -> "Term": ...

    def cases(self, source: Source, root: "Term") -> Iterator["Case"]: ...


class Language(Struct, frozen=True, kw_only=True, eq=False):
    name: str
    """The name of its folder."""
    title: str
    """Its name in a sentence."""
    syntax: Syntax
    packaging: Packaging
    tests: TestDiscovery
    idioms: TestIdioms
    operators: Callable[[], "Table"]
    """Loads the mutation operators."""
    functions: Callable[[], Callable[[Source], Iterable["Function"]]]
    """Loads the function that lists a file's functions with their no-ops."""
    functions_near: Callable[[], Callable[[Source, Set[int]], Iterable["Function"]]] | None
    """Where that is slow, loads one that lists only those around some lines, and maybe others."""
    probing: Callable[[], "Probing"]
    """Loads what a recorded run needs: the probe for each function, and the code that it calls."""
    terms: Callable[[], TermReader]
    product: Callable[[], "ProductIdioms"]
    """Loads what the rules on fake work need to read source that is not a test."""
    answers: Callable[[], "AnswerIdioms"]
    """Loads what the rules on forged answers need."""
    dialect: Callable[[], "Dialect"]
    """Loads what `relevance` needs: stubs for new names, and which changes need no test."""
    naming: Callable[[], "Naming"]
    """Loads what the search for unwired code needs: declarations, and their visibility."""
