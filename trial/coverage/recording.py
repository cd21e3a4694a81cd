"""One suite's record, and the tests that an edit of a function can affect."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from ..runner import Run
from .probes import Probes
from .trace import Caller, Trace, TraceScope


@dataclass(frozen=True, eq=False)
class Recording:
    probes: Probes
    trace: Trace
    run: Run
    _indexed: dict[int, dict[int, set[Caller]]] = field(default_factory=dict, init=False)

    @cached_property
    def unknown(self) -> frozenset[str]:
        """The tests that ran, and may have run any function."""
        results, known = self.run.results, self.trace.groups
        return frozenset(t for t in results if t not in known and results[t].outcome != "skipped")

    @cached_property
    def scopes_by_function(self) -> dict[int, list[TraceScope]]:
        found = defaultdict(list)
        for scope in self.trace.scopes:
            for number in scope.functions:
                found[number].append(scope)
        return dict(found)

    @cached_property
    def scopes_by_test(self) -> dict[str | None, list[TraceScope]]:
        """Under None are those of the whole suite."""
        found: dict[str | None, list[TraceScope]] = defaultdict(list)
        for scope in self.trace.scopes:
            for test in (None,) if scope.tests is None else scope.tests:
                found[test].append(scope)
        return dict(found)

    @cached_property
    def callers(self) -> dict[int, set[Caller]]:
        return _callers(call for scope in self.trace.scopes for call in scope.calls)

    def reaching(self, number: int, statement: str | None = None) -> set[str]:
        """The tests whose outcome may depend on a function's body, or on one statement, by its key.

        That is more than ran it: a later test may have been given what it computed for an earlier.
        """
        path = self.probes.owners[number].source.path
        readers = (scope for scope in self.trace.scopes if path in scope.read)
        tests = set(self.unknown).union(*map(self._tests_of, readers))
        memos: set[tuple[int, str]] = set()
        whole_groups = set()
        for scope in self.scopes_by_function.get(number, ()):
            if statement in scope.skipped:
                continue
            tests.update(self._tests_of(scope))
            for caller in _with_callers(number, self._callers_in(scope)):
                if caller in scope.at_import or self.probes.site(caller).is_cached:
                    whole_groups.add(scope.group)
                elif caller in self.probes.owners[caller].memoising:
                    memos.add((caller, scope.group))
        for memo, group in memos:
            for scope in self.scopes_by_function.get(memo, ()):
                tests.update(self._tests_of(scope) if scope.group == group else ())
        return tests | {t for t, group in self.trace.groups.items() if group in whole_groups}

    def _callers_in(self, scope: TraceScope) -> dict[int, set[Caller]]:
        if id(scope) not in self._indexed:
            self._indexed[id(scope)] = _callers(scope.calls)
        return self._indexed[id(scope)]

    def _tests_of(self, scope: TraceScope) -> Iterable[str]:
        return self.run.results if scope.tests is None else scope.tests


def _callers(calls: Iterable[tuple[Caller, int]]) -> dict[int, set[Caller]]:
    found = defaultdict(set)
    for caller, callee in calls:
        found[callee].add(caller)
    return dict(found)


def _with_callers(number: int, callers: dict[int, set[Caller]]) -> Iterator[int]:
    """A function, and those that led to it."""
    found, pending = {number}, [number]
    while pending:
        yield (current := pending.pop())
        new = {each for each in callers.get(current, ()) if isinstance(each, int)} - found
        found |= new
        pending += new
