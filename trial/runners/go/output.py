"""Reading what `go test -json` prints, and finding the tests of a package in its files."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from ...runner import Outcome, Result

Event = dict[str, Any]
Place = tuple[str, int]

_FUNCTION = re.compile(rb"^func ((?:Test|Example|Fuzz)[^\s(]*)\(", re.MULTILINE)
_METHOD = re.compile(rb"^func \((?:\w+ )?\*?(\w+)\) (Test\w*)\(\)", re.MULTILINE)
_NEXT_FUNCTION = re.compile(rb"^func ", re.MULTILINE)
_FRAMING = re.compile(r"\s*(=== |--- )")
_LOCATION_ONLY = re.compile(r"\S+\.go:\d+:|Error Trace:.*|/\S+:\d+")
_OUTCOMES: dict[str, Outcome] = {"pass": "passed", "fail": "failed", "skip": "skipped"}


def events_in(output: str) -> list[Event]:
    lines = output.split("\n")[:-1]
    return [json.loads(line) for line in lines if line.startswith('{"Time":')]


def unfinished(events: list[Event]) -> set[str]:
    """The packages whose process ended early. A panic silently drops the tests after it."""
    started = {event["Package"] for event in events if event["Action"] == "run"}
    return started - {e["Package"] for e in events if e.get("Output") in ("PASS\n", "FAIL\n")}


def places_of_tests(tree: Path, folder: Path) -> dict[str, Place]:
    """The file and line of each test function of a package, and of each method of a suite.

    A method is listed as `go test` names it, after each function that mentions its type.
    """
    places: dict[str, Place] = {}
    bodies: dict[str, bytes] = {}
    methods: list[tuple[bytes, str, Place]] = []
    for path in sorted(folder.glob("*_test.go")):
        data, file = path.read_bytes(), path.relative_to(tree).as_posix()
        for found in _FUNCTION.finditer(data):
            name, end = found[1].decode(errors="replace"), _NEXT_FUNCTION.search(data, found.end())
            places[name] = file, data.count(b"\n", 0, found.start()) + 1
            bodies[name] = data[found.end() : end.start() if end else None]
        for found in _METHOD.finditer(data):
            line = data.count(b"\n", 0, found.start()) + 1
            methods.append((found[1], found[2].decode(), (file, line)))
    for suite, method, place in methods:
        mention = re.compile(rb"\b(New|new)?%s\b" % suite)
        places |= {f"{name}/{method}": place for name in bodies if mention.search(bodies[name])}
    return places


def owner_of(name: str, places: Mapping[str, Place]) -> str:
    """The test that a subtest counts for: a method of a suite, or else the outermost test."""
    method = "/".join(name.split("/")[:2])
    return method if method in places else name.partition("/")[0]


def results_of(
    package: str, events: Iterable[Event], places: Mapping[str, Place]
) -> Iterator[tuple[str, Result]]:
    tests: dict[str, list[Event]] = defaultdict(list)
    for event in events:
        if event["Package"] == package and "Test" in event:
            tests[owner_of(event["Test"], places)].append(event)
    outcomes = {name: _outcome(name, own) for name, own in tests.items()}
    for name, own in tests.items():
        # A suite has a result of its own only where no method accounts for it.
        methods = {outcomes[other] for other in tests if other.startswith(f"{name}/")}
        is_suite = any(other.startswith(f"{name}/") for other in places)
        if outcomes[name] in methods or (is_suite and outcomes[name] == "passed"):
            continue
        file, line = places.get(name, (None, None))
        seconds = max((event.get("Elapsed", 0) for event in own), default=0)
        message = "" if outcomes[name] == "passed" else _message(own)
        yield f"{file or package}::{name}", Result(outcomes[name], seconds, file, line, message)


def _outcome(name: str, events: list[Event]) -> Outcome:
    ends = [e["Action"] for e in events if e["Test"] == name and e["Action"] in _OUTCOMES]
    return _OUTCOMES[ends[-1]] if ends else "missing"


def _message(events: list[Event]) -> str:
    """The first line that says something. testify starts with lines that only give the place."""
    said = (e["Output"].strip() for e in events if not _FRAMING.match(e.get("Output", "=== ")))
    return " ".join(next((line for line in said if not _LOCATION_ONLY.fullmatch(line)), "").split())
