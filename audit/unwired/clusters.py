"""Groups unwired definitions into the report's items, and tells which of them a change caused."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

import networkx as nx

from ...core.change import Change
from ...core.model.audit import Cause, Unwired, UnwiredPart
from ...core.project import Project
from .graph import Graph, SharedName, Vertex
from .outlines import Definition
from .wiring import Wiring, wiring_at_base, wiring_of

_NO_PARAMETERS = re.compile(r"[^(]*\(\s*\)")
_START_OF_BODY = re.compile(r":\s|\{")
_RESULT = re.compile(r"\b(?:return|yield) +\S")
_EMPTIES = re.compile(
    r"^\s*(?:[\w.]+[._]clear\(\)|[\w.]+ = (?:None|null|nil|undefined|[Ff]alse|0|\{\}|\[\]));?\s*$",
    re.MULTILINE,
)


def unwired_code(project: Project) -> tuple[Unwired, ...]:
    """What a change caused comes first, and then the largest."""
    wiring, change = wiring_of(project), project.change
    inside: dict[Definition, list[Definition]] = defaultdict(list)
    for one in wiring.unwired():
        *_, outermost = (outer for outer in one.lineage() if outer not in wiring.wired)
        inside[outermost].append(one)
    # A module of constants or re-exports does not join the cluster of its users.
    parts = [one for one, own in inside.items() if len(own) > 1 or one.parent or _has_code(one)]
    parts = [one for one in parts if not (one in wiring.tested and _only_resets(one))]
    causes = _causes(project, change, parts) if change and parts else {}
    uses: Graph = nx.DiGraph()
    uses.add_nodes_from(parts)
    for part in parts:
        for used in _used(wiring, inside[part]):
            if used is not part and used in uses and causes.get(part) == causes.get(used):
                uses.add_edge(part, used)
    items = []
    for component in nx.weakly_connected_components(uses):
        found = [one for one in component if isinstance(one, Definition)]
        found.sort(key=lambda one: (uses.in_degree(one) > 0, -len(one.lines), one.file, one.line))
        # A router and its routes use each other, and it is the router that has to be included.
        found.sort(key=lambda one: one.kind != "router")
        every = [one for part in found for one in inside[part]]
        if not any(map(_has_code, every)):
            continue
        items.append(
            Unwired(
                parts=tuple(map(_part, found)),
                tests=tuple(sorted(set(_tests(wiring, every)))),
                cause=causes.get(found[0]),
                is_near_change=bool(change and any(_is_edited(change, one) for one in found)),
            )
        )
    return tuple(
        sorted(items, key=lambda i: (not i.cause, -i.size(), i.parts[0].file, i.parts[0].line))
    )


def _has_code(one: Definition) -> bool:
    """A class or a module may only declare, and then there is nothing in it to call."""
    if one.kind == "class":
        return "(" in _START_OF_BODY.split(one.code, maxsplit=1)[-1]
    return one.kind != "module" or "(" in one.code


def _only_resets(one: Definition) -> bool:
    """Whether a function takes and returns nothing, and empties state, as fixtures do."""
    is_bare = _NO_PARAMETERS.match(one.code) and not _RESULT.search(one.code)
    return one.kind == "function" and bool(is_bare and _EMPTIES.search(one.code))


def _causes(project: Project, change: Change, parts: list[Definition]) -> dict[Definition, Cause]:
    """Code that was unwired at the base has no cause, even if it has moved to another file."""
    base = wiring_at_base(project, change)
    changed = {file.name for file in change.files}
    added = {file.name for file in change.files if not file.old_path}
    old = [one for one in base.unwired() if one.file not in added]
    unwired = {(one.file, one.name) for one in old}
    movable = {one.name for one in old if one.file in changed}
    causes: dict[Definition, Cause] = {}
    for part in parts:
        outline = base.outlines[part.file]
        own = wiring_of(project).outlines[part.file].definitions if not part.parent else [part]
        is_moved = part.file in changed and bool(own) and movable.issuperset(d.name for d in own)
        if outline.naming and (part.file, part.name) not in unwired and not is_moved:
            names = {one.name for one in (outline.module, *outline.definitions)}
            is_new = part.file in added or part.name not in names
            causes[part] = "added" if is_new else "disconnected"
    return causes


def _used(wiring: Wiring, users: Iterable[Definition]) -> Iterator[Definition]:
    for used in (used for user in users for used in wiring.graph.successors(user)):
        meant = wiring.graph.successors(used) if isinstance(used, SharedName) else [used]
        yield from (one for one in meant if isinstance(one, Definition))


def _tests(wiring: Wiring, definitions: list[Definition]) -> Iterator[str]:
    """The test files that use the definitions directly. An import of a module counts."""
    for one in filter(wiring.tested.__contains__, definitions):
        users: list[Vertex] = list(wiring.graph.predecessors(one))
        # Within an unwired class or module, a shared name most likely means something else.
        if one.parent in wiring.wired:
            names = [name for name in users if isinstance(name, SharedName)]
            users += (user for name in names for user in wiring.graph.predecessors(name))
        for user in users:
            if isinstance(user, Definition) and (user.is_test or user.file in wiring.tests):
                yield user.file


def _is_edited(change: Change, definition: Definition) -> bool:
    return not change.lines(definition.file).isdisjoint(definition.lines)


def _part(one: Definition) -> UnwiredPart:
    return UnwiredPart(
        file=one.file, line=one.line, end_line=max(one.lines.stop, 2), name=one.name, kind=one.kind
    )
