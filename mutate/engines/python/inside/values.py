"""Guarding the values of a running function, so that an infection check runs no project code.

Only built-in values are operated on. Any other is replaced by a proxy that raises instead.
"""

from __future__ import annotations

import struct
import typing
from types import MemberDescriptorType, ModuleType
from typing import Any

SCALARS = frozenset({type(None), bool, int, float, str, bytes})
_CONTAINERS = frozenset({tuple, list, set, frozenset, dict})
_CAST = typing.cast
_Proxies = list[tuple[object, object]]


def guarded(values: list[object]) -> list[object]:
    """Each value, or a proxy for it. An object has one proxy, so that `is` still works."""
    proxies: _Proxies = []
    return [value if type(value) in SCALARS else _guarded(value, proxies) for value in values]


def equal(one: Any, other: Any) -> bool:
    """Whether scalars have the same type and bits. A list may be shared, so it has no equal."""
    if one is other:
        return True
    kind = type(one)
    if kind not in SCALARS or kind is not type(other):
        return False
    return struct.pack("d", one) == struct.pack("d", other) if kind is float else bool(one == other)


class _Opaque:
    """A proxy for a value that is not built in. It supports `is`, `isinstance` and reading stored
    attributes."""

    __hash__ = None  # type: ignore[assignment]

    def __init__(self, value: object, proxies: _Proxies) -> None:
        self._held = value, proxies

    def __getattribute__(self, name: str) -> object:
        value, proxies = object.__getattribute__(self, "_held")
        return _guarded(_stored_attribute(value, name), proxies)

    def _refuse(self, *_: object) -> Any:
        raise TypeError

    __bool__ = __eq__ = __ne__ = __str__ = __repr__ = _refuse


def _guarded(value: object, proxies: _Proxies) -> object:
    if value is isinstance:
        return _is_instance
    if value is len or value is _CAST or _is_plain(value):
        return value
    for held, proxy in proxies:
        if held is value:
            return proxy
    proxies.append((value, _Opaque(value, proxies)))
    return proxies[-1][1]


def _unguarded(value: Any) -> Any:
    return object.__getattribute__(value, "_held")[0] if type(value) is _Opaque else value


def _is_instance(value: object, classes: Any) -> bool:
    """Like `isinstance`, but raises where a metaclass or `__class__` could run code."""
    kind, classes = type(_unguarded(value)), _unguarded(classes)
    if type(classes) is tuple:
        return any(_is_instance(value, each) for each in classes)
    if type(classes) is not type or (type(value) is _Opaque and not _tells_its_class(kind)):
        raise TypeError
    return issubclass(kind, classes)


def _tells_its_class(kind: Any) -> bool:
    overridden = any("__class__" in vars(base) for base in kind.__mro__[:-1])
    return not overridden and kind.__getattribute__ is object.__getattribute__


def _stored_attribute(owner: Any, name: str) -> object:
    """Like `getattr`, but raises wherever getting the attribute would run code."""
    kind: Any = type(owner)
    if kind is ModuleType:
        return vars(owner)[name]
    if kind.__getattribute__ is not object.__getattribute__:
        raise TypeError
    inherited = [vars(base)[name] for base in kind.__mro__ if name in vars(base)][:1]
    if inherited and type(inherited[0]) is MemberDescriptorType:
        return inherited[0].__get__(owner)
    if inherited and not _is_plain(inherited[0]):
        raise TypeError
    return object.__getattribute__(owner, name)


def _is_plain(value: Any, depth: int = 2) -> bool:
    kind = type(value)
    if kind not in _CONTAINERS or not depth or len(value) > 100:
        return kind in SCALARS
    return all(_is_plain(part, depth - 1) for part in (value.items() if kind is dict else value))
