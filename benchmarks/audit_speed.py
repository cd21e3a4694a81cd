"""The audit beside a bare tree-sitter parse of the same files.

    python benchmarks/audit_speed.py                  # released sources from PyPI and npm
    python benchmarks/audit_speed.py --project DIR    # any tree

Each is measured in a process of its own, in CPU seconds, from reading the first file to the answer.
"""

import argparse
import json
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

PYTHON = ("sqlalchemy==2.0.36",)
SCRIPT = ("three@0.170.0", "rxjs@7.8.1")
MEASURES = ("parse", "audit")
MOST_TIMES = 10
MOST_MEBIBYTES = 1024


def python_subject(home: Path) -> Path:
    """A library alone."""
    install = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-compile"]
    subprocess.run([*install, "--target", home / "python", *PYTHON], check=True)
    return home / "python"


def script_subject(home: Path) -> Path:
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
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    mebibytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
    print(json.dumps([seconds, mebibytes, sum(project.source(p).line_count for p in paths)]))


def best(root: Path, rounds: int) -> tuple[list[float], list[float]]:
    """The parse and the audit take turns, so that a busy spell weighs on both."""
    command = [sys.executable, __file__, "--project", str(root), "--measure"]
    turns = [json.loads(subprocess.check_output([*command, w])) for w in MEASURES * rounds]
    return min(turns[::2]), min(turns[1::2])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--project", type=Path, action="append")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--measure", choices=MEASURES, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.measure:
        measure(arguments.measure, arguments.project[0])
        return 0
    over = False
    with tempfile.TemporaryDirectory() as home:
        for root in arguments.project or (python_subject(Path(home)), script_subject(Path(home))):
            (bare, _, lines), (whole, mebibytes, _) = best(root, arguments.rounds)
            print(
                f"{root.name}: {lines:,} lines, parse {bare:.2f} s, audit {whole:.2f} s, "
                f"{whole / bare:.1f} times, {mebibytes:.0f} MiB"
            )
            over = over or whole > MOST_TIMES * bare or mebibytes > MOST_MEBIBYTES
    return over


if __name__ == "__main__":
    sys.exit(main())
