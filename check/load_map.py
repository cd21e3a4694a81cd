"""Joins the wiring, the recorded run and the trials into the load map. It runs nothing itself."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby, islice

from msgspec.structs import replace

from ..audit.unwired.outlines import outline_of
from ..audit.unwired.wiring import State, wiring_of
from ..core.errors import NotEvaluated
from ..core.model.ablation import Ablation
from ..core.model.audit import Audit, UnwiredPart
from ..core.model.load_map import Load, LoadMap, MappedFunction
from ..core.model.mutation import DETECTED, MISSED, Mutation
from ..core.source import Source, Unreadable
from ..languages.editable import editable
from ..languages.probes import Site
from ..languages.registry import find_language
from ..languages.syntax import parse
from ..project.layout import layout_of
from ..trial.coverage.answers import Coverage
from ..trial.lab import Lab

_MOST_RANGES = 12
"""It bounds a function's entry, so that the report does not grow as functions times tests."""
_LONGEST_NAME = 60
"""For a function with no declared name, which goes by the start of its first line."""


@dataclass(frozen=True, eq=False)
class _Entry:
    site: Site
    wiring: State | None
    untried: MappedFunction


class Survey:
    """What is known of each function before any edit of it is tried."""

    def __init__(self, lab: Lab, audit: Audit | None) -> None:
        self._project, self._audit = lab.project, audit
        self.has_baseline = lab.has_baseline
        self._coverage: Coverage | None = None
        self._tests: dict[str, int] = {}
        with suppress(NotEvaluated):
            if self.has_baseline:
                self._coverage = lab.coverage
                self._tests = {test: number for number, test in enumerate(lab.baseline.results)}
        self._verdicts = _verdicts(audit)
        self._files: dict[str, list[_Entry]] = {}
        self._unread: list[str] = []
        for path in layout_of(lab.project).product:
            try:
                self._files[path] = list(self._entries(path))
            except Unreadable:
                self._unread.append(path)

    def load_map(self, ablation: Ablation | None, mutation: Mutation | None) -> LoadMap:
        trials = Counter([*self._noops(ablation), *self._mutants(mutation)])
        files = {
            path: tuple(_tried(one, trials[one, True], trials[one, False]) for one in entries)
            for path, entries in self._files.items()
            if entries
        }
        return LoadMap(files=files, tests=tuple(self._tests), unread=tuple(self._unread))

    def _entries(self, path: str) -> Iterator[_Entry]:
        source, change = self._project.source(path), self._project.change
        changed = change.lines(path) if change else frozenset()
        for site, name, lines in _functions(source):
            tests = self._coverage.tests_running(path, site) if self._coverage else None
            wiring = self._wiring(path, site.line)
            untried = MappedFunction(
                name=name,
                line=lines.start,
                end_line=lines.stop,
                load="unknown",
                changed=not changed.isdisjoint(lines),
                wired=None if wiring is None else wiring == "wired",
                covering=None if tests is None else len(tests),
                covered_by=_ranges(self._tests[test] for test in tests or ()),
            )
            yield _Entry(site, wiring, untried)

    def _wiring(self, path: str, line: int) -> State | None:
        """Only what the audit reports is unwired here. What it excuses is left open."""
        if not self._audit or self._audit.unwired is None:
            return None
        wiring = wiring_of(self._project)
        if path not in wiring.judged or not (definition := wiring.at(path, line)):
            return None
        state = wiring.state(definition)
        for part, is_withdrawn in self._verdicts.get(path, ()):
            if part.holds(path, line):
                return "wired" if is_withdrawn else state
        return state if state == "wired" else None

    def _mutants(self, mutation: Mutation | None) -> Iterator[tuple[_Entry, bool]]:
        """Each decided mutant's function, and whether the tests noticed it."""
        for mutant in mutation.mutants if mutation else ():
            if mutant.status in DETECTED | MISSED and (entries := self._files.get(mutant.file)):
                at = self._project.source(mutant.file).offset(mutant.line, mutant.column)
                around = (one for one in entries if one.site.start <= at < one.site.end)
                yield from ((one, mutant.status in DETECTED) for one in around)

    def _noops(self, ablation: Ablation | None) -> Iterator[tuple[_Entry, bool]]:
        """Where functions were emptied together, a failure does not say which one was needed."""
        for cell in ablation.cells if ablation else ():
            is_noticed = cell.outcome == "load-bearing" and len(cell.functions) == 1
            others_pass = cell.unit_passed_after == cell.unit_passed_before
            if is_noticed or (cell.outcome == "inert" and others_pass):
                for emptied in cell.functions:
                    for one in self._files.get(emptied.file, ()):
                        if one.site.line == emptied.line:
                            yield one, is_noticed


def _verdicts(audit: Audit | None) -> dict[str, list[tuple[UnwiredPart, bool]]]:
    """By file, each part that was read as unwired, and whether a run withdrew that."""
    found = defaultdict(list)
    if audit:
        for items, is_withdrawn in ((audit.withdrawn, True), (audit.unwired or (), False)):
            for part in (part for item in items for part in item.parts):
                found[part.file].append((part, is_withdrawn))
    return found


def _functions(source: Source) -> Iterator[tuple[Site, str, range]]:
    """The outermost functions, each with its name and lines. Those inside count as part of them.

    `project.functions` also works out each no-op, which is too slow for a whole project.
    """
    if not (language := find_language(source.path)):
        return
    root = parse(editable(source))
    embedded = language.syntax.embedded
    if root.has_error or (embedded and embedded(source, source.data)):
        raise Unreadable(f"{source.path} does not parse, or has its code inside markup.")
    defined = {one.line: one for one in outline_of(source, language.naming()).definitions}
    end = 0
    for site in sorted(language.probing().sites(source, root), key=lambda s: (s.start, -s.end)):
        if site.start >= end:
            end, own = site.end, defined.get(site.line)
            if own and own.kind != "class":
                yield site, own.name, own.lines
            else:
                name = source.line(site.line).strip()[:_LONGEST_NAME]
                yield site, name, range(site.line, source.line_at(end - 1) + 1)


def _ranges(ascending: Iterable[int]) -> str:
    runs = groupby(enumerate(ascending), key=lambda pair: pair[1] - pair[0])
    found = ([number for _, number in run] for _, run in islice(runs, _MOST_RANGES))
    return ",".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in found)


def _tried(entry: _Entry, noticed: int, missed: int) -> MappedFunction:
    load = _load(entry.wiring, entry.untried.covering, noticed, missed)
    return replace(entry.untried, load=load, noticed=noticed, missed=missed)


def _load(wiring: State | None, covering: int | None, noticed: int, missed: int) -> Load:
    """Unwired code carries nothing for a user, however well its own tests check it."""
    if wiring in ("tests-only", "dead"):
        return "tests-only" if wiring == "tests-only" or covering or noticed else "dead"
    if noticed:
        return "load-bearing"
    if covering is None:
        return "unknown"
    if not covering:
        return "not-run"
    return "unchecked" if missed else "not-tried"
