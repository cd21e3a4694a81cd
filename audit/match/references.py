"""Which of the library's top-level definitions each file of a demo refers to.

Calls would mislead: the call graph merges the callers of a helper, so a demo that uses the helper
would seem to run the callbacks of all the others.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Set
from functools import cache, cached_property

from ..extract.facts import Member, Name, Selected, Symbol, Trait
from ..link.program import Program
from ..state.words import spelled
from .titles import Titles
from .unit_names import short_name

_TOKEN = re.compile(r"[\w-]+")


class References:
    def __init__(
        self, program: Program, library: Collection[Symbol], titles: Titles, idle: Set[Symbol]
    ) -> None:
        """`idle` are the classes of which no method runs. To construct one is not to use it."""
        self._program, self._titles, offered = program, titles, set(library)
        self.constructed: dict[str, set[Symbol]] = defaultdict(set)
        """The idle classes that each file refers to."""
        self.parts: dict[Symbol, dict[Symbol, None]] = defaultdict(dict)
        """What each definition of the library refers to."""
        self.users: dict[Symbol, set[str]] = defaultdict(set)
        """The other files that refer to a definition of the demo."""
        self._resolved: dict[str, set[Symbol]] = defaultdict(set)
        self.used_by: dict[Symbol, set[Symbol]] = defaultdict(set)
        """What each definition of the demo names in its code, rather than in a template."""
        for step, _, target in program.points_to.links:
            if not isinstance(target, Symbol):
                continue
            if (top := target.outermost) is not target and Trait.VIEW not in target.traits:
                continue
            if program.in_library(source := step.owner.outermost):
                self.parts[source].update({top: None} if program.in_library(top) else ())
            elif top in idle:
                self.constructed[source.file].add(top)
            elif top in offered:
                self._resolved[source.file].add(top)
                self.used_by[source].update([top] if top is target else ())
            elif source.file in program.demo and source.file != top.file:
                self.users[top].add(source.file)
        self._spelled: dict[str, list[Symbol]] = defaultdict(list)
        for home in library:
            self._spelled[_spelling(short_name(home))].append(home)
        self.in_file, self.removed_from = cache(self._read_file), cache(self._read_removed)

    def reached(self, named: Set[Symbol]) -> set[Symbol]:
        found, fresh = set(named), named
        while fresh := set[Symbol]().union(*map(self.parts.__getitem__, fresh)) - found:
            found |= fresh
        return found

    @cached_property
    def shown(self) -> set[Symbol]:
        """What any demo reaches."""
        return self.reached(set[Symbol]().union(*map(self.in_file, self._program.demo)))

    def _read_file(self, path: str) -> set[Symbol]:
        """What a file refers to. A name that was not resolved may be any that is so called.

        A plugin may register a definition with a prefix, as `<el-pager>` or `this.$pager`.
        """
        points_to, names, prefixed = self._program.points_to, set[str](), set[str]()
        for step in self._program.modules.facts(path).steps:
            for part in step.expressions():
                if type(part) is Selected:
                    prefixed.add(part.element)
                    names |= part.attributes
                elif type(part) is Member and part.name.startswith("$"):
                    prefixed.add(part.name)
                elif type(part) is Member and part not in points_to.places:
                    # One word, such as `map`, is more likely a member of something else.
                    names.update([part.name] if len(spelled(part.name)) > 1 else ())
                elif type(part) is Name:
                    variable = points_to.variable(part, path)
                    if variable is None or variable.imports:
                        names.add(part.name)
        found = self._called(names).union(*map(self._titles.within, prefixed))
        return found.difference(self.constructed.get(path, ())) | self._resolved.get(path, set())

    def _read_removed(self, path: str) -> set[Symbol]:
        """The definitions whose name or selector the change took out of a file."""
        project = self._program.project
        old = project.change.before(path) if project.change else None
        if not old:
            return set()
        before, after = (
            set(_TOKEN.findall(data.decode(errors="replace")))
            for data in (old, project.read(path) or b"")
        )
        return self._called(before - after).union(*(self._tags.get(t, ()) for t in before - after))

    @cached_property
    def _tags(self) -> dict[str, set[Symbol]]:
        found = defaultdict(set)
        for facts in self._program.files:
            for selector, view in facts.selectors:
                for token in _TOKEN.findall(selector)[-1:]:
                    found[token].add(view.outermost)
        return found

    def _called(self, names: Iterable[str]) -> set[Symbol]:
        return {home for name in names for home in self._spelled.get(_spelling(name), ())}


def _spelling(name: str) -> str:
    return "".join(spelled(name)) or name
