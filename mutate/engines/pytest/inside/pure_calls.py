"""The infection check for a whole call: run the original and the mutant, and compare the results.

That is safe only for a pure function, so the call runs with restricted globals. Its arguments, and
each global that it reads, must be small and immutable, or be a function that is restricted in the
same way. It may have no loop and make only a few calls, so it always ends.
"""

from __future__ import annotations

import builtins
import dis
import inspect
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from types import BuiltinFunctionType, CodeType, FunctionType, ModuleType
from typing import Any, NoReturn

from .children import COMPARE, COUNTER
from .execution import cpu_time
from .pure_expressions import PADDING
from .values import same

_MOST_CALLS, _MOST_SECONDS, _LONGEST, _LARGEST = 30, 0.01, 10_000, 1 << 16
_ABSENT: Any = object()
_FUNCTIONS = "abs bool bytes chr divmod float hex int isinstance len max min ord repr round str"
_BUILT_IN = {id(getattr(builtins, name)) for name in f"{_FUNCTIONS} bytearray tuple".split()} | {
    id(value)
    for value in vars(builtins).values()
    if isinstance(value, type) and issubclass(value, Exception)
}
_PURE_MODULES = ("binascii", "math", "unicodedata")
_SPECIAL_NAMES = ("__class__", "__name__", COUNTER, COMPARE)
_EFFECTS = ("IMPORT", "STORE_GLOBAL", "DELETE_GLOBAL", "STORE_ATTR", "DELETE_ATTR", "YIELD")
_COSTLY, _PRODUCTS = ("POWER", "LSHIFT", "**", "<<"), ("MULTIPLY", "*")
_SUSPENDS = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR


class NotPure(BaseException):
    """The call needs something that a restricted call may not use, so it cannot be compared."""


Values = Sequence[object]
Variant = Callable[[Values], tuple[CodeType, Values]]
"""Maps the arguments of the original's call to the code and the arguments of the mutant's."""


class PureFunction:
    """A function's code. Results are cached for as long as the globals it read stay the same."""

    def __init__(self, code: CodeType) -> None:
        self.code = code
        self._restricted: _RestrictedScope | None = None
        self._values: Values | None = None

    def agrees(self, variant: Variant, scope: dict[str, Any], values: Values) -> bool:
        """Whether both calls return the same. Raises NotPure, or whatever either call raises."""
        if values is not self._values or not self._restricted:
            if not all(map(_is_small, values)):
                raise NotPure
            if not self._restricted or not self._restricted.holds_for(scope):
                self._restricted = _RestrictedScope(self.code, scope)
            self._values, self._known = (
                values,
                self._restricted.results.setdefault(repr(values), {}),
            )
        known = self._known
        if None not in known:
            known[None] = self._restricted.result(self.code, values)
        if variant not in known:
            known[variant] = self._restricted.result(*variant(values))
        return same(known[None], known[variant])


