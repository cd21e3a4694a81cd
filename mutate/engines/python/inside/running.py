"""Running tests against a mutant, in a server that has collected the suite without probes."""

from __future__ import annotations

import mmap
import threading
from collections.abc import Callable, Iterator, Sequence, Set
from contextlib import AbstractContextManager, ExitStack
from functools import cached_property
from itertools import filterfalse, groupby, islice
from typing import Literal

from .compiling import MutantCompiler, function_named
from .confirming import ControlRuns
from .items import Items
from .messages import (
    PROGRESS,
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
        self._last: int | None = None

    @cached_property
    def _state(self) -> SharedState:
        state = self._make_state()
        self._items.around_shared = state.running_fixture
        return state

    @cached_property
    def _functions(self) -> LiveFunctions:
        paths = (file.path for file in self._compiler.files.values())
        return LiveFunctions(paths, self._items.shared)

    def warm_up(self, request: WarmUp) -> list[tuple[str, int | None]]:
        state, digests, spent = self._state, [], 0.0
        with self._items.batch():
            for test in self._names.select(request.tests) if request.tests else ():
                self._passes(test)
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
                    failed = list(islice(filterfalse(self._passes, tests), 1))
                    is_consistent = not any(map(self._passes, failed))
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
            failed_again = bool(failed) and not self._passes(failed[0], is_rerun=True)
            PROGRESS.pack_into(self._progress, 0, -1, False)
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
        names, writers, preparers = self._names.names, request.writers, set(request.preparers)
        tolerated = {index for name in request.tolerated for index in self._names.indices[name]}
        if writers is None:
            return self._failures(order, request.exhaustive, tolerated), False
        state, failed, astray, is_current = self._state, list[int](), False, True
        alone = writers.keys() | preparers
        for tests in _stretches(order, lambda test: names[test] in alone):
            name = names[tests[0]]
            expected = writers.get(name)
            is_watched = not astray and (name not in writers or expected is not None)
            if is_watched and not is_current:
                state.accept()
            state.changed_by_fixture, is_current = False, is_watched and name not in writers
            failed += self._failures(tests, request.exhaustive, tolerated)
            if failed and not request.exhaustive:
                break
            if state.changed_by_fixture and name not in preparers:
                astray = True
            elif is_current:
                astray = state.changed()
            elif is_watched:
                astray = state.fixtures_changed() or state.digest() != expected
        return failed, astray

    def _swapped_in(self, edit: MutantEdit) -> AbstractContextManager[None]:
        file, compiled = self._compiler.files[edit.file], self._compiler.compiled(edit)
        site = file.site_at(edit)
        if site and (default := constant_default(file, site, edit)):
            return self._functions.with_default(function_named(compiled.original, site), *default)
        return self._functions.with_code(compiled)

    def _failures(self, tests: Sequence[int], exhaustive: bool, tolerated: Set[int]) -> list[int]:
        failed: list[int] = []
        for test in tests:
            # A failed teardown counts against the test before it.
            if not self._items.leave_for(test) and self._last is not None:
                failed += {self._last} - tolerated - set(failed)
            if (exhaustive or not failed) and not self._passes(test) and test not in tolerated:
                failed.append(test)
            if failed and not exhaustive:
                break
        return failed

    def _passes(self, test: int, is_rerun: bool = False) -> bool:
        PROGRESS.pack_into(self._progress, 0, test, is_rerun)
        self._last = test
        return self._items.passes(test)


def _stretches(order: list[int], is_alone: Callable[[int], bool]) -> Iterator[list[int]]:
    """Split tests wherever one is left out between them, since it would have seen their state."""
    groups = groupby(enumerate(order), lambda at: (at[1] - at[0], is_alone(at[1]) and at[0] + 1))
    return ([test for _, test in group] for _, group in groups)
