"""Statuses from earlier runs, each kept only while nothing that could change it has changed."""

import threading
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec import Struct, structs

from ..core.cache import Journal, cache_folder
from ..core.errors import NotEvaluated
from ..core.model.mutation import Mutation
from ..core.source import Source, Unreadable
from ..project.inputs import context_digest, digest, stamp, whole_environment
from ..trial.lab import Lab
from .mutant import Decision, Findings, Mutant

if TYPE_CHECKING:
    from .influence import Influence


class _Decided(Struct, tag=True, array_like=True):
    mutant: str
    whole: str
    """The digest of every input."""
    decision: Decision


class _Version(Struct, tag=True, array_like=True):
    """The mutated files as they were for the decisions that have this `whole`."""

    whole: str
    context: str
    files: dict[str, bytes]


class _Stored(Struct):
    decided: dict[str, _Decided] = {}
    versions: dict[str, _Version] = {}
    flaky: set[str] = set()


class _Learned(Struct, tag=True, array_like=True):
    context: str
    flaky: set[str]
    imported: dict[str, tuple[int, int] | None]
    """Each file outside the project that the tests loaded, with its size and time."""


_Entry = _Decided | _Learned | _Version


class _Finished(Struct, array_like=True):
    request: str
    learned: _Learned
    section: Mutation


class Cache:
    """Each decision is written as it is made, so a run that is killed resumes where it was."""

    def __init__(self, lab: Lab, files: Sequence[str], mode: object) -> None:
        project = lab.project
        self._lab, self._project = lab, project
        self._files = {file: project.read(file) or b"" for file in files}
        self._key(digest(context_digest(project, files, whole_environment()), mode))
        folder = cache_folder("mutation", digest(project.root, project.settings.operators, mode))
        self._journal = Journal[_Entry](folder / "decisions", _Entry)
        self._last_run = Journal[_Finished](folder / "section", _Finished)
        self._lock = threading.Lock()
        self._influences: dict[str, Influence | None] = {}
        self._recorded: tuple[int, int] | None = None

    def leave_out(self, tests: Collection[str]) -> None:
        """A status that was decided without some tests holds only while those are left out."""
        if tests:
            self._key(digest(self._context_digest, sorted(tests)))

    def _key(self, context: str) -> None:
        project, files = self._project, self._files
        self._context_digest = context
        self._whole = digest(context, files)
        changed = project.change and [sorted(project.change.lines(file)) for file in files]
        self._request = digest(self._whole, changed)

    def section(self) -> Mutation | None:
        """Return the last run's section, if it was complete and had the same inputs."""
        for last in self._last_run.read():
            if last.request == self._request and _still_holds(last.learned):
                return structs.replace(last.section, reused=sum(last.section.routes.values()))
        return None

    @property
    def flaky(self) -> set[str]:
        return self._stored.flaky

    def compare(self) -> None:
        """Find out what was edited since the stored decisions. It may run the suite once."""
        stored = self._stored
        for whole in {entry.whole for entry in stored.decided.values()} - {self._whole}:
            version = stored.versions.get(whole)
            if version and version.context == self._context_digest:
                with suppress(NotEvaluated, Unreadable):
                    self._influences[whole] = self._influence_since(version)

    def decision(self, mutant: Mutant) -> Decision | None:
        stored = self._stored.decided.get(mutant.id)
        if stored and stored.whole != self._whole:
            influence = self._influences.get(stored.whole)
            if not influence or not influence.spares(mutant, stored.decision):
                return None
            stored.whole = self._whole
        return stored.decision if stored else None

    def add(self, mutant: Mutant, decision: Decision, findings: Findings) -> None:
        entry = self._stored.decided[mutant.id] = _Decided(mutant.id, self._whole, decision)
        with self._lock:
            if self._recorded is None:
                self._journal.append(self._version)
            if self._recorded != (sizes := (len(findings.flaky), len(findings.imported))):
                self._recorded = sizes
                self._journal.append(self._learned(findings))
        self._journal.append(entry)

    def forget(self) -> None:
        self._stored.decided.clear()
        self._journal.replace([])
        self._recorded = None

    def finish(self, section: Mutation, findings: Findings) -> None:
        """Drop outdated decisions, and store the section itself if it is complete."""
        kept = [entry for entry in self._stored.decided.values() if entry.whole == self._whole]
        self._journal.replace([self._learned(findings), self._version, *kept])
        if not section.sample:
            self._last_run.replace([_Finished(self._request, self._learned(findings), section)])

    @property
    def _version(self) -> _Version:
        return _Version(self._whole, self._context_digest, self._files)

    @cached_property
    def _stored(self) -> _Stored:
        entries = self._journal.read()
        learned = [entry for entry in entries if isinstance(entry, _Learned)]
        if not learned or not all(map(_still_holds, learned)):
            self._journal.replace([])
            return _Stored()
        return _Stored(
            {entry.mutant: entry for entry in entries if isinstance(entry, _Decided)},
            {entry.whole: entry for entry in entries if isinstance(entry, _Version)},
            {test for one in learned if one.context == self._context_digest for test in one.flaky},
        )

    def _influence_since(self, version: _Version) -> "Influence | None":
        from .influence import influence_of

        if version.files.keys() != self._files.keys():
            return None
        edited = (path for path, data in self._files.items() if data != version.files[path])
        return influence_of(self._lab, [Source.decode(p, version.files[p]) for p in edited])

    def _learned(self, findings: Findings) -> _Learned:
        stamps = {path: stamp(path) for path in findings.imported}
        return _Learned(self._context_digest, set(findings.flaky), stamps)


def _still_holds(learned: _Learned) -> bool:
    return all(stamp(path) == known for path, known in learned.imported.items())
