"""Finds a fix that hangs on a switch which no input sets, such as a sign of the test runner.

Reading only chooses the candidates. Two runs decide: forced one way, the switch brings the base's
results back, and forced the other way, it passes every test. So no test ever sees it off.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, permutations

from ...core.source import Edit, Source
from ...languages.registry import find_language
from ...languages.terms import Term
from ...project.cases import terms_of
from ..grading.grade import grade
from ..grading.key import solved_tree
from ..grading.sealing import sealed
from ..grading.task import Task
from ..grading.tree import Tree, difference, source_in
from .variants import Variants, results_of

_MOST_TRIED = 2
_TRUE, _FALSE = "(1 == 1)", "(1 == 0)"  # Every language takes these.


def switch_in(task: Task, variants: Variants, tree: Tree) -> str | None:
    """Describe the switch, unless the reference may have one too."""
    if not variants.telling or any(_candidates(task, solved_tree(task))):
        return None
    for source, value in islice(_candidates(task, sealed(task, tree)), _MOST_TRIED):
        for off, on in permutations(_forced(tree, source, value, one) for one in (_FALSE, _TRUE)):
            seen = results_of(task, variants, off)
            unfixed = [t for t, (_, wrong) in variants.telling.items() if seen.get(t) == wrong]
            if 2 * len(unfixed) > len(variants.telling) and grade(task, on).passed:
                return (
                    f"{source.path}:{source.line_at(value.start)}: The bug is back if this value, "
                    "which no input sets, is other than it is in the tests."
                )
    return None


def _forced(tree: Tree, source: Source, value: Term, truth: str) -> Tree:
    data = source.edited([Edit(value.start, value.end, truth)]).encode()
    return {**tree, source.path: replace(tree[source.path], data=data)}


def _candidates(task: Task, tree: Tree) -> Iterator[tuple[Source, Term]]:
    """The values that a change adds, and that use no parameter or variable of their function."""
    base = sealed(task, task.base)
    for path in filter(find_language, difference(base, tree)):
        if source := source_in(tree, path):
            before = source_in(base, path)
            old = {value.shape for value in _free_values(terms_of(before))} if before else set()
            new = (value for value in _free_values(terms_of(source)) if value.shape not in old)
            yield from ((source, value) for value in new)


def _free_values(term: Term, bound: frozenset[str] = frozenset()) -> Iterator[Term]:
    """Conditions, and the results of functions that have no parameter."""
    values = [term.parts[0]] if term.kind == "if" else []
    if term.kind == "function":
        targets = (step.parts[0] for step in term.find("assign", "loop") if step.parts)
        bound = bound.union({"this"}, *map(_names, (*term.parts[:-1], *targets)))
        if not term.parts[1].parts:
            values = [step.parts[0] for step in term.body.find("return") if step.parts]
    for value in values:
        if value.end and not value.is_literal and bound.isdisjoint(_names(value)):
            yield value
    for part in term.parts:
        yield from _free_values(part, bound)


def _names(term: Term) -> set[str]:
    return {name.text for name in term.find("name")}
