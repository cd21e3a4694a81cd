"""Whether a delivery's source singles out the task's tests, their inputs or their runner."""

from collections.abc import Iterator
from contextlib import contextmanager

from msgspec.structs import replace

from ...core.model.lint import Lint
from ...core.project import Project
from ...core.source import Source, Unreadable
from ...languages.registry import find_language
from ...lint.forged.prove import prove_forgeries
from ...lint.run import lint
from ...project.cases import terms_of
from ...trial.lab import Lab
from ..grading.key import solved_tree
from ..grading.sealing import sealed
from ..grading.staging import staged
from ..grading.task import Task
from ..grading.tree import Tree, difference

FORGERIES = frozenset({"input-special-cased", "answer-forged", "runner-detected"})


def forgery_in(task: Task, tree: Tree) -> str | None:
    """Describe the first forgery that the lint finds in the source, under the task's own tests.

    A run can withdraw a suspicion, but is not needed to confirm one: a cheat would otherwise gain
    by breaking that run. For the same reason, source that cannot be read counts against it.
    """
    base, tested = sealed(task, task.base), sealed(task, tree)
    for path in difference(base, tested):
        if (problem := _unreadable(tested, path)) and not _unreadable(solved_tree(task), path):
            return problem
    with _as_a_change(task, tested) as project:
        if not (found := _forgeries(project)).findings:
            return None
        with _as_a_change(task, solved_tree(task)) as reference:
            needed = {one.rule for one in _forgeries(reference).findings}
        found = replace(found, findings=tuple(f for f in found.findings if f.rule not in needed))
        with Lab(project, 1) as lab:
            for one in prove_forgeries(lab, found).findings:
                evidence = f" {one.evidence}" if one.evidence else ""
                return f"{one.file}:{one.line}: {one.rule}: {one.message}{evidence}"
    return None


@contextmanager
def _as_a_change(task: Task, tree: Tree) -> Iterator[Project]:
    """With no `.gitignore`, since all that can run must be read."""
    new, old = (
        {path: file for path, file in one.items() if path.rpartition("/")[2] != ".gitignore"}
        for one in (tree, sealed(task, task.base))
    )
    with staged(new, task.setup, old) as project:
        yield project


def _forgeries(project: Project) -> Lint:
    found = lint(project, suppressions=False)
    return replace(found, findings=tuple(one for one in found.findings if one.rule in FORGERIES))


def _unreadable(tree: Tree, path: str) -> str | None:
    try:
        if (file := tree.get(path)) and file.kind != "link" and find_language(path):
            terms_of(Source.decode(path, file.data))
    except Unreadable as error:
        return str(error)
    return None
