"""Telling a library from its demo without settings.

Names decide first, then manifests. The remaining files are grouped into areas, which are top
folders and loose files, and an area that starts a program and that no other imports is a demo.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from ..core.project import Project
from ..core.source import Unreadable
from .manifests import files_named, manifest, strings, table

_WORD = r"(demos?|examples?|stories|storybook|playground|showcase|samples?|sandbox|gallery)"
_DEMO = re.compile(
    rf"(^|/)([\w.-]+[-_])?{_WORD}([-_][\w.-]+)?/|\.(stor(y|ies)|demo|example)\.\w+$"
    r"|(^|/)([\w-]+[-_])?(demo|example)([-_][\w-]+)?\.[\w.]+$|Demo\.[jt]sx$"
)
_OTHER_DEMO = re.compile(r"^([^/]+/)?(examples?|_examples|demos?|samples?)/")
_CONTAINERS = frozenset({"src", "source", "packages", "projects", "apps", "libs"})
_LIBRARY_NAMES = frozenset({"lib", "library"})
_PROGRAM_NAMES = re.compile(
    r"(.*[-_])?(app|apps|application|bin|cli|cmd|main|manage|pages|public|routes|run|serve|server"
    r"|site|web|webapp|website|www|[aw]sgi|__main__)(\.|$)",
    re.IGNORECASE,
)
_STARTS = re.compile(
    rb"""^#!|^if __name__ *==|require\.main|import\.meta\.main|\.listen\(|process\.argv"""
    rb"""|\b(bootstrapApplication|bootstrapModule|createRoot|createApp|FastAPI|Flask)\(""",
    re.MULTILINE,
)
_PYTHON_IMPORT = re.compile(rb"^[ \t]*(?:from|import)[ \t]+(?:\.\.+)?(\w[\w.]*)", re.MULTILINE)
_SCRIPT_IMPORT = re.compile(rb"""(?:from|import|require)\s*\(?\s*['"]([^'"\n]+)""")
_SOURCE_PROGRAM = re.compile(r"src/(main|app)[./]", re.IGNORECASE)
_IMPORT_ROOT = re.compile(r"^(src[./]|[@~][\w-]*/)")
_DECLARES_API = re.compile(
    rb"^__all__\b|^class (?s:.*)^class |^export class |^module\.exports", re.M
)
_BARRELS = ("__init__.py", "index.ts", "index.js", "index.mjs", "public-api.ts", "public_api.ts")


@dataclass(frozen=True)
class _Area:
    files: list[str]
    imports: set[str]
    starts: bool


def infer_roles(project: Project, paths: Iterable[str]) -> tuple[set[str], set[str]]:
    """The library's files and the demo's."""
    library: set[str] = set()
    demo: set[str] = set()
    undecided = defaultdict(list)
    published, applications = _declared(project)
    for path in paths:
        if path.endswith((".java", ".rs", ".go")):
            (demo if _OTHER_DEMO.search(path) else library).add(path)
        elif _is_demo(path, published) or path.startswith(applications):
            demo.add(path)
        else:
            undecided[_area_of(path, published)].append(path)
    areas = {
        name: _read_area(project, files, undecided, published) for name, files in undecided.items()
    }
    plain = {name for name in areas if _is_plainly_library(name, published)}
    programs = _programs(areas, plain, has_demo=bool(demo))
    for name, area in areas.items():
        (demo if name in programs else library).update(area.files)
    if not library and len(demo) == 1 and _DECLARES_API.search(project.read(min(demo)) or b""):
        library = set() if b"@Component" in (project.read(min(demo)) or b"") else set(demo)
    return library, demo


