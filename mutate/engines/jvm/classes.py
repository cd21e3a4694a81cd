"""Putting a mutant's class files in place of those that Maven built, and taking them out again."""

import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from tree_sitter import Node

from ....core.source import Source
from ....languages.syntax import ancestors, captures, parse, text
from ....trial.inside.mirror import remove
from ....trial.limits import Limits
from ....trial.runners.jvm.maven import JAVAC_JVM_OPTIONS
from ....trial.workspace import Workspace
from ...mutant import Mutant
from ..warm import NeedsPlainEngine
from .plan import Compilation
from .resident import ResidentJvm

INSIDE = Path(__file__).with_name("inside")
_FIELDS = "[(field_declaration) (constant_declaration)] @field"
_WORD = re.compile(r"[\w$]+")
_parsed = lru_cache(maxsize=64)(parse)


@dataclass(frozen=True)
class Compiled:
    classes: Mapping[Path, bytes] | None
    """By their path from the project's root. None if the compiler refused."""
    error_lines: Sequence[int] = ()


class ClassFiles:
    def __init__(
        self, workspace: Workspace, java: str, compilations: Sequence[Compilation], limits: Limits
    ) -> None:
        self._root, self._scratch = workspace.root, workspace.private / "javac"
        self._limits, self._compilations = limits, compilations
        command = [java, *JAVAC_JVM_OPTIONS, str(INSIDE / "Compiler.java")]
        self._compiler = ResidentJvm(workspace, workspace.root, lambda: command, ())
        self._reproducible: dict[Path, bool] = {}

    def close(self) -> None:
        self._compiler.close()

    def compile(
        self, options: Sequence[str], files: Sequence[Path], output: Path
    ) -> list[int] | None:
        """Give the lines of the errors, or None if there is no error."""
        output.mkdir(parents=True, exist_ok=True)
        places = ["-d", str(output), "-s", str(output), "-sourcepath", str(output)]
        words = [*options, *places, "-Xmaxerrs", "100000", "--", *map(str, files)]
        reply = self._compiler.ask(words, self._limits)
        if reply.ending != "done":
            raise NeedsPlainEngine("the compiler could not be kept running")
        verdict, *lines = reply.lines["done"]
        return None if verdict == "built" else list(map(int, lines))

    def build(
        self, edited: Sequence[Source], also: Collection[Path] = (), support: Source | None = None
    ) -> Compiled:
        """Compile these versions of some files and `also` some others, each as Maven would."""
        remove(str(self._scratch))
        files = {file: file for file in also}
        files |= {self._root / source.path: self._written(source) for source in edited}
        extra = [self._written(support)] if support else []
        classes: dict[Path, bytes] = {}
        # A later compilation has to see what an earlier one has changed.
        with ExitStack() as in_place:
            for compilation in self._compilations:
                chosen = [files[file] for file in compilation.sources.intersection(files)]
                output = self._scratch / "classes"
                if not chosen:
                    continue
                in_place.enter_context(self.replaced(classes))
                remove(str(output))
                lines = self.compile(compilation.options, [*sorted(chosen), *extra], output)
                if lines is not None:
                    return Compiled(None, lines)
                folder = Path(os.path.relpath(compilation.output, self._root))
                built = output.rglob("*.class")
                classes |= {folder / file.relative_to(output): file.read_bytes() for file in built}
        return Compiled(classes)

    def can_compile_copies(self, path: str) -> bool:
        """Without line numbers, the compiler may have two methods share a lambda."""
        owners = [each for each in self._compilations if self._root / path in each.sources]
        return not any(option.startswith("-g:") for each in owners for option in each.options)

    def reproducible(self, paths: Collection[str]) -> list[str]:
        """Those of these files that compile to Maven's own bytes."""
        files = {self._root / path for path in paths if self._has_one_owner(self._root / path)}
        if self._gives_the_same(files):
            self._reproducible |= dict.fromkeys(files, True)
        return [path for path in paths if self._is_reproducible(self._root / path)]

    def affected(self, source: Source, mutant: Mutant) -> list[Path] | None:
        """The files to compile again, or None if alone they do not give Maven's bytes."""
        files, names = {self._root / source.path}, _constants_at(source, mutant)
        # A constant's value is copied into each class that uses it, and into other constants.
        while names:
            users = {file for file, words in self._words.items() if words & names}
            derived = {name for file in users for name in _derived_constants(file, names)}
            files |= users
            if derived <= names:
                break
            names |= derived
        return sorted(files) if all(map(self._is_reproducible, files)) else None

    @contextmanager
    def replaced(self, classes: Mapping[Path, bytes]) -> Iterator[set[str]]:
        """Put class files in place for a while. Gives the names of the classes that differ."""
        saved: dict[Path, bytes | None] = {}
        try:
            for path, data in classes.items():
                if (old := _read(file := self._root / path)) != data:
                    saved[file] = old
                    file.parent.mkdir(parents=True, exist_ok=True)
                    file.write_bytes(data)
            yield {
                ".".join(file.relative_to(each.output).with_suffix("").parts)
                for file in saved
                for each in self._compilations
                if file.is_relative_to(each.output)
            }
        finally:
            for file, old in saved.items():
                file.unlink() if old is None else file.write_bytes(old)

    def _written(self, source: Source) -> Path:
        copy = self._scratch / "source" / source.path
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(source.encode())
        return copy

    def _is_reproducible(self, file: Path) -> bool:
        if file not in self._reproducible:
            self._reproducible[file] = self._has_one_owner(file) and self._gives_the_same([file])
        return self._reproducible[file]

    def _has_one_owner(self, file: Path) -> bool:
        return sum(file in each.sources for each in self._compilations) == 1

    def _gives_the_same(self, files: Collection[Path]) -> bool:
        built = self.build((), files).classes
        return built is not None and all(_read(self._root / p) == built[p] for p in built)

    @cached_property
    def _words(self) -> Mapping[Path, frozenset[str]]:
        files = (file for compilation in self._compilations for file in compilation.sources)
        return {f: frozenset(_WORD.findall(f.read_text(errors="replace"))) for f in files}


def _read(file: Path) -> bytes | None:
    return file.read_bytes() if file.exists() else None


def _constants_at(source: Source, mutant: Mutant) -> set[str]:
    root = _parsed(source)
    node = root.descendant_for_byte_range(mutant.edit.start, mutant.edit.end) or root
    fields = (n for n in ancestors(node) if n.type in ("field_declaration", "constant_declaration"))
    return {name for field in fields for name in _constant_names(field)}


def _derived_constants(file: Path, names: set[str]) -> Iterator[str]:
    root = parse(Source.decode(file.name, file.read_bytes()))
    for field in captures("java", _FIELDS, root).get("field", ()):
        if names.intersection(_WORD.findall(text(field))):
            yield from _constant_names(field)


def _constant_names(field: Node) -> list[str]:
    final = field.type == "constant_declaration" or "final" in text(field.children[0]).split()
    inlined = re.fullmatch(r"[a-z]+|(java\.lang\.)?String", text(field.child_by_field_name("type")))
    declarators = field.children_by_field_name("declarator") if final and inlined else []
    return [text(declarator.child_by_field_name("name")) for declarator in declarators]
