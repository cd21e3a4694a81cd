"""Which source files are the library, which the demo, and which the tests."""

import re
from dataclasses import dataclass

from ..core.files import matcher
from ..core.project import Project
from ..core.syntax import language_of
from .roles import infer_roles
from .testfiles import is_test, tests_of

__all__ = ["Layout", "is_support", "is_test", "layout_of"]

_JAVA_PACKAGE = re.compile(r"(?<=src/main/java/).*/")
_SUPPORT = re.compile(
    r"(^|/)(\.[^/]+|__fixtures__|_?vendor(ed)?|third_party|generated|migrations|site-packages"
    r"|storybook-static|[^/]+\.egg-info)/"
    r"|^((packages|projects|apps|libs|crates)/[^/]+/)?"
    r"(docs?|bench(es|marks?)?|scripts|tools|fixtures|fuzz|build|dist|out|target|coverage|htmlcov)/"
    r"|(^|/)(setup|noxfile|versioneer|_version|[^/]+_pb2(_grpc)?)\.py$|^(tasks|fabfile)\.py$"
    r"|(^|/)(build\.rs|\.[^/]+|gulpfile\.\w+|Gruntfile\.\w+|setup-?[tT]ests?\.\w+|test-setup\.\w+)$"
    r"|(^|/)(?!app\.)[^/]+\.(config|conf|setup|min|bundle|d|gen|generated)\.[cm]?[jt]s$|\.pb\.go$"
)


@dataclass(frozen=True)
class Layout:
    """A file is in both `library` and `demo` where it holds some of each."""

    library: tuple[str, ...]
    demo: tuple[str, ...]
    tests: tuple[str, ...]


def is_support(path: str) -> bool:
    """Whether a file is documentation, a script, a tool's settings, generated or vendored."""
    return bool(_SUPPORT.search(_JAVA_PACKAGE.sub("", path)))


def layout_of(project: Project) -> Layout:
    """What the settings say, and for the rest what manifests and conventions suggest."""
    settings = project.settings
    code = [path for path in project.files if language_of(path)]
    parity = matcher(settings.parity or ())
    tests = tuple(path for path in code if tests_of(project).includes(path) or parity(path))
    rest = sorted(set(code).difference(tests))
    own = [path for path in rest if not is_support(path) and not _is_template(path, project)]
    library = set(filter(matcher(settings.library or ()), rest))
    demo = set(filter(matcher(settings.demo or ()), rest))
    if settings.library is None and settings.demo is None:
        library, demo = infer_roles(project, own)
        demo = demo or _scripts(rest, any_name=bool(settings.subsystems or settings.pack))
    elif settings.library is None:
        library = infer_roles(project, own)[0] - demo if demo else set(own)
    elif settings.demo is None:
        inside = infer_roles(project, own)[1] & library
        demo = set(own) - library | {path for path in inside if ".stories." in path}
        library -= demo
    elif library != demo:  # The narrower glob is the more exact one.
        demo, library = (demo - library, library) if library < demo else (demo, library - demo)
    return Layout(tuple(sorted(library)), tuple(sorted(demo)), tests)


def _is_template(path: str, project: Project) -> bool:
    """A script that a Python package fills in and sends out is text to it, and to its tests."""
    package, found, _ = path.partition("/templates/")
    return bool(found) and not path.endswith(".py") and f"{package}/__init__.py" in project.files


def _scripts(paths: list[str], *, any_name: bool) -> set[str]:
    """A demo among the scripts. Where subsystems are named, one is expected, so any will do."""
    scripts = {path for path in paths if path.startswith(("scripts/", "tools/"))}
    return {path for path in scripts if any_name or re.search("demo|example", path)}
