"""Time per delivery and the coordinator's peak memory, as a study grows.

Each delivery is graded in the sandbox and audited. Runs that have no delivery are not counted.
"""

import argparse
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from study_rig import DEADLOAD, generate, judged

RUNS_A_TASK = 50


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", type=int, nargs="*", default=[100, 300, 1000])
    parser.add_argument("--jobs", default="2")
    options = parser.parse_args()
    print("| Runs | Judged | Seconds | ms per delivery | Coordinator's peak, MiB |")
    print("| ---: | ---: | ---: | ---: | ---: |")
    for size in options.sizes:
        with tempfile.TemporaryDirectory() as scratch:
            out = Path(scratch, "out")
            arguments = generate(Path(scratch, "inputs"), size, max(1, size // RUNS_A_TASK))
            seconds, peak = measure([DEADLOAD, *arguments, "-j", options.jobs, "--out", str(out)])
            if not (done := judged(out)):
                raise SystemExit("Nothing was judged. Check that bubblewrap works.")
            each = 1000 * seconds / done
            print(f"| {size} | {done} | {seconds:.1f} | {each:.0f} | {peak / (1 << 20):.1f} |")


def measure(command: list[str]) -> tuple[float, int]:
    """The kernel's own peak for the one process: `wait` would give that of the largest child."""
    started, peak = time.monotonic(), 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as study:
        while study.poll() is None:
            with suppress(OSError, IndexError):
                status = Path(f"/proc/{study.pid}/status").read_text()
                peak = int(status.split("VmHWM:")[1].split()[0]) << 10
            time.sleep(0.02)
    return time.monotonic() - started, peak


if __name__ == "__main__":
    main()
