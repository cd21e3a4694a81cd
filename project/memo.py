"""Caching a result for as long as its project is in use."""

import functools
import weakref
from collections.abc import Callable
from typing import TypeVar

from ..core.project import Project

_Result = TypeVar("_Result")


def once_per_project(compute: Callable[[Project], _Result]) -> Callable[[Project], _Result]:
    """Cache a function of a project. A result that refers to the project would never be freed."""
    results: dict[int, _Result] = {}

    @functools.wraps(compute)
    def cached(project: Project) -> _Result:
        if id(project) not in results:
            results[id(project)] = compute(project)
            weakref.finalize(project, results.pop, id(project), None)
        return results[id(project)]

    return cached
