"""A digest of objects, by which two forks of one process compare what they have made since."""

from __future__ import annotations

import gc
import io
import pickle
from collections.abc import Callable, Container
from contextlib import suppress
from types import CellType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any, Optional

identity = object.__hash__
"""Like `id`, which calls every audit hook and is many times slower once there is one."""

_MADE_OF_REFERENCES = (FunctionType, CellType, MethodType, property, staticmethod, classmethod)
_PartsOfClass = Callable[[type], Optional[list[object]]]


def digest(
    things: list[object], old: Container[int], parts_of: _PartsOfClass, extra: object
) -> int | None:
    """An object whose identity is in `old` counts by its identity, and any other by its contents.
    A class counts by what `parts_of` gives for it, or else by its name.

    None if the contents of one cannot be read, as those of a lock or a generator cannot.
    """
    identities = tuple(address if address in old else 0 for address in map(identity, things))
    new = [thing for thing, address in zip(things, identities) if not address]
    written = io.BytesIO()
    try:
        _Describer(written, old, parts_of).dump((new, extra))
    except Exception:
        return None
    return hash((identities, written.getvalue()))


class _Describer(pickle.Pickler):
    """Its output is only compared, and never loaded."""

    def __init__(self, file: io.BytesIO, old: Container[int], parts_of: _PartsOfClass) -> None:
        super().__init__(file)
        self._old, self._parts_of = old, parts_of

    def persistent_id(self, thing: Any) -> object:
        kind = type(thing)
        if identity(thing) in self._old:
            return identity(thing)
        if kind is CodeType:
            return hash(thing)
        if issubclass(kind, ModuleType):
            return ModuleType.__repr__(thing)
        if kind is dict and "__loader__" in thing and "__spec__" in thing:
            return thing.get("__name__")  # The globals of a function.
        return None

    def reducer_override(self, thing: Any) -> Any:
        """An instance's own way to be pickled would run audited code, and may leave state out."""
        kind: Any = type(thing)
        if issubclass(kind, type) and (parts := self._parts_of(thing)) is not None:
            return list, (), parts
        if kind not in _MADE_OF_REFERENCES and kind.__new__ is not object.__new__:
            return NotImplemented
        with suppress(AttributeError):  # The first look at an instance's dict can create it.
            object.__getattribute__(thing, "__dict__")
        return list, (), gc.get_referents(thing)
