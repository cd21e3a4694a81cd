"""Finding entry points: the code that a manifest, a page, a framework or a tool's settings run.

A built path is traced to its source through a tsconfig's `outDir` and `rootDir`, the usual folder
names, or the entry of the package's bundler.
"""

import posixpath
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib import resources

from ..core.documents import strings, table
from ..core.project import Project
from .globs import javascript_globs
from .imports import Imports, imports_of
from .memo import once_per_project
from .mentions import Mention, Mentions
from .packages import Package, package_of, packages_of
from .testfiles import is_test, tests_of

CALLED_BY_NAME = (
    *("create_app", "handler", "lambda_handler", "main", "make_app"),
    *(f"onRequest{method}" for method in ("", "Get", "Post", "Put", "Patch", "Delete")),
)
"""The functions that a server or a hosting platform calls in a file that it is pointed to."""

_SETTINGS = re.compile(
    r"\.(toml|ya?ml|jsonc?|ini|cfg|conf|sh|service|tf|j2|jinja2?|ejs|hbs|html?)$"
    r"|(^|/)(Dockerfile[^/]*|Procfile|Makefile|[Jj]ustfile)$"
)
_NO_SETTINGS = re.compile(r"(^|/)([^/]*[-.]lock\.\w+|[jt]sconfig[^/]*|knip\.\w+|\.?codecov\.\w+)$")
_LARGEST_SETTINGS = 200_000
_RUN = re.compile(
    r"""\b(?:node|nodemon|bun|deno|tsx|ts-node[\w-]*|vite-node|python[\d.]*
    |uvicorn|gunicorn|hypercorn|daphne|streamlit|fastapi|uv)
    (?:["',]*+[ \t]++["']?(?:run|watch|dev|--?[\w-]++(?:=\S++)?)){0,8}
    ["',]*+[ \t]++["']?(?:\$\{[^}\n]*+\}++)?([\w./:@-]++)""",
    re.VERBOSE,
)
_SERVER = re.compile(
    r"\n(?:\w++(?:: *[\w.]++)? *= *(?:\w+\.)?(?:FastAPI|Flask|Starlette|Quart|Litestar|Sanic"
    r"|FastMCP|get_[aw]sgi_application)| ++execute_from_command_line)\("
    r"|\nimport streamlit\b"
)
_MAIN_GUARDS = ("\nif __name__", "require.main", "import.meta.main")
_STARTS_AT_ONCE = re.compile(
    r"\n(?:(?:const|let|var) \w+ = |await |void )?[\w.]*"
    r"\b(?:listen|serve|createRoot|hydrateRoot|createApp|bootstrapApplication|main)\("
)
_EXPORT = re.compile(r"\bexports?\b")
_STORY = re.compile(r"\.stor(y|ies)\.\w+$")
_STORYBOOK = re.compile(r"(^|/)\.storybook/main\.\w+$")
_STORY_GLOBS = re.compile(r"""\bstories['"]?\s*:\s*\[((?:[^\]'"]|'[^']*'|"[^"]*")*+)""")
_QUOTED = re.compile(r"""['"`]([^'"`\n]+)['"`]""")


@dataclass(frozen=True)
class Entries:
    commands: frozenset[str]
    """The programs that a package is installed or started for."""
    starts: frozenset[str]
    """The first file of each program: a command, a page, a route, a server."""
    runnable: frozenset[str]
    """Files with a shebang or a main guard. Each may be a program, or a module with a self-test."""
    stories: frozenset[str]
    conventional: frozenset[str]
    """The files that a framework finds by their location, and whose exports it calls."""
    mentions: frozenset[Mention]
    """The files and names that settings refer to, or that a framework finds by convention."""


