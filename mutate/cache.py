"""Statuses from earlier runs, each kept only while nothing that could change it has changed."""

import threading
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec import Struct, structs

from ..core.cache import Journal, cache_folder
from ..core.model.mutation import Mutation
from ..core.project import Project
from ..project.inputs import context_digest, digest, stamp
from .mutant import Decision, Findings, Mutant

if TYPE_CHECKING:
    from .influence import Influence

Lines = Mapping[str, Sequence[int]] | None


class _Decided(Struct, tag=True, array_like=True):
    mutant: str
    whole: str
    """The digest of every input."""
    narrow: str | None
    """The digest of the inputs that this mutant can depend on, where those are known."""
    decision: Decision


class _Learned(Struct, tag=True, array_like=True):
    context: str
    flaky: set[str]
    imported: dict[str, tuple[int, int] | None]
    """Each file outside the project that the tests loaded, with its size and time."""


class _Finished(Struct, array_like=True):
    request: str
    learned: _Learned
    section: Mutation


class Cache:
    """Each decision is written as it is made, so a run that is killed resumes where it was."""

    def __init__(self, project: Project, files: Sequence[str], mode: object) -> None:
        self._project, self._files = project, files
        self._key(digest(context_digest(project, files), mode))
        folder = cache_folder("mutation", digest(project.root, project.settings.operators, mode))
        self._journal = Journal[_Decided | _Learned](folder / "decisions", _Decided | _Learned)
        self._last_run = Journal[_Finished](folder / "section", _Finished)
        self._lock = threading.Lock()
        self._narrow: dict[int, tuple[Lines, str | None]] = {}
        self._recorded: tuple[int, int] | None = None

    def leave_out(self, tests: Collection[str]) -> None:
        """A status that was decided without some tests holds only while those are left out."""
        if tests:
            self._key(digest(self._context_digest, sorted(tests)))

    def _key(self, context: str) -> None:
        project, files = self._project, self._files
        self._context_digest = context
        self._whole = digest(context, [(file, project.read(file)) for file in files])
        changed = project.change and [sorted(project.change.lines(file)) for file in files]
        self._request = digest(self._whole, changed)

    def section(self) -> Mutation | None:
        """Return the last run's section, if it was complete and had the same inputs."""
        for last in self._last_run.read():
            if last.request == self._request and _still_holds(last.learned):
                return structs.replace(last.section, reused=sum(last.section.routes.values()))
        return None

    @cached_property
    def flaky(self) -> set[str]:
        return {test for learned in self._stored[1] for test in learned.flaky}

    def decision(self, mutant: Mutant, lines: Lines) -> Decision | None:
        stored = self._stored[0].get(mutant.id)
        if stored and stored.whole != self._whole:
            if stored.narrow is None or stored.narrow != self._narrow_digest(lines):
                return None
            stored.whole = self._whole
        return stored.decision if stored else None

    def add(self, mutant: Mutant, lines: Lines, decision: Decision, findings: Findings) -> None:
        entry = _Decided(mutant.id, self._whole, self._narrow_digest(lines), decision)
        self._stored[0][mutant.id] = entry
        if self._recorded != (sizes := (len(findings.flaky), len(findings.imported))):
            self._recorded = sizes
            self._journal.append(self._learned(findings))
        self._journal.append(entry)

    def finish(self, section: Mutation, findings: Findings) -> None:
        """Drop outdated decisions, and store the section itself if it is complete."""
        listed = {mutant.id for mutant in section.mutants}
        kept = [d for d in self._stored[0].values() if d.mutant in listed or self._project.change]
        self._journal.replace([self._learned(findings), *kept])
        if not section.sample:
            self._last_run.replace([_Finished(self._request, self._learned(findings), section)])

    @cached_property
    def _stored(self) -> tuple[dict[str, _Decided], list[_Learned]]:
        entries = self._journal.read()
        learned = [entry for entry in entries if isinstance(entry, _Learned)]
        if not learned or not all(map(_still_holds, learned)):
            self._journal.replace([])
            return {}, []
        decided = {entry.mutant: entry for entry in entries if isinstance(entry, _Decided)}
        return decided, [entry for entry in learned if entry.context == self._context_digest]

    @cached_property
    def _influence(self) -> "Influence":
        from .catalogue import readable_sources
        from .influence import Influence

        return Influence(self._project, readable_sources(self._project, self._files)[0])

    def _narrow_digest(self, lines: Lines) -> str | None:
        if lines is None:
            return None
        with self._lock:
            # Mutants that the same tests reach share one `lines` object, so its id is the key.
            if id(lines) not in self._narrow:
                functions = self._influence.of(lines)
                narrow = functions and digest(
                    self._context_digest, self._influence.outline, functions
                )
                self._narrow[id(lines)] = lines, narrow
            return self._narrow[id(lines)][1]

    def _learned(self, findings: Findings) -> _Learned:
        stamps = {path: stamp(path) for path in findings.imported}
        return _Learned(self._context_digest, set(findings.flaky), stamps)


def _still_holds(learned: _Learned) -> bool:
    return all(stamp(path) == known for path, known in learned.imported.items())
