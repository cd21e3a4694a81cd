"""The server's side of the baseline: recording each test's coverage and its side effects."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import pytest

from .execution import ItemRunner, now, peak_memory
from .messages import RecordedSuite, RecordedTest, RecordTests
from .probes import CoverageProbes
from .sources import ParsedFile
from .state import SharedState

_IMMUTABLE = (str, bytes, int, float, bool, type(None))


class BaselineRecorder:
    def __init__(
        self,
        items: ItemRunner,
        probes: CoverageProbes,
        state: SharedState,
        files: Mapping[str, ParsedFile],
    ) -> None:
        self._items, self._probes, self._state, self._files = items, probes, state, files
        self._fixture_hits: set[int] = set()
        self._fixture_reads: set[str] = set()
        self._uses = Counter(id(value) for item in items.items for value in _parameters(item))
        items.around_shared = self._recording_fixture

    def record(self, request: RecordTests) -> RecordedSuite:
        probes = self._probes
        with self._items.batch():
            tests = [self._record_test(test, request.all_hooks) for test in request.tests]
            torn_down = self._items.finish()
        return RecordedSuite(
            tests,
            fixture_hits={*self._fixture_hits, *probes.take_hits()},
            fixture_reads=set(self._files) if probes.reads.child_outlived else self._fixture_reads,
            torn_down=torn_down,
            exclusive_use=probes.resources.found,
            peak_memory=peak_memory(),
            abandoned_marks=probes.infection.abandoned,
            checking_seconds=probes.infection.seconds,
        )

    def _record_test(self, test: int, all_hooks: bool) -> RecordedTest:
        probes, values = self._probes, _parameters(self._items.items[test])
        common = [value for value in values if self._uses[id(value)] > 1]
        own, shared = (self._state.snapshot(of) if of else None for of in (values, common))
        probes.loaded, probes.in_child = set(), False
        started = now()
        passed = self._items.passes(test, all_hooks)
        seconds = now() - started
        changes_parameters = bool(own and own.changed())
        writes = self._state.changed() or bool(shared and shared.changed())
        if writes:
            self._state.accept()
        return RecordedTest(
            passed,
            self._items.skipped,
            seconds,
            hits=probes.take_hits(),
            writes=writes,
            changes_parameters=changes_parameters,
            imports=bool(probes.loaded) or probes.in_child,
            reads=probes.reads.take(),
        )

    @contextmanager
    def _recording_fixture(self) -> Iterator[None]:
        """Keep what a shared fixture does apart from the test that happens to trigger it."""
        probes = self._probes
        hits_of_test = probes.take_hits()
        try:
            with self._state.ignoring_changes():
                yield
        finally:
            self._fixture_hits.update(probes.take_hits())
            self._fixture_reads.update(probes.reads.take())
            probes.hits.update(hits_of_test)


def _parameters(item: pytest.Item) -> list[object]:
    values = getattr(getattr(item, "callspec", None), "params", {}).values()
    return [value for value in values if type(value) not in _IMMUTABLE]
