"""Which files are tests.

A test is what the runner collects. Where nothing may run, that is a file which the runner's
patterns match, its configured ones or its default ones, and which declares a test. The helpers,
data and snapshots of tests belong to the tests too, unless the rest of the project imports them.
"""

import copy
import posixpath
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from fnmatch import translate
from functools import cache, cached_property
from pathlib import PurePosixPath

from ..core.documents import strings, table
from ..core.project import Project
from ..languages.language import Language
from ..languages.registry import find_language, languages
from .filenames import without_namespace
from .globs import javascript_globs
from .imports import imports_of, is_source
from .manifests import files_named, manifest, package_json
from .memo import once_per_project

_TEST_NAME = re.compile("|".join(filter(None, (one.tests.file_names for one in languages()))))
_DISCOVERED_NAME = re.compile(r"(^|/)test(?!ing\.py)[^/]*\.py$")
"""Further files that unittest collects. `testing.py` is a library's API for its users' tests."""
_BARE_NAME = re.compile(r"(^|/)tests?\.py$")
_CHECKS = re.compile(r"assert|TestCase|pytest")
_TEST_FOLDER = re.compile(
    r"(^|/)(tests?|__(tests|mocks|snapshots|image_snapshots|fixtures)__|e2e|parity|cypress|specs?"
    r"|test[-_]?(data|examples)|(e2e|integration|unit)[-_]tests?|src/(\w+Test|testFixtures|it))/"
)
_TEST_HELPER = re.compile(
    r"(^|/)([^/]+-snapshots|cassettes|test[-_]?(utils?|helpers?|support))/|(^|/)conftest\.py$"
    r"|\.(snap|ambr|golden|approved\.\w+|(test|spec)-d\.[cm]?tsx?)$"
    r"|(^|[/._-])(test(ing)?[-_.]?(utils?|helpers?|support|setup)|setup[-_]?tests?)\.\w+$"
    r"|(^|/)(jest|vitest)[-_.]setup\.\w+$",
    re.IGNORECASE,
)
_POSSIBLE_HELPER = re.compile(
    r"(^|[/._-])(testing|test-?data|fakes?|mocks?|stubs?|fixtures?)([/._-].*)?\.[cm]?[jt]sx?$"
)
"""These count only if nothing but tests imports them. Python is left out: any module is API."""
_NOT_RUN = re.compile(
    r"(^|/)(bench(es|marks?)?|_*fixtures?_*|testdata|vendor|third_party)/"
    r"|\.(test|spec)-d\.[cm]?tsx?$"  # Only compiled.
)
_END_TO_END = re.compile(r"(^|/)(parity|e2e|cypress|acceptance)/|[._](e2e|cy|parity)\.")
_SNAPSHOT = re.compile(
    r"(^|/)(__\w*(snap|screen)shots__|snapshots?|screenshots|[^/]+-snapshots|goldens?|baselines?"
    r"|baseline_images|expected)/|\.(snap|snapshot|ambr|golden|approved\.\w+|expected(\.\w+)?)$"
)
_DOTTED_NAME = re.compile(r"\.(test|spec|e2e|cy)\.\w+$")
_NOT_PRODUCT = re.compile(
    r"(^|/)(\.|(scripts|tools|docs?|examples?|_*bench\w*)/)|\.(config|setup|stories|bench)\."
)
"""Files that can import a test helper without making it part of the product."""
_PYTHON_TEST = re.compile(
    r"^[ \t]*+(?:(?:async +)?def +test|class +\w+ *\([^)]{0,200}(?:Test|Case))", re.MULTILINE
)
_SCRIPT_TEST = re.compile(
    r"(?<![\w$./])(?:(?:Deno|QUnit|tap)\.)?[xf]?(?:it|test|describe|suite|specify)(?:\.\w+)*"
    r"\s*(?:\(\s*(?:['\"`\[]|/[/*])|`)|['\"](?:node:)?assert(?:/strict)?['\"]"
)
_RUNNER_SETTINGS = re.compile(r"(^|/)((vitest|jest|playwright)\.config\.[\w.]+|\.mocharc\.\w+)$")
_SCRIPT_PATTERNS = re.compile(
    r"""\b(?:include|testMatch|spec)['"]?\s*:\s*(\[[^\]]*\]|['"][^'"]*['"])"""
)
_COVERAGE = re.compile(r"\bcoverage['\"]?\s*:\s*\{[^}]*")
_QUOTED = re.compile(r"""['"`]([^'"`\n]+)['"`]""")
_PYTEST_PATTERNS = re.compile(r"^python_files\s*[=:](.*(?:\n[ \t]+.*)*)", re.MULTILINE)


