"""Resolving references to code by path or dotted name, in strings and in tools' settings."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..core.project import Project
from .imports import imported_modules, imports_of, is_source
from .packages import Package

_WORD = re.compile(r"[\w@./:-]++")
_DOTTED = re.compile(r"([A-Za-z_]\w*+(?:\.\w++)*+)(?::(\w++)[\w.]*+)?")
_HANDLER = re.compile(r"([\w.-]++(?:/[\w-]++)++)\.(\w++)")
"""Matches a function as serverless platforms name it: `src/orders.create`."""
_CONSOLE_SCRIPT = re.compile(r"=\s*+([\w.]++:\w++)")
_BUNDLER_SETTINGS = re.compile(r"(vite|rollup|rolldown|tsup|tsdown|webpack|esbuild|build)\.[\w.]+")
_BUNDLER_ENTRY = re.compile(
    r"\b(?:entry|entries|entryPoints|input)\b[^\n\[{]{0,200}(?:[\[{][^\]}]*)?"
)
_BUILD_SCRIPT = re.compile(
    r"\b(?:tsup|tsdown|esbuild|microbundle|bunchee|bun build|ncc build) [^&|;]*"
)


class Mention(NamedTuple):
    file: str
    name: str | None = None
    """None means everything that the file exports."""


class Mentions:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._imports = imports_of(project)
        self._by_name = defaultdict(list)
        for path in self._imports.files:
            self._by_name[posixpath.basename(path)].append(path)

    def of(self, words: Iterable[str], referrer: str) -> Iterator[Mention]:
        """Resolve each word as a path or a dotted name, as seen from the file `referrer`."""
        for word in dict.fromkeys(words):
            if is_source(word) and (paths := self._at_path(word, referrer)):
                yield from map(Mention, paths)
            elif dotted := _DOTTED.fullmatch(word):
                yield from self._at_dotted_name(dotted[1], dotted[2], referrer)
            elif handler := _HANDLER.fullmatch(word):
                places = (self._at_path(handler[1] + ending, referrer) for ending in (".js", ".py"))
                yield from (Mention(path, handler[2]) for paths in places for path in paths)

    def in_code(self, path: str) -> Iterator[Mention]:
        return self.of(self._imports.scan(path).strings, path)

    def in_settings(self, text: str, path: str) -> Iterator[Mention]:
        imported = {one.module for one in self._imports.scan(path).imports}  # A page has imports.
        words = (word for word in _WORD.findall(text) if "." in word or ":" in word)
        return self.of((w for w in words if imported.isdisjoint((w, f"./{w}"))), path)

    def of_console_scripts(self, package: Package) -> Iterator[Mention]:
        """Resolve the `console_scripts` of setup.py and setup.cfg."""
        for path in map(package.path, ("setup.py", "setup.cfg")):
            text = (self._project.read(path) or b"").decode(errors="replace")
            yield from self.of(_CONSOLE_SCRIPT.findall(text.partition("console_scripts")[2]), path)

    def of_built(self, paths: Iterable[str], package: Package) -> Iterator[Mention]:
        """Trace built files to their sources. A bundle maps to all of the bundler's inputs."""
        for path in paths:
            found = self._imports.script.file_at(package.path(path.lstrip("/")))
            if found:
                yield Mention(found)
            elif is_source(path):
                yield from map(Mention, self.bundled(package))
            else:  # A command with no suffix is a launcher, which imports the real one.
                launcher = package.path(path)
                modules = imported_modules(launcher, self._imports.text(launcher))
                yield from (Mention(p) for m in modules for p in self._imports.resolve(m, launcher))

    def bundled(self, package: Package) -> Iterator[str]:
        """The files that a package's bundler starts from."""
        scripts = str(package.package_json.scripts)
        texts = _BUILD_SCRIPT.findall(scripts)
        for name in filter(_BUNDLER_SETTINGS.fullmatch, self._by_name):
            if package.path(name) in self._by_name[name]:
                texts += _BUNDLER_ENTRY.findall(self._imports.text(package.path(name)))
        for word in _WORD.findall(" ".join(texts)):
            if "/" in word or is_source(word):
                yield from filter(None, [self._imports.script.file_at(package.path(word))])

    def _at_path(self, word: str, referrer: str) -> list[str]:
        """The path may be relative to any folder, so the files with its longest tail match."""
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(referrer), word.lstrip("/")))
        same_name = self._by_name.get(posixpath.basename(word), [])
        if beside in same_name:
            return [beside]
        if not word.endswith(".py") and (built := self._imports.script.file_at(beside)):
            return [built]
        parts = word.split("/")
        # A bare name such as `index.js` says too little, unless only one file has it.
        endings = ["/".join(["", *parts[start:]]) for start in range(len(parts))]
        for ending in endings if len(same_name) == 1 else endings[:-1]:
            if found := [path for path in same_name if f"/{path}".endswith(ending)]:
                return found
        return []

    def _at_dotted_name(self, dotted: str, name: str | None, referrer: str) -> Iterator[Mention]:
        """Resolve the longest prefix that is a module, and take the next part as a name in it."""
        parts, importer = dotted.split("."), posixpath.join(posixpath.dirname(referrer), "_.py")
        if not self._imports.python.is_top(parts[0]):
            return
        for size in range(len(parts), max(0, len(parts) - 3), -1):
            for path in self._imports.resolve(".".join(parts[:size]), importer):
                inner = parts[size] if size < len(parts) else name
                main = None if inner else self._imports.python.child(path, "__main__")
                yield from (Mention(one, inner) for one in (path, main) if one and is_source(one))
                return
