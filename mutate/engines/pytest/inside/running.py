"""Running tests against a mutant, in a server that has collected the suite without probes."""

from __future__ import annotations

import mmap
import struct
import threading
from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager, ExitStack
from functools import cached_property
from itertools import groupby
from types import CodeType
from typing import Literal, NamedTuple

from .....trial.inside.pytest_plugin import id_of
from .compiling import MutantCompiler, function_named
from .confirming import InProcessReruns
from .execution import ItemRunner, peak_memory
from .messages import (
    CompileVerdict,
    MutantEdit,
    OrderedReply,
    RunInOrder,
    RunSwapped,
    SwapReply,
    WarmUp,
)
from .sources import constant_default
from .state import SharedState
from .swap import LiveFunctions, Unswappable


class _SwapResult(NamedTuple):
    failed: list[int]
    reliable: bool
    inconsistent: list[int]


class MutantRunner:
    """`progress` always holds the index of the running test, in case that test never returns."""

    def __init__(
        self,
        items: ItemRunner,
        compiler: MutantCompiler,
        make_state: Callable[[], SharedState],
        progress: mmap.mmap,
    ) -> None:
        self._items, self._compiler, self._progress = items, compiler, progress
        self._make_state = make_state
        self._reruns = InProcessReruns(items)

    @cached_property
    def _state(self) -> SharedState:
        state = self._make_state()
        self._items.around_shared = state.ignoring_changes
        return state

    @cached_property
    def _functions(self) -> LiveFunctions:
        paths = (file.path for file in self._compiler.files.values())
        return LiveFunctions(paths, self._items.shared)

    def warm_up(self, request: WarmUp) -> bool:
        with self._items.batch():
            passed = not self._failures(request.tests)
        self._state.accept()
        self._functions.freeze()
        return passed

    def run_swapped(self, request: RunSwapped) -> CompileVerdict | SwapReply:
        if verdict := self._compiler.verdict(request.edit):
            return verdict
        with self._items.batch():
            try:
                result = self._swap_and_confirm(request)
            except Unswappable:
                return "needs_import"
        return SwapReply(*result, self._state.changed(), peak_memory())

    def run_in_order(self, request: RunInOrder) -> Literal["needs_import"] | OrderedReply:
        names, wanted = [id_of(item) for item in self._items.items], set(request.tests or ())
        numbered = enumerate(names[: request.stop_after])
        order = [index for index, name in numbered if request.tests is None or name in wanted]
        if request.writers is None:
            self._items.around_shared = ExitStack
        with self._items.batch(), ExitStack() as stack:
            try:
                if request.edit:
                    stack.enter_context(self._swapped_in(request.edit))
            except Unswappable:
                return "needs_import"
            failed, state_changed = self._run_watching_state(request, names, order)
            failed_again = bool(failed) and not self._reruns.passing_again(failed[:1])
            if not failed and not self._items.finish():
                failed = order[-1:]  # pytest reports a failed last teardown against the last test.
            if not failed:  # Join threads as Python does at exit, where an endless one hangs.
                threading._shutdown()  # type: ignore[attr-defined]
            return OrderedReply(
                [names[index] for index in failed],
                failed_again,
                state_changed,
                inconclusive=not failed and (not order or self._items.left_stray_error()),
                peak_memory=peak_memory(),
            )

    def _run_watching_state(
        self, request: RunInOrder, names: list[str], order: list[int]
    ) -> tuple[list[int], bool]:
        """The tests that fail, and whether one that is not a known writer changed shared state."""
        writers, failed, state_changed = request.writers, list[int](), False
        tolerated = {index for index in order if names[index] in request.tolerated}
        for may_write, tests in groupby(order, lambda i: writers is None or names[i] in writers):
            if failed and not request.exhaustive:
                break
            if not may_write:
                self._state.accept()
            failed += self._failures(list(tests), request.exhaustive, tolerated)
            state_changed = state_changed or (not may_write and self._state.changed())
        return failed, state_changed

    def _swap_and_confirm(self, request: RunSwapped) -> _SwapResult:
        tests = request.tests
        with self._swapped_in(request.edit) as codes:
            failed = self._failures(tests, request.exhaustive)
            # After a write to shared state, later tests ran in a state that the suite never has.
            if (request.exhaustive or failed != tests[:1]) and self._state.changed():
                return _SwapResult(failed, False, [])
            if not failed:
                stray_error = self._items.left_stray_error()
                inconsistent = [] if self._reruns.enters(codes, tests[0]) else tests[:1]
                return _SwapResult([], not stray_error and not inconsistent, inconsistent)
            inconsistent = self._reruns.passing_again(failed)
        inconsistent += self._reruns.failing_control(failed)
        self._items.stray_error = False
        return _SwapResult(failed, not inconsistent, inconsistent)

    def _swapped_in(self, edit: MutantEdit) -> AbstractContextManager[set[CodeType]]:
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
