"""The baseline with probes: what each test runs, and what it leaves behind."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import pytest

from .compiling import Compiled
from .execution import Executor, now, peak_memory
from .infection import Infection
from .placing import place
from .probes import Probes, probed
from .sources import Edit, File
from .state import SharedState
from .swap import Functions, Unswappable

_PLAIN = (str, bytes, int, float, bool, type(None))


class Surveyor:
    def __init__(
        self, executor: Executor, probes: Probes, state: SharedState, files: Mapping[str, File]
    ) -> None:
        self._executor, self._probes, self._state, self._files = executor, probes, state, files
        self._shared: set[int] = set()
        self._shared_reads: set[str] = set()
        self._uses = Counter(id(value) for item in executor.items for value in _parameters(item))
        executor.around_shared = self._around_shared

    def survey(self, tests: Sequence[int], in_full: bool) -> dict[str, Any]:
        with self._executor.batch():
            observed = [self._observe(test, in_full) for test in tests]
            finished = self._executor.finish()
        return {
            "tests": observed,
            "shared": sorted({*self._shared, *self._probes.take_hits()}),
            "shared_reads": sorted(
                self._files if self._probes.readers.outlived else self._shared_reads
            ),
            "finished": finished,
            "outside": self._probes.outside.found,
            "peak": peak_memory(),
        }

    def place(self, edits: Sequence[Sequence[Any]]) -> list[object]:
        found = [(self._files.get(edit[0]), Edit(*edit)) for edit in edits]
        return [file and place(file, edit) for file, edit in found]

    def compare(self, edits: Mapping[str, Sequence[Any]], tests: Sequence[int]) -> dict[str, Any]:
        """Run tests once more, to see in which of them each mutated expression differs."""
        infection = Infection()
        for mutant, edit in edits.items():
            infection.add(mutant, self._files[edit[0]], Edit(*edit))
        functions = Functions(file.path for file in self._files.values())
        functions.settle()
        compared = []
        with ExitStack() as stack, self._executor.batch():
            for name in infection.files():
                file = self._files[name]
                old, new = (probed(file, t) for t in (file.parse(), infection.tree(file)))
                try:
                    stack.enter_context(functions.with_code(Compiled(old, new, False)))
                except Unswappable:
                    infection.forget(name)
            for test in tests if infection.tests else ():
                self._probes.loaded.clear()
                passed = self._executor.passes(test)
                infection.end_test(test)
                compared += [test] * (passed and not self._probes.loaded)
            self._executor.finish()
        return {"compared": compared, "differs": infection.tests, "gave_up": infection.gave_up}

    def _observe(self, test: int, in_full: bool) -> dict[str, Any]:
        probes, values = self._probes, _parameters(self._executor.items[test])
        common = [value for value in values if self._uses[id(value)] > 1]
        own, shared = (self._state.snapshot(of) if of else None for of in (values, common))
        probes.loaded, probes.in_child = set(), False
        started = now()
        passed = self._executor.passes(test, in_full)
        seconds = now() - started
        used_up = bool(own and own.changed())
        writes = self._state.changed() or bool(shared and shared.changed())
        if writes:
            self._state.accept()
        return {
            "passed": passed,
            "skipped": self._executor.skipped,
            "seconds": seconds,
            "hits": probes.take_hits(),
            "writes": writes,
            "used_up": used_up,
            "loads": bool(probes.loaded) or probes.in_child,
            "reads": sorted(probes.readers.take()),
        }

    @contextmanager
    def _around_shared(self) -> Iterator[None]:
        probes = self._probes
        of_the_test = probes.take_hits()
        try:
            with self._state.excusing():
                yield
        finally:
            self._shared.update(probes.take_hits())
            self._shared_reads.update(probes.readers.take())
            probes.hits.update(of_the_test)


def _parameters(item: pytest.Item) -> list[object]:
    values = getattr(getattr(item, "callspec", None), "params", {}).values()
    return [value for value in values if type(value) not in _PLAIN]
