"""What a changed file is for, as far as its path says."""

import re
from functools import cache

from ..trial.kinds import harness_files

_TEST_SUPPORT = re.compile(
    r"(^|/)(__(fixtures|image_snapshots)__|[^/]+-snapshots|snapshots?|fixtures?"
    r"|cassettes|golden|test[-_]?(data|utils?|helpers?|support))/"
    r"|\.(snap|snapshot|ambr|golden|approved\.\w+|(fixtures?|mocks?)\.[cm]?[jt]sx?)$"
    r"|(^|[/._-])(test(ing)?[-_.]?(utils?|helpers?|support|setup)|setup[-_]?tests?)\.\w+$",
    re.IGNORECASE,
)
_AUTOMATION = (
    *("Makefile", "justfile", r"[\w-]*test[\w-]*\.sh"),
    *(r"\.gitlab-ci\.yml", r"\.github/workflows/[^/]+", r"\.ci/[^/]+"),
)
"""The files of CI services and task runners, which may start any test runner."""

HELPER = re.compile(r"_?(testing|helpers?|factor(y|ies)|fakes?|mocks?|stubs?|fixtures?|support)")
"""The name of a module that serves the tests, if nothing else uses it."""


ILLUSTRATION = re.compile(r"(^|/)(examples?|docs?|scripts)/|\.(stories|bench)\.[cm]?[jt]sx?$")
"""Examples, stories, benchmarks and scripts, for which nobody is expected to write tests."""


def is_test_support(path: str) -> bool:
    """Whether a file is a helper, snapshot, data file or runner setting that only tests use."""
    declared = _named(harness_files().test_support, re.IGNORECASE)
    return bool(_TEST_SUPPORT.search(path) or declared.search(path))


def configures_tests(path: str) -> bool:
    """Whether a file may decide which tests run, or whether their failure counts."""
    return bool(_named((*harness_files().settings, *_AUTOMATION)).search(path))


def may_hold_hooks(path: str) -> bool:
    """Whether a test runner may run a file's code before, after or around the tests."""
    return bool(_named(harness_files().hooks, re.IGNORECASE).search(path))


@cache
def _named(names: tuple[str, ...], flags: re.RegexFlag = re.NOFLAG) -> re.Pattern[str]:
    return re.compile(f"(^|/)({'|'.join(names)})$", flags)
