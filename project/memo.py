"""Remembering an answer about a project for as long as the project is in use."""

import functools
import weakref
from collections.abc import Callable
from typing import TypeVar

from ..core.project import Project

_Answer = TypeVar("_Answer")


def once_per_project(ask: Callable[[Project], _Answer]) -> Callable[[Project], _Answer]:
    """The answer must not refer to the project, which would then never be freed."""
    answers: dict[int, _Answer] = {}

    @functools.wraps(ask)
    def remembered(project: Project) -> _Answer:
        if id(project) not in answers:
            answers[id(project)] = ask(project)
            weakref.finalize(project, answers.pop, id(project), None)
        return answers[id(project)]

    return remembered