def is_test(path: str) -> bool:
    """Whether a file belongs to the tests, judging by its path alone. `tests_of` also reads it."""
    path = without_namespace(path)
    return any(pattern.search(path) for pattern in (_TEST_NAME, _TEST_FOLDER, _TEST_HELPER))


def is_named_as_test(path: str) -> bool:
    """Whether a runner with no settings would look for tests in a file of this name."""
    return _TEST_NAME.search(path) is not None


def is_searched_for_tests(path: str) -> bool:
    """Whether a runner with no settings would look at this path, for its name or its folder."""
    if not (language := find_language(path)):
        return False
    if language.tests.searches == "named files":
        return is_named_as_test(path)
    return may_mix_tests_with_code(path) or is_test(path)


def may_mix_tests_with_code(path: str) -> bool:
    """Whether the file's language lets any source file hold tests, as Rust does."""
    language = find_language(path)
    return language is not None and language.tests.searches == "every file"


def is_outside_the_suite(path: str) -> bool:
    """Whether any tests at this path are benchmarks, data or vendored, or are only compiled."""
    return _NOT_RUN.search(path) is not None


def is_end_to_end(path: str) -> bool:
    """Whether a test is named as one that drives a whole program."""
    return _END_TO_END.search(path) is not None


def is_snapshot(path: str) -> bool:
    return _SNAPSHOT.search(path) is not None


def names_its_test(snapshot: str) -> bool:
    """Whether it is named for one test file, as `cart.test.js.snap` and `test_cart.ambr` are."""
    name = PurePosixPath(snapshot)
    sources = (name.stem, f"{name.name.partition('.')[0]}.py")
    return "-snapshots/" in snapshot or any(map(is_named_as_test, sources))