@once_per_project
def entries_of(project: Project) -> Entries:
    imports, tests, found = imports_of(project), tests_of(project), Mentions(project)
    files = [path for path in imports.files if not tests.holds_tests(path)]
    own = [path for path in files if not tests.includes(path)]
    declared = [m for package in packages_of(project) for m in _commands(package, found)]
    commands = {m.file for m in declared} | {p for p in own if p.endswith("__main__.py")}
    settings = {path: imports.text(path) for path in _settings_files(project)}
    run = [m for path, text in settings.items() for m in found.of(_RUN.findall(text), path)]
    named = [m for path, text in settings.items() for m in found.in_settings(text, path)]
    routes, loads = _found_by_frameworks(project, files)
    stories = _stories(imports, files)
    imported = imports.importers(path for path in own if not _is_page(path))
    pages = {path for path in files if _is_page(path) and "<script" in imports.text(path)}
    alone = {path for path in own if path not in imported and _only_runs(imports, path)}
    servers = {path for path in own if path.endswith(".py") and _is_server(imports.text(path))}
    whole = (Mention(path) for path in (*routes, *loads, *stories))
    return Entries(
        commands=frozenset(commands),
        starts=frozenset({*commands, *routes, *pages, *(m.file for m in run), *servers, *alone}),
        runnable=frozenset(path for path in files if _is_runnable(imports.text(path))),
        stories=frozenset(stories),
        conventional=frozenset({*routes, *loads, *stories}),
        mentions=frozenset({*declared, *run, *named, *whole}),
    )


def exports_something(imports: Imports, path: str) -> bool:
    return path.endswith((".vue", ".svelte", ".astro")) or bool(_EXPORT.search(imports.text(path)))


def _is_page(path: str) -> bool:
    return path.endswith((".html", ".htm"))


def _is_server(text: str) -> bool:
    return _SERVER.search(f"\n{text}") is not None


def _is_runnable(text: str) -> bool:
    return text.startswith(("#!", "if __name__")) or any(guard in text for guard in _MAIN_GUARDS)


def _only_runs(imports: Imports, path: str) -> bool:
    """Whether a script that nothing imports is a program: it starts one or exports nothing."""
    if path.endswith(".py") or _is_page(path):
        return False
    text = imports.text(path)
    if exports_something(imports, path):
        return _STARTS_AT_ONCE.search(f"\n{text}") is not None
    return "(" in text or bool(imports.scan(path).imports)


def _settings_files(project: Project) -> Iterator[str]:
    for path in filter(_SETTINGS.search, project.files):
        is_own = not (is_test(path) or _NO_SETTINGS.search(path))
        if is_own and len(project.read(path) or b"") <= _LARGEST_SETTINGS:
            yield path


def _commands(package: Package, mentions: Mentions) -> Iterator[Mention]:
    if package.kind == "python":
        tables = [("project", "scripts"), ("project", "gui-scripts"), ("tool", "poetry", "scripts")]
        names = [*strings([table(package.manifest, *keys) for keys in tables])]
        yield from mentions.of(names, package.path("pyproject.toml"))
        yield from mentions.of_console_scripts(package)
    elif package.kind == "node":
        declared = package.package_json
        paths = [*declared.bin, *_RUN.findall(declared.scripts.get("start", ""))]
        # An editor or Electron starts `main`, which is then nobody's API.
        if "vscode" in declared.engines or "electron" in declared.direct_dependencies:
            paths += declared.main
        yield from mentions.of_built(paths, package)


def _found_by_frameworks(project: Project, files: Iterable[str]) -> tuple[set[str], set[str]]:
    """Return the routes, and the other files that a framework loads because of their location."""
    imports, by_package = imports_of(project), defaultdict(list)
    for path in files:
        by_package[package_of(project, path)].append(path)
    found: dict[str, set[str]] = {"routes": set(), "loads": set()}
    for package, paths in by_package.items():
        folder = package.folder if package else "."
        used = set(package.package_json.direct_dependencies if package else ())
        modules = {
            one.module for path in paths if not is_test(path) for one in imports.scan(path).imports
        }
        used |= {re.split(r"(?<!^)[./]", module)[0] for module in modules} | modules
        for framework in _frameworks():
            for key in found if used.intersection(framework["packages"]) else ():
                patterns = list(javascript_globs(folder, framework.get(key, ())))
                found[key].update(p for p in paths if any(one.match(p) for one in patterns))
    return found["routes"], found["loads"]


@cache
def _frameworks() -> list[dict[str, list[str]]]:
    declared = resources.files(__package__).joinpath("frameworks.toml")
    return list(tomllib.loads(declared.read_text(encoding="utf-8")).values())


def _stories(imports: Imports, files: list[str]) -> set[str]:
    patterns = [_STORY]
    for path in filter(_STORYBOOK.search, files):
        globs = _QUOTED.findall(" ".join(_STORY_GLOBS.findall(imports.text(path))))
        found = javascript_globs(posixpath.dirname(path), globs)
        patterns += [re.compile(f"^{pattern.pattern}") for pattern in found]
    return {path for path in files if any(pattern.search(path) for pattern in patterns)}