def _declared(project: Project) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The starts of the paths that manifests call published, and of those they call programs."""
    published: list[str] = []
    applications = []
    for path in files_named(project, "ng-package.json", "public-api.ts", "public_api.ts"):
        published += {posixpath.dirname(path)} - {"src"}
    for path in files_named(project, "package.json"):
        package, folder = manifest(project, path), posixpath.dirname(path)
        entries = [e for key in ("main", "module", "exports") for e in strings(package.get(key))]
        if entries and folder:
            published.append(folder)
        elif entries:
            homes = [_area_of(posixpath.normpath(entry), ()) for entry in entries]
            built = not any(path.startswith(tuple(homes)) for path in project.files)
            fronts = (f"src/{name}" for name in ("index.ts", "index.tsx", "index.js"))
            # Its entry is build output, so `src` is the library, unless a demo starts there.
            starts = any(_SOURCE_PROGRAM.match(path) for path in project.files)
            published += (
                ["src"] if built and not starts and set(fronts) & set(project.files) else homes
            )
        commands = [
            posixpath.normpath(posixpath.join(folder, c)) for c in strings(package.get("bin"))
        ]
        applications += [_program_home(command, published) for command in commands if entries]
    for settings in table(manifest(project, "angular.json"), "projects").values():
        if table(settings).get("projectType") == "application" and table(settings).get("root"):
            applications.append(f"{settings['root']}/")
    name = table(manifest(project, "pyproject.toml"), "project").get("name")
    if isinstance(name, str):
        module = re.sub(r"[-.]", "_", name.lower())
        published += [f"{home}{module}{end}" for home in ("", "src/") for end in ("", ".py")]
    return tuple(sorted(filter(None, published), key=len)), tuple(applications)


def _program_home(command: str, published: list[str]) -> str:
    """A command's folder is the program's, unless the library lies there too."""
    folder = f"{posixpath.dirname(command)}/"
    shared = (f"{home}/".startswith(folder) or folder.startswith(f"{home}/") for home in published)
    return command if folder in ("/", "src/") or any(shared) else folder


def _is_demo(path: str, published: tuple[str, ...]) -> bool:
    """A published folder is no demo for its own name."""
    home = next((home for home in published if path.startswith(f"{home}/")), "")
    named_for_demo = re.search(rf"(^|/){_WORD}(/|$)", home)
    return bool(named_for_demo or (path not in published and _DEMO.search(path[len(home) :])))


def _area_of(path: str, published: tuple[str, ...]) -> str:
    parts = path.split("/")
    for depth in range(len(parts) - 1, 0, -1):
        folder = "/".join(parts[:depth])
        if folder in published and (
            folder == "src" or posixpath.basename(folder) not in _CONTAINERS
        ):
            return folder
    if parts[-1].endswith(".py") or not _LIBRARY_NAMES.intersection(parts[:-1]):
        depth = next(
            n for n, part in enumerate(parts, 1) if part not in _CONTAINERS or n == len(parts)
        )
    else:
        depth = next(n for n, part in enumerate(parts, 1) if part in _LIBRARY_NAMES)
    return "/".join(parts[:depth])


def _read_area(
    project: Project, files: list[str], areas: Iterable[str], published: tuple[str, ...]
) -> _Area:
    by_name = {posixpath.basename(area).partition(".")[0]: area for area in areas}
    # Whether a library can be started makes no difference, so it is not searched for that.
    imports, starts = set(), _is_plainly_library(_area_of(files[0], published), published)
    for path in files:
        try:
            data = project.source(path).data
        except Unreadable:
            data = b""
        starts = starts or bool(_STARTS.search(data)) or path.endswith("__main__.py")
        starts = starts or (path in _BARRELS[1:] and b"export" not in data)
        pattern = _PYTHON_IMPORT if path.endswith(".py") else _SCRIPT_IMPORT
        for name in {found.decode(errors="replace") for found in pattern.findall(data)}:
            if name.startswith("."):
                target = posixpath.normpath(posixpath.join(posixpath.dirname(path), name))
                name = posixpath.basename(_area_of(f"{target}/index", published))
            imports.add(by_name.get(re.split(r"[./]", _IMPORT_ROOT.sub("", name))[0], ""))
    return _Area(files, imports - {"", _area_of(files[0], published)}, starts)


def _is_plainly_library(area: str, published: tuple[str, ...]) -> bool:
    name = posixpath.basename(area)
    return (
        area in published or name in _LIBRARY_NAMES or name.startswith(("public-api", "public_api"))
    )


def _programs(areas: dict[str, _Area], plain: set[str], *, has_demo: bool) -> set[str]:
    imported = {name for area in areas.values() for name in area.imports}
    free = set(areas) - _closure(areas, plain)
    named = {name for name in free if _PROGRAM_NAMES.match(posixpath.basename(name))}
    packages = {name for name in areas if name not in named and _is_package(name, areas[name])}
    programs = named | {name for name in free - imported if areas[name].starts}
    if (
        not plain and packages and programs == set(areas)
    ):  # A library may have its own command line.
        programs.remove(
            max(sorted(packages), key=lambda name: ("/" in name, len(areas[name].files)))
        )
    elif not plain and has_demo and programs == set(areas):
        programs = named
    core = plain | (packages - programs)
    if not has_demo and not programs:
        users = {name for name in free - imported if areas[name].imports & core}
        programs = {name for name in users if not name.endswith(_BARRELS)}
    if core and programs:  # What only the program uses, and is no package, belongs to it.
        rest = _closure(areas, programs) - _closure(areas, core - programs)
        programs |= {name for name in rest if plain or areas[name].files == [name]}
    return programs


def _is_package(name: str, area: _Area) -> bool:
    front = re.compile(rf"{re.escape(name)}/(src/(\w+/)?)?({'|'.join(_BARRELS)})")
    runs = f"{name}/__main__.py" in area.files and len(area.files) > 1
    return runs or any(map(front.fullmatch, area.files))


def _closure(areas: dict[str, _Area], names: set[str]) -> set[str]:
    """These areas, and all that they import."""
    found = list(names)
    for name in found:
        found += [other for other in areas[name].imports if other not in found]
    return set(found)
