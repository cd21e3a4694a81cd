"""State snapshots, which tell whether any object reachable from some roots has changed.

A snapshot lists those objects. One call into the garbage collector gives all that they refer to,
and comparing that list by identity takes microseconds and runs no audited code.
"""

from __future__ import annotations

import functools
import gc
from collections import deque
from collections.abc import Container, Iterable
from contextlib import suppress
from itertools import chain
from operator import is_
from types import BuiltinFunctionType, CodeType, FrameType, FunctionType, MethodType, ModuleType
from typing import Any
from weakref import WeakKeyDictionary

from .digest import digest, identity

_MOST_OBJECTS = 100_000
_ATOMS = frozenset({str, bytes, int, float, complex, bool, type(None), CodeType, FrameType})
_FROZEN = (tuple, frozenset, property, staticmethod, classmethod, MethodType, BuiltinFunctionType)
# Objects from these modules, and these attributes, change with use in ways that no test reads.
_BOOKKEEPERS = frozenset({"_abc", "_deadload", "_pytest", "logging", "pathlib", "pluggy", "typing"})
_BOOKKEEPING = frozenset(
    {
        "__annotations__",
        "__annotations_cache__",
        "__annotate_func__",
        "__slotnames__",
        "__warningregistry__",
        "_class_cleanups",
        "tearDown_exceptions",
    }
)
_CACHE = type(functools.lru_cache(None)(len))
_SEPARATOR = (None,)


