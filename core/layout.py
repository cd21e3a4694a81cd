"""Which source files are the library, which the demo, and which the tests."""

import re
from dataclasses import dataclass

from .files import matcher
from .project import Project
from .syntax import language_of

_TEST = re.compile(
    r"(^|/)(tests?|__tests__|e2e|parity)/|(^|/)(test_[^/]*|tests|conftest)\.py$"
    r"|_test\.(py|go)$|\.(test|spec)\.[cm]?[jt]sx?$"
)
_DEMO = re.compile(r"(^|/)(demos?|examples?|stories)/")
_SUPPORT = re.compile(r"(^|/)(docs?|benchmarks?|scripts)/|(^|/)(setup|noxfile)\.py$")


@dataclass(frozen=True)
class Layout:
    library: tuple[str, ...]
    demo: tuple[str, ...]
    tests: tuple[str, ...]


def is_test(path: str) -> bool:
    """Whether a file belongs to the tests: a test, or their helper, snapshot or data."""
    return bool(_TEST.search(path))


def layout_of(project: Project) -> Layout:
    settings = project.settings
    code = [path for path in project.files if language_of(path)]
    rest = [path for path in code if not is_test(path)]
    demo = tuple(filter(_DEMO.search if settings.demo is None else matcher(settings.demo), rest))
    if settings.library is None:
        library = tuple(path for path in rest if path not in demo and not _SUPPORT.search(path))
    else:
        library = tuple(filter(matcher(settings.library), rest))
    return Layout(library, demo, tuple(filter(is_test, code)))
