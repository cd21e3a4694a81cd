"""How each tool is run, and how its decided mutants are counted."""

import json
import os
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from deadload.trial.limits import Limits
from deadload.trial.process import Process

DEADLOAD = Path(sys.executable).with_name("deadload")
_PATIENCE = Limits(1200, 8 << 30)


@dataclass(frozen=True)
class Rig:
    python: Path
    jobs: int

    def environment(self, root: Path) -> dict[str, str]:
        path = f"{self.python.parent}{os.pathsep}{os.environ['PATH']}"
        cache = str(root.parent / "cache")
        return {
            **os.environ,
            "PATH": path,
            "VIRTUAL_ENV": str(self.python.parents[1]),
            "DEADLOAD_CACHE": cache,
            "PYTHONDONTWRITEBYTECODE": "",
        }

    def seconds(self, root: Path, *command: object) -> float | None:
        """The wall time of a command, or None if it ran away."""
        started = time.perf_counter()
        done = Process(list(map(str, command)), root, self.environment(root)).wait(_PATIENCE)
        return None if done.excess else time.perf_counter() - started

    def deadload(self, root: Path, source: str, *options: object) -> list[object]:
        report = root.parent / "report.json"
        return [
            DEADLOAD,
            "mutate",
            "--source",
            source,
            "--jobs",
            self.jobs,
            "--json",
            report,
            *options,
        ]


@dataclass(frozen=True)
class Rate:
    mutants: int
    seconds: float

    @property
    def per_second(self) -> float:
        return self.mutants / self.seconds


def mutation_section(root: Path) -> dict:
    return json.loads((root.parent / "report.json").read_bytes())["mutation"]


def _deadload(operators: str, rig: Rig, root: Path, source: str) -> Rate | None:
    seconds = rig.seconds(root, *rig.deadload(root, source, "--operators", operators, "--no-cache"))
    return _rate(sum(mutation_section(root)["routes"].values()), seconds)


def _mutmut(rig: Rig, root: Path, source: str) -> Rate | None:
    seconds = rig.seconds(root, "mutmut", "run", "--max-children", rig.jobs)
    files = (json.loads(path.read_bytes()) for path in root.glob("mutants/**/*.meta"))
    codes = [code for file in files for code in file["exit_code_by_key"].values()]
    return None if None in codes else _rate(len(codes), seconds)


def _irradiate(rig: Rig, root: Path, source: str) -> Rate | None:
    report = root.parent / "irradiate.json"
    options = ["--workers", rig.jobs, "--pytest-args=--tb=native", "--report", "json", "-o", report]
    seconds = rig.seconds(root, "irradiate", "run", source, *options)
    files = json.loads(report.read_bytes())["files"].values() if report.exists() else ()
    return _rate(
        sum(m["status"] != "RuntimeError" for file in files for m in file["mutants"]), seconds
    )


def _moonbuggy(rig: Rig, root: Path, source: str) -> Rate | None:
    seconds = rig.seconds(
        root, "moonbuggy", "--source", source, "--jobs", rig.jobs, "--pytest-arg=--tb=no"
    )
    results = root / ".moonbuggy/results.jsonl"
    lines = results.read_bytes().splitlines() if results.exists() else ()
    return _rate(sum(json.loads(line)["status"] != "SKIPPED" for line in lines), seconds)


def _rate(mutants: int, seconds: float | None) -> Rate | None:
    return Rate(mutants, seconds) if mutants and seconds else None


Tool = Callable[[Rig, Path, str], Rate | None]
OWN: dict[str, Tool] = {
    "deadload, mutmut's operators": partial(_deadload, "mutmut"),
    "deadload, native": partial(_deadload, "native"),
}
PEERS: dict[str, Tool] = {"mutmut": _mutmut, "irradiate": _irradiate, "moonbuggy": _moonbuggy}
