"""Mutants decided per second, beside StrykerJS on Vitest.

    python benchmarks/versus_stryker.py [--jobs N] [--subject NAME] [--folder DIR]

The subjects are real libraries whose npm packages hold their source and tests. Each tool runs its
whole command once, with no cache, on the same files and with the same number of workers. Each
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
from dataclasses import dataclass
from pathlib import Path

DEADLOAD = Path(sys.executable).with_name("deadload")
TOOLS = {
    "@stryker-mutator/core": "9.6.1",  # The last for Node.js 20.
    "@stryker-mutator/vitest-runner": "9.6.1",
    "typescript": "5.9.3",
    "vitest": "4.1.12",
}


@dataclass(frozen=True)
class Subject:
    package: str
    version: str
    folder: str
    mutated: tuple[str, ...]
    vitest: dict[str, object]
    left_out: tuple[str, ...] = ()
    """Tests that need files which the package does not hold."""


SUBJECTS = {
    "style-spec": Subject(
        "@maplibre/maplibre-gl-style-spec",
        "24.3.0",
        "src",
        ("src/diff.ts", "src/deref.ts", "src/group_by_layout.ts", "src/util/classify_rings.ts"),
        {"globals": True, "clearMocks": True},
        (
            "src/expression/types/color.test.ts",
            "src/expression/types/color_spaces.test.ts",
            "src/feature_filter/feature_filter.test.ts",
            "src/function/index.test.ts",
        ),
    ),
    "zod": Subject(
        "zod",
        "3.25.76",
        "src/v3",
        ("src/v3/ZodError.ts",),
        {"alias": {"zod/v3": "/src/v3/index.ts"}},
    ),
}


def install(home: Path) -> None:
    packages = TOOLS | {subject.package: subject.version for subject in SUBJECTS.values()}
    (home / "package.json").write_text(json.dumps({"private": True, "dependencies": packages}))
    quiet = ["--silent", "--no-audit", "--no-fund", "--ignore-scripts"]
    subprocess.run(["npm", "install", *quiet], cwd=home, check=True)


def lay_out(subject: Subject, home: Path, root: Path) -> None:
    shutil.rmtree(root, ignore_errors=True)
    shutil.rmtree(home / "node_modules/.vite", ignore_errors=True)
    shutil.copytree(home / "node_modules" / subject.package / subject.folder, root / subject.folder)
    for path in subject.left_out:
        (root / path).unlink()
    (root / "node_modules").symlink_to(home / "node_modules")
    manifest = {"type": "module", "scripts": {"test": "vitest run"}}
    (root / "package.json").write_text(json.dumps(manifest))
    (root / "vitest.config.js").write_text(f"export default {json.dumps({'test': subject.vitest})}")


def deadload(subject: Subject, root: Path, jobs: int) -> Counter[str]:
    sources = [word for path in subject.mutated for word in ("--source", path)]
    options = ["--all", "--no-cache", "--jobs", str(jobs), "--json", "-", *sources]
    mutation = json.loads(output_of([DEADLOAD, "mutate", *options], root))["mutation"]
    for note in mutation["notes"]:
        print(f"deadload: {note}", file=sys.stderr)
    return Counter(mutant["status"] for mutant in mutation["mutants"])


def stryker(subject: Subject, root: Path, jobs: int) -> Counter[str]:
    options = ["--testRunner", "vitest", "--concurrency", str(jobs), "--reporters", "json"]
    mutated = ["--mutate", ",".join(subject.mutated)]
    output_of([root / "node_modules/.bin/stryker", "run", *options, *mutated], root)
    files = json.loads((root / "reports/mutation/mutation.json").read_bytes())["files"]
    return Counter(mutant["status"] for file in files.values() for mutant in file["mutants"])


def output_of(command: list[str | Path], root: Path) -> str:
    done = subprocess.run(command, cwd=root, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command[0]} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout


def compare(name: str, home: Path, jobs: int) -> None:
    rates = []
    for tool in (deadload, stryker):
        lay_out(SUBJECTS[name], home, home / name)
        started = time.monotonic()
        statuses = tool(SUBJECTS[name], home / name, jobs)
        seconds = time.monotonic() - started
        rates.append(statuses.total() / seconds)
        counts = ", ".join(f"{count} {status}" for status, count in statuses.most_common())
        print(
            f"{name:11}{tool.__name__:9}{statuses.total():5} mutants {seconds:6.1f} s "
            f"{rates[-1]:6.2f} a second  ({counts})",
            flush=True,
        )
    print(f"{name:11}ratio    {rates[0] / rates[1]:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--subject", choices=SUBJECTS, action="append")
    parser.add_argument("--folder", type=Path, help="install here, and keep it for another run")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        home = (arguments.folder or Path(temporary)).resolve()
        home.mkdir(parents=True, exist_ok=True)
        install(home)
        for name in arguments.subject or SUBJECTS:
            compare(name, home, arguments.jobs)


if __name__ == "__main__":
    main()
