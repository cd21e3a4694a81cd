"""Runs many tests, each with edits of its own, in as few trials as possible.

A trial has the edits of all of its tests. They do not disturb each other, since an edit to a
function matters only to the tests that run it.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from ...core.source import Edit, Source
from ...languages.registry import languages
from ...project.functions import with_outermost
from ...trial.confirm import confirmed_in, failing_unedited
from ...trial.lab import Lab
from ...trial.runner import Run, Trial
from .subjects import Subject

_PLACE = re.compile(r"([\w./-]+\.\w+)[:(](\d+)")


class FaultyEdit(NamedTuple):
    source: Source
    edit: Edit


@dataclass(frozen=True)
class Seen:
    """What a test did with its faults in place."""

    failure: str | None
    """The runner's message, or None if the test did not fail."""
    is_skipped: bool = False
    is_partial: bool = False
    """Whether some of its faults were left out, because they do not compile."""

    @property
    def passes(self) -> bool:
        return self.failure is None and not self.is_partial

    @property
    def fails_an_assertion(self) -> bool:
        return is_failed_assertion(self.failure or "")


def is_failed_assertion(message: str) -> bool:
    return any(re.search(one.idioms.failed_assertion, message) for one in languages())


def attempt(
    lab: Lab, faults: Mapping[Subject, Collection[FaultyEdit]]
) -> Iterator[tuple[Subject, Seen]]:
    """Nothing is given for a test that has no faults, or whose file does not load with them."""
    batches = [[subject for subject, own in faults.items() if own]]
    rejected: set[FaultyEdit] = set()
    while batches:
        given = batches.pop()
        batch = [one for one in given if not rejected.issuperset(faults[one])]
        yield from ((one, Seen(None, is_partial=True)) for one in set(given).difference(batch))
        if not batch:
            continue
        chosen = {fault for subject in batch for fault in faults[subject]} - rejected
        run = lab.run(_trial(chosen, batch))
        seen = seen_in(run, batch)
        for subject, outcome in seen.items():
            yield subject, replace(outcome, is_partial=not rejected.isdisjoint(faults[subject]))
        rest = [subject for subject in batch if subject not in seen]
        blamed = _blamed(run, chosen)
        rejected |= blamed
        batches += [rest] if seen or blamed else _halves(rest)


def seen_in(run: Run, batch: Sequence[Subject]) -> dict[Subject, Seen]:
    found, missing = {}, set(run.tests("missing"))
    for subject in batch:
        results = [run.results[test] for test in subject.ids]
        if failures := [result.message for result in results if result.outcome == "failed"]:
            found[subject] = Seen(max(failures, key=is_failed_assertion))
        elif missing.isdisjoint(subject.ids):
            found[subject] = Seen(None, any(result.outcome == "skipped" for result in results))
    running = set(run.running)
    found |= {one: Seen("It does not finish.") for one in batch if running.intersection(one.ids)}
    return found


def confirmed(lab: Lab, faults: Mapping[Subject, Collection[FaultyEdit]]) -> list[Subject]:
    """Those of these failed tests that fail again with their faults, and pass without them."""
    if not faults:
        return []
    trial = _trial({fault for own in faults.values() for fault in own}, faults)
    failed = confirmed_in(lab, trial, trial.tests or ())
    caused = set(failed).difference(failing_unedited(lab, failed) if failed else ())
    return [subject for subject in faults if not caused.isdisjoint(subject.ids)]


def _trial(faults: Iterable[FaultyEdit], batch: Iterable[Subject]) -> Trial:
    edits = defaultdict(list)
    for source, edit in faults:
        edits[source].append(edit)
    sources = (with_outermost(source, some) for source, some in edits.items())
    return Trial.of(*sources, tests=[test for subject in batch for test in subject.ids])


def _blamed(run: Run, faults: Iterable[FaultyEdit]) -> set[FaultyEdit]:
    """The faults on the lines that a compiler's errors name."""
    said = "\n".join([*run.errors.values(), run.output]) if run.errors else ""
    places = {(path.rpartition("/")[2], int(line)) for path, line in _PLACE.findall(said)}
    return {
        fault
        for fault in faults
        if (fault.source.path.rpartition("/")[2], fault.source.line_at(fault.edit.start)) in places
    }


def _halves(batch: Sequence[Subject]) -> list[list[Subject]]:
    """Split by file, since one file's faults may keep another from loading."""
    paths = list(dict.fromkeys(subject.test.case.source.path for subject in batch))
    halves = (paths[: len(paths) // 2], paths[len(paths) // 2 :]) if paths[1:] else ()
    return [[one for one in batch if one.test.case.source.path in half] for half in halves]
