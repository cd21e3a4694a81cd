"""The call graph. An edge leads from a piece of code to each symbol that it may call or use."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import filterfalse

from ...rules.frameworks.catalogue import KNOWN
from ..extract.facts import FileFacts, FlowStep, Index, Kind, Symbol, Trait, last_name
from .calls import targets_of
from .points_to import PointsTo
from .points_to_sets import CLASS

_INITIALISED = frozenset({Kind.VARIABLE, Kind.FIELD})

Edge = tuple[Symbol, Symbol]


class CallGraph:
    """Edges keep their insertion order, so that every run finds the same paths."""

    def __init__(self) -> None:
        self.targets: dict[Symbol, dict[Symbol, None]] = defaultdict(dict)
        self.sources: dict[Symbol, dict[Symbol, None]] = defaultdict(dict)
        self.external_subclasses: list[Symbol] = []
        """The classes with a base from outside the project, which may call their methods."""

    def add(self, edges: Iterable[Edge]) -> None:
        targets, sources = self.targets, self.sources
        for source, target in edges:
            if target not in (known := targets[source]):
                known[target] = sources[target][source] = None

    def join(self, sources: dict[Symbol, None], targets: dict[Symbol, None]) -> None:
        """An edge from each of the first to each of the second."""
        for source in sources:
            self.targets[source].update(targets)
        for target in targets:
            self.sources[target].update(sources)

    def remove(self, edges: Iterable[Edge]) -> None:
        for source, target in list(edges):
            self.targets[source].pop(target, None)
            self.sources[target].pop(source, None)

    def isolate(self, symbol: Symbol) -> None:
        self.remove((symbol, target) for target in self.targets[symbol])
        self.remove((source, symbol) for source in self.sources[symbol])

    def search(self, *starts: Symbol) -> Iterator[Edge]:
        """Search breadth first, and yield each newly reached symbol with its predecessor."""
        pending = list(dict.fromkeys(starts))
        seen = set(pending)
        for source in pending:
            for target in filterfalse(seen.__contains__, self.targets.get(source, ())):
                seen.add(target)
                pending.append(target)
                yield target, source


def call_graph_of(
    points_to: PointsTo, files: Sequence[FileFacts], is_eager: Callable[[Symbol], bool]
) -> CallGraph:
    """Build the graph from the finished points-to analysis.

    The initialiser of an eager variable runs with its module or class. Any other counts only when
    the variable is read, so that importing a library does not use everything that it sets up.
    """
    graph = CallGraph()
    links = dict.fromkeys((step.owner, linked) for step, _, linked in points_to.links)
    graph.add((owner, target) for owner, linked in links for target in targets_of(linked))
    for unresolved in points_to.unresolved_calls.values():
        graph.join(dict.fromkeys(step.owner for step, _ in unresolved.places), unresolved.methods)
    bases: dict[Symbol, list[FlowStep]] = defaultdict(list)
    for step in (step for facts in files for step in facts.steps):
        owner = step.owner
        if owner.kind is CLASS and getattr(step.target, "symbol", None) is owner.bases:
            bases[owner] += [step] if owner.bases else []
        elif owner.kind in _INITIALISED and owner.parent and is_eager(owner):
            graph.add([(owner.parent, owner)])
    graph.external_subclasses = [
        m for m, steps in bases.items() if _has_outside_base(points_to, m, steps)
    ]
    foreign = set(graph.external_subclasses)
    graph.add(points_to.overrides())
    for symbol in (symbol for facts in files for symbol in facts.symbols if symbol.kind is CLASS):
        graph.add(_called_by_frameworks(points_to, symbol, foreign))
    return graph


def _has_outside_base(points_to: PointsTo, made: Symbol, steps: list[FlowStep]) -> bool:
    named = [step.value.owner if isinstance(step.value, Index) else step.value for step in steps]
    active = [base for base in named if last_name(base) not in (*KNOWN.inert_bases, "create")]
    return made.bases is not None and len(active) > len(points_to.held(made.bases))


def _called_by_frameworks(
    points_to: PointsTo, made: Symbol, foreign: set[Symbol]
) -> Iterator[Edge]:
    ancestry = points_to.ancestry(made)
    members = {name: m for holder in reversed(ancestry) for name, m in holder.members.items()}
    view = members["<view>"].defines if "<view>" in members else None
    outside = not foreign.isdisjoint(ancestry)
    for member in members.values() if view or outside else ():
        methods = [value for value in points_to.held(member) if value.kind is Kind.FUNCTION]
        if outside:
            yield from ((made, method) for method in methods)
        if view and not member.defines:
            yield view, member
        for method in methods if view else ():
            bound = {Trait.DECORATED, Trait.SETTER, Trait.CONSTRUCTOR}.intersection(method.traits)
            if view and (bound or method.name in KNOWN.hooks):
                yield view, method
