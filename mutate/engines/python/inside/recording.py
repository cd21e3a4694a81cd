"""The server's side of the baseline: recording each test's coverage and its side effects."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from .items import Items
from .messages import FixtureSpan, RecordedSuite, RecordedTest, RecordTests
from .meters import now, peak_memory
from .patterns import cached_patterns
from .probes import CoverageProbes
from .sources import ParsedFile
from .state import SharedState

_IMMUTABLE = (str, bytes, int, float, bool, type(None))


class BaselineRecorder:
    def __init__(
        self,
        items: Items,
        probes: CoverageProbes,
        state: SharedState,
        files: Mapping[str, ParsedFile],
    ) -> None:
        self._items, self._probes, self._state, self._files = items, probes, state, files
        self._running = self._last = 0
        self._spans: list[FixtureSpan] = []
        self._open: dict[object, FixtureSpan] = {}
        """By shared fixture that is set up. `last` is a least value until it is torn down."""
        self._fixture_reads: set[str] = set()
        tests = range(len(items.ids))
        self._uses = Counter(id(value) for test in tests for value in self._parameters(test))
        items.around_shared = self._recording_fixture

    def record(self, request: RecordTests) -> RecordedSuite:
        probes, tests, self._last = self._probes, [], len(request.tests) - 1
        with self._items.batch():
            for test in request.tests:
                tests.append(self._record_test(test, request.all_hooks))
                self._running += 1
            torn_down = self._items.finish()
        unended = [span._replace(last=self._last) for span in self._open.values()]
        return RecordedSuite(
            tests,
            fixtures=[*self._spans, *unended, FixtureSpan(0, self._last, set(probes.take_hits()))],
            fixture_reads=set(self._files) if probes.reads.child_outlived else self._fixture_reads,
            torn_down=torn_down,
            exclusive_use=probes.resources.found,
            peak_memory=peak_memory(),
            abandoned_marks=probes.infection.abandoned,
            checking_seconds=probes.infection.seconds,
            patterns=cached_patterns(),
        )

    def _record_test(self, test: int, all_hooks: bool) -> RecordedTest:
        probes, values = self._probes, self._parameters(test)
        common = [value for value in values if self._uses[id(value)] > 1]
        own, shared = (self._state.snapshot(of) if of else None for of in (values, common))
        probes.loaded, probes.in_child = set(), False
        self._state.changed_by_fixture = False
        started = now()
        passed = self._items.passes(test, all_hooks)
        seconds = now() - started
        changes_parameters = bool(own and own.changed())
        writes_globals = self._state.globals_changed()
        writes_shared_values = self._state.fixtures_changed() or bool(shared and shared.changed())
        if writes_globals or writes_shared_values:
            self._state.accept()
        return RecordedTest(
            passed,
            self._items.skipped,
            seconds,
            hits=probes.take_hits(),
            writes_globals=writes_globals,
            writes_shared_values=writes_shared_values,
            prepares=self._state.changed_by_fixture,
            changes_parameters=changes_parameters,
            imports=bool(probes.loaded) or probes.in_child,
            reads=probes.reads.take(),
        )

    @contextmanager
    def _recording_fixture(self) -> Iterator[None]:
        """Keep what a shared fixture does apart from the test that happens to trigger it."""
        probes = self._probes
        hits_of_test, before = probes.take_hits(), set(self._items.shared)
        try:
            with self._state.running_fixture():
                yield
        finally:
            self._add_span(before, set(probes.take_hits()), self._state.changed_by_fixture)
            self._fixture_reads.update(probes.reads.take())
            probes.hits.update(hits_of_test)

    def _add_span(self, before: set[object], hits: set[int], lasts: bool) -> None:
        """A fixture affects the tests that run while it is set up, and if it `lasts`, the rest."""
        now, least = self._items.shared.keys(), self._last if lasts else 0
        for fixture in self._open.keys() - now:
            first, last, own = self._open.pop(fixture)
            self._spans.append(FixtureSpan(first, max(last, least, self._running - 1), own | hits))
        for fixture in now - before:
            # It is open already if another fixture asked for it, or it has a new parameter.
            first, last, own = self._open.get(fixture, FixtureSpan(self._running, 0, set()))
            self._open[fixture] = FixtureSpan(first, max(last, least), own | hits)
        if now == before:
            self._spans.append(FixtureSpan(0, self._last, hits))

    def _parameters(self, test: int) -> list[object]:
        return [value for value in self._items.parameters(test) if type(value) not in _IMMUTABLE]
