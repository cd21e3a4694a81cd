"""Recognising support files: scripts, documentation, settings, and generated or vendored code."""

import re
from collections.abc import Collection

from ..core.project import Project
from .entries import entries_of
from .filenames import without_namespace
from .imports import imports_of
from .packages import package_of

_FOREIGN = re.compile(
    r"(^|/)(_?vendor(ed)?|third_party|generated|migrations|site-packages|storybook-static"
    r"|[^/]+\.egg-info)/|(^|/)(versioneer|_version|[^/]+_pb2(_grpc)?)\.py$|\.pb\.go$"
    r"|\.(min|bundle|d|gen|generated)\.[cm]?[jt]s$"
)
_MEMBER = r"((packages|projects|apps|libs|crates)/[^/]+/)?"
_OUTPUT = re.compile(rf"^{_MEMBER}(build|dist|out|target|coverage|htmlcov)/")
_AUXILIARY = re.compile(
    rf"^{_MEMBER}(docs?|bench(es|marks?)?|scripts?|tools|fixtures|fuzz)/"
    r"|(^|/)(\.[^/]+|__benchmarks__)/|(^|/)(setup|noxfile)\.py$|^(tasks|fabfile)\.py$"
    r"|(^|/)(build\.(rs|[cm]js)|\.[^/]+|gulpfile\.\w+|Gruntfile\.\w+|vitest\.[\w.]+)$"
    r"|(^|/)(?!app\.)[^/]+\.(config|conf|setup|bench)(\.\w+)?\.[cm]?[jt]s$"
)
_TOOL_SETTINGS = re.compile(r"\.conf(ig)?(\.\w+)?\.[cm]?[jt]s$")


def is_support(path: str) -> bool:
    """Whether a file is support, judging by its path alone. `layout_of` also follows imports."""
    return is_foreign(path) or _AUXILIARY.search(without_namespace(path)) is not None


def is_tool_settings(path: str) -> bool:
    """Whether a support file is a script that configures a tool."""
    return _TOOL_SETTINGS.search(path) is not None


def is_foreign(path: str) -> bool:
    """Whether a file is generated, built or vendored."""
    path = without_namespace(path)
    return bool(_FOREIGN.search(path) or _OUTPUT.search(path))


def support_among(project: Project, paths: Collection[str]) -> set[str]:
    """Return the support files among `paths`. One that the product imports is not support."""
    present, imports = set(project.files), imports_of(project)
    inside = {path: _inside_its_package(project, path) for path in paths}
    foreign = {
        p
        for p in paths
        if is_foreign(inside[p])
        or is_foreign(p)
        or _is_template(p, present)
        or imports.is_minified(p)
    }
    named = {path for path in paths if is_support(path) or is_support(inside[path])} - foreign
    own = set(paths) - foreign - named
    commands = entries_of(project).commands & named
    return foreign | (named - imports.closure(own | commands) if named else named)


def _inside_its_package(project: Project, path: str) -> str:
    package = package_of(project, path)
    return path.removeprefix(f"{package.folder}/") if package else path


def _is_template(path: str, present: Collection[str]) -> bool:
    """Whether a file is a script in a Python package's `templates`, which makes it data."""
    package, found, _ = path.partition("/templates/")
    return bool(found) and not path.endswith(".py") and f"{package}/__init__.py" in present
