"""Detecting changes to state that outlives a test: modules, fixtures and process settings."""

from __future__ import annotations

import os
import random
import sys
import threading
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

from .digest import identity
from .snapshot import StateSnapshot, attributes_of

_OUR_VARIABLES = dict.fromkeys((b"TMPDIR", b"PYTEST_CURRENT_TEST"))
_DEFAULT_DECIMALS = (28, "ROUND_HALF_EVEN")


class SharedState:
    """Covers the modules under `root`. `fixtures` and `classes` are those of `Items`."""

    def __init__(
        self, root: str, fixtures: dict[object, object], classes: Iterable[type], seeded: bool
    ) -> None:
        self._root, self._values, self._seeded = root, fixtures, seeded
        self._test_classes = {identity(attributes_of(each)) for each in classes}
        self._fixtures: dict[object, StateSnapshot] = {}
        self.changed_by_fixture = False
        """Whether a shared fixture has changed more than its own value and its test class."""
        self._globals_changed_earlier = self._fixtures_changed_earlier = False
        self._own, self._module_count = frozenset[str](), 0
        self._modules = StateSnapshot((), {identity(sys.modules), identity(os.environ)}, self._own)
        self._take()
        self._first, self._first_modules = self._modules, self._own

    def changed(self) -> bool:
        return self.globals_changed() or self.fixtures_changed()

    def globals_changed(self) -> bool:
        return self._globals_changed_earlier or self._globals_differ()

    def fixtures_changed(self) -> bool:
        return self._fixtures_changed_earlier or self._fixtures_differ()

    def known_modules_changed(self, apart: Container[int] = ()) -> bool:
        return self._modules.changed(apart) or self._settings() != self._process

    def digest(self) -> int | None:
        """Describe the modules and settings, so that forks of this process can compare theirs."""
        modules = modules_under(self._root)
        imported = {name: modules[name] for name in sorted(modules.keys() - self._first_modules)}
        removed = sorted(self._first_modules - modules.keys())
        return self._first.digest(imported, (self._settings(), removed))

    def accept(self) -> None:
        """Take the present state as the reference."""
        self._globals_changed_earlier = self._fixtures_changed_earlier = False
        if self._globals_differ():
            self._take()
        values = self._values.items()
        self._fixtures = {key: self.snapshot([value]) for key, value in values if value is not None}

    @contextmanager
    def running_fixture(self) -> Iterator[None]:
        """Do not count a shared fixture's set-up or teardown as a change that a test made."""
        earlier = self.globals_changed(), self.fixtures_changed()
        if any(earlier):
            self.accept()
        try:
            yield
        finally:
            if self._globals_differ(self._test_classes) or self._fixtures_differ():
                self.changed_by_fixture = True
            self.accept()
            self._globals_changed_earlier, self._fixtures_changed_earlier = earlier

    def snapshot(self, roots: Iterable[object]) -> StateSnapshot:
        """A snapshot of what the roots reach, apart from what the modules reach."""
        return StateSnapshot(roots, set(self._modules.known), self._own)

    def _take(self) -> None:
        known, new = set[int](), []
        if len(sys.modules) != self._module_count:
            own = modules_under(self._root)
            new = [own[name] for name in own if name not in self._own]
            self._own, self._module_count = frozenset(own), len(sys.modules)
            known = _namespace_ids()
        self._modules = self._modules.renewed(known, self._own, new)
        self._process = self._settings()

    def _fixtures_differ(self) -> bool:
        return any(key in self._values and each.changed() for key, each in self._fixtures.items())

    def _globals_differ(self, apart: Container[int] = ()) -> bool:
        if len(sys.modules) != self._module_count:
            if modules_under(self._root).keys() != self._own:
                return True
            self._module_count = len(sys.modules)
            self._modules.known |= _namespace_ids()
        return self.known_modules_changed(apart)

    def _settings(self) -> list[object]:
        try:
            folder = os.getcwd()
        except OSError:
            folder = ""
        decimals = "_decimal" in sys.modules and sys.modules["_decimal"].getcontext()
        return [
            folder,
            {**os.environ._data, **_OUR_VARIABLES},  # type: ignore[attr-defined]
            sys.path[:],
            sys.getrecursionlimit(),
            threading.active_count(),
            (decimals.prec, decimals.rounding) if decimals else _DEFAULT_DECIMALS,
            self._seeded and random.getstate(),
        ]


def _namespace_ids() -> set[int]:
    return {identity(namespace_of(module)) for module in list(sys.modules.values())}


def modules_under(root: str) -> dict[str, dict[str, Any]]:
    found = {name: namespace_of(module) for name, module in list(sys.modules.items())}
    return {name: of for name, of in found.items() if str(of.get("__file__")).startswith(root)}


def namespace_of(module: object) -> dict[str, Any]:
    """A module's globals, read in such a way that a lazy module does not load."""
    if not issubclass(type(module), ModuleType):
        return {}
    namespace: dict[str, Any] = vars(ModuleType)["__dict__"].__get__(module)
    return namespace
