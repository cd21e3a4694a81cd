"""Putting a mutant's class files in place of those that Maven built, and taking them out again."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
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


class ClassFiles:
    def __init__(
        self, workspace: Workspace, java: str, compilations: Sequence[Compilation], limits: Limits
    ) -> None:
        self._root, self._scratch = workspace.root, workspace.private / "javac"
        self._limits, self._compilations = limits, compilations
        command = [java, *JAVAC_JVM_OPTIONS, str(INSIDE / "Compiler.java")]
        self._compiler = ResidentJvm(workspace, workspace.root, command, ())
        self._reproducible: dict[Path, bool] = {}

    def close(self) -> None:
        self._compiler.close()

    def compile(self, options: Sequence[str], files: Sequence[Path], output: Path) -> bool:
        output.mkdir(parents=True, exist_ok=True)
        places = ["-d", str(output), "-s", str(output), "-sourcepath", str(output)]
        reply = self._compiler.ask([*options, *places, "--", *map(str, files)], self._limits)
        if reply.ending != "done":
            raise NeedsPlainEngine("the compiler could not be kept running")
        return reply.lines["done"] == ["built"]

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
    def mutated(self, edited: Source, files: Sequence[Path]) -> Iterator[set[str] | None]:
        """The names of the classes that were replaced, or None if the mutant does not compile."""
        original = self._root / edited.path
        copy = self._scratch / "source" / original.name
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(edited.encode())
        saved: dict[Path, bytes | None] = {}
        try:
            names: set[str] = set()
            for compilation in self._compilations:
                chosen = [copy if f == original else f for f in files if f in compilation.sources]
                built = self._built(compilation, chosen) if chosen else {}
                if built is None:
                    yield None
                    return
                for file, data in built.items():
                    if (old := _read(compilation.output / file)) != data:
                        saved.setdefault(compilation.output / file, old)
                        (compilation.output / file).write_bytes(data)
                        names.add(".".join(file.with_suffix("").parts))
            yield names
        finally:
            for file, old in saved.items():
                file.unlink() if old is None else file.write_bytes(old)

    def _built(self, compilation: Compilation, files: Sequence[Path]) -> dict[Path, bytes] | None:
        output = self._scratch / "classes"
        remove(str(output))
        if not self.compile(compilation.options, files, output):
            return None
        return {file.relative_to(output): file.read_bytes() for file in output.rglob("*.class")}

    def _is_reproducible(self, file: Path) -> bool:
        if file not in self._reproducible:
            owners = [each for each in self._compilations if file in each.sources]
            built = self._built(owners[0], [file]) if len(owners) == 1 else None
            self._reproducible[file] = built is not None and all(
                _read(owners[0].output / name) == data for name, data in built.items()
            )
        return self._reproducible[file]

    @cached_property
    def _words(self) -> Mapping[Path, frozenset[str]]:
        files = (file for compilation in self._compilations for file in compilation.sources)
        return {f: frozenset(_WORD.findall(f.read_text(errors="replace"))) for f in files}


def _read(file: Path) -> bytes | None:
    return file.read_bytes() if file.exists() else None


def _constants_at(source: Source, mutant: Mutant) -> set[str]:
    root = parse(source)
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
