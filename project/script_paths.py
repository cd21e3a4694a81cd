"""Resolving a TypeScript or JavaScript import to the project's files."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import PurePosixPath
from typing import Any

from ..core.documents import strings, table
from ..core.project import Project
from .manifests import manifest, package_jsons

_ENDINGS = ("", ".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs", ".vue")
_COMPILED = re.compile(r"(\.d)?\.[cm]?[jt]sx?$")
_OUTPUT = re.compile(
    r"(?:^|(?<=/))(?:dist|build|out|lib|esm|cjs)(?:/(?:f?esm\w*|cjs|es|types))?(?=/|$)"
)
_ENTRY_FILES = ("index", "src/index", "src/public-api", "public-api", "src/public_api", "lib/index")
_PLATFORM = ("@angular/", "node:", "events", "http", "path", "react", "rxjs", "stream", "util")
_LOCAL = ("@/", "~/", "$lib")
_CONFIG = re.compile(r"(^|/)[tj]sconfig[^/]*\.json$")
_BUNDLER_CONFIG = re.compile(r"(^|/)[\w.-]+\.config(\.\w+)?\.[cm]?[jt]s$")
_BUNDLER_ALIAS = re.compile(
    r"""(?:['"]([@~#$\w][^'"]*)['"]|([$\w]+))\s*(?::|,\s*replacement:)[^'"\n:{]*['"]((?:\.{1,2}/|/?src)[^'"]*)"""
)

Aliases = dict[str, list[str]]


class ScriptPaths:
    def __init__(self, project: Project, files: Iterable[str]) -> None:
        self._project = project
        self._files = frozenset(files)
        self._packages = package_jsons(project)
        self._folders = sorted(
            {str(folder) for file in self._files for folder in PurePosixPath(file).parents}
        )
        self.file_at = cache(self._file_at)
        self._named = {one.name: folder for folder, one in self._packages.items() if one.name}
        self._aliases = [
            (posixpath.dirname(path), self._read_aliases(path))
            for path in project.files
            if _CONFIG.search(path) or _BUNDLER_CONFIG.search(path)
        ]
        self._outputs = list(_outputs(project))
        self._dependencies = {
            name
            for package in self._packages.values()
            for name in package.direct_dependencies | package.peer_dependencies
        }

    def find(self, name: str, importer: str) -> list[str]:
        """Return the file that an import means, or several if the name ends in `*`."""
        folder, name = posixpath.dirname(importer), name.partition("?")[0]
        if name.endswith("*"):
            start = _joined(folder, name)[:-1]
            return sorted(f for f in self._files if name[0] == "." and f.startswith(start))
        if name.startswith((".", "/")):
            found = self.file_at(_joined(folder, name))
        else:
            found = next(filter(None, map(self.file_at, self._bare(name, importer))), None)
        return [found] if found else []

    def _file_at(self, path: str) -> str | None:
        """The source file for a path, which may name a folder, or output that is not built yet."""
        for place in self.sources_of(path):
            for candidate in (place, *self._entries(place)):
                for source in self.sources_of(candidate):
                    if found := self._with_ending(source):
                        return found
        return None

    def sources_of(self, path: str) -> Iterator[str]:
        """The path, and where its source would lie if it is the output of a build."""
        yield path
        for output, source in self._outputs:
            if path.startswith(output):
                yield _joined(source, path.removeprefix(output))
        if _OUTPUT.search(path):
            for folder in ("src", "source", "projects", "packages", "libs", "lib", "src/lib", "."):
                yield _joined("", _OUTPUT.sub(folder, path, count=1))

    def _with_ending(self, path: str) -> str | None:
        bare = _COMPILED.sub("", path)
        candidates = [path, *(bare + ending for ending in _ENDINGS)]
        return next((file for file in candidates if file in self._files), None)

    def _entries(self, folder: str) -> Iterator[str]:
        named: list[str] = []
        if package := self._packages.get(folder):
            root_export = table(package.exports).get(".", package.exports)
            named = [*strings(root_export), *package.entry_files]
        for entry in (*named, *_ENTRY_FILES):
            yield _joined(folder, entry)

    def _bare(self, name: str, importer: str) -> Iterator[str]:
        def distance(entry: tuple[str, Aliases]) -> tuple[bool, int]:
            return not importer.startswith(entry[0]), -len(entry[0])

        # Each package has a `@/` of its own. Any other alias may be declared anywhere.
        is_local = name.startswith(_LOCAL)
        for folder, aliases in sorted(self._aliases, key=distance):
            if importer.startswith(folder) or not is_local:
                yield from _mapped(aliases, name)
        for folder, package in self._packages.items():
            yield from (_joined(folder, path) for path in _mapped(package.imports, name))
        parts = name.split("/")
        size = 2 if name.startswith("@") else 1
        if (home := self._named.get("/".join(parts[:size]))) is not None:
            inner = "/".join([".", *parts[size:]])
            exported = _mapped(table(self._packages[home].exports), inner)
            yield from (_joined(home, path) for path in (*exported, inner, f"src/{inner}"))
        if is_local:
            inner = name[1:] if name[0] == "$" else name[2:]
            for above in map(str, PurePosixPath(importer).parents):
                yield from (_joined(above, f"{root}/{inner}") for root in ("src", "app", "."))
        elif not self.is_dependency(name):
            # An alias that no readable file declares most likely names its folder.
            tail = "/" + "/".join(parts[size - 1 :] or parts).lstrip("@#~$")
            yield from (folder for folder in self._folders if f"/{folder}".endswith(tail))

    def is_dependency(self, name: str) -> bool:
        package = "/".join(name.split("/")[: 2 if name.startswith("@") else 1])
        return name.startswith(_PLATFORM) or package in self._dependencies

    def _read_aliases(self, path: str) -> Aliases:
        folder = posixpath.dirname(path)
        if _BUNDLER_CONFIG.search(path):
            text = (self._project.read(path) or b"").decode(errors="replace")
            return {
                (quoted or bare).removesuffix("/*") + rest: [
                    _joined(folder, target.removesuffix("/*")) + rest
                ]
                for quoted, bare, target in _BUNDLER_ALIAS.findall(text if "alias" in text else "")
                for rest in ("", "/*")
            }
        options = compiler_options(self._project, path)
        home, base = options.get("baseUrl") or (options.get("paths", (folder,))[0], None)
        root = _joined(home, str(base or "."))
        paths = table(options.get("paths", (None, None))[1])
        aliases = {key: [_joined(root, t) for t in strings(paths[key])] for key in paths}
        return aliases if base is None else {"*": [_joined(root, "*")], **aliases}


def compiler_options(project: Project, path: str) -> dict[str, tuple[str, Any]]:
    """The options of a tsconfig and those that it extends, each with the folder that set it."""
    options: dict[str, tuple[str, Any]] = {}
    pending, seen = [path], set()
    while pending:
        if (path := pending.pop()) in seen or path.startswith("../"):
            continue
        seen.add(path)
        config, folder = manifest(project, path), posixpath.dirname(path)
        for key, value in table(config, "compilerOptions").items():
            options.setdefault(key, (folder, value))
        bases = strings(config.get("extends"))
        pending += [found for base in bases for found in _extended(project, folder, base)]
    return options


def _extended(project: Project, folder: str, base: str) -> list[str]:
    """The file that `extends` names: by a path, in a workspace's member, or in node_modules."""
    places = [_joined(folder, base)]
    if not base.startswith("."):
        for home, package in package_jsons(project).items():
            if package.name and f"{base}/".startswith(f"{package.name}/"):
                places.append(_joined(home, base.removeprefix(package.name)))
        above = PurePosixPath(folder, "tsconfig.json").parents
        places += [_joined(str(parent), f"node_modules/{base}") for parent in above]
    files = (place + ending for place in places for ending in ("", ".json", "/tsconfig.json"))
    return [file for file in files if project.read(file) is not None][:1]


def _outputs(project: Project) -> Iterator[tuple[str, str]]:
    """Yield each folder that a tsconfig compiles into, paired with a possible source folder."""
    for path in filter(_CONFIG.search, project.files):
        options, folder = compiler_options(project, path), posixpath.dirname(path)
        if "outDir" in options:
            home, output = options["outDir"]
            base, root = options.get("rootDir", (folder, None))
            # With no `rootDir`, the compiler takes the folder that holds all of its inputs.
            for source in [str(root)] if root else ["src", ".", ".."]:
                yield f"{_joined(home, str(output))}/", _joined(base, source)


def _mapped(patterns: dict[str, Any], name: str) -> Iterator[str]:
    for pattern in sorted(patterns, key=lambda pattern: ("*" in pattern, -len(pattern))):
        head, star, tail = pattern.partition("*")
        if name == pattern or (star and name.startswith(head) and name.endswith(tail)):
            middle = name[len(head) : len(name) - len(tail)]
            yield from (target.replace("*", middle) for target in strings(patterns[pattern]))


def _joined(folder: str, path: str) -> str:
    joined = posixpath.normpath(posixpath.join(folder, path.lstrip("/")))
    return "" if joined == "." else joined
