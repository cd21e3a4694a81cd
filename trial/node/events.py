"""Reading what the reporters in `inside/node` wrote."""

import json
import os
import re
from collections import Counter
from collections.abc import Collection
from pathlib import Path

from ..process import Finished
from ..runner import Ending, Result, Run, Trial
from .arguments import SEPARATOR, file_of

_ERROR = re.compile(r"^.*(Error:|\berror TS\d).*", re.MULTILINE)
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")


def read_run(
    events: bytes, done: Finished, trial: Trial, root: Path, expected: Collection[str]
) -> Run:
    """`expected` are the tests that are `missing` unless an event accounts for them."""
    results: dict[str, Result] = {}
    errors: dict[str, str] = {}
    whole = False
    for event in map(json.loads, events.split(b"\n")[:-1]):
        file = os.path.relpath(event["file"], root) if event.get("file") else None
        message = plain(event.get("message", ""), root)
        if event["kind"] == "done":
            whole = True
        elif event["kind"] == "broken":
            errors.setdefault(file or "the suite", message)
        else:
            test = _unused(plain(f"{file}::{SEPARATOR.join(event['names'])}", root), results)
            line = event.get("line")
            results[test] = Result(event["outcome"], event["seconds"], file, line, message)
    failed = any(result.outcome == "failed" for result in results.values())
    lost = [test for test in expected if test not in results]
    if trial.tests is None:  # A title may hold the time, so a file need only have as many tests.
        short = Counter(map(file_of, expected)) - Counter(map(file_of, results))
        lost = [test for test in lost if file_of(test) in short]
    accounted = whole and (trial.tests is not None or not lost or (failed and trial.fail_fast))
    explained = failed or not done.code
    ending: Ending = "broken" if errors else "finished" if accounted and explained else "crashed"
    results |= dict.fromkeys(lost, Result("missing"))
    if trial.tests is not None:
        results = {test: result for test, result in results.items() if test in expected}
    output = plain(done.output, root)
    # The last line is quoted as the cause, and Node ends with a stack or its own version.
    if not whole and (cause := _ERROR.search(output)):
        output = f"{output.rstrip()}\n{cause[0]}"
    return Run(done.excess or ending, results, done.usage, errors, output)


def plain(text: str, root: Path) -> str:
    """Without colours, the workspace's own path, and halves of surrogate pairs."""
    return _COLOUR.sub("", text).replace(f"{root}/", "").encode(errors="backslashreplace").decode()


def _unused(name: str, taken: Collection[str]) -> str:
    test, copy = name, 1
    while test in taken:
        copy += 1
        test = f"{name} ({copy})"
    return test
