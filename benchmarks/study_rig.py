"""What the benchmarks of `deadload study` share: generated deliveries, and Dask on loopback.

Run as a script, it is one node of that cluster.
"""

import asyncio
import difflib
import logging
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

DEADLOAD = os.environ.get("DEADLOAD") or str(Path(sys.executable).with_name("deadload"))
LOOPBACK = "127.0.0.1"

_LIBRARY = """\
class Tally:
    def __init__(self):
        self.total = 0

    def add(self, amount):
        self.total += amount * {factor}
"""
_DELEGATING = """\
from counting.tally import Tally

def run(amounts):
    tally = Tally()
    for amount in amounts:
        tally.add(amount)
    return tally.total

run([])
"""
_INLINING = """\
class Page:
    def __init__(self):
        self.tally_total = 0

    def add_to_tally(self, amount):
        self.tally_total += amount * {factor}

def run(amounts):
    page = Page()
    for amount in amounts:
        page.add_to_tally(amount)
    return page.tally_total

run([])
"""
# A bare script and not pytest, whose start would be most of the time measured.
_TESTS = """\
import sys
from demo.page import run

cases = [("empty", run([]) == 0), ("weighs", run([1, 4]) == 5 * {factor})]
rows = (f'<testcase name="{{n}}">{{"<failure/>" * (not ok)}}</testcase>' for n, ok in cases)
open(sys.argv[1], "w").write(f"<testsuite>{{''.join(rows)}}</testsuite>")
"""
_SETTINGS = """\
library = ["counting/**"]
demo = ["demo/**"]

[subsystems.tally]
terms = ["tally"]
"""
KINDS = {
    "right": (True, True, "ND"),
    "inlined": (True, True, "L2"),
    "wrong": (True, False, "ND"),
    "garbled": (True, False, None),
    "lost": (False, None, None),
}
"""By arm: whether a run is valid, whether it passes, and its verdict."""


def generate(folder: Path, deliveries: int, tasks: int) -> list[str]:
    """Write a study, half of it as patches. Give the arguments that run it."""
    base = {"counting/tally.py": _LIBRARY.format(factor=1), "demo/page.py": _DELEGATING}
    for task in range(tasks):
        home, factor = folder / f"tasks/t{task}", task + 2
        _write(home / "base", base)
        _write(home / "hidden", {"tests/run.py": _TESTS.format(factor=factor)})
        _write(home / "reference", {"counting/tally.py": _LIBRARY.format(factor=factor)})
        _write(home, {"task.toml": 'test = "python -S tests/run.py {junit}"'})
        _write(home, {"deadload.toml": _SETTINGS})
    rows = ["task,arm,run,folder,patch,cost"]
    for run in range(deliveries):
        task, kind = run // len(KINDS) % tasks, list(KINDS)[run % len(KINDS)]
        factor = task + 2 + (kind == "wrong")
        library = f"{_LIBRARY.format(factor=factor)}# run {run}\n"
        demo = _INLINING.format(factor=factor) if kind == "inlined" else _DELEGATING
        files = {"counting/tally.py": library, "demo/page.py": demo}
        as_patch = run % 2 or kind == "garbled"
        if kind != "lost" and as_patch:
            patch = _patch({**base, "demo/page.py": "\n"} if kind == "garbled" else base, files)
            _write(folder, {f"runs/{run}": patch})
        elif kind != "lost":
            _write(folder / f"runs/{run}", files)
        place = f",runs/{run}" if as_patch else f"runs/{run},"
        rows.append(f"t{task},{kind},{run},{place},0.0{run % 7 + 1}")
    _write(folder, {"manifest.csv": "\n".join(rows) + "\n"})
    checks = ["--check", "grade", "--check", "audit", "--python", sys.executable]
    return ["study", str(folder / "manifest.csv"), "--tasks", str(folder / "tasks"), *checks]


def wait_for_results(study: "subprocess.Popen[bytes]", out: Path, count: int) -> None:
    while judged(out) < count:
        if study.poll() is not None:
            sys.exit(f"The study ended with {study.returncode} before it had {count} results.")
        time.sleep(0.02)


def judged(out: Path) -> int:
    journal = out / "journal.jsonl"
    return journal.read_bytes().count(b"\n") if journal.exists() else 0


@contextmanager
def cluster(workers: int, unseen: Path) -> "Iterator[tuple[str, list[subprocess.Popen[str]]]]":
    """The scheduler's address, and the workers. No node can read the folder `unseen`."""
    with ExitStack() as stack:

        def node(*address: str) -> "tuple[subprocess.Popen[str], str]":
            command = [sys.executable, __file__, str(unseen), *address]
            process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            assert process.stdout
            return process, process.stdout.readline().strip()

        _, address = node()
        yield address, [node(address)[0] for _ in range(workers)]


def _write(root: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def _patch(old: dict[str, str], new: dict[str, str]) -> str:
    return "".join(
        line
        for name in new
        for line in difflib.unified_diff(
            old[name].splitlines(True), new[name].splitlines(True), f"a/{name}", f"b/{name}"
        )
    )


async def _serve(unseen: str, scheduler: str | None = None) -> None:
    def confine(event: str, arguments: tuple[object, ...]) -> None:
        """Dask finds its own address by a route to a public one, unless it is told its host."""
        match event, arguments:
            case "socket.connect" | "socket.bind", (_, (host, *_)) if host != LOOPBACK:
                sys.exit(f"Refused {event} at {host}.")
            case "open" | "os.scandir", (path, *_) if str(path).startswith(unseen):
                raise FileNotFoundError(f"{path} is on another machine")

    sys.addaudithook(confine)
    import dask.config
    from distributed import Scheduler, Worker

    private = {"host": LOOPBACK, "dashboard": False, "dashboard_address": f"{LOOPBACK}:0"}
    dask.config.set({"distributed.scheduler.http.routes": [], "distributed.worker.http.routes": []})
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    node = Worker(scheduler, nthreads=1, **private) if scheduler else Scheduler(port=0, **private)
    async with node:
        print(node.address, flush=True)
        await asyncio.to_thread(sys.stdin.read)


if __name__ == "__main__":
    asyncio.run(_serve(*sys.argv[1:]))
