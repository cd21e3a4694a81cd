"""The infection checks: ways to evaluate a mutant beside the original with no side effect."""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from .messages import MutantEdit
from .pure_expressions import PureExpression, pure_expression
from .sources import ParsedFile, StatementSite, constant_default, functions_around
from .values import equal

_SEES_ITS_VARIABLES = (b"locals(", b"vars(", b"exec(", b"eval(", b"f_locals")

Span = tuple[int, int]
Agrees = Callable[[list[object]], bool]


class InfectionCheck(NamedTuple):
    kind: str
    site: int
    span: Span | None
    """The expression to check in that statement. None checks the call that starts there."""
    names: tuple[str, ...]
    agrees: Agrees
    """Given the values of `names`, says whether the mutant changes nothing."""


def infection_check(
    file: ParsedFile, site: StatementSite, edit: MutantEdit
) -> InfectionCheck | None:
    if default := constant_default(file, site, edit):
        return _of_default(file, site, default[0])
    around = functions_around(site)
    if not around or _sees_its_variables(file, around[0].number):
        return None
    expression = pure_expression(file, site, edit)
    return _of_expression(site, expression) if expression else None


def _of_expression(site: StatementSite, found: PureExpression) -> InfectionCheck:
    def agrees(values: list[object]) -> bool:
        old, new = found.both(*values)
        if old is new:
            return True
        if not equal(old, new):
            return False
        # If either gives an object that exists already, a test can tell them apart with `is`.
        old_again, new_again = found.both(*values)
        return old is not old_again and new is not new_again

    return InfectionCheck("expression", site.number, found.span, found.names, agrees)


def _of_default(file: ParsedFile, function: StatementSite, key: int | str) -> InfectionCheck:
    """A call that passes another value for the parameter does not use its default."""
    given: ast.arguments = function.node.args  # type: ignore[attr-defined]
    positional = [each.arg for each in (*given.posonlyargs, *given.args)]
    named = dict(zip((each.arg for each in given.kwonlyargs), given.kw_defaults))
    names = (*positional, *named)
    index = (
        names.index(key) if isinstance(key, str) else len(positional) - len(given.defaults) + key
    )
    old: Any = named[key] if isinstance(key, str) else given.defaults[key]
    return InfectionCheck(
        "default", file.entry(function), None, names, lambda of: not equal(of[index], old.value)
    )


@cache
def _sees_its_variables(file: ParsedFile, number: int) -> bool:
    function = file.sites[number - file.first_site]
    return any(word in file.data[function.start : function.end] for word in _SEES_ITS_VARIABLES)
