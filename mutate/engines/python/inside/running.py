"""Running tests against a mutant, in a server that has collected the suite without probes."""

from __future__ import annotations

import mmap
import struct
import threading
from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager, ExitStack
from functools import cached_property
from itertools import groupby
from typing import Literal

from .compiling import MutantCompiler, function_named
from .confirming import ControlRuns
from .items import Items
from .messages import (
    CompileVerdict,
    MutantEdit,
    OrderedReply,
    RunInOrder,
    RunSwapped,
    SwapReply,
    WarmUp,
)
from .meters import cpu_time, peak_memory
from .naming import TestNames
from .sources import constant_default
from .state import SharedState
from .swap import LiveFunctions, Unswappable

_MOST_DIGEST_SECONDS = 0.1


class MutantRunner:
    """`progress` always holds the index of the running test, in case that test never returns."""

    def __init__(
        self,
        items: Items,
        names: TestNames,
        compiler: MutantCompiler,
        make_state: Callable[[], SharedState],
        progress: mmap.mmap,
    ) -> None:
        self._items, self._compiler, self._progress = items, compiler, progress
        self._names, self._make_state = names, make_state
        self._controls = ControlRuns(items)

    @cached_property
    def _state(self) -> SharedState:
        state = self._make_state()
        self._items.around_shared = state.ignoring_changes
        return state

    @cached_property
    def _functions(self) -> LiveFunctions:
        paths = (file.path for file in self._compiler.files.values())
        return LiveFunctions(paths, self._items.shared)

    def warm_up(self, request: WarmUp) -> list[tuple[str, int | None]]:
        state, digests, spent = self._state, [], 0.0
        with self._items.batch():
            for test in self._names.select(request.tests) if request.tests else ():
                self._failures([test])
                if spent < _MOST_DIGEST_SECONDS:
                    started = cpu_time()
                    digests.append((self._names.names[test], state.digest()))
                    spent += cpu_time() - started
        self._items.prepare()
        state.accept()
        self._functions.freeze()
        return digests

    def run_swapped(
        self, request: RunSwapped
    ) -> CompileVerdict | Literal["unswappable"] | SwapReply:
        if verdict := self._compiler.verdict(request.edit):
            return verdict
        tests = [self._names.indices[name][0] for name in request.tests]
        with self._items.batch():
            try:
                with self._swapped_in(request.edit):
                    failed = self._failures(tests)
                    is_consistent = not failed or bool(self._failures(failed))
            except Unswappable:
                return "unswappable"
            is_consistent = is_consistent and all(map(self._controls.passes, failed))
        name = self._names.names[failed[0]] if failed else None
        return SwapReply(name, is_consistent, self._state.changed(), peak_memory())

    def run_in_order(self, request: RunInOrder) -> Literal["unswappable"] | OrderedReply:
        names = self._names.names
        order = list(range(len(names))[: request.stop_after])
        if request.tests is not None:
            order = self._names.select(request.tests)
        if request.writers is None:
            self._items.around_shared = ExitStack
        with self._items.batch(), ExitStack() as stack:
            try:
                if request.edit:
                    stack.enter_context(self._swapped_in(request.edit))
            except Unswappable:
                return "unswappable"
            failed, state_changed = self._run_watching_state(request, order)
            failed_again = bool(failed) and bool(self._failures(failed[:1]))
            struct.pack_into("i", self._progress, 0, -1)
            if not failed and not self._items.finish():
                failed = order[-1:]  # A failed last teardown counts against the last test.
            if not failed:  # Join threads as Python does at exit, where an endless one hangs.
                threading._shutdown()  # type: ignore[attr-defined]
            return OrderedReply(
                [names[index] for index in failed],
                failed_again,
                state_changed,
                inconclusive=not failed and (not order or self._items.left_stray_error()),
                peak_memory=peak_memory(),
            )

    def _run_watching_state(self, request: RunInOrder, order: list[int]) -> tuple[list[int], bool]:
        """The tests that fail, and whether any left shared state otherwise than it should."""
        names, writers = self._names.names, request.writers
        tolerated = {index for name in request.tolerated for index in self._names.indices[name]}
        if writers is None:
            return self._failures(order, request.exhaustive, tolerated), False
        failed, astray = list[int](), False
        for writer, tests in groupby(order, lambda test: names[test] in writers and names[test]):
            expected = writers[writer] if writer else None
            is_watched = not astray and (not writer or expected is not None)
            if is_watched:
                self._state.accept()
            failed += self._failures(list(tests), request.exhaustive, tolerated)
            if failed and not request.exhaustive:
                break
            if is_watched and writer:
                astray = self._state.fixtures_changed() or self._state.digest() != expected
            elif is_watched:
                astray = self._state.changed()
        return failed, astray

    def _swapped_in(self, edit: MutantEdit) -> AbstractContextManager[None]:
        file, compiled = self._compiler.files[edit.file], self._compiler.compiled(edit)
        site = file.site_at(edit)
        if site and (default := constant_default(file, site, edit)):
            return self._functions.with_default(function_named(compiled.original, site), *default)
        return self._functions.with_code(compiled)

    def _failures(
        self, tests: Sequence[int], exhaustive: bool = False, tolerated: Collection[int] = ()
    ) -> list[int]:
        failed = []
        for test in tests:
            struct.pack_into("i", self._progress, 0, test)
            if not self._items.passes(test) and test not in tolerated:
                failed.append(test)
                if not exhaustive:
                    break
        return failed
