"""Which statuses outlast an edit to the bodies of some Python functions.

A recorded run shows which tests reach a mutant, and which reach the edit. A status holds only if no
test does both. But a mutant can take a branch that the recorded run did not, so whatever names an
edited definition counts as edited too. Where that cannot be followed, no status holds.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from tree_sitter import Node

from ..core.bounds import LARGEST_SOURCE
from ..core.project import Project
from ..core.source import Source
from ..languages.dialect import dialect_of
from ..languages.registry import language_for
from ..languages.syntax import captures, parse, text
from ..project.support import is_support
from ..project.testfiles import tests_of
from ..trial.coverage.answers import Coverage
from ..trial.lab import Lab
from .mutant import Decision, Mutant

_WORD = re.compile(r"\w+")
_AS_A_VALUE = re.compile(r"\b\w+\b(?!\.\w)")
_REFLECTION = frozenset({"globals", "eval", "exec", "import_module", "__import__", "modules"})
_PROSE = (".md", ".rst")


class _Untraceable(Exception):
    """Any test could depend on the edit."""


@dataclass(frozen=True, eq=False)
class _Statement:
    """A statement at the top level of a file."""

    source: Source
    node: Node

    @cached_property
    def name(self) -> str:
        """Empty unless it defines a function or a class."""
        definition = self.node.child_by_field_name("definition") or self.node
        return language_for(self.source.path).operators().scope(definition) or ""

    @cached_property
    def code(self) -> str:
        """Without comments, docstrings, and imports that keep a name as it is."""
        dialect, start = dialect_of(self.source.path), self.node.start_byte
        data, pending = bytearray(self.node.text or b""), [self.node]
        while pending:
            node = pending.pop()
            acts = any(child.type in ("block", "aliased_import") for child in node.children)
            if acts or not dialect.is_inert(node):
                pending += node.named_children
            else:
                data[node.start_byte - start : node.end_byte - start] = b" " * len(node.text or b"")
        return data.decode(errors="replace")

    @property
    def is_called_unnamed(self) -> bool:
        """Whether a decorator, a base class or the interpreter may call it."""
        is_derived = self.node.child_by_field_name("superclasses") is not None
        return is_derived or self.node.type == "decorated_definition" or self.name[:2] == "__"


@dataclass(frozen=True)
class Influence:
    project: Project
    coverage: Coverage
    affected: set[str]
    """The tests that may reach the edit, on any branch."""

    def spares(self, mutant: Mutant, decision: Decision) -> bool:
        line = self.project.source(mutant.file).line_at(mutant.edit.start)
        reaching = self.coverage.tests_reaching(mutant.file, [line])
        if reaching is None or not self.affected.isdisjoint(reaching):
            return False
        # A test may have reached the mutant only through the former code.
        witnesses = {*decision.killers, *decision.covered_by}
        is_witnessed = bool(witnesses) or decision.status in ("no_coverage", "equivalent")
        return is_witnessed and witnesses.issubset(reaching)


def influence_of(lab: Lab, earlier: Sequence[Source]) -> Influence | None:
    """`earlier` has the former version of each file that differs. None if any test could tell.

    Unless the lab has a baseline, this runs the suite once to record it.
    """
    try:
        exposed = _Names(lab.project).leading_to(earlier)
        with nullcontext(lab) if lab.has_baseline else Lab(lab.project, 1) as recorded:
            tests = [*map(recorded.coverage.tests_affected, earlier)]
            tests += (some for one in exposed for some in _tests_running(recorded, one))
            return Influence(lab.project, recorded.coverage, set().union(*map(_known, tests)))
    except _Untraceable:
        return None


def _tests_running(lab: Lab, statement: _Statement) -> list[list[str] | None]:
    source = statement.source
    if tests_of(lab.project).includes(source.path):
        in_file = [test for test, one in lab.baseline.results.items() if one.file == source.path]
        own = [test for test in in_file if statement.name in _WORD.findall(test.partition("::")[2])]
        return [own or in_file or None]  # A fixture or a hook may serve any of them.
    sites = language_for(source.path).probing().sites(source, statement.node)
    return [lab.coverage.tests_reaching(source.path, site) for site in sites]


class _Names:
    def __init__(self, project: Project) -> None:
        self._project = project

    def leading_to(self, earlier: Sequence[Source]) -> set[_Statement]:
        """The edited definitions, those that name them, and so on."""
        pending = [statement for old in earlier for statement in self._edited(old)]
        pending += (statement for word in _REFLECTION for statement in self._naming[word])
        found, modules = set[_Statement](), set[str]()
        while pending:
            if (statement := pending.pop()) in found:
                continue
            found.add(statement)
            path = statement.source.path
            is_hidden = statement.is_called_unnamed and not tests_of(self._project).includes(path)
            if not statement.name or is_hidden or _leaves_state(statement, self._statements[path]):
                raise _Untraceable
            pending += self._naming[statement.name]
            # Whoever holds a module can look up a function in it by a computed name.
            for module in {*PurePosixPath(path).with_suffix("").parts} - modules:
                modules.add(module)
                pending += (
                    s for s in self._naming[module] if module in _AS_A_VALUE.findall(s.code)
                )
        if not self._words_in_data.isdisjoint(statement.name for statement in found):
            raise _Untraceable
        return found

    def _edited(self, old: Source) -> Iterator[_Statement]:
        if not old.path.endswith(".py"):
            raise _Untraceable
        before, now = _statements(old), self._statements[old.path]
        if len(before) != len(now):
            raise _Untraceable
        for was, statement in zip(before, now, strict=True):
            if was.node.text != statement.node.text:
                if _leaves_state(was, before):
                    raise _Untraceable
                yield statement

    @cached_property
    def _statements(self) -> dict[str, list[_Statement]]:
        paths = (path for path in self._project.files if path.endswith(".py"))
        return {path: _statements(self._project.source(path)) for path in paths}

    @cached_property
    def _naming(self) -> dict[str, list[_Statement]]:
        found = defaultdict(list)
        for statement in (one for some in self._statements.values() for one in some):
            for word in set(_WORD.findall(statement.code)):
                found[word].append(statement)
        return found

    @cached_property
    def _words_in_data(self) -> set[str]:
        """Those of templates and settings, which may name a function. Documentation does not."""
        words = set[str]()
        for path in self._project.files:
            is_documentation = path.endswith(_PROSE) and ("/" not in path or is_support(path))
            if not is_documentation and not path.endswith(".py"):
                data = self._project.read(path, LARGEST_SOURCE) or b""
                words.update(_WORD.findall(data.decode(errors="replace")))
        return words


def _statements(source: Source) -> list[_Statement]:
    return [_Statement(source, node) for node in parse(source).named_children if not node.is_extra]


def _leaves_state(statement: _Statement, neighbours: Sequence[_Statement]) -> bool:
    """Whether it writes to a name of its module, where a later test could find the value."""
    query = language_for(statement.source.path).probing().stores
    stores = captures("python", query, statement.node)
    written = {word for node in stores.get("store", ()) for word in _WORD.findall(text(node))[:1]}
    shared = (one.name or text(one.node) for one in neighbours)
    return "memo" in stores or not written.isdisjoint(_WORD.findall(" ".join(shared)))


def _known(tests: list[str] | None) -> list[str]:
    if tests is None:
        raise _Untraceable
    return tests
