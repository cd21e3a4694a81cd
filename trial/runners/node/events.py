"""Reading what the reporters in `inside/` wrote."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Literal

import msgspec

from ...colour import uncoloured
from ...process import Finished
from ...runner import Ending, Outcome, Result, Run, Trial
from .arguments import SEPARATOR, file_of

WHOLE_SUITE = "the suite"
_ERROR = re.compile(r"^.*(Error:|\berror TS\d).*", re.MULTILINE)
_LONE_SURROGATE = re.compile(rb"(\\\\)|\\(ud[89a-f]..)")


class ReporterEvent(msgspec.Struct, frozen=True):
    """`started` and `ended` are about a test, or with no names about a file."""

    kind: Literal["test", "broken", "started", "ended", "done"]
    file: str | None = None
    names: list[str] = []
    outcome: Outcome = "missing"
    seconds: float = 0
    line: int | None = None
    message: str = ""


def read_events(path: Path) -> list[ReporterEvent]:
    """Read a reporter's events, without an unfinished last line or a lone half of a
    surrogate pair.
    """
    text = _LONE_SURROGATE.sub(lambda found: found[1] or b"\\\\" + found[2], path.read_bytes())
    return [msgspec.json.decode(line, type=ReporterEvent) for line in text.split(b"\n")[:-1]]


def read_run(
    events: Iterable[ReporterEvent],
    done: Finished,
    trial: Trial,
    root: Path,
    expected: Collection[str],
) -> Run:
    """`expected` are the tests that are `missing` unless an event accounts for them."""
    results: dict[str, Result] = {}
    errors: dict[str, str] = {}
    running: dict[str, None] = {}
    whole = False
    for event in events:
        file = os.path.relpath(event.file, root) if event.file else None
        name = plain(f"{file}::{SEPARATOR.join(event.names)}", root) if event.names else str(file)
        message = plain(event.message, root)
        if event.kind == "done":
            whole = True
        elif event.kind == "started":
            running[name] = None
        elif event.kind == "broken":
            errors.setdefault(file or WHOLE_SUITE, message)
        else:
            running.pop(name, None)
        if event.kind == "test":
            result = Result(event.outcome, event.seconds, file, event.line, message)
            results[_unused(name if event.names else f"{name}::", results)] = result
    failed = any(result.outcome == "failed" for result in results.values())
    lost = [test for test in expected if test not in results]
    if trial.tests is None:  # A title may hold the time, so a file need only have as many tests.
        short = Counter(map(file_of, expected)) - Counter(map(file_of, results))
        lost = [test for test in lost if file_of(test) in short]
    accounted = whole and (trial.tests is not None or not lost or (failed and trial.fail_fast))
    explained = failed or not done.code
    ending: Ending = "broken" if errors else "finished" if accounted and explained else "crashed"
    results |= dict.fromkeys(lost, Result("missing"))
    output = plain(done.output, root)
    # The last line is quoted as the cause, and Node ends with a stack or its own version.
    if not whole and (cause := _ERROR.search(output)):
        output = f"{output.rstrip()}\n{cause[0]}"
    under_way = _innermost(running) if done.excess else ()
    return Run(done.excess or ending, results, done.usage, errors, output, under_way)


def plain(text: str, root: Path) -> str:
    """Remove colour codes and the workspace's path from a text."""
    return uncoloured(text).replace(f"{root}/", "")


def _innermost(running: Collection[str]) -> list[str]:
    """The tests that were running.

    A file or group is named only if no test in it is known to run.
    """
    return [
        name
        for name in running
        if not any(other.startswith((f"{name}::", name + SEPARATOR)) for other in running)
    ]


def _unused(name: str, taken: Collection[str]) -> str:
    test, copy = name, 1
    while test in taken:
        copy += 1
        test = f"{name} ({copy})"
    return test
