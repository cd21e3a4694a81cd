"""Faulty versions of the reference solution: with its functions emptied, or with one mutant."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from ...core.project import Project
from ...core.source import Source, Unreadable
from ...languages.function import Function
from ...languages.registry import language_for
from ...languages.syntax import language_of
from ...mutate.catalogue import list_mutants
from ...mutate.mutant import Mutant
from ...mutate.schedule import shuffled
from ...project.functions import emptied, functions
from ..grading.sealing import belongs_to
from ..grading.staging import staged
from ..grading.task import Task
from ..grading.tree import Edits, File, edited


@dataclass(frozen=True)
class Fault:
    mutant: Mutant
    source: Source

    @property
    def mutated(self) -> Source:
        return self.source.edited([self.mutant.edit])


def changed_functions(task: Task) -> dict[Source, list[Function]]:
    """The functions that the reference changes, by their file as the reference has it."""
    found = {}
    with _solved(task) as (project, files):
        assert project.change
        for path in files:
            with suppress(Unreadable):
                source, lines = project.source(path), project.change.lines(path)
                found[source] = [
                    function
                    for function in functions(source)
                    if not function.trivial
                    and lines.intersection(range(function.line, source.line_at(function.end) + 1))
                ]
    return {source: chosen for source, chosen in found.items() if chosen}


def emptied_reference(task: Task) -> Edits:
    """Return the reference's files, with a no-op for each function that the reference changed."""
    changed = changed_functions(task).items()
    return {source.path: File(emptied(source, chosen).encode()) for source, chosen in changed}


def faults(task: Task) -> list[Fault]:
    """The mutants on the reference's changed lines, shuffled so that the first few are a sample."""
    with _solved(task) as (project, files):
        mutable = list(filter(language_of, files))
        mutants = shuffled(list_mutants(project, mutable).mutants)
        found = [Fault(mutant, project.source(mutant.file)) for mutant in mutants]
    return [f for f in found if not language_for(f.source.path).operators().malformed(f.mutated)]


@contextmanager
def _solved(task: Task) -> Iterator[tuple[Project, list[str]]]:
    """The base with the reference as its change, and the source files of that change."""
    owned = belongs_to(task)
    with staged(edited(task.base, task.reference), task.setup, task.base) as project:
        assert project.change
        paths = (file.path for file in project.change.files if file.path)
        yield project, [path for path in paths if not owned(path)]
