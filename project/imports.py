"""Which files import which, in Python, TypeScript, JavaScript, their components, and HTML.

Imports are found by scanning the text, which is many times faster than parsing it. The scan may
see an import in a sample of code, and so errs toward a file being used.
"""

import copy
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from typing import NamedTuple

from ..core.project import Project
from ..core.source import Unreadable
from .memo import once_per_project
from .python_paths import PythonPaths
from .script_paths import ScriptPaths

_SOURCE = re.compile(r"\.(py|[cm]?[jt]s|[jt]sx|vue|svelte|astro|html?)$")
_LONE_RETURN = re.compile(r"\r(?!\n)")
# Comments and strings are matched so that what they hold is passed over.
_PYTHON = re.compile(
    r"""\#[^\n]*+
    |\"\"\"(?:[^"\\]++|\\.|"(?!""))*+(?:\"\"\")? | '''(?:[^'\\]++|\\.|'(?!''))*+(?:''')?
    |"((?:[^"\\\n]++|\\.)*+)"? | '((?:[^'\\\n]++|\\.)*+)'?
    |[\n;:][ \t]*+(?:from[ \t]*+([\w.]++)[ \t]*+)?import\b[ \t]*+
        (\((?:[^)\#]++|\#[^\n]*+)*+|(?:[^\n\\\#;]++|\\\r?\n)*+)""",
    re.VERBOSE | re.DOTALL,
)
_PYTHON_NAME = re.compile(r"#[^\n]*|\bas\s+\w+|([\w.]+|\*)")
_SCRIPT_COMMENT = re.compile(r"\n[ \t]*+(?://[^\n]*+|/\*(?:[^*]++|\*(?!/))*+)")
_SCRIPT = re.compile(
    r"""(?:from|import|require)\s*+\(?\s*+(?:/\*[^*]*+\*/\s*+)?['"`]([^'"`\n$]*+)(\$\{|\$\w[^'"`\n]*+)?"""
)
_FOLDER_IMPORT = re.compile(
    r"""(?:import\.meta\.glob\w*+(?:<[^(]{0,200})?|require\.context)\(\s*+(\[[^\]]*+|['"`][^'"`]*+)"""
)
_BEFORE_WILDCARD = re.compile(r"""['"`]([./@~][^'"`*{]*+)[^'"`]*+['"`]?""")
_SCRIPT_STRING = re.compile(r"""['"`}]([\w@./:-]{3,200}+)(?=['"`?])""")
_SCRIPT_TAG = re.compile(r"""<script\b[^>]{0,400}?\bsrc\s*=\s*['"]?([^'"\s>]+)""", re.IGNORECASE)
_MOST_BLOCKS_IN_A_LINE = 50


class Import(NamedTuple):
    module: str
    """The module's name as written. A final `*` stands for every module with that prefix."""
    names: tuple[str, ...] = ()
    """The names that a Python `from` statement imports."""


class Scan(NamedTuple):
    imports: tuple[Import, ...]
    strings: tuple[str, ...]
    """The string literals, other than imports, that might be a path or a dotted name."""


def is_source(path: str) -> bool:
    """Whether a file is of a kind that imports others, or that others import."""
    return _SOURCE.search(path) is not None


def scan(path: str, text: str) -> Scan:
    """What a file imports and names, from its text alone."""
    text = _plain(text)
    return _scan_python(text) if path.endswith(".py") else _scan_script(text)


def imported_modules(path: str, text: str) -> set[str]:
    return {found.module for found in scan(path, text).imports}


