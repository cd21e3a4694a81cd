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
        "__loader__",
        "__spec__",
        "_abc_impl",
        "_class_cleanups",
        "tearDown_exceptions",
    }
)
_CACHE = type(functools.lru_cache(None)(len))
_SEPARATOR = (None,)
_OBJECTS_IN_A_GROUP = 256


class _Group:
    """Mutable objects, and what they refer to. A write renews only the group that it is in."""

    def __init__(self, objects: list[Any]) -> None:
        self.objects = objects
        self._separated = [part for thing in objects for part in (thing, _SEPARATOR)]
        self._dicts = [thing for thing in objects if issubclass(type(thing), dict)]
        self.held = self.contents()

    def contents(self) -> list[object]:
        """The garbage collector leaves out the keys of a dict that has only strings for keys."""
        contents = gc.get_referents(*self._separated)
        contents += chain.from_iterable(map(dict.keys, self._dicts))
        return contents

    def changed(self) -> bool:
        return not _same(self.contents(), self.held)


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
        self._groups: list[_Group] = []
        self._ungrouped: list[object] = []
        self._namespaces: list[dict[str, Any]] = []
        self._meant: list[list[object]] = []
        self._caches: list[Any] = []
        self._buffers: list[bytearray] = []
        self._add(roots, namespaces)

    def renewed(
        self, known: set[int], own: frozenset[str], namespaces: Iterable[dict[str, Any]]
    ) -> StateSnapshot:
        """A snapshot of the present state, for which only new objects are searched."""
        other = StateSnapshot((), self.known | known, own)
        other._tables = self._tables[:]
        other._namespaces, other._caches = self._namespaces[:], self._caches[:]
        other._buffers, other._entered = self._buffers[:], self._entered[:]
        roots = gc.get_referents(*self._caches)
        for group in self._groups:
            if group.changed() or len(group.objects) < _OBJECTS_IN_A_GROUP:
                other._ungrouped += group.objects
                roots += group.contents()
            else:
                other._groups.append(group)
        if _same(gc.get_referents(*self._namespaces), self._named):
            other._meant = self._meant[:]
        else:
            roots += chain.from_iterable(map(_meaningful, self._namespaces))
        other._add(roots, namespaces)
        return other

    def _add(self, roots: Iterable[object], namespaces: Iterable[dict[str, Any]]) -> None:
        known = self.known
        pending = deque([r for r in roots if type(r) not in _ATOMS and identity(r) not in known])
        for namespace in namespaces:
            pending += self._enter_namespace(namespace)
        while len(self._ungrouped) < _MOST_OBJECTS - _OBJECTS_IN_A_GROUP * len(self._groups):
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
        objects, self._ungrouped, self._measures = self._ungrouped, [], self._measure()
        for start in range(0, len(objects), _OBJECTS_IN_A_GROUP):
            self._groups.append(_Group(objects[start : start + _OBJECTS_IN_A_GROUP]))
        self._named = gc.get_referents(*self._namespaces)
        self._meant += map(_meaningful, self._namespaces[len(self._meant) :])

    def changed(self, apart: Container[int] = ()) -> bool:
        """`apart` has the identities of namespaces in which names may be bound anew."""
        if any(map(_Group.changed, self._groups)):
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

    def digest(self, imported: dict[str, dict[str, Any]], extra: object) -> int | None:
        """Describe the present state of the same objects, and of the project's modules that were
        `imported` since. Forks can compare their digests."""

        def parts_of(kind: type) -> list[object] | None:
            is_own = _module_of(kind) in self._own or _module_of(kind) in imported
            return [*kind.__mro__[1:], *_meaningful(attributes_of(kind))] if is_own else None

        things = [
            *chain.from_iterable(map(_Group.contents, self._groups)),
            *gc.get_referents(*self._caches),
            *chain.from_iterable(map(_meaningful, [*self._namespaces, *imported.values()])),
            *self._lasting_entries(),
        ]
        return digest(things, self._old, parts_of, (self._measure(), extra))

    @functools.cached_property
    def _old(self) -> set[int]:
        held = (group.held for group in self._groups)
        return set(map(identity, chain(self._entered, *held, *self._meant)))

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
            self._ungrouped.append(thing)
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