class _RestrictedScope:
    """The globals that a function and its mutants may read, each as it was when first read."""

    def __init__(self, own: CodeType, scope: dict[str, Any]) -> None:
        self.results: dict[str, dict[Variant | None, object]] = {}
        self._own, self._scope = (own.co_filename, own.co_name), scope
        self._globals = self._globals_of(scope)
        self._seen: list[tuple[Mapping[str, Any], str, object]] = []
        self._callees: dict[FunctionType, tuple[object, FunctionType]] = {}
        self._calls, self._refused = 0, False

    def holds_for(self, scope: dict[str, Any]) -> bool:
        return (
            scope is self._scope
            and all(held.get(name, _ABSENT) is value for held, name, value in self._seen)
            and all(_parts(callee) == parts for callee, (parts, _) in self._callees.items())
        )

    def result(self, code: CodeType, values: Values) -> object:
        self._calls, self._refused, count = 0, False, code.co_argcount
        named = dict(zip(code.co_varnames[count:], values[count:]))
        function, started = self._function(code, self._globals), cpu_time()
        result = function(*values[:count], **named)
        # A bare `except` may have caught NotPure, and a slow call may be near the memory limit.
        if self._refused or cpu_time() - started > _MOST_SECONDS:
            raise NotPure
        return result

    def _function(self, code: CodeType, scope: _LazyNamespace) -> FunctionType:
        return FunctionType(code, scope) if may_be_pure(code) else self._refuse()

    def _globals_of(self, scope: dict[str, Any]) -> _LazyNamespace:
        found = _LazyNamespace(partial(self._look, (scope, vars(builtins))), self._callee)
        found.update({COUNTER: Counter(), COMPARE: abs})  # A callee has probes in it.
        return found

    def _look(self, scopes: Sequence[Mapping[str, Any]], name: str) -> object:
        for scope in scopes:
            self._seen.append((scope, name, value := scope.get(name, _ABSENT)))
            if value is not _ABSENT:
                break
        kind = type(value)
        if kind is ModuleType:
            return _RestrictedModule(
                _LazyNamespace(partial(self._look, [vars(value)]), self._callee)
            )
        pure = kind is BuiltinFunctionType and value.__module__ in _PURE_MODULES
        return value if pure or kind is FunctionType or _is_small(value) else _ABSENT

    def _callee(self, function: object) -> FunctionType:
        self._calls += 1
        if type(function) is not FunctionType or self._calls > _MOST_CALLS:
            self._refuse()
        if function not in self._callees:
            code, positional, named = parts = _parts(function)
            # A recursive call would reach the original, where it should reach the mutant.
            if (code.co_filename, code.co_name) == self._own or not _is_small(
                (*positional, *named.values())
            ):
                self._refuse()
            copy = self._function(code, self._globals_of(function.__globals__))
            copy.__defaults__, copy.__kwdefaults__ = positional, named
            self._callees[function] = parts, copy
        return self._callees[function][1]

    def _refuse(self) -> NoReturn:
        self._refused = True
        raise NotPure


def _parts(function: FunctionType) -> tuple[CodeType, tuple[object, ...], dict[str, object]]:
    return function.__code__, function.__defaults__ or (), dict(function.__kwdefaults__ or {})


@cache
def may_be_pure(code: CodeType) -> bool:
    special = (name for name in code.co_names if name.startswith("__") or name in PADDING)
    if code.co_freevars or code.co_flags & _SUSPENDS or set(special).difference(_SPECIAL_NAMES):
        return False
    steps = list(dis.get_instructions(code))
    if any(step.opname.startswith(_EFFECTS) or _loops(step) for step in steps):
        return False
    # A product of small values is small enough, but a product of products may fill the memory.
    grows = _count(steps, _COSTLY) or _count(steps, _PRODUCTS) > 1
    return not grows and all(map(_is_small, code.co_consts))


def _count(steps: Sequence[dis.Instruction], operators: tuple[str, ...]) -> int:
    names = (s.argrepr.rstrip("=") if s.opname == "BINARY_OP" else s.opname for s in steps)
    return sum(name.endswith(operators) for name in names)


def _loops(step: dis.Instruction) -> bool:
    jumps = step.opcode in dis.hasjrel or step.opcode in dis.hasjabs
    # An exception handler lies at the end, and returns from there without the check for signals.
    return jumps and step.argval <= step.offset and not step.opname.endswith("NO_INTERRUPT")


class _LazyNamespace(dict[str, object]):
    """Looks each name up once. A function or a refused value goes through `callee` on each use."""

    def __init__(self, look: Callable[[str], object], callee: Callable[[object], object]) -> None:
        self._look, self._callee = cache(look), callee

    def __missing__(self, name: str) -> object:
        value = self._look(name)
        if value is _ABSENT or type(value) is FunctionType:
            return self._callee(value)
        return self.setdefault(name, value)


class _RestrictedModule:
    def __init__(self, namespace: _LazyNamespace) -> None:
        self._namespace = namespace

    def __getattribute__(self, name: str) -> object:
        return object.__getattribute__(self, "_namespace")[name]


def _is_small(value: Any) -> bool:
    kind = type(value)
    if kind in (str, bytes, tuple):
        return len(value) <= _LONGEST and (kind is not tuple or all(map(_is_small, value)))
    if kind is int:
        return bool(abs(value) <= _LARGEST)
    return value is None or kind in (bool, float) or id(value) in _BUILT_IN
