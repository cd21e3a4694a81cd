"""A project as one program: which side each symbol is on, and what the demo can reach."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from ..core.facts import (
    NOWHERE,
    Action,
    FileFacts,
    Imported,
    Kind,
    Name,
    Step,
    Symbol,
    Trait,
    walk,
)
from ..core.files import matcher
from ..core.model.audit import Place
from ..core.project import Project
from ..core.source import Unreadable
from ..project.layout import Layout
from .entries import (
    applicable,
    entry_points,
    exposed,
    is_program,
    named_by_strings,
    public,
    with_their_folders,
    with_their_fronts,
)
from .link.flow import Flow
from .link.graph import symbol_graph
from .link.modules import Modules
from .parity import drives_demo
from .sharing import library_names, top_name
from .sites import Sites
from .words import Words, words_of

_START = NOWHERE
"""The node from which each root of the demo is reached."""


class Program:
    def __init__(self, project: Project, layout: Layout) -> None:
        self.project = project
        self.layout = layout
        paths = (*layout.library, *layout.demo, *layout.tests)
        self.modules = Modules(project, paths, kept_trees=layout.demo)
        self.files = [self.modules.facts(p) for p in sorted({*layout.library, *layout.demo})]
        self.gaps = [gap for facts in self.files for gap in facts.gaps]
        self.framework = applicable(self.files)
        self.demo = frozenset(layout.demo or self._own_programs())
        self.library = frozenset(layout.library) - (frozenset() if layout.demo else self.demo)
        self._shared = {
            path: library_names(self.modules.facts(path), project.read(path) or b"")
            for path in self.library & self.demo
        }
        self.parity = self._parity()
        self._demo_files = [facts for facts in self.files if facts.module.file in self.demo]
        entries = entry_points(self.modules, self._demo_files, self.framework)
        run = [*self.files, *map(self.modules.facts, self.parity)]
        self.flow = Flow(self.modules, run, [s for s in entries if self._starts_demo(s)])
        if self.demo:
            self.flow.follow_the_unknown()
        self.graph = symbol_graph(self.flow, self.files, self.in_demo)
        self.live = self._live()
        """All that the demo can reach, each with what leads to it on a shortest path."""

    def in_library(self, symbol: Symbol) -> bool:
        if symbol.file in self._shared:
            return top_name(symbol) in self._shared[symbol.file]
        return symbol.file in self.library

    def in_demo(self, symbol: Symbol) -> bool:
        return symbol.file in self.demo and not self.in_library(symbol)

    def set_apart_the_unreached(self) -> None:
        """In an application with no library, what nothing reaches takes the library's part."""
        self.graph.remove((_START, target) for target in self._only_tested)
        self.live = dict(self.graph.search(_START))
        reached = {
            (s.file, top_name(s))
            for s in self.live
            if s.kind is Kind.FUNCTION and Trait.CONSTRUCTOR not in s.traits
        }
        for facts in self.files:
            path = facts.module.file
            defined = (v.name for v in facts.module.members.values() if v.defines)
            self._shared[path] = {name for name in defined if (path, name) not in reached}

    def place(self, file: str, at: int, note: str = "") -> Place:
        try:
            source = self.project.source(file)
        except Unreadable:
            return Place(file=file, line=1, note=note)
        return Place(file=file, line=max(1, min(source.line_at(at), source.line_count)), note=note)

    def path_to(self, symbol: Symbol) -> list[Symbol]:
        path = [symbol]
        while self.live[path[-1]] is not _START:
            path.append(self.live[path[-1]])
        return path[::-1]

    @cached_property
    def sites_of(self) -> Sites:
        return Sites(self.flow)

    @cached_property
    def steps_in(self) -> dict[Symbol, list[Step]]:
        """The steps of each function or module."""
        steps = defaultdict(list)
        for facts in self.files:
            for step in facts.steps:
                steps[step.scope].append(step)
        return steps

    @cached_property
    def library_words(self) -> Words:
        """All words in the names of the library's functions, classes, members and parameters."""
        symbols = (s for facts in self.files for s in facts.symbols if self.in_library(s))
        return words_of(n.name for s in symbols for n in (s, *s.members.values(), *s.parameters))

    @cached_property
    def lost_imports(self) -> dict[str | None, list[tuple[str, Imported]]]:
        """The demo's imports of no file and no plain dependency, by name. `*` has the computed."""
        modules, lost = self.modules, defaultdict(list)
        for path in self.demo:
            for i in modules.facts(path).imports:
                if not modules.paths(i) and (i.module == "*" or not modules.is_installed(i)):
                    lost["*" if i.module == "*" else i.name].append((path, i))
        return lost

    def returns(self, function: Symbol) -> list[Step]:
        return self._returns.get(function, [])

    @cached_property
    def _returns(self) -> dict[Symbol, list[Step]]:
        action = Action.RETURN
        return {f: [s for s in steps if s.action is action] for f, steps in self.steps_in.items()}

    def _starts_demo(self, entry: Step) -> bool:
        """A file that holds the library too offers that to others, but does not run it."""
        names = (part.symbol for part in walk(entry.value) if isinstance(part, Name))
        return all(symbol is None or self.in_demo(symbol) for symbol in names)

    def _own_programs(self) -> list[str]:
        """With no demo, the package's own command line or server is the nearest thing to one."""
        if self.project.settings.demo is not None or len(self.files) < 2:
            return []
        programs = [f for f in self.files if is_program(self.modules, f, self.framework)]
        paths = [facts.module.file for facts in self.files]
        started = with_their_fronts(self.modules, [facts.module.file for facts in programs], paths)
        found = with_their_folders(started, paths)
        return [] if found == paths else found

    def _parity(self) -> tuple[str, ...]:
        if (globs := self.project.settings.parity) is not None:
            return tuple(filter(matcher(globs), self.layout.tests))
        tests = self.layout.tests if self.demo else ()
        return tuple(p for p in tests if drives_demo(self.modules, p, self.demo, self.library))

    def _live(self) -> dict[Symbol, Symbol]:
        graph, demo = self.graph, self._demo_files
        tests = set(self.parity)
        links = self.flow.all_links() if tests else ()
        tested = [target for step, _, target in links if step.file in tests]
        decorated = (s for facts in demo for s in facts.symbols if Trait.DECORATED in s.traits)
        heirs = graph.heirs_of_outside
        called = (*named_by_strings(self.flow, demo, self.framework), *decorated, *heirs)
        roots = [*(facts.module for facts in demo), *filter(self.in_demo, called)]
        graph.add((_START, root) for root in roots)
        self._only_tested = set(tested).difference(roots) if self._is_started() else set()
        graph.add((_START, root) for root in tested if self.in_demo(root))
        if not self._is_started():
            graph.add((_START, root) for root in self._offered(demo))
        starts = [_START, *tested, *(facts.module for facts in self.files)]
        built = {*starts, *dict(graph.search(*starts))}
        classes = [symbol for symbol in built if symbol.kind is Kind.CLASS]
        built.update(*map(self.flow.ancestry, classes))
        for symbol in [s for s in {*graph.targets, *graph.sources} if _is_unbuilt(s, built)]:
            graph.isolate(symbol)
        constructors = [s for s in graph.targets if s.traits and Trait.CONSTRUCTOR in s.traits]
        edges = ((source, target) for source in constructors for target in graph.targets[source])
        graph.remove(edge for edge in edges if self._only_sets_up(*edge))
        return dict(graph.search(_START))

    def _is_started(self) -> bool:
        """Whether the roots so far run a function of the demo, or a statement for its effect."""
        for symbol, _ in self.graph.search(_START):
            if symbol.kind is Kind.FUNCTION and Trait.CONSTRUCTOR not in symbol.traits:
                steps = (site.step for site in self.sites_of[symbol])
                acts = (s.action is Action.DROP and s.scope.kind is Kind.MODULE for s in steps)
                if self.in_demo(symbol) or any(acts):
                    return True
        return False

    def _offered(self, demo: list[FileFacts]) -> Iterator[Symbol]:
        """Nothing here starts the demo, so something unseen does, by any of its public names."""
        for facts in demo:
            variables = public(facts) or list(facts.module.members.values())
            yield from filter(self.in_demo, exposed(self.flow, variables))

    def _only_sets_up(self, source: Symbol, target: Symbol) -> bool:
        """Constructing a thing is no use of it."""
        return (
            target.parent is source.parent
            and self.in_library(source)
            and not any(
                site.step.owner is source and site.is_callback() for site in self.sites_of[target]
            )
        )


def _is_unbuilt(node: Symbol, built: set[Symbol]) -> bool:
    """An annotation or a selector can lead to a method of a class that nothing ever makes."""
    holder = node.parent
    return holder is not None and holder.kind is Kind.CLASS and holder not in built
