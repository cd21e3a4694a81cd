"""Which Python functions could influence a mutant's status, given those that its tests ran.

A mutant can take a branch that the baseline did not, so the functions that ran are not enough.
Any function that they name counts too, and any that is called without its name.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from tree_sitter import Node

from ..core.project import Project
from ..core.source import Source
from ..languages.syntax import parse, text
from ..project.inputs import digest
from ..project.testfiles import tests_of

_WORD = re.compile(r"\w+")
_REFLECTION = frozenset(
    {"getattr", "globals", "vars", "eval", "exec", "attrgetter", "methodcaller"}
)
_PLAIN_DECORATORS = re.compile(r"@(staticmethod|classmethod|property|\w+\.setter)")
_NOT_A_USE = re.compile(
    r"^\s*(from \S+ import (\([^)]*\)|[\w, ]+$)|__all__ = [\[(][^\])]*)", re.MULTILINE
)


@dataclass(frozen=True, eq=False)
class _Fingerprint:
    name: str
    body: range
    lines: range
    digest: str
    words: frozenset[str]
    implicit: bool


class Influence:
    def __init__(self, project: Project, sources: Sequence[Source]) -> None:
        self._functions = {s.path: list(_functions(s, parse(s), False)) for s in sources}
        self._named: dict[str, list[_Fingerprint]] = defaultdict(list)
        for function in (f for functions in self._functions.values() for f in functions):
            self._named[function.name].append(function)
        outlines = [self._outline(source) for source in sources]
        self.outline = digest(outlines)
        """The digest of the mutated files without the bodies of their functions."""
        unwatched = (p for p in project.files if p.endswith(".py") and p not in self._functions)
        others = [
            (project.read(p) or b"").decode(errors="replace")
            for p in unwatched
            if not tests_of(project).includes(p)
        ]
        uses = re.sub(r"\bdef \w+", "", _NOT_A_USE.sub(_aliases, "\n".join([*outlines, *others])))
        words = set(_WORD.findall(uses))
        self._always = {
            f for fs in self._named.values() for f in fs if f.implicit or f.name in words
        }
        self._digests: dict[frozenset[_Fingerprint], str | None] = {}

    def of(self, lines: Mapping[str, Sequence[int]]) -> str | None:
        """A digest of the functions that matter, or None if any could."""
        ran = frozenset(f for file, of in lines.items() for f in self._functions_at(file, of))
        if ran not in self._digests:
            found, pending = {*ran, *self._always}, [*ran, *self._always]
            while pending:
                for name in pending.pop().words & self._named.keys():
                    pending += set(self._named[name]) - found
                    found.update(self._named[name])
            reflective = any(function.words & _REFLECTION for function in found)
            self._digests[ran] = None if reflective else digest(sorted(f.digest for f in found))
        return self._digests[ran]

    def _functions_at(self, file: str, lines: Sequence[int]) -> Iterator[_Fingerprint]:
        functions = self._functions.get(file, [])
        starts = [function.lines.start for function in functions]
        for line in lines:
            index = bisect_right(starts, line) - 1
            if index >= 0 and line in functions[index].lines:
                yield functions[index]

    def _outline(self, source: Source) -> str:
        edges = [0, *(e for f in self._functions[source.path] for e in (f.body.start, f.body.stop))]
        spans = zip(edges[::2], [*edges[1::2], len(source.data)], strict=True)
        return "".join(source.slice(start, end) for start, end in spans)


def _aliases(statement: re.Match[str]) -> str:
    """Keep an import only if it renames something, since importing a function does not call it."""
    return statement[0] if re.search(r"\bas\b", statement[0]) else ""


def _functions(source: Source, node: Node, called_back: bool) -> Iterator[_Fingerprint]:
    """Yield a fingerprint of each outermost function.

    `called_back` is true inside a subclass, whose base may call a method that the project never
    names. This does not use `project.functions`, which also works out no-ops with libcst and would
    slow each cached run.
    """
    for child in node.named_children:
        body = child.child_by_field_name("body")
        if child.type == "function_definition" and body:
            name = text(child.child_by_field_name("name"))
            decorators = [text(d) for d in node.named_children if d.type == "decorator"]
            wrapped = not all(map(_PLAIN_DECORATORS.fullmatch, decorators))
            yield _Fingerprint(
                name,
                range(body.start_byte, body.end_byte),
                range(source.line_at(body.start_byte), source.line_at(body.end_byte - 1) + 1),
                digest(source.path, text(child)),
                frozenset(_WORD.findall(text(body))),
                implicit=name.startswith("__") or wrapped or called_back,
            )
        elif child.type.endswith(("definition", "statement", "clause", "block")):
            derived = child.child_by_field_name("superclasses") is not None
            yield from _functions(source, child, called_back or derived)
