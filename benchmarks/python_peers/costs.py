"""What deadload costs beside the tests themselves: memory, and a second run."""

import subprocess
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil
from subjects import Subject
from tools import Rig, mutation_section

_BUDGET_SECONDS = 60


def incremental_costs(rig: Rig, root: Path, subject: Subject) -> Iterator[str]:
    for arguments in (["init"], ["add", "."], ["commit", "-m", "base"]):
        identity = ["-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid"]
        subprocess.run(["git", *identity, *arguments], cwd=root, check=True, capture_output=True)
    plain = rig.seconds(
        root,
        "env",
        "PYTHONDONTWRITEBYTECODE=1",
        rig.python,
        "-m",
        "pytest",
        "-q",
        "-p",
        "no:cacheprovider",
    )
    yield f"  one plain run of the suite    {plain:.2f} s"
    command = rig.deadload(root, subject.mutated, "--budget", _BUDGET_SECONDS)
    started, memory = time.perf_counter(), _memory_per_worker(rig, root, command)
    seconds, section = time.perf_counter() - started, mutation_section(root)
    decided, listed = sum(section["routes"].values()), len(section["mutants"])
    yield f"  with memory sampled           {decided} of {listed} in {seconds:.1f} s"
    yield f"  memory                        {memory / 1e6:.0f} MB a worker"
    if not section["sample"]:
        yield f"  unchanged rerun               {rig.seconds(root, *command):.2f} s"
    file, line = root / subject.change[0], subject.change[1]
    lines = file.read_text().split("\n")
    lines[next(i for i, text in enumerate(lines) if text.strip().startswith(line))] += "  # changed"
    file.write_text("\n".join(lines))
    seconds = rig.seconds(root, *command, "--base", "HEAD", "--no-cache")
    count = len(mutation_section(root)["mutants"])
    yield f"  --base, one line              {seconds:.2f} s for {count} mutants"


def _memory_per_worker(rig: Rig, root: Path, command: list[object]) -> int:
    """The peak for one worker's processes together, with shared pages counted once."""
    process = psutil.Popen(
        list(map(str, command)), cwd=root, env=rig.environment(root), stdout=subprocess.DEVNULL
    )
    peak = 0
    while process.poll() is None:
        with suppress(psutil.Error):
            for worker in process.children():
                peak = max(
                    peak, sum(p.memory_full_info().pss for p in worker.children(recursive=True))
                )
        time.sleep(0.3)
    return peak
