"""Swapping a mutant into the live functions of a process, by replacing `__code__` or a default."""

from __future__ import annotations

import gc
import os
from collections.abc import Iterable, Iterator, Sized
from contextlib import contextmanager
from types import AsyncGeneratorType, CodeType, CoroutineType, FunctionType, GeneratorType
from typing import Any

from .compiling import CompiledMutant, functions_in

_Key = tuple[str, int, str]
_SUSPENDED = {GeneratorType: "gi_code", CoroutineType: "cr_code", AsyncGeneratorType: "ag_code"}


class Unswappable(Exception):
    """Only a new import can bring this mutant in."""


class LiveFunctions:
    """Every live function of the mutated files, however it is wrapped, aliased or stored."""

    def __init__(self, paths: Iterable[str], fixtures: Sized) -> None:
        """`fixtures` is `Items.shared`, the shared fixtures that are currently set up."""
        self._paths, self._fixtures = frozenset(paths), fixtures
        self._real: dict[str, str] = {}
        self._frozen: dict[_Key, list[Any]] = {}

    def freeze(self) -> None:
        """Index what exists now, and hide it from later searches and from garbage collection."""
        self._add(self._frozen)
        gc.freeze()

    @contextmanager
    def with_code(self, compiled: CompiledMutant) -> Iterator[None]:
        """Swap the mutant in for the duration of the block."""
        plan = self._plan(compiled)
        try:
            for function, _, new in plan:
                function.__code__ = new
            yield
        finally:
            for function, old, _ in plan:
                function.__code__ = old

    @contextmanager
    def with_default(self, code: CodeType, key: int | str, value: object) -> Iterator[None]:
        functions = self._frozen.get(self._key(code), [])
        before = [(f.__defaults__, f.__kwdefaults__) for f in functions if type(f) is FunctionType]
        if len(before) < len(functions):
            raise Unswappable
        try:
            for function, (positional, named) in zip(functions, before):
                if isinstance(key, str):
                    function.__kwdefaults__ = {**(named or {}), key: value}
                elif positional:
                    function.__defaults__ = (*positional[:key], value, *positional[key + 1 :])
            yield
        finally:
            for function, defaults in zip(functions, before):
                function.__defaults__, function.__kwdefaults__ = defaults

    def _plan(self, compiled: CompiledMutant) -> list[tuple[FunctionType, CodeType, CodeType]]:
        becomes = {id(old): new for old, new in compiled.pairs()}
        codes = functions_in(compiled.original)
        live = self._frozen
        if codes[1:] and self._fixtures:  # A fixture may have made a closure since `freeze`.
            live = self._add({key: live.get(key, [])[:] for key in map(self._key, codes)})
        plan = []
        keys = [self._key(code) for code in codes]
        for code, key in zip(codes, keys):
            new = becomes.get(id(code))
            for function in live.get(key, ()) if new != code else ():
                if type(function) is not FunctionType or new is None or keys.count(key) > 1:
                    raise Unswappable
                if new.co_freevars != function.__code__.co_freevars:
                    raise Unswappable
                plan.append((function, function.__code__, new))
        return plan

    def _add(self, index: dict[_Key, list[Any]]) -> dict[_Key, list[Any]]:
        for thing in gc.get_objects():
            kind = type(thing)
            if kind is FunctionType or kind in _SUSPENDED:
                key = self._key(getattr(thing, _SUSPENDED.get(kind, "__code__")))
                if key[0] in self._paths:
                    index.setdefault(key, []).append(thing)
        return index

    def _key(self, code: CodeType) -> _Key:
        name = code.co_filename
        if name not in self._real:
            self._real[name] = os.path.realpath(name)
        return self._real[name], code.co_firstlineno, code.co_name
