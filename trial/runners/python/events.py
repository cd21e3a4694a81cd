"""Turning the events that a Python test process wrote into a run."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...colour import uncoloured
from ...inside.events import printable
from ...process import Finished
from ...runner import Ending, Result, Run, Trial

WHOLE_SUITE = "the suite"
_NO_TESTS = 5
_LAST_BYTES = 8192
_LONGEST_TEST = 86400  # A test that freezes the clock reports years.

Event = list[Any]


def read_events(written: bytes) -> Iterator[Event]:
    """Read events up to the first damaged line, so that a run which lost one never counts
    as done.
    """
    with suppress(ValueError):
        yield from map(json.loads, written.split(b"\n")[:-1])


def running_test(file: Path) -> str | None:
    """The test that the last events say has started, and has not ended."""
    with open(file, "rb") as events:
        events.seek(max(0, file.stat().st_size - _LAST_BYTES))
        latest = events.read().partition(b"\n")[2]
    marks = [event for event in read_events(latest) if event[0] in ("started", "imported", "ran")]
    return printable(marks[-1][1]) if marks and marks[-1][0] == "started" else None


def run_from(events: list[Event], done: Finished, trial: Trial, root: Path) -> Run:
    results: dict[str, Result] = {}
    errors: dict[str, str] = {}
    running: list[str] = []
    whole = False
    for kind, *details in events:
        if kind == "done":
            whole = True
        elif kind == "broken":
            errors[details[0] or WHOLE_SUITE] = details[1].replace(f"{root}/", "")
        elif kind in ("started", "imported", "ran"):
            running = [printable(details[0])] if kind == "started" and details[0] else []
        if kind in ("collected", "titled", "took", "failed", "skipped", "ran"):
            test = printable(details[0])
            results[test] = _updated(results.get(test, Result("missing")), kind, details[1:])
    outcomes = {result.outcome for result in results.values()}
    stopped = trial.fail_fast and "failed" in outcomes
    accounted = whole and (stopped or "missing" not in outcomes)
    explained = done.code in (0, _NO_TESTS) or "failed" in outcomes
    ending: Ending = "broken" if errors else "finished" if accounted and explained else "crashed"
    output = done.output.replace(f"{root}/", "")
    return Run(done.excess or ending, results, done.usage, errors, output, [] if whole else running)


def _updated(result: Result, kind: str, details: list[object]) -> Result:
    match kind, details:
        case "collected", [str(file), int() | None as line]:
            return replace(result, file=file, line=line)
        case "titled", titles:
            return replace(result, titles=tuple(str(title) for title in titles if title))
        case "took", [float(seconds)] if 0 < seconds < _LONGEST_TEST:
            return replace(result, seconds=result.seconds + seconds)
        case "failed", [str(message)] if result.outcome != "failed":
            return replace(result, outcome="failed", message=uncoloured(message))
        case "skipped", [str(message)] if result.outcome != "failed":
            return replace(result, outcome="skipped", message=message)
        case "ran", [] if result.outcome == "missing":
            return replace(result, outcome="passed")
    return result