class TestFiles:
    __test__ = False

    def __init__(self, project: Project) -> None:
        self._imports = imports_of(project)
        self._project = copy.copy(project)  # Holding the original would keep it in memory.
        self._present = frozenset(project.files)
        self._is_suite = cache(self._is_collected_by_name)
        self._declares_a_test = cache(self._has_declaration)
        self._test_only: dict[Language, Callable[[str], bool]] = {}

    def holds_tests(self, path: str, collected: Collection[str] = ()) -> bool:
        """Whether there are tests in a file. `collected` has the files where a run found some."""
        if path in collected:
            return True
        if path not in self._present or not is_source(path):
            by_place = not is_source(path) and is_searched_for_tests(path)
            return is_named_as_test(path) or (by_place and self.includes(path))
        if self._is_suite(path):
            return True
        # Runners reject a `*.test.*` file with no tests, so it has some even if the scan saw none.
        may_hold = _DOTTED_NAME.search(path) or (is_test(path) and self._declares_a_test(path))
        return bool(may_hold) and self.includes(path)

    def may_declare_tests(self, path: str) -> bool:
        """Whether to parse a file for tests.

        That includes a file named as a test in which the quick scan found none, and any file of a
        language that mixes tests with code.
        """
        if not find_language(path):
            return False
        is_named = is_named_as_test(path) and not self._has_only_predicates(path)
        return may_mix_tests_with_code(path) or is_named or self.holds_tests(path)

    def is_sample(self, path: str) -> bool:
        """Whether it is input for another test, as a reporter's or a plugin's tests have.

        It imports nothing of the project, and a test next to its folder names that folder.
        """
        imports = self._imports
        if not is_source(path) or imports.of(path):
            return False
        for folder in PurePosixPath(path).parents[:-2]:
            joined = re.compile(rf"""[,/]\s*['"]{re.escape(folder.name)}['"/]""")
            near = (other for other in imports.files if other.startswith(f"{folder.parent}/"))
            outside = (other for other in near if not other.startswith(f"{folder}/"))
            tests = filter(self.may_declare_tests, outside)
            if is_test(f"{folder.parent}/") and any(joined.search(imports.text(t)) for t in tests):
                return True
        return False

    def includes(self, path: str, collected: Collection[str] = ()) -> bool:
        """Whether a file is a test, or a helper, snapshot or data of tests.

        One that is not in the tree, such as a deleted one, goes by its name. Source with tests
        inside it, as Rust and doctests have, is not included.
        """
        if path not in self._present or not is_source(path):
            return is_test(path) or self._is_declared_test_only(path)
        if self._is_suite(path):
            return True
        by_run = path in collected and self._declares_a_test(path)
        if not (by_run or _may_belong_to_tests(path)) or path in self._used_by_product:
            return False
        if by_run or any(name.search(path) for name in (_TEST_FOLDER, _TEST_HELPER, _DOTTED_NAME)):
            return True
        return path in self._used_by_tests

    def _is_collected_by_name(self, path: str) -> bool:
        if is_named_as_test(path) or self._is_configured(path):
            return self._declares_a_test(path)
        named = _DISCOVERED_NAME.search(path) and "TestCase" in self._imports.text(path)
        return bool(named) and self._declares_a_test(path)

    def _has_declaration(self, path: str) -> bool:
        pattern = _PYTHON_TEST if path.endswith(".py") else _SCRIPT_TEST
        is_declared = pattern.search(self._imports.text(path)) is not None
        return is_declared and not self._has_only_predicates(path)

    def _has_only_predicates(self, path: str) -> bool:
        """Whether a `tests.py` has no assertions. It may hold predicates, such as `test_odd`."""
        text = self._imports.text(path) if _BARE_NAME.search(path) else ""
        return bool(text) and not _CHECKS.search(text)

    @cached_property
    def _possible_helpers(self) -> set[str]:
        """The files that are named like test code but declare no test."""
        named = filter(_may_belong_to_tests, self._imports.files)
        return {path for path in named if not self._is_suite(path)}

    @cached_property
    def _used_by_product(self) -> set[str]:
        others = (path for path in self._imports.files if path not in self._possible_helpers)
        return self._imported_by(
            p for p in others if not (self._is_suite(p) or _NOT_PRODUCT.search(p))
        )

    @cached_property
    def _used_by_tests(self) -> set[str]:
        files = self._imports.files
        return self._imported_by(p for p in files if _TEST_FOLDER.search(p) or self._is_suite(p))

    def _imported_by(self, paths: Iterable[str]) -> set[str]:
        """Return the possible helpers that these files import, directly or through each other."""
        pending, used = list(paths), set[str]()
        while pending:
            fresh = (self._imports.of(pending.pop()) & self._possible_helpers) - used
            used |= fresh
            pending += fresh
        return used

    @cached_property
    def _is_configured(self) -> Callable[[str], bool]:
        patterns = [*_pytest_patterns(self._project), *_script_patterns(self._project)]
        return lambda path: any(pattern.match(path) for pattern in patterns)

    def _is_declared_test_only(self, path: str) -> bool:
        language = find_language(path)
        if not language or not (find := language.tests.test_only_files):
            return False
        if language not in self._test_only:
            self._test_only[language] = find(self._project.files, self._project.read)
        return self._test_only[language](path)


tests_of = once_per_project(TestFiles)


def _may_belong_to_tests(path: str) -> bool:
    return is_test(path) or _POSSIBLE_HELPER.search(path) is not None


def _pytest_patterns(project: Project) -> Iterator[re.Pattern[str]]:
    for path in files_named(project, "pyproject.toml", "pytest.ini", "tox.ini", "setup.cfg"):
        if path.endswith(".toml"):
            settings = table(manifest(project, path), "tool", "pytest")
            values = list(strings((table(settings, "ini_options") or settings).get("python_files")))
        else:
            values = _PYTEST_PATTERNS.findall((project.read(path) or b"").decode(errors="replace"))
        home = re.escape(path[: path.rfind("/") + 1])
        for glob in " ".join(values).split():
            only_the_name = "" if "/" in glob else "(?=[^/]*$)"
            yield re.compile(f"{home}(.*/)?{only_the_name}{translate(glob)}")


def _script_patterns(project: Project) -> Iterator[re.Pattern[str]]:
    for path in project.files:
        if path.endswith("package.json"):
            globs = list(package_json(project, path).test_globs)
        elif _RUNNER_SETTINGS.search(path):
            text = _COVERAGE.sub("", (project.read(path) or b"").decode(errors="replace"))
            globs = _QUOTED.findall(" ".join(_SCRIPT_PATTERNS.findall(text)))
        else:
            continue
        globs = [glob.replace("<rootDir>/", "") for glob in globs]
        yield from javascript_globs(posixpath.dirname(path), globs)


def may_hold_tests(project: Project, path: str) -> bool:
    return may_mix_tests_with_code(path) or tests_of(project).holds_tests(path)
