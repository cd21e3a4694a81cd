"""Checks the deadload report beside this file. It needs only Python 3.9 or later.

    python3 recompute.py [PROJECT]

It checks the digest of every input, in source/ or in PROJECT, and each line that the audit cites.
Then it applies the audit's verdict rule to the facts that the report records. It does not parse the
source again and runs none of it, so it cannot tell whether those facts were read rightly. For that,
read evidence.json, or run `deadload recompute report.json source`.

Exit codes: 0 all agree, 1 differences, 2 a bundle that cannot be read, 3 no audit to check.
"""

from __future__ import annotations

import hashlib
import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...audit.verdict.rule import verdict

_SHOWN_BY = {"library_owns": "library_state", "demo_calls": "call", "demo_copies": "demo_state"}


def main(bundle: Path, source: Path) -> int:
    report = json.loads((bundle / "report.json").read_bytes())
    quoted = json.loads((bundle / "evidence.json").read_bytes())
    inputs, audit = report.get("inputs", {}), report.get("audit", {})
    cells = audit.get("cells", [])
    changed = [f"source changed: {p}" for p in inputs if digest(read(source, p)) != inputs[p]]
    faults = [list(faults_of(cell, source, quoted)) for cell in cells]
    differences = [*changed, *(fault for own in faults for fault in own)]
    disposition = sum(cell["verdict"] in ("L1", "L2") for cell in cells)
    if is_section(audit) and audit["disposition"] != disposition:
        differences.append(f"disposition: recorded {audit['disposition']}, counted {disposition}")
    for difference in differences:
        say(difference)
    say(f"{faults.count([])} of {len(cells)} agree." if is_section(audit) else "It has no audit.")
    say(f"{len(inputs) - len(changed)} of {len(inputs)} inputs are unchanged.")
    say("This script does not parse the source again: it applies the rule to the recorded facts.")
    others = [name for name, part in report.items() if name != "audit" and is_section(part)]
    if others:
        say(f"Left out: {', '.join(others)}. `deadload recompute --run` derives those.")
    return 1 if differences else 0 if is_section(audit) else 3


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
        sys.exit(main(here, Path(sys.argv[1] if sys.argv[1:] else here / "source").resolve()))
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        say(f"The bundle cannot be read ({error!r}). Ask for a new export.")
        sys.exit(2)