class Imports:
    """The project's import graph. Each file is scanned on first use."""

    def __init__(self, project: Project) -> None:
        self.files = list(filter(is_source, project.files))
        self._known = frozenset(self.files)
        self._project = copy.copy(project)  # Holding the original would keep it in memory.
        self.scan = cache(self._scan)
        self.is_minified = cache(self._is_minified)
        self.of = cache(self._files_imported_by)
        self._in_folder = cache(self._resolve_in_folder)

    @cached_property
    def python(self) -> PythonPaths:
        return PythonPaths(path for path in self.files if path.endswith(".py"))

    @cached_property
    def script(self) -> ScriptPaths:
        return ScriptPaths(self._project, (p for p in self.files if not p.endswith(".py")))

    def text(self, path: str) -> str:
        """Return a file's text. One that cannot be decoded is read lossily, for its imports."""
        try:
            return _plain(self._project.source(path).data.decode())
        except Unreadable:
            return _plain((self._project.read(path) or b"").decode(errors="replace"))

    def resolve(self, module: str, importer: str) -> list[str]:
        """Return the files that `module` means in `importer`. A namespace package is a folder."""
        folder, is_python = importer[: importer.rfind("/") + 1], importer.endswith(".py")
        found = self._in_folder(module, folder, is_python)
        # A module does not import itself, so look for another module with the same name.
        return self.python.find(module, importer) if is_python and importer in found else found

    def closure(self, paths: Iterable[str]) -> set[str]:
        """Return these files and everything that they import, directly or indirectly."""
        found = set(paths)
        pending = list(found)
        while pending:
            fresh = self.of(pending.pop()) - found
            found |= fresh
            pending += fresh
        return found

    def importers(self, among: Iterable[str]) -> dict[str, set[str]]:
        """Map each file to the files of `among` that import it."""
        found = defaultdict(set)
        for importer in among:
            for path in self.of(importer):
                found[path].add(importer)
        return found

    def _scan(self, path: str) -> Scan:
        is_read = path in self._known and not self.is_minified(path)
        return scan(path, self.text(path)) if is_read else Scan((), ())

    def _is_minified(self, path: str) -> bool:
        """Whether a script has more blocks than lines, and more on one line than anyone writes."""
        data = self._project.read(path) if path.endswith((".js", ".mjs", ".cjs")) else None
        if not data or data.count(b"{") <= data.count(b"\n"):
            return False
        return max(line.count(b"{") for line in data.splitlines()) > _MOST_BLOCKS_IN_A_LINE

    def _resolve_in_folder(self, module: str, folder: str, is_python: bool) -> list[str]:
        return (self.python if is_python else self.script).find(module, folder)

    def _files_imported_by(self, path: str) -> frozenset[str]:
        found = {file for one in self.scan(path).imports for file in self.loaded_by(one, path)}
        return self._known.intersection(found) - {path}

    def loaded_by(self, imported: Import, importer: str) -> Iterator[str]:
        for path in self.resolve(imported.module, importer):
            yield path
            if importer.endswith(".py"):
                yield from self.python.packages_above(path, importer)
                if path.endswith("__init__.py") or path not in self._known:
                    yield from filter(None, (self.python.child(path, n) for n in imported.names))


imports_of = once_per_project(Imports)


def _plain(text: str) -> str:
    """Remove the byte order mark, and end every line with a line feed."""
    text = text.removeprefix("\ufeff")
    return _LONE_RETURN.sub("\n", text) if "\r" in text else text


def _scan_python(text: str) -> Scan:
    imports: list[Import] = []
    strings = []
    for double, single, module, taken in _PYTHON.findall(f"\n{text}"):
        if taken:
            names = tuple(filter(None, _PYTHON_NAME.findall(taken)))
            imports += [Import(module, names)] if module else map(Import, names)
        elif "." in (string := double or single) or ":" in string:
            strings.append(string)
    return Scan(tuple(dict.fromkeys(imports)), tuple(dict.fromkeys(strings)))


def _scan_script(text: str) -> Scan:
    text = _SCRIPT_COMMENT.sub("", f"\n{text}")
    modules = [start + ("*" if rest == "${" else rest) for start, rest in _SCRIPT.findall(text)]
    globs = " ".join(_FOLDER_IMPORT.findall(text))
    modules += [f"{start}*" for start in _BEFORE_WILDCARD.findall(globs)]
    sources = (source for source in _SCRIPT_TAG.findall(text) if "//" not in source)
    modules += [source if source[0] in "./" else f"./{source}" for source in sources]
    named = set(_SCRIPT_STRING.findall(text)).difference(modules)
    strings = sorted(string for string in named if "." in string)
    return Scan(
        tuple(Import(module) for module in dict.fromkeys(modules) if module.strip("*")),
        tuple(strings),
    )
