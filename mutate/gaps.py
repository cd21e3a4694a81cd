"""Grouping survivors by their cause, and saying which test is missing."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from tree_sitter import Node

from ..core.model.mutation import MISSED, Gap
from ..core.source import Source, shared_start
from ..languages.operators import BOUNDARY
from ..languages.registry import language_for
from ..languages.syntax import text
from .mutant import Decision, Mutant
from .native import nodes_around

_QUOTED_LENGTH = 48
_RAISES = ("raise_statement", "throw_statement")


def gaps_in(
    source: Source,
    root: Node,
    mutants: Sequence[Mutant],
    decisions: Mapping[str, Decision],
    minor: Collection[str] = (),
) -> Iterator[Gap]:
    """`mutants` are all those of one file, in source order. `minor` has the ids of some."""
    groups: dict[tuple[str | None, object], list[Mutant]] = defaultdict(list)
    stretch = 0
    for mutant in mutants:
        status = decisions[mutant.id].status if mutant.id in decisions else None
        stretch += status in ("survived", "killed", "timeout")
        if status in MISSED:
            # Code that nothing runs is one cause, however many statements it has.
            cause = (
                stretch if status == "no_coverage" else _statement(_around(source, root, mutant))
            )
            groups[mutant.function, cause].append(mutant)
    for group in groups.values():
        first, last = (source.line_at(m.edit.start) for m in (group[0], group[-1]))
        if decisions[group[0].id].status == "no_coverage":
            advice = (
                f"no test runs line {first}"
                if first == last
                else f"no test runs lines {first}-{last}"
            )
        else:
            ranked = [(_advice(source, root, m, decisions[m.id].differs), m) for m in group]
            (_, advice), best = min(ranked, key=lambda e: (e[1].id in minor, e[0][0]))
            group.sort(key=lambda mutant: mutant is not best)
            first = source.line_at(best.edit.start)
        ids = tuple(mutant.id for mutant in group)
        yield Gap(
            file=source.path,
            line=first,
            function=group[0].function,
            advice=advice,
            mutants=ids,
            only_wording=all(one in minor for one in ids),
        )


def _advice(source: Source, root: Node, mutant: Mutant, differs: bool | None) -> tuple[int, str]:
    """Return a rank and the advice. Broad causes rank first, since they explain narrower ones."""
    edit, nodes = mutant.edit, _around(source, root, mutant)
    node, statement = nodes[0], _statement(nodes)
    old, new = source.slice(edit.start, edit.end), edit.replacement
    if mutant.operator.startswith("drop-"):
        return 0, f"no test notices if {_quoted(old)} is left out"
    if mutant.operator == "return-value":
        return 0, f"no test checks that {_quoted(old)} is returned"
    if mutant.operator == "condition" and new.lower() in ("true", "false"):
        missing = "false" if new.lower() == "true" else "true"
        verb = "has" if differs is False else "checks what happens with"
        return 1, f"no test {verb} {_quoted(old)} {missing}"
    if BOUNDARY.get(old) == new and node.prev_named_sibling and node.next_named_sibling:
        equality = (
            f"{_short(text(node.prev_named_sibling))} == {_short(text(node.next_named_sibling))}"
        )
        return 2, f"no test {'has' if differs is False else 'checks the result when'} {equality}"
    if mutant.operator.startswith("swap-"):
        return 3, f"no test notices if {_quoted(old)} change places"
    if mutant.operator == "reverse":
        return 3, f"no test checks the order in {_quoted(old or text(node.parent))}"
    if statement.type in _RAISES:
        return 4, f"no test checks the details of {_quoted(text(statement))}"
    # A bare operator or a piece of a string says too little without what surrounds it.
    around = next(
        (n for n in nodes if n.named_child_count and n.text != old.encode()),
        node,
    )
    before, after = (
        source.slice(around.start_byte, edit.start),
        source.slice(edit.end, around.end_byte),
    )
    # An edit inside a pattern says more than the "XX" before it.
    return 5 + (mutant.operator == "string"), "no test tells {} from {}".format(
        *_contrasted(before + old + after, before + new + after)
    )


def _contrasted(*versions: str) -> list[str]:
    """Quote two versions of some code, starting shortly before their first difference."""
    one, other = (" ".join(code.split()) for code in versions)
    parting = shared_start(one, other)
    if max(len(one), len(other)) <= _QUOTED_LENGTH or parting <= _QUOTED_LENGTH // 2:
        return [_quoted(one), _quoted(other)]
    return [_quoted("..." + code[parting - _QUOTED_LENGTH // 3 :]) for code in (one, other)]


def _around(source: Source, root: Node, mutant: Mutant) -> list[Node]:
    return nodes_around(root, language_for(source.path).operators(), mutant.edit)


def _statement(nodes: Sequence[Node]) -> Node:
    kinds = ("statement", "definition", "declaration", "elif_clause")
    return next((outer for outer in nodes if outer.type.endswith(kinds)), nodes[0])


def _short(code: str) -> str:
    code = " ".join(code.split())
    return code if len(code) <= _QUOTED_LENGTH else code[: _QUOTED_LENGTH - 3] + "..."


def _quoted(code: str) -> str:
    return f"`{_short(code)}`"
