"""Trying a mutant in a process that has collected the suite."""

from __future__ import annotations

import mmap
import struct
import sys
import threading
from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager, ExitStack
from functools import cached_property
from itertools import groupby
from types import CodeType, FrameType
from typing import Any

from .....trial.inside.pytest_plugin import id_of
from .compiling import Examiner, function_named
from .execution import Executor, now, peak_memory
from .sources import Edit, constant_default
from .state import SharedState
from .swap import Functions, Unswappable

Reply = dict[str, Any]
_VETTING_RUNS, _VETTING_SECONDS = 10, 0.002


class Trier:
    """`marker` always holds the number of the test that is running, for when it never returns."""

    def __init__(
        self,
        executor: Executor,
        examiner: Examiner,
        state: Callable[[], SharedState],
        marker: mmap.mmap,
    ) -> None:
        self._executor, self._examiner, self._marker = executor, examiner, marker
        self._make_state = state
        self._vetted: set[int] = set()

    @cached_property
    def _state(self) -> SharedState:
        state = self._make_state()
        self._executor.around_shared = state.excusing
        return state

    @cached_property
    def _functions(self) -> Functions:
        paths = (file.path for file in self._examiner.files.values())
        return Functions(paths, self._executor.shared)

    def warm_up(self, tests: Sequence[int]) -> bool:
        """Run the tests that bring the shared state to what it is at some point of the suite."""
        with self._executor.batch():
            passed = not self._failures(tests)
        self._state.accept()
        self._functions.settle()
        return passed

    def attempt(self, edit: Sequence[Any], tests: Sequence[int], exhaustive: bool) -> Reply:
        """Run tests in any order, and leave the process fit for the next mutant, or say not."""
        if found := self._examiner.examine(edit):
            return {"examined": found}
        with self._executor.batch():
            try:
                reply = self._attempt(Edit(*edit), tests, exhaustive)
            except Unswappable:
                return {"examined": "needs_import"}
        return {**reply, "spoilt": self._state.changed(), "peak": peak_memory()}

    def run(
        self,
        edit: Sequence[Any] | None,
        tests: Sequence[str] | None,
        writers: Collection[str] | None,
        tolerated: Collection[str],
        exhaustive: bool,
        most: int | None,
    ) -> Reply:
        """Run tests in the suite's order, in a process that will not be used again.

        Given the `writers` among them, say whether any other test changes the shared state.
        """
        names, wanted = [id_of(item) for item in self._executor.items], set(tests or ())
        order = [i for i, name in enumerate(names[:most]) if tests is None or name in wanted]
        excused = {index for index in order if names[index] in tolerated}
        if writers is None:
            self._executor.around_shared = ExitStack
        failed: list[int] = []
        spoilt = False
        with self._executor.batch(), ExitStack() as stack:
            try:
                stack.enter_context(self._mutated(Edit(*edit)) if edit else ExitStack())
            except Unswappable:
                return {"examined": "needs_import"}
            for may_write, stretch in groupby(
                order, lambda i: writers is None or names[i] in writers
            ):
                if failed and not exhaustive:
                    break
                if not may_write:
                    self._state.accept()
                failed += self._failures(list(stretch), exhaustive, excused)
                spoilt = spoilt or (not may_write and self._state.changed())
            again = bool(failed) and not self._executor.passes(failed[0])
            if not failed and not self._executor.finish():
                failed = order[-1:]
            if not failed:  # As at exit, where a thread that never ends is a timeout.
                threading._shutdown()  # type: ignore[attr-defined]
            return {
                "failed": [names[index] for index in failed],
                "again": again,
                "spoilt": spoilt,
                "stray": not failed and (not order or self._executor.left_stray_error()),
                "peak": peak_memory(),
            }

    def _attempt(self, edit: Edit, tests: Sequence[int], exhaustive: bool) -> Reply:
        with self._mutated(edit) as codes:
            failed = self._failures(tests, exhaustive)
            # After a write to shared state, later tests ran in a state that the suite never has.
            if (exhaustive or failed != tests[:1]) and self._state.changed():
                return {"failed": failed, "sure": False}
            if not failed:
                stray = self._executor.left_stray_error()
                doubted = [] if self._enters(codes, tests[0]) else tests[:1]
                return {"failed": [], "sure": not stray and not doubted, "doubted": doubted}
            doubted = [test for test in failed if self._executor.passes(test)]
        doubted += [test for test in failed if not self._passes_reliably(test)]
        self._executor.stray_error = False
        return {"failed": failed, "sure": not doubted, "doubted": doubted}

    def _mutated(self, edit: Edit) -> AbstractContextManager[set[CodeType]]:
        file, compiled = self._examiner.files[edit.file], self._examiner.compiled(edit)
        site = file.site_at(edit)
        if site and (default := constant_default(file, site, edit)):
            return self._functions.with_default(function_named(compiled.original, site), *default)
        return self._functions.with_code(compiled)

    def _failures(
        self, tests: Sequence[int], exhaustive: bool = False, excused: Collection[int] = ()
    ) -> list[int]:
        failed = []
        for test in tests:
            struct.pack_into("i", self._marker, 0, test)
            if not self._executor.passes(test) and test not in excused:
                failed.append(test)
                if not exhaustive:
                    break
        return failed

    def _passes_reliably(self, test: int) -> bool:
        """On the unedited code. The first time that a test kills, it must pass several times."""
        runs = 1 if test in self._vetted else _VETTING_RUNS
        self._vetted.add(test)
        until = now() + _VETTING_SECONDS
        for _ in range(runs):
            if not self._executor.passes(test):
                return False
            if now() > until:
                break
        return True

    def _enters(self, codes: set[CodeType], test: int) -> bool:
        """A mutant that its tests did not run has not survived them."""
        wanted, entered = set(map(id, codes)), []

        def notice(frame: FrameType, *_: object) -> None:
            if id(frame.f_code) in wanted:
                entered.append(True)
                sys.settrace(None)

        threading.settrace(notice)
        sys.settrace(notice)
        try:
            return self._executor.passes(test) and bool(entered)
        finally:
            sys.settrace(None)
            threading.settrace(None)
