"""The infection checks: ways to evaluate a mutant beside the original with no side effect."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator
from functools import cache, partial
from types import CodeType
from typing import Any, NamedTuple

from .compiling import function_code
from .messages import MutantEdit
from .pure_calls import PureFunction, Values, may_be_pure
from .pure_expressions import PureExpression, pure_expression
from .sources import ParsedFile, StatementSite, constant_default, functions_around
from .stores import stored_constant
from .values import same

_SEES_ITS_VARIABLES = (b"locals(", b"vars(", b"exec(", b"eval(", b"f_locals")

Span = tuple[int, int]
Agrees = Callable[[dict[str, Any], list[object]], bool]


class InfectionCheck(NamedTuple):
    site: int
    span: Span | None
    """The expression to check in that statement. None checks the whole call that starts there."""
    names: tuple[str, ...]
    agrees: Agrees
    """Given the globals and the values of `names`, says whether the mutant changes nothing."""


def infection_checks(
    file: ParsedFile, site: StatementSite, edit: MutantEdit
) -> Iterator[tuple[str, list[InfectionCheck]]]:
    """The checks by kind. A test is not infected if all the checks of any one kind agree in it."""
    if default := constant_default(file, site, edit):
        yield "call", [_of_default(file, site, *default)]
    elif (around := functions_around(site)) and not _sees_its_variables(file, around[0].number):
        if expression := pure_expression(file, site, edit):
            yield "expression", [_of_expression(site, expression)]
        if store := stored_constant(file, site, edit, around[-1]):
            yield "store", [_of_read(file, read, store.value) for read in store.reads]
        if around == [site.outer[0]] and (original := _pure_function(file, around[0].number)):
            yield "call", [_of_call(file, around[0], edit, original)]


def _of_expression(site: StatementSite, found: PureExpression) -> InfectionCheck:
    return InfectionCheck(
        site.number, found.span, found.names, lambda _, of: same(*found.both(*of))
    )


def _of_read(file: ParsedFile, read: ast.Name, stored: object) -> InfectionCheck:
    span = file.span(read)
    site = file.site_at(MutantEdit(file.path, *span, ""))
    assert site
    return InfectionCheck(site.number, span, (read.id,), lambda _, of: not same(of[0], stored))


def _of_call(
    file: ParsedFile, function: StatementSite, edit: MutantEdit, pure: PureFunction
) -> InfectionCheck:
    mutated = cache(partial(function_code, file, function, edit))
    agrees = partial(pure.agrees, lambda values: (mutated(), values))
    return InfectionCheck(file.entry(function), None, _parameters(function), agrees)


def _of_default(
    file: ParsedFile, function: StatementSite, key: int | str, new: object
) -> InfectionCheck:
    arguments, names = _arguments(function), _parameters(function)
    positional = len(names) - len(arguments.kwonlyargs)
    index = names.index(key) if isinstance(key, str) else positional - len(arguments.defaults) + key
    old: Any = [*arguments.defaults, *arguments.kw_defaults][index - len(names)]
    pure = _pure_function(file, function.number)

    def variant(values: Values) -> tuple[CodeType, Values]:
        assert pure
        return pure.code, [*values[:index], new, *values[index + 1 :]]

    def agrees(scope: dict[str, Any], values: list[object]) -> bool:
        if not same(values[index], old.value):
            return True  # This call passed the argument, so the default is unused.
        return pure is not None and pure.agrees(variant, scope, values)

    return InfectionCheck(file.entry(function), None, names, agrees)


@cache
def _pure_function(file: ParsedFile, number: int) -> PureFunction | None:
    function = file.sites[number - file.first_site]
    if function.outer or _arguments(function).vararg or _arguments(function).kwarg:
        return None
    return PureFunction(code) if may_be_pure(code := function_code(file, function, None)) else None


@cache
def _sees_its_variables(file: ParsedFile, number: int) -> bool:
    function = file.sites[number - file.first_site]
    return any(word in file.data[function.start : function.end] for word in _SEES_ITS_VARIABLES)


def _arguments(function: StatementSite) -> ast.arguments:
    arguments: ast.arguments = function.node.args  # type: ignore[attr-defined]
    return arguments


def _parameters(function: StatementSite) -> tuple[str, ...]:
    given = _arguments(function)
    return tuple(each.arg for each in (*given.posonlyargs, *given.args, *given.kwonlyargs))