class StateSnapshot:
    """`known` has the identities of objects that are not to be entered, and gains those that are.

    Classes are entered only if their module is one of `own`.
    """

    def __init__(
        self,
        roots: Iterable[object],
        known: set[int],
        own: frozenset[str],
        namespaces: Iterable[dict[str, Any]] = (),
    ) -> None:
        self._own, self.known = own, known
        self._entered: list[object] = []
        """They are kept alive, so that no new object gets an identity that is known."""
        self._tables: list[Any] = []
        self._holders: list[object] = []
        self._dicts: list[dict[object, object]] = []
        self._namespaces: list[dict[str, Any]] = []
        self._caches: list[Any] = []
        self._buffers: list[bytearray] = []
        self._add(roots, namespaces)

    def renewed(
        self, known: set[int], own: frozenset[str], namespaces: Iterable[dict[str, Any]]
    ) -> StateSnapshot:
        """A snapshot of the present state, for which only new objects are searched."""
        other = StateSnapshot((), self.known | known, own)
        other._tables, other._holders = self._tables[:], self._holders[:]
        other._namespaces, other._caches = self._namespaces[:], self._caches[:]
        other._buffers, other._entered = self._buffers[:], self._entered[:]
        other._dicts = self._dicts[:]
        other._add(self._everything(), namespaces)
        return other

    def _add(self, roots: Iterable[object], namespaces: Iterable[dict[str, Any]]) -> None:
        known = self.known
        pending = deque([r for r in roots if type(r) not in _ATOMS and identity(r) not in known])
        for namespace in namespaces:
            pending += self._enter_namespace(namespace)
        while len(self._holders) < 2 * _MOST_OBJECTS:
            if not pending:
                entries = self._lasting_entries()
                pending += (
                    e for e in entries if type(e) not in _ATOMS and identity(e) not in known
                )
            if not pending:
                break
            thing = pending.popleft()
            if type(thing) not in _ATOMS and identity(thing) not in known:
                known.add(identity(thing))
                self._entered.append(thing)
                pending += self._enter(thing)
        self._entries = self._lasting_entries()
        self._held, self._measures = self._contents(), self._measure()
        self._named = gc.get_referents(*self._namespaces)
        self._meant = list(map(_meaningful, self._namespaces))

    def changed(self, apart: Container[int] = ()) -> bool:
        """`apart` has the identities of namespaces in which names may be bound anew."""
        if not _same(self._contents(), self._held):
            return True
        if not _same(named := gc.get_referents(*self._namespaces), self._named):
            pairs = zip(self._namespaces, self._meant)
            rebound = [space for space, meant in pairs if not _same(_meaningful(space), meant)]
            if any(identity(space) not in apart for space in rebound):
                return True
            self._named = self._named if rebound else named
        return self._measure() != self._measures or not _same(
            self._lasting_entries(), self._entries
        )

    def digest(self, extra: object) -> int | None:
        """Describe the present state of the same objects. Forks can compare their digests."""
        things = [*self._everything(), *self._lasting_entries()]
        return digest(things, self._old, (self._measure(), extra))

    @functools.cached_property
    def _old(self) -> set[int]:
        return set(map(identity, chain(self._entered, self._held, *self._meant)))

    def _contents(self) -> list[object]:
        """The garbage collector leaves out the keys of a dict that has only strings for keys."""
        return [
            *gc.get_referents(*self._holders),
            *chain.from_iterable(map(dict.keys, self._dicts)),
        ]

    def _everything(self) -> list[object]:
        named = chain.from_iterable(map(_meaningful, self._namespaces))
        return [*self._contents(), *gc.get_referents(*self._caches), *named]

    def _lasting_entries(self) -> list[object]:
        """A weak table's entry for an object of one test's own is of no use to any other test."""
        entries = ((key(), value) for table in self._tables for key, value in [*table.data.items()])
        return [
            part
            for key, value in entries
            if key is not None and (identity(key) in self.known or not _is_mere_instance(key))
            for part in (key, value)
        ]

    def _measure(self) -> list[object]:
        misses = (cache.cache_info()[1:] for cache in self._caches)
        return [*misses, *map(hash, map(bytes, self._buffers))]

    def _enter_namespace(self, namespace: dict[str, Any]) -> list[Any]:
        self._namespaces.append(namespace)
        return [value for name, value in namespace.items() if name not in _BOOKKEEPING]

    def _enter(self, thing: Any) -> list[Any]:
        kind = type(thing)
        if kind is FunctionType:
            # Reading `__defaults__` by name would look to the probes like a test's doing.
            defaults = [part for part in gc.get_referents(thing) if type(part) in (tuple, dict)]
            return [thing.__dict__, *defaults]
        if issubclass(kind, type):
            return (
                self._enter_namespace(attributes_of(thing))
                if _module_of(thing) in self._own
                else []
            )
        if issubclass(kind, ModuleType) or _module_of(kind).partition(".")[0] in _BOOKKEEPERS:
            return []
        if kind is WeakKeyDictionary:
            self._tables.append(thing)
            return []
        if kind is _CACHE and vars(thing).get("__module__") not in self._own:
            return []  # Like the rest of a dependency's state.
        if kind is _CACHE:  # A hit reorders it, which is no change.
            self._caches.append(thing)
        elif kind is bytearray:
            self._buffers.append(thing)
        elif kind not in _FROZEN:
            with suppress(Exception):  # The first look at an instance's dict can create it.
                object.__getattribute__(thing, "__dict__")
            self._holders += (thing, _SEPARATOR)
            if issubclass(kind, dict):
                self._dicts.append(thing)
        return gc.get_referents(thing)


def attributes_of(kind: type) -> dict[str, Any]:
    """The real dict behind a class's `__dict__`."""
    attributes: dict[str, Any] = gc.get_referents(type.__dict__["__dict__"].__get__(kind))[0]
    return attributes


def _meaningful(namespace: dict[str, Any]) -> list[object]:
    """Its names and values. An import binds a module in its package, which changes nothing."""
    return [
        part
        for entry in [*namespace.items()]
        if entry[0] not in _BOOKKEEPING and type(entry[1]) is not ModuleType
        for part in entry
    ]


def _is_mere_instance(thing: object) -> bool:
    """Nothing else is equal to it, and it cannot be imported."""
    kind: Any = type(thing)
    importable = issubclass(kind, (type, FunctionType, ModuleType))
    return kind.__eq__ is object.__eq__ and not importable


def _same(now: list[object], before: list[object]) -> bool:
    return len(now) == len(before) and all(map(is_, now, before))


def _module_of(kind: type) -> str:
    try:
        name = type.__dict__["__module__"].__get__(kind)
    except AttributeError:
        return ""
    return name if type(name) is str else ""
