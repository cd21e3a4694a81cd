"""Which statuses outlast an edit to the bodies of some Python functions.

A recorded run shows which tests reach a mutant, and which reach the edit. A status holds only if no
test does both. But a mutant can take a branch that the recorded run did not, so whatever names an
edited definition counts as edited too. Where that cannot be followed, no status holds.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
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
from ..languages.syntax import assignment_sides, captures, descendants, parse, text
from ..project.support import is_support, support_among
from ..project.testfiles import tests_of
from ..trial.coverage.answers import Coverage
from ..trial.lab import Lab
from .mutant import Decision, Mutant

_WORD = re.compile(r"\w+")
_REFLECTION = frozenset({"globals", "eval", "exec", "import_module", "__import__", "modules"})
_ALIAS = "(aliased_import) @alias"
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
        """Without comments, docstrings and imports."""
        dialect, start = dialect_of(self.source.path), self.node.start_byte
        data, pending = bytearray(self.node.text or b""), [self.node]
        while pending:
            node = pending.pop()
            acts = any(child.type == "block" for child in node.children)
            if acts or not dialect.is_inert(node):
                pending += node.named_children
            else:
                data[node.start_byte - start : node.end_byte - start] = b" " * len(node.text or b"")
        return data.decode(errors="replace")

    def holds(self, module: str) -> bool:
        """Whether it uses a module as a value, and does not only take from it."""
        for node in descendants(self.node):
            if node.type == "identifier" and text(node) == module and (parent := node.parent):
                if parent.type == "attribute" and parent.children[-1] == node:
                    node, parent = parent, parent.parent or parent
                is_taken_from = parent.type == "attribute" and parent.children[0] == node
                if not is_taken_from and parent.type not in ("dotted_name", "aliased_import"):
                    return True
        return False

    @property
    def is_called_unnamed(self) -> bool:
        """Whether a decorator, a base class or the interpreter may call it."""
        is_derived = text(self.node.child_by_field_name("superclasses")) not in ("", "(object)")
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
        # A fixture, a hook or a stored value may serve any test of the file.
        return [own if own and not _leaves_state(statement) else in_file or None]
    sites = language_for(source.path).probing().sites(source, statement.node)
    return [lab.coverage.tests_reaching(source.path, site) for site in sites]


class _Names:
    def __init__(self, project: Project) -> None:
        self._project = project

    def leading_to(self, earlier: Sequence[Source]) -> set[_Statement]:
        """The edited definitions, those that name them, and so on."""
        pending = [statement for old in earlier for statement in self._edited(old)]
        pending += (s for word in self._spellings(_REFLECTION) for s in self._naming[word])
        found, modules = set[_Statement](), set[str]()
        while pending:
            if (statement := pending.pop()) in found:
                continue
            found.add(statement)
            path = statement.source.path
            is_hidden = statement.is_called_unnamed or _leaves_state(statement)
            if not statement.name or (is_hidden and not tests_of(self._project).includes(path)):
                raise _Untraceable
            pending += (s for word in self._spellings([statement.name]) for s in self._naming[word])
            # Whoever holds a module can look up a function in it by a computed name.
            for module in self._spellings(self._modules_holding(path)) - modules:
                modules.add(module)
                pending += (s for s in self._naming[module] if s.holds(module))
        if not self._words_in_data.isdisjoint(statement.name for statement in found):
            raise _Untraceable
        return found

    def _spellings(self, names: Iterable[str]) -> set[str]:
        """These names, and those that imports give them."""
        found = set(names)
        while more := {alias for name, alias in self._aliases if name in found} - found:
            found |= more
        return found

    @cached_property
    def _aliases(self) -> set[tuple[str, str]]:
        nodes = (one.node for some in self._statements.values() for one in some)
        renamed = (n for node in nodes for n in captures("python", _ALIAS, node).get("alias", ()))
        return {(words[-3], words[-1]) for words in map(_WORD.findall, map(text, renamed))}

    def _modules_holding(self, path: str) -> set[str]:
        file = PurePosixPath(path)
        packages = (one for one in file.parents if str(one / "__init__.py") in self._statements)
        return {file.stem, *(package.name for package in packages)}

    def _edited(self, old: Source) -> Iterator[_Statement]:
        if old.path not in self._statements:
            raise _Untraceable
        before, now = _statements(old), self._statements[old.path]
        if len(before) != len(now):
            raise _Untraceable
        for was, statement in zip(before, now, strict=True):
            if was.node.text != statement.node.text:
                if _leaves_state(was):
                    raise _Untraceable
                yield statement

    @cached_property
    def _statements(self) -> dict[str, list[_Statement]]:
        """Scripts and the like are left out, unless other code imports them."""
        paths = {path for path in self._project.files if path.endswith(".py")}
        paths -= support_among(self._project, paths)
        return {path: _statements(self._project.source(path)) for path in sorted(paths)}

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
            if not is_documentation and not path.endswith((".py", ".pyi")):
                data = self._project.read(path, LARGEST_SOURCE) or b""
                words.update(_WORD.findall(data.decode(errors="replace")))
        return words


def _statements(source: Source) -> list[_Statement]:
    return [_Statement(source, node) for node in parse(source).named_children if not node.is_extra]


def _leaves_state(statement: _Statement) -> bool:
    """Whether it writes to a name that is not its own, where a later test could find the value."""
    query = language_for(statement.source.path).probing().stores
    stores = captures("python", query, statement.node)
    written = {word for node in stores.get("store", ()) for word in _WORD.findall(text(node))[:1]}
    assigned = filter(None, map(assignment_sides, descendants(statement.node)))
    own = {"self", *(text(target) for target, _ in assigned)}
    is_global = any(node.type == "global_statement" for node in stores.get("memo", ()))
    return is_global or not written <= own


def _known(tests: list[str] | None) -> list[str]:
    if tests is None:
        raise _Untraceable
    return tests
