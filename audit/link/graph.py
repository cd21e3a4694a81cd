"""The symbol graph: an edge leads from a piece of code to each that it may run or use."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

import networkx as nx

from ...core.facts import FileFacts, Index, Kind, Step, Symbol, Trait, last_name
from ...rules.frameworks.catalogue import KNOWN
from .flow import Flow


def symbol_graph(
    flow: Flow, files: Sequence[FileFacts], is_eager: Callable[[Symbol], bool]
) -> "nx.DiGraph[Symbol]":
    """An initialiser of eager code runs with its module or class. Any other runs when it is read,
    so that importing a library is no use of all that it sets up."""
    graph: nx.DiGraph[Symbol] = nx.DiGraph()
    edges = dict.fromkeys((step.owner, target) for step, _, target in flow.links)
    bases: dict[Symbol, list[Step]] = defaultdict(list)
    for facts in files:
        for step in facts.steps:
            owner = step.owner
            if owner.kind is Kind.CLASS and getattr(step.target, "symbol", None) is owner.bases:
                bases[owner] += [step] if owner.bases else []
            elif owner.kind in (Kind.VARIABLE, Kind.FIELD) and owner.parent and is_eager(owner):
                edges[owner.parent, owner] = None
    foreign = {made for made, steps in bases.items() if _has_outside_base(flow, made, steps)}
    graph.add_edges_from(edges)
    graph.add_edges_from(flow.overrides())
    for facts in files:
        for symbol in facts.symbols:
            if symbol.kind is Kind.CLASS:
                graph.add_edges_from(_called_by_frameworks(flow, symbol, foreign))
    graph.add_nodes_from(made for made in bases)
    nx.set_node_attributes(graph, dict.fromkeys(foreign, True), "has_outside_base")
    return graph


def _has_outside_base(flow: Flow, made: Symbol, steps: list[Step]) -> bool:
    named = [step.value.owner if isinstance(step.value, Index) else step.value for step in steps]
    active = [base for base in named if last_name(base) not in (*KNOWN.inert_bases, "create")]
    return made.bases is not None and len(active) > len(flow.held(made.bases))


def _called_by_frameworks(
    flow: Flow, made: Symbol, foreign: set[Symbol]
) -> Iterator[tuple[Symbol, Symbol]]:
    ancestry = flow.ancestry(made)
    members = {name: m for holder in reversed(ancestry) for name, m in holder.members.items()}
    view = members["<view>"].defines if "<view>" in members else None
    outside = not foreign.isdisjoint(ancestry)
    for member in members.values() if view or outside else ():
        methods = [value for value in flow.held(member) if value.kind is Kind.FUNCTION]
        if outside:
            yield from ((made, method) for method in methods)
        if view and not member.defines:
            yield view, member
        for method in methods if view else ():
            bound = {Trait.DECORATED, Trait.SETTER, Trait.CONSTRUCTOR}.intersection(method.traits)
            if view and (bound or method.name in KNOWN.hooks):
                yield view, method
