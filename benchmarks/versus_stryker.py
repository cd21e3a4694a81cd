"""Mutants decided per second, beside StrykerJS on Vitest.

    python benchmarks/versus_stryker.py [--jobs N] [--folder DIR] [SUBJECT ...]

Each subject is a real library whose npm package holds its source and its tests. Each tool runs
its whole command once, with no cache, on the same files and with the same number of workers. Each
makes its own mutants, and StrykerJS keeps its defaults, per-test coverage among them.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

DEADLOAD = Path(sys.executable).with_name("deadload")
TOOLS = {
    "@stryker-mutator/core": "9.6.1",  # The last for Node.js 20.
    "@stryker-mutator/vitest-runner": "9.6.1",
    "typescript": "5.9.3",
    "vitest": "4.1.12",
}
ALIAS = "{!r}: `${{import.meta.dirname}}/{}`"
VITEST = {"globals": True, "clearMocks": True}


@dataclass(frozen=True)
class Subject:
    package: str
    version: str
    mutated: tuple[str, ...]
    left_out: tuple[str, ...]
    """Patterns for the test files that are random, or need what the package does not hold."""
    alias: tuple[str, str] | None = None
    """The name by which the tests import the source, and its folder."""


SUBJECTS = {
    "maplibre": Subject(
        "@maplibre/maplibre-gl-style-spec",
        "24.3.0",
        ("src/diff.ts", "src/deref.ts", "src/group_by_layout.ts", "src/util/classify_rings.ts"),
        (
            "src/expression/types/color.test.ts",
            "src/expression/types/color_spaces.test.ts",
            "src/feature_filter/feature_filter.test.ts",
            "src/function/index.test.ts",
        ),
    ),
    "tldraw": Subject(
        "@tldraw/state",
        "5.1.1",
        ("src/lib/Atom.ts", "src/lib/HistoryBuffer.ts", "src/lib/EffectScheduler.ts"),
        ("src/lib/__tests__/localStorageAtom.test.ts", "src/lib/__tests__/fuzz.tlstate.test.ts"),
    ),
    "zod": Subject(
        "zod",
        "4.1.12",
        ("src/v3/ZodError.ts",),
        ("src/v4/**/*.test.ts", "src/v3/tests/[g-z]*.test.ts"),  # These keep the benchmark short.
        ("zod/v3", "src/v3"),
    ),
    "form-core": Subject("@tanstack/form-core", "0.19.0", ("src/FieldApi.ts",), ()),
}


def install(home: Path) -> None:
    packages = TOOLS | {subject.package: subject.version for subject in SUBJECTS.values()}
    (home / "package.json").write_text(json.dumps({"private": True, "dependencies": packages}))
    quiet = ["--silent", "--no-audit", "--no-fund", "--ignore-scripts"]
    subprocess.run(["npm", "install", *quiet], cwd=home, check=True)


def laid_out(home: Path, subject: Subject) -> Path:
    root = home / "subject"
    shutil.rmtree(root, ignore_errors=True)
    shutil.rmtree(home / "node_modules/.vite", ignore_errors=True)
    shutil.copytree(home / "node_modules" / subject.package / "src", root / "src")
    for file in [file for pattern in subject.left_out for file in root.glob(pattern)]:
        file.unlink()
    (root / "node_modules").symlink_to(home / "node_modules")
    manifest = {"type": "module", "scripts": {"test": "vitest run"}}
    (root / "package.json").write_text(json.dumps(manifest))
    alias = ALIAS.format(*subject.alias) if subject.alias else ""
    settings = (
        f"export default {{ test: {json.dumps(VITEST)}, resolve: {{ alias: {{ {alias} }} }} }}"
    )
    (root / "vitest.config.js").write_text(settings)
    return root


def deadload(root: Path, files: Sequence[str], jobs: int) -> Counter[str]:
    sources = [word for path in files for word in ("--source", path)]
    options = ["--all", "--no-cache", "--jobs", str(jobs), "--json", "-", *sources]
    mutation = json.loads(output_of([DEADLOAD, "mutate", *options], root))["mutation"]
    for note in mutation["notes"]:
        print(f"deadload: {note}", file=sys.stderr)
    return Counter(mutant["status"] for mutant in mutation["mutants"])


def stryker(root: Path, files: Sequence[str], jobs: int) -> Counter[str]:
    options = ["--testRunner", "vitest", "--concurrency", str(jobs), "--reporters", "json"]
    output_of([root / "node_modules/.bin/stryker", "run", *options, "-m", ",".join(files)], root)
    found = json.loads((root / "reports/mutation/mutation.json").read_bytes())["files"]
    return Counter(mutant["status"] for file in found.values() for mutant in file["mutants"])


def output_of(command: list[str | Path], root: Path) -> str:
    done = subprocess.run(command, cwd=root, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command[0]} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout


def compare(home: Path, subject: Subject, jobs: int) -> float:
    rates = []
    for tool in (deadload, stryker):
        root = laid_out(home, subject)
        started = time.monotonic()
        statuses = tool(root, subject.mutated, jobs)
        seconds = time.monotonic() - started
        rates.append(statuses.total() / seconds)
        counts = ", ".join(f"{count} {status}" for status, count in statuses.most_common())
        print(
            f"{tool.__name__:9}{statuses.total():5} mutants {seconds:6.1f} s "
            f"{rates[-1]:6.2f} a second  ({counts})",
            flush=True,
        )
    print(f"ratio {rates[0] / rates[1]:.2f}, on {subject.package} {subject.version}")
    return rates[0] / rates[1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("subjects", nargs="*", help=f"any of {', '.join(SUBJECTS)}; by default all")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--folder", type=Path, help="install here, and keep it for another run")
    arguments = parser.parse_args()
    if unknown := set(arguments.subjects) - SUBJECTS.keys():
        parser.error(f"there is no subject {min(unknown)}")
    with tempfile.TemporaryDirectory() as temporary:
        home = (arguments.folder or Path(temporary)).resolve()
        home.mkdir(parents=True, exist_ok=True)
        install(home)
        names = arguments.subjects or SUBJECTS
        ratios = [compare(home, SUBJECTS[name], arguments.jobs) for name in names]
    print(f"geometric mean {geometric_mean(ratios):.2f}, with {arguments.jobs} workers")


if __name__ == "__main__":
    main()
