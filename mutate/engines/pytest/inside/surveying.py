"""The baseline with probes: what each test runs, and what it leaves behind."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import pytest

from .execution import Executor, now, peak_memory
from .probes import Probes
from .sources import File
from .state import SharedState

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
            "abandoned": sorted(self._probes.infection.abandoned),
            "comparing": self._probes.infection.seconds,
        }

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
