"""Weak mutation: finding, during the baseline, the tests in which a mutant infects the state.

A mutant *infects* a test if it would compute another value there than the original does. A test
that it does not infect cannot kill it. Each infection check has a *mark*, a number that is reported
with the sites hit whenever the check finds a difference or cannot tell. An *interval* is the time
between two readings of the hits: one test, one shared fixture or one import.
"""

from __future__ import annotations

import ast
import builtins
import inspect
import itertools
import sys
import threading
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

from .checks import Agrees, InfectionCheck, Span
from .children import COMPARE
from .meters import cpu_time
from .sources import ParsedFile
from .values import guarded

_MOST_EVALUATIONS = 500
_ENOUGH_DIFFERENCES = 4


@dataclass(eq=False)
class _InfectionProbe:
    site: int
    names: tuple[str, ...]
    is_call: bool
    open: dict[int, Agrees] = field(default_factory=dict)
    """The checks that are still made here, by mark."""
    pending: list[tuple[int, Agrees]] = field(default_factory=list)
    """Those of them that have agreed so far in this interval."""
    intervals: int = 0
    evaluations: int = 0
    own: frozenset[str] | None = None
    """The names that are not global."""


class InfectionTracker:
    def __init__(self, first_mark: int) -> None:
        self.abandoned: set[int] = set()
        """The marks of checks that were stopped, mostly because they nearly always differ."""
        self.seconds = 0.0
        self._marks, self._thread = itertools.count(first_mark), threading.get_ident()
        self._differences: Counter[int] = Counter()
        self._probes: list[_InfectionProbe] = []
        self._numbers: dict[int, dict[Span | None, int]] = defaultdict(dict)
        """By site, the probe around each span in it, and under None the one before it."""
        self._marks_at: dict[int, list[int]] = defaultdict(list)
        self._passed: list[_InfectionProbe] = []
        self._differing: dict[int, _InfectionProbe] = {}
        setattr(builtins, COMPARE, self._compare)

    def add(self, check: InfectionCheck, sites: Sequence[int]) -> int:
        """Register the check of a mutant that acts at `sites`, and return its mark."""
        mark = next(self._marks)
        number = self._numbers[check.site].setdefault(check.span, len(self._probes))
        if number == len(self._probes):
            self._probes.append(_InfectionProbe(check.site, check.names, check.span is None))
        self._probes[number].open[mark] = check.agrees
        for each in sites:
            self._marks_at[each].append(mark)
        return mark

    def instrument(self, file: ParsedFile, site: int, statement: ast.stmt) -> list[ast.stmt]:
        """Rewrite each probed expression `e` as `(probe(n), e)[1]`. Return what to prepend."""
        numbers = self._numbers.get(site, {})
        if numbers.keys() - {None}:
            _ProbeInserter(file, numbers).generic_visit(statement)
        if None not in numbers:
            return []
        return [ast.copy_location(ast.Expr(_call(numbers[None], statement)), statement)]

    def marks(self, hits: Iterable[int], watched: bool) -> list[int]:
        """End an interval and return its marks. It is not `watched` if a child process ran too."""
        unseen = (site for site in hits if site < 0 or not watched)
        found = [mark for site in unseen for mark in self._marks_at.get(site, ())]
        for mark, probe in self._differing.items():
            found += mark, probe.site  # A generator may have begun its statement in an earlier one.
            self._differences[mark] += 1
            if self._differences[mark] >= max(_ENOUGH_DIFFERENCES, probe.intervals / 2):
                self.abandoned.add(mark)
                probe.open.pop(mark, None)
        for probe in self._passed:
            probe.evaluations = 0
        self._differing, self._passed = {}, []
        return found

    def _compare(self, number: int) -> None:
        probe = self._probes[number]
        if not probe.evaluations:
            probe.pending, probe.intervals = list(probe.open.items()), probe.intervals + 1
            self._passed.append(probe)
        probe.evaluations += 1
        if not probe.pending:
            return
        if threading.get_ident() != self._thread:  # A thread may run on into any later interval.
            self.abandoned.update(probe.open)
            probe.open, probe.pending = {}, []
            return
        started, frame, agreeing = cpu_time(), sys._getframe(1), []
        values = _values(probe, frame) if probe.evaluations <= _MOST_EVALUATIONS else None
        for mark, agrees in probe.pending:
            try:
                if values is not None and agrees(values):
                    agreeing.append((mark, agrees))
                    continue
            except Exception:
                pass
            self._differing[mark] = probe
        probe.pending = agreeing
        self.seconds += cpu_time() - started


def _values(probe: _InfectionProbe, frame: FrameType) -> list[object] | None:
    if probe.own is None:
        code = frame.f_code
        if not code.co_flags & inspect.CO_OPTIMIZED:  # The body of a class.
            return None
        probe.own = frozenset({*code.co_varnames, *code.co_cellvars, *code.co_freevars})
    own, scope, built_in = frame.f_locals, frame.f_globals, frame.f_builtins
    try:
        values = [
            (own if name in probe.own else scope if name in scope else built_in)[name]
            for name in probe.names
        ]
        return values if probe.is_call else guarded(values)
    except Exception:
        return None
    finally:
        if type(own) is dict:  # Before Python 3.13 it is a copy, which would keep them alive.
            own.clear()


class _ProbeInserter(ast.NodeTransformer):
    def __init__(self, file: ParsedFile, numbers: dict[Span | None, int]) -> None:
        self._file, self._numbers = file, numbers

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, (ast.stmt, ast.JoinedStr)):
            return node
        self.generic_visit(node)
        if not isinstance(node, ast.expr) or (span := self._file.span(node)) not in self._numbers:
            return node
        pair = ast.Tuple([_call(self._numbers[span], node), node], ast.Load())
        return _placed(ast.Subscript(pair, ast.Constant(1), ast.Load()), node)


def _call(number: int, at: ast.AST) -> ast.expr:
    return _placed(ast.Call(ast.Name(COMPARE, ast.Load()), [ast.Constant(number)], []), at)


def _placed(node: ast.expr, at: ast.AST) -> ast.expr:
    return ast.fix_missing_locations(ast.copy_location(node, at))
