"""The result of linking: the call graph, the split into library and demo, and reachability."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Set
from functools import cached_property

from ...core.files import matcher
from ...core.model.audit import Place
from ...core.project import Project
from ...core.source import Unreadable
from ...project.entries import entries_of
from ...project.imports import imports_of
from ...project.layout import Layout
from ..extract.facts import (
    NOWHERE,
    Action,
    FileFacts,
    FlowStep,
    Imported,
    Kind,
    Name,
    Symbol,
    Trait,
    walk,
)
from ..extract.files import can_read
from .call_graph import call_graph_of
from .demo_tests import drives_demo
from .entries import entry_points, exposed, public
from .mixed_files import library_names
from .modules import Modules
from .points_to import PointsTo
from .use_sites import UseSites

_START = NOWHERE
"""The node from which each root of the demo is reached."""


class Program:
    def __init__(self, project: Project, layout: Layout, scope: Set[str]) -> None:
        """Link the files of the layout's library and demo that are in `scope`."""
        self.project = project
        self.layout = layout
        readable = set(filter(can_read, scope))
        own = layout.commands if _runs_its_own_program(project, layout) else ()
        self.demo = frozenset(readable.intersection((*layout.demo, *own)))
        self.library = frozenset(readable.intersection(layout.library).difference(own))
        self.parity = self._parity({*layout.demo, *own}, set(layout.library).difference(own))
        read = sorted(readable | _generated_links(project, layout, readable))
        tests = [path for path in layout.tests if can_read(path)]
        self.modules = Modules(project, read, tests, kept_trees=self.demo)
        self.files = [self.modules.facts(path) for path in read]
        self.gaps = [gap for facts in self.files for gap in facts.gaps]
        self.gaps += [
            (path, 0, len(project.read(path) or b"")) for path in sorted(scope - readable)
        ]
        self._shared = {
            path: library_names(self.modules.facts(path), project.read(path) or b"")
            for path in self.library & self.demo
        }
        self._demo_files = [facts for facts in self.files if facts.module.file in self.demo]
        entries = list(filter(self._starts_demo, entry_points(self.modules, self._demo_files)))
        # In an application, code that only tests call counts as unused.
        self._drivers = (
            [] if is_lone_application(project, layout) else list(filter(can_read, self.parity))
        )
        run = [*self.files, *map(self.modules.facts, self._drivers)]
        self.points_to = PointsTo(self.modules, run, entries)
        if self.demo:
            self.points_to.resolve_unknown_calls()
        self.graph = call_graph_of(self.points_to, self.files, self.in_demo)
        self.live = self._live()
        """Every symbol that is reachable from the demo, with its predecessor on a shortest path."""

    def in_library(self, symbol: Symbol) -> bool:
        if symbol.file in self._shared:
            return symbol.outermost.name in self._shared[symbol.file]
        return symbol.file in self.library

    def in_demo(self, symbol: Symbol) -> bool:
        return symbol.file in self.demo and not self.in_library(symbol)

    def treat_unreached_as_library(self, reached: Iterable[Symbol]) -> None:
        """Count an application's unreached definitions as library, to judge them."""
        used = {
            (s.file, s.outermost.name)
            for s in reached
            if s.kind is Kind.FUNCTION and Trait.CONSTRUCTOR not in s.traits
        }
        for facts in self._demo_files:
            path = facts.module.file
            defined = (v.name for v in facts.module.members.values() if v.defines)
            self._shared[path] = {name for name in defined if (path, name) not in used}

    def place(self, file: str, at: int, note: str = "") -> Place:
        try:
            source = self.project.source(file)
        except Unreadable:
            return Place(file=file, line=1, note=note)
        return Place(file=file, line=max(1, min(source.line_at(at), source.line_count)), note=note)

    def path_to(self, symbol: Symbol) -> list[Symbol]:
        """The shortest call path from a root of the demo to a live symbol."""
        path = [symbol]
        while self.live[path[-1]] is not _START:
            path.append(self.live[path[-1]])
        return path[::-1]

    @cached_property
    def sites_of(self) -> UseSites:
        return UseSites(self.points_to)

    @cached_property
    def steps_in(self) -> dict[Symbol, list[FlowStep]]:
        """The steps of each function or module."""
        steps = defaultdict(list)
        for facts in self.files:
            for step in facts.steps:
                steps[step.scope].append(step)
        return steps

    @cached_property
    def steps_of(self) -> dict[Symbol, list[FlowStep]]:
        """The steps by their owner, which may also be the variable or class that they set up."""
        steps = defaultdict(list)
        for facts in self.files:
            for step in facts.steps:
                steps[step.owner].append(step)
        return steps

    @cached_property
    def unresolved_imports(self) -> dict[str | None, list[tuple[str, Imported]]]:
        """The demo's imports that lead to no file or dependency, by name. `*` means computed."""
        modules, unresolved = self.modules, defaultdict(list)
        for path in self.demo:
            for i in modules.facts(path).imports:
                if not modules.paths(i) and (i.module == "*" or not modules.is_installed(i)):
                    unresolved["*" if i.module == "*" else i.name].append((path, i))
        return unresolved

    def returns(self, function: Symbol) -> list[FlowStep]:
        return self._returns.get(function, [])

    @cached_property
    def _returns(self) -> dict[Symbol, list[FlowStep]]:
        action = Action.RETURN
        return {f: [s for s in steps if s.action is action] for f, steps in self.steps_in.items()}

    def _starts_demo(self, entry: FlowStep) -> bool:
        """Whether an entry point is the demo's. A mixed file also exports library code."""
        names = (part.symbol for part in walk(entry.value) if isinstance(part, Name))
        return all(symbol is None or self.in_demo(symbol) for symbol in names)

    def _parity(self, demo: set[str], library: set[str]) -> tuple[str, ...]:
        if (globs := self.project.settings.parity) is not None:
            return tuple(filter(matcher(globs), self.layout.tests))
        tests = self.layout.tests if self.demo else ()
        return tuple(path for path in tests if drives_demo(self.project, path, demo, library))

    def _live(self) -> dict[Symbol, Symbol]:
        """Add the demo's roots to the graph, prune edges that cannot run, and search it."""
        graph, demo = self.graph, self._demo_files
        tests = set(self._drivers)
        links = self.points_to.all_links() if tests else ()
        tested = [target for step, _, target in links if step.file in tests]
        decorated = (s for facts in demo for s in facts.symbols if Trait.DECORATED in s.traits)
        called = (*decorated, *graph.external_subclasses)
        roots = [*(facts.module for facts in demo), *filter(self.in_demo, called)]
        graph.add((_START, root) for root in roots)
        graph.add((_START, root) for root in tested if self.in_demo(root))
        if not self._has_known_start() and not self._is_started():
            graph.add((_START, root) for root in self._offered(demo))
        starts = [_START, *tested, *(facts.module for facts in self.files)]
        built = {*starts, *dict(graph.search(*starts))}
        classes = [symbol for symbol in built if symbol.kind is Kind.CLASS]
        built.update(*map(self.points_to.ancestry, classes))
        for symbol in [s for s in {*graph.targets, *graph.sources} if _is_unbuilt(s, built)]:
            graph.isolate(symbol)
        self._drop_unnamed(starts)
        constructors = [s for s in graph.targets if s.traits and Trait.CONSTRUCTOR in s.traits]
        edges = ((source, target) for source in constructors for target in graph.targets[source])
        sites_of = UseSites(self.points_to, set(constructors))
        graph.remove(edge for edge in edges if self._is_constructor_setup(*edge, sites_of))
        return dict(graph.search(_START))

    def _drop_unnamed(self, starts: list[Symbol]) -> None:
        """Cut the calls of each library function that only unreachable code defines or names.

        The points-to analysis merges all callers of a helper. Without this, a callback that dead
        code passes to a live helper would seem to run.
        """
        members = [v for facts in self.files for v in facts.module.members.values()]
        starts = [*starts, *(variable for variable in members if not variable.defines)]
        run = {*starts, *dict(self.graph.search(*starts))}
        readers = {v.defines: v.readers for v in members if v.defines and v.readers}
        for function in filter(self._is_library_function, run):
            if function in readers and Trait.DECORATED not in function.traits:
                makers = [step.owner for step in readers[function]]
            else:
                makers = [function.parent] if function.parent else []
            if makers and all(self._is_library_function(m) and m not in run for m in makers):
                self.graph.remove((caller, function) for caller in self.graph.sources[function])

    def _is_library_function(self, symbol: Symbol) -> bool:
        return symbol.kind is Kind.FUNCTION and self.in_library(symbol)

    def _has_known_start(self) -> bool:
        starts = entries_of(self.project).starts
        return is_lone_application(self.project, self.layout) and not starts.isdisjoint(self.demo)

    def _is_started(self) -> bool:
        """Whether the roots so far reach a function of the demo, or a top-level call."""
        for symbol, _ in self.graph.search(_START):
            if symbol.kind is Kind.FUNCTION and Trait.CONSTRUCTOR not in symbol.traits:
                steps = (site.step for site in self.sites_of[symbol])
                acts = (s.action is Action.DROP and s.scope.kind is Kind.MODULE for s in steps)
                if self.in_demo(symbol) or any(acts):
                    return True
        return False

    def _offered(self, demo: list[FileFacts]) -> Iterator[Symbol]:
        """The fallback roots if nothing visibly starts the demo: all its public names."""
        for facts in demo:
            variables = public(facts) or list(facts.module.members.values())
            yield from filter(self.in_demo, exposed(self.points_to, variables))

    def _is_constructor_setup(self, source: Symbol, target: Symbol, sites_of: UseSites) -> bool:
        """Whether a library constructor uses its own member, which is not a real use."""
        return (
            target.parent is source.parent
            and self.in_library(source)
            and not any(
                site.step.owner is source and site.is_callback() for site in sites_of[target]
            )
        )


def is_lone_application(project: Project, layout: Layout) -> bool:
    """Whether the project is an application for which no subsystems are named."""
    return layout.is_application and not (project.settings.subsystems or project.settings.pack)


def _runs_its_own_program(project: Project, layout: Layout) -> bool:
    """Whether the library's own command line or server should serve as its demo."""
    is_wanted = project.settings.demo is None and (layout.is_application or not layout.demo)
    return is_wanted and len(layout.commands) < len(layout.library) + len(layout.demo)


def _generated_links(project: Project, layout: Layout, files: set[str]) -> set[str]:
    """Generated files that connect two of the files, such as a table of routes."""
    imports, support = imports_of(project), set(filter(can_read, layout.support))
    imported = support.intersection(path for file in files for path in imports.of(file))
    return {path for path in imported if not files.isdisjoint(imports.of(path))}


def _is_unbuilt(node: Symbol, built: set[Symbol]) -> bool:
    """Whether it is a member of a class that is never instantiated.

    An annotation or a selector can still give such a member an edge.
    """
    holder = node.parent
    return holder is not None and holder.kind is Kind.CLASS and holder not in built
