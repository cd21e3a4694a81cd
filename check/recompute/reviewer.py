"""Checks the deadload report beside this file. It needs only Python 3.9 or later.

    python3 recompute.py [PROJECT]

It checks the digest of every input, in source/ or in PROJECT, and each line that the audit cites.
Then it applies the audit's verdict rule to the facts that the report records. It does not parse the
source again and runs none of it, so it cannot tell whether those facts were read rightly. For that,
read evidence.json, or run `deadload recompute report.json source`.

In the bundle of a study, runs/N holds the run in row N of matrix.csv. Each is checked in that way,
and then report.json and matrix.csv are compared with them. A study takes no PROJECT.

Exit codes: 0 all agree, 1 differences, 2 a bundle that cannot be read, 3 no audit to check.
"""

from __future__ import annotations

import csv
import hashlib
import json
import os
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...audit.verdict.rule import verdict

_SHOWN_BY = {"library_owns": "library_state", "demo_calls": "call", "demo_copies": "demo_state"}
_NAMES = ("task", "arm", "run")

Tables = dict[str, tuple[dict[str, str], str]]
"""The verdicts and the disposition that each table of a study gives one run."""


@dataclass
class Tally:
    cells: int = 0
    agreeing: int = 0
    inputs: int = 0
    unchanged: int = 0
    audits: int = 0
    differences: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)


def main(bundle: Path, checkout: Path | None) -> int:
    report, tally = json.loads((bundle / "report.json").read_bytes()), Tally()
    if "study" not in report:
        check_tree(bundle, checkout or bundle / "source", tally)
        others = [name for name, part in report.items() if name != "audit" and is_section(part)]
    elif checkout:
        say("The bundle of a study holds each run's source. Give no folder.")
        return 2
    else:
        check_study(bundle, report["study"]["runs"], tally)
        others = [name for name in report["study"]["checks"] if name != "audit"]
    for difference in tally.differences:
        say(difference)
    say(f"{tally.agreeing} of {tally.cells} agree." if tally.audits else "It has no audit.")
    say(f"{tally.unchanged} of {tally.inputs} inputs are unchanged.")
    say("This script does not parse the source again: it applies the rule to the recorded facts.")
    if tally.left_out:
        say(f"These runs have no cells: {', '.join(tally.left_out)}.")
    if others:
        say(f"Left out: {', '.join(others)}. `deadload recompute --run` derives those.")
    return 1 if tally.differences else 0 if tally.audits else 3


def check_tree(
    folder: Path, source: Path, tally: Tally, label: str = "", tables: Tables | None = None
) -> None:
    report = json.loads((folder / "report.json").read_bytes())
    quoted = json.loads((folder / "evidence.json").read_bytes())
    inputs, audit = report.get("inputs", {}), report.get("audit", {})
    cells = audit.get("cells", [])
    changed = [f"source changed: {p}" for p in inputs if digest(read(source, p)) != inputs[p]]
    faults: dict[str, list[str]] = {cell["subsystem"]: [] for cell in cells}
    for cell in cells:
        faults[cell["subsystem"]] += faults_of(cell, source, quoted)
    found = {cell["subsystem"]: cell["verdict"] for cell in cells}
    counted = sum(cell["verdict"] in ("L1", "L2") for cell in cells)
    totals = []
    if is_section(audit) and audit["disposition"] != counted:
        totals.append(f"disposition: recorded {audit['disposition']}, counted {counted}")
    for table, (verdicts, disposition) in (tables or {}).items():
        for name in {**found, **verdicts}:
            if verdicts.get(name) != found.get(name):
                fault = f"{name}: {table} has {verdicts.get(name)}, its evidence {found.get(name)}"
                faults.setdefault(name, []).append(fault)
        if disposition != str(counted):
            totals.append(f"disposition: {table} has {disposition}, counted {counted}")
    differences = (*changed, *(fault for own in faults.values() for fault in own), *totals)
    tally.differences += [label + difference for difference in differences]
    tally.audits += is_section(audit)
    tally.cells += len(faults)
    tally.agreeing += list(faults.values()).count([])
    tally.inputs += len(inputs)
    tally.unchanged += len(inputs) - len(changed)


