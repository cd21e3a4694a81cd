"""Tells, for each demo apart, which of the library's definitions it ought to use and does not."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from functools import cache
from itertools import chain, combinations
from typing import NamedTuple

from ...project.imports import imports_of
from ...rules import vocabulary
from ..extract.facts import Compound, FlowStep, Form, Member, Name, Selected, Symbol, Trait, walk
from ..link.program import Program
from ..state.words import spelled, stem
from .unit_names import short_name

_ROLES = frozenset(vocabulary.ROLES.split())


class Demo(NamedTuple):
    files: frozenset[str]
    """The file of a definition, and those that refer to the definition."""
    parts: frozenset[str]
    """Those files, and the others of the demo that the first imports."""
    named: frozenset[Symbol]
    """The definitions of the library that it refers to."""
    expected: frozenset[Symbol]
    """The definitions that it does not refer to, though it is named for them or its siblings do."""
    reached: frozenset[Symbol]
    """Those of the expected that it uses all the same, through other code of the library."""


class Demos:
    """Follows references between top-level definitions, rather than calls.

    Calls would mislead: the call graph merges the callers of a helper, so a demo that uses the
    helper would seem to run the callbacks of all the others.
    """

    def __init__(self, program: Program, library: Iterable[Symbol]) -> None:
        self._program, self._imports = program, imports_of(program.project)
        self._refers: dict[Symbol, set[Symbol]] = defaultdict(set)
        self._resolved: dict[str, set[Symbol]] = defaultdict(set)
        self._users: dict[Symbol, set[str]] = defaultdict(set)
        for step, _, target in program.points_to.links:
            if (top := target.outermost) is target or Trait.VIEW in target.traits:
                if program.in_library(source := step.owner.outermost):
                    self._refers[source].add(top)
                elif program.in_library(top):
                    self._resolved[source.file].add(top)
                elif source.file in program.demo and source.file != top.file:
                    self._users[top].add(source.file)
        self._by_topic: dict[str, list[Symbol]] = defaultdict(list)
        for home in library:
            self._by_topic[topic(short_name(home))].append(home)
        self._by_topic.pop("", None)
        self._demo, self._named_in = cache(self._read_demo), cache(self._read_file)
        self._usual = cache(self._read_usual)

    def around(self, home: Symbol) -> Demo:
        """The demo that a definition is part of."""
        return self._demo(home.file, frozenset(self._users[home]))

    def _read_demo(self, file: str, users: frozenset[str]) -> Demo:
        parts = users | (self._imports.closure([file]) & self._program.demo) | {file}
        named = set[Symbol]().union(*map(self._named_in, parts))
        expect = (lambda path: self._topics(path, named)) if named else self._if_bare
        expected = expect(file)
        if users:  # A helper of several demos is about what they have in common.
            expected |= set.intersection(*map(expect, users))
        expected -= named
        reached = frozenset(expected and expected & self._reached(named))
        return Demo(users | {file}, parts, frozenset(named), frozenset(expected), reached)

    def _if_bare(self, path: str) -> set[Symbol]:
        """What is expected of a demo that uses no code of the library at all."""
        folder = posixpath.dirname(path)
        # Without a published API, these may be the pages of an application, which owe it nothing.
        folders = (folder, posixpath.dirname(folder)) if self._program.layout.api else ()
        return self._topics(path, set()).union(*map(self._usual, folders))

    def _topics(self, path: str, named: Set[Symbol]) -> set[Symbol]:
        """The definitions that a file, or one of its two nearest folders, is named for."""
        titles = [_title(part.partition(".")[0]) for part in path.split("/")[-3:]]
        shown = {topic(short_name(home)) for home in named}
        # `useScroll/paging` has its subject if it uses `useScroll`, and is not about `usePaging`.
        if whole := self._by_topic.keys() & {stem("".join(title)) for title in titles}:
            return self._about(whole) if whole.isdisjoint(shown) else set()
        # A component such as `CustomEdge` is the demo's own kind of edge, to plug into the library.
        if named and has_view(self._program.modules.facts(path).steps):
            return set()
        runs = {run for title in titles for run in _runs(title)}
        return self._about(run for run in runs if not any(run in one for one in shown & runs))

    def _about(self, topics: Iterable[str]) -> set[Symbol]:
        return {home for one in topics for home in self._by_topic.get(one, ())}

    def _read_usual(self, folder: str) -> set[Symbol]:
        """The definitions that most of a folder's demos use. Each file or subfolder is one."""
        start, uses = posixpath.join(folder, ""), defaultdict[str, set[Symbol]](set)
        for path in (path for path in self._program.demo if path.startswith(start)):
            entry = path.removeprefix(start).partition("/")[0].partition(".")[0]
            uses[entry] |= self._resolved.get(path, set())
        counts = Counter(chain.from_iterable(uses.values()))
        return {home for home, n in counts.items() if n > max(1, len(uses) / 2)}

    def _reached(self, named: set[Symbol]) -> set[Symbol]:
        found, pending = set(named), list(named)
        for home in pending:
            pending += self._refers[home] - found
            found |= self._refers[home]
        return found

    def _read_file(self, path: str) -> set[Symbol]:
        """What a file refers to. A name that was not resolved may be any that is so called.

        A plugin may register a definition with a prefix, as `<el-pager>` or `this.$pager`.
        """
        program, names, prefixed = self._program, set[str](), set[str]()
        for step in program.modules.facts(path).steps:
            for part in step.expressions():
                if type(part) is Selected:
                    prefixed.add(part.element)
                    names |= part.attributes
                elif type(part) is Member and part.name.startswith("$"):
                    prefixed.add(part.name)
                elif type(part) is Name:
                    variable = program.points_to.variable(part, path)
                    if variable is None or variable.imports:
                        names.add(part.name)
        spellings = {"".join(spelled(name)) for name in names}
        near = self._about(map(topic, names))
        found = {home for home in near if "".join(spelled(short_name(home))) in spellings}
        found |= self._about(run for name in prefixed for run in _runs(_title(name)))
        return found | self._resolved.get(path, set())


def has_view(steps: Iterable[FlowStep]) -> bool:
    """Whether the code renders markup."""
    return any(
        Trait.VIEW in step.owner.traits
        or any(type(part) is Compound and part.form is Form.MARKUP for part in walk(step.value))
        for step in steps
    )


def topic(name: str) -> str:
    """A name without the words for its role: `countdown` for `useCountDown`."""
    return stem("".join(_title(name)))


def _title(name: str) -> list[str]:
    return [word for word in spelled(name) if word not in _ROLES]


def _runs(title: Sequence[str]) -> Iterator[str]:
    return (stem("".join(title[a:b])) for a, b in combinations(range(len(title) + 1), 2))
