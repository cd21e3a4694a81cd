"""The ways to evaluate a mutant beside the original, in passing and with no side effect."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator
from functools import cache, partial
from types import CodeType
from typing import Any, NamedTuple

from .compiling import function_code
from .harmless import Expression, harmless_expression
from .sealed import Sealed, Values, can_seal
from .sources import Edit, File, Site, constant_default, functions_around
from .stores import stored_constant
from .values import same

_SEES_ITS_VARIABLES = (b"locals(", b"vars(", b"exec(", b"eval(", b"f_locals")

Span = tuple[int, int]
Agrees = Callable[[dict[str, Any], list[object]], bool]


class Comparison(NamedTuple):
    site: int
    span: Span | None
    """Of the expression in that statement. With None it is of a call, which starts there."""
    names: tuple[str, ...]
    agrees: Agrees
    """Takes the globals, and the values of the names."""


def comparisons(file: File, site: Site, edit: Edit) -> Iterator[tuple[str, list[Comparison]]]:
    """By kind. Where all those of any one kind agree, the mutant changes nothing."""
    if default := constant_default(file, site, edit):
        yield "call", [_of_default(file, site, *default)]
    elif (around := functions_around(site)) and not _sees_its_variables(file, around[0].number):
        if expression := harmless_expression(file, site, edit):
            yield "expression", [_of_expression(site, expression)]
        if store := stored_constant(file, site, edit, around[-1]):
            yield "store", [_of_read(file, read, store.value) for read in store.reads]
        if around == [site.outer[0]] and (original := _sealed(file, around[0].number)):
            yield "call", [_of_call(file, around[0], edit, original)]


def _of_expression(site: Site, found: Expression) -> Comparison:
    return Comparison(site.number, found.span, found.names, lambda _, of: same(*found.both(*of)))


def _of_read(file: File, read: ast.Name, stored: object) -> Comparison:
    span = file.span(read)
    site = file.site_at(Edit(file.path, *span, ""))
    assert site
    return Comparison(site.number, span, (read.id,), lambda _, of: not same(of[0], stored))


def _of_call(file: File, function: Site, edit: Edit, sealed: Sealed) -> Comparison:
    mutated = cache(partial(function_code, file, function, edit))
    agrees = partial(sealed.agrees, lambda values: (mutated(), values))
    return Comparison(file.entry(function), None, _parameters(function), agrees)


def _of_default(file: File, function: Site, key: int | str, new: object) -> Comparison:
    arguments, names = _arguments(function), _parameters(function)
    positional = len(names) - len(arguments.kwonlyargs)
    index = names.index(key) if isinstance(key, str) else positional - len(arguments.defaults) + key
    old: Any = [*arguments.defaults, *arguments.kw_defaults][index - len(names)]
    sealed = _sealed(file, function.number)

    def variant(values: Values) -> tuple[CodeType, Values]:
        assert sealed
        return sealed.code, [*values[:index], new, *values[index + 1 :]]

    def agrees(scope: dict[str, Any], values: list[object]) -> bool:
        if not same(values[index], old.value):
            return True  # This call gave a value of its own.
        return sealed is not None and sealed.agrees(variant, scope, values)

    return Comparison(file.entry(function), None, names, agrees)


@cache
def _sealed(file: File, number: int) -> Sealed | None:
    function = file.sites[number - file.first_site]
    if function.outer or _arguments(function).vararg or _arguments(function).kwarg:
        return None
    return Sealed(code) if can_seal(code := function_code(file, function, None)) else None


@cache
def _sees_its_variables(file: File, number: int) -> bool:
    function = file.sites[number - file.first_site]
    return any(word in file.data[function.start : function.end] for word in _SEES_ITS_VARIABLES)


def _arguments(function: Site) -> ast.arguments:
    arguments: ast.arguments = function.node.args  # type: ignore[attr-defined]
    return arguments


def _parameters(function: Site) -> tuple[str, ...]:
    given = _arguments(function)
    return tuple(each.arg for each in (*given.posonlyargs, *given.args, *given.kwonlyargs))