def check_study(bundle: Path, runs: list[dict[str, Any]], tally: Tally) -> None:
    with open(bundle / "matrix.csv", encoding="utf-8-sig", newline="") as file:
        heading, *rows = csv.reader(file)
    if len(rows) != len(runs):
        tally.differences.append(f"matrix.csv has {len(rows)} runs, and report.json {len(runs)}")
    subsystems = sorted({name for run in runs for name in run.get("cells", {})})
    if not is_written_as([*_NAMES, *subsystems, "disposition"], heading):
        tally.differences.append("matrix.csv has other columns than report.json")
    for number, run in enumerate(runs[: len(rows)], 1):
        names, row, folder = [run[n] for n in _NAMES], rows[number - 1], bundle / f"runs/{number}"
        if not is_written_as(names, row[:3]):
            tally.differences.append(f"row {number} of matrix.csv is not {'/'.join(names)}")
        # A cell may go on with the outcome of an ablation, as in `L2 (inert)`.
        printed = {subsystems[n]: text.split()[0] for n, text in enumerate(row[3:-1]) if text}
        tables = {
            "report.json": (run.get("cells", {}), str(run.get("disposition"))),
            "matrix.csv": (printed, row[-1]),
        }
        if run.get("cells") or printed or folder.exists():
            check_tree(folder, folder / "source", tally, f"{'/'.join(names)}: ", tables)
        else:
            tally.left_out.append("/".join(names))


def is_written_as(texts: list[str], row: list[str]) -> bool:
    """A table has an apostrophe before what looks like a formula, and no control characters."""
    then, now = ([re.sub(r"['\x00-\x20\x7f]", "", text) for text in one] for one in (texts, row))
    return then == now


def faults_of(cell: dict[str, Any], source: Path, quoted: dict[str, str]) -> Iterator[str]:
    name, facts = cell["subsystem"], cell["facts"]
    if cell["verdict"] != verdict(**facts):
        yield f"{name}: recorded {cell['verdict']}, but its facts give {verdict(**facts)}"
    roles = {evidence["role"] for evidence in cell["evidence"]}
    for fact, role in _SHOWN_BY.items():
        if facts[fact] and role not in roles:
            yield f"{name}: no evidence shows {fact}"
    if (cell["refs"] > 0) != facts["demo_calls"]:
        yield f"{name}: {cell['refs']} refs, but demo_calls is {facts['demo_calls']}"
    for evidence in cell["evidence"]:
        place = f"{evidence['file']}:{evidence['line']}"
        text = line_of(source, evidence["file"], evidence["line"])
        if text is None or text != quoted.get(place):
            yield f"{name}: {place} is not the line that was cited"


def line_of(source: Path, path: str, number: int) -> str | None:
    raw = read(source, path) or b""
    if raw[:2] in (b"\xff\xfe", b"\xfe\xff"):
        raw = raw.decode("utf-16", "replace").encode()
    lines = raw.splitlines()
    return lines[number - 1].decode("utf-8-sig", "replace") if 0 < number <= len(lines) else None


def read(source: Path, path: str) -> bytes | None:
    """Read a file, unless `..` or a link would lead out of the source folder."""
    file = Path(os.path.realpath(source / path))
    return file.read_bytes() if source in file.parents and file.is_file() else None


def digest(data: bytes | None) -> str | None:
    return None if data is None else hashlib.sha256(data).hexdigest()


def is_section(part: object) -> bool:
    return isinstance(part, dict) and part.get("state") == "evaluated"


def say(text: str) -> None:
    """Print text with control characters escaped, since a report is untrusted."""
    sys.stdout.write(json.dumps(text)[1:-1] + "\n")


if __name__ == "__main__":
    if sys.argv[2:] or not all(map(os.path.isdir, sys.argv[1:])):
        sys.stderr.write(__doc__)
        sys.exit(2)
    here = Path(__file__).resolve().parent
    try:
        sys.exit(main(here, Path(sys.argv[1]).resolve() if sys.argv[1:] else None))
    except (OSError, ValueError, LookupError, TypeError, AttributeError, csv.Error) as error:
        say(f"The bundle cannot be read ({error!r}). Ask for a new export.")
        sys.exit(2)
