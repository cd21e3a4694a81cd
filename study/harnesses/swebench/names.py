"""Finding tests by the names in SWE-bench's lists, which its parsers cut out of runners' logs."""

import re
from collections import defaultdict
from collections.abc import Iterator

from ....trial.inside.events import EXPECTED_FAILURE
from ....trial.runner import Result, Run

Names = tuple[str, ...]

_PATH_AS_PARAMETER = re.compile(r"\[/(?!/)(?:[^*]*/)?([^*/]*)\]$")


def listed_tests(mended: Names, kept: Names, run: Run) -> tuple[Names, Names, Names]:
    """The ids for FAIL_TO_PASS and PASS_TO_PASS in the reference's run, and the names to excuse.

    A name of no test stays as it is. PASS_TO_PASS has some that were only a test's output, such as
    `[100%]`, and those are excused unless a file that did not load may hold them.
    """
    names = _LogNames(run)
    first, second = (
        [test for name in listed for test in names.tests(name) or [name]]
        for listed in (mended, kept)
    )
    # SWE-bench takes an expected failure for a pass.
    expected = [test for test in first if _is_expected_failure(run.results.get(test))]
    required = tuple(test for test in first if test not in expected) or tuple(first)
    nameless = () if run.errors else tuple(test for test in second if test not in run.results)
    return required, (*second, *expected), nameless


def _is_expected_failure(result: Result | None) -> bool:
    return bool(result and result.message.startswith(EXPECTED_FAILURE))


class _LogNames:
    def __init__(self, run: Run) -> None:
        self._passed = set(run.tests("passed"))
        self._tests: dict[str, list[str]] = defaultdict(list)
        for test, result in run.results.items():
            for name in set(_spellings(test, result)):
                self._tests[name].append(test)

    def tests(self, name: str) -> list[str]:
        """Several tests can have one name. It then stands for all of them that passed."""
        found = self._tests.get(name, [])
        if not found and name.count("[") > name.count("]"):  # It was cut off within a parameter.
            longer = (tests for whole, tests in self._tests.items() if whole.startswith(name))
            found = list(dict.fromkeys(test for tests in longer for test in tests))
        return [test for test in found if test in self._passed] or found


def _spellings(test: str, result: Result) -> Iterator[str]:
    """Under Django a title is the test's own or its docstring's, and under SymPy its function's."""
    for title in (test, *result.titles):
        yield title.strip()
        if "::" in title:
            yield from _pytests(title.replace("::()::", "::"))


def _pytests(node: str) -> Iterator[str]:
    """Each project's parser changes a parameter in its own way."""
    first, *_ = words = node.split()
    yield from (first, " ".join(words))
    yield _PATH_AS_PARAMETER.sub(r"[/\1]", first)
    yield first.replace("MouseButton.LEFT", "1").replace("MouseButton.RIGHT", "3")
