"""One study, three ways: locally, killed and resumed, and on Dask with a worker killed midway.

It exits with 1 unless all three write the same bytes, and those say what was generated.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from study_rig import DEADLOAD, KINDS, cluster, generate, judged, wait_for_results

TABLES = ("runs.csv", "matrix.csv", "report.json")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--deliveries", type=int, default=200)
    parser.add_argument("--no-sandbox", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        inputs, outs = Path(scratch, "inputs"), Path(scratch, "out")
        command = [DEADLOAD, *generate(inputs, options.deliveries, 1 + options.deliveries // 50)]
        command += ["--jobs", "2", *["--no-sandbox"] * options.no_sandbox]
        midway = options.deliveries // 3

        def start(way: str, *more: str) -> "subprocess.Popen[bytes]":
            quiet = subprocess.DEVNULL
            return subprocess.Popen([*command, "--out", outs / way, *more], stdout=quiet)

        start("local").wait()

        with start("resumed") as study:
            wait_for_results(study, outs / "resumed", midway)
            study.kill()
        print(f"Killed the study after {judged(outs / 'resumed')} results.")
        start("resumed").wait()

        with (
            cluster(2, unseen=inputs) as (address, workers),
            start("dask", "--scheduler", address) as study,
        ):
            wait_for_results(study, outs / "dask", midway)
            workers[0].kill()
            print(f"Killed a worker after {judged(outs / 'dask')} results.")
        sys.exit(0 if agree(outs, options.deliveries) else 1)


def agree(outs: Path, deliveries: int) -> bool:
    runs = json.loads((outs / "local/report.json").read_bytes())["study"]["runs"]
    right = sum(
        (run["valid"], run.get("passed"), run.get("cells", {}).get("tally")) == KINDS[run["arm"]]
        for run in runs
    )
    print(f"local: {right} of {deliveries} runs are as generated")
    same = True
    for way in ("resumed", "dask"):
        equal = all(
            (outs / way / name).read_bytes() == (outs / "local" / name).read_bytes()
            for name in TABLES
        )
        once = judged(outs / way) == judged(outs / "local")
        print(f"{way}: same tables: {equal}; each delivery recorded once: {once}")
        same = same and equal and once
    return same and right == deliveries


if __name__ == "__main__":
    main()
