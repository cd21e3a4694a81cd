"""How fast `audit` and `lint` read source.

    python benchmarks/audit_speed.py                  # released sources from PyPI and npm
    python benchmarks/audit_speed.py --only ratio     # or: --only scale
    python benchmarks/audit_speed.py --project DIR    # the ratio for any tree

`ratio` sets the audit beside a bare tree-sitter parse of the same files. Each is measured in a
process of its own, in CPU seconds, from reading the first file to the answer.

`scale` times both whole commands on SymPy and on half of it. It fails if one takes a minute or
1 GiB, or if a line of the whole takes over 1.5 times as long as a line of the half.
"""

import argparse
import json
import os
import resource
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path

from deadload.audit.extract.files import can_read
from deadload.audit.run import audit
from deadload.core.project import open_project
from deadload.languages.syntax import parse
from deadload.project.layout import layout_of

PYTHON, LARGE = "sqlalchemy==2.0.36", "sympy==1.14.0"
SCRIPT = ("three@0.170.0", "rxjs@7.8.1")
MEASURES = ("parse", "audit")
MOST_SECONDS, MOST_MEBIBYTES, MOST_GROWTH = 60, 1024, 1.5
PEAK_UNIT = 2**20 if sys.platform == "darwin" else 2**10


def installed(folder: Path, requirement: str) -> Path:
    """A library alone."""
    install = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-compile"]
    subprocess.run([*install, "--target", folder, requirement], check=True)
    return folder


def scripts(home: Path) -> Path:
    """Two libraries, in JavaScript and in TypeScript, and the first one's examples."""
    subprocess.run(["npm", "pack", "--silent", *SCRIPT], cwd=home, check=True, capture_output=True)
    parts = ("controls", "loaders", "exporters", "postprocessing")
    examples = {f"examples/jsm/{part}": f"examples/{part}" for part in parts}
    return unpacked(home, "script", {"src": "lib", **examples})


def unpacked(home: Path, name: str, folders: dict[str, str]) -> Path:
    for archive in sorted(home.glob("*gz")):
        with tarfile.open(archive) as opened:
            opened.extractall(home / "unpacked", filter="data")
        (top,) = (home / "unpacked").iterdir()
        for source, target in folders.items():
            if (top / source).is_dir():
                shutil.move(top / source, home / name / target / archive.name.partition("-")[0])
        shutil.rmtree(top)
        archive.unlink()
    return home / name


def measure(what: str, root: Path) -> None:
    project = open_project(root)
    layout = layout_of(project)
    paths = sorted(filter(can_read, {*layout.library, *layout.demo}))
    start = time.process_time()
    if what == "parse":
        for path in paths:
            parse(project.source(path))
    elif (section := audit(open_project(root))).state != "evaluated":
        sys.exit(section.reason)
    seconds = time.process_time() - start
    mebibytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / PEAK_UNIT
    print(json.dumps([seconds, mebibytes, sum(project.source(p).line_count for p in paths)]))


def best(root: Path, rounds: int) -> tuple[list[float], list[float]]:
    """The parse and the audit take turns, so that a busy spell weighs on both."""
    command = [sys.executable, __file__, "--project", str(root), "--measure"]
    turns = [json.loads(subprocess.check_output([*command, w])) for w in MEASURES * rounds]
    return min(turns[::2]), min(turns[1::2])


def print_ratio(root: Path, rounds: int) -> None:
    (bare, _, lines), (whole, mebibytes, _) = best(root, rounds)
    print(
        f"{root.name}: {lines:,} lines, parse {bare:.2f} s, audit {whole:.2f} s, "
        f"{whole / bare:.1f} times, {mebibytes:.0f} MiB",
        flush=True,
    )


def lines_in(path: Path) -> int:
    return sum(file.read_bytes().count(b"\n") for file in path.rglob("*.py"))


def half_of(whole: Path) -> Path:
    """A copy of SymPy without its last subpackages by name, down to half of its lines."""
    half, excess = shutil.copytree(whole, whole.with_name("half")), lines_in(whole) // 2
    for folder in sorted(filter(Path.is_dir, (half / "sympy").iterdir()), reverse=True):
        if (lines := lines_in(folder)) <= excess:
            shutil.rmtree(folder)
            excess -= lines
    return half


def run_command(name: str, root: Path) -> tuple[float, float]:
    """The seconds and the peak memory of the whole command."""
    program, start = Path(sys.executable).with_name("deadload"), time.monotonic()
    with subprocess.Popen([program, name, root], stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        sys.exit(f"{name} gave no verdict on {root}.")
    return time.monotonic() - start, usage.ru_maxrss / PEAK_UNIT


def scales(name: str, half: Path, whole: Path) -> bool:
    """Print what a command takes on each, and tell whether that is within the limits."""
    paces = []
    for root in (half, whole):
        (seconds, mebibytes), lines = run_command(name, root), lines_in(root)
        print(f"{name}, {root.name}: {lines:,} lines, {seconds:.1f} s, {mebibytes:.0f} MiB")
        paces.append(seconds / lines)
    growth = paces[1] / paces[0]
    print(f"{name}: a line of the whole takes {growth:.2f} times as long", flush=True)
    return seconds < MOST_SECONDS and mebibytes < MOST_MEBIBYTES and growth <= MOST_GROWTH


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--project", type=Path, action="append")
    parser.add_argument("--only", choices=("ratio", "scale"))
    parser.add_argument("--rounds", type=int, default=3, help="for the ratio; the best counts")
    parser.add_argument("--measure", choices=MEASURES, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.measure:
        measure(arguments.measure, arguments.project[0])
        return 0
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        if arguments.only != "scale":
            for root in arguments.project or (installed(home / "python", PYTHON), scripts(home)):
                print_ratio(root, arguments.rounds)
        if arguments.project or arguments.only == "ratio":
            return 0
        whole = installed(home / "whole", LARGE)
        half = half_of(whole)
        return sum(not scales(name, half, whole) for name in ("audit", "lint")) > 0


if __name__ == "__main__":
    sys.exit(main())
