"""Mutants decided per second, beside mutmut, irradiate and moonbuggy.

    python benchmarks/python_peers --python python3.12 [--chart FILE] [SUBJECT ...]

Each tool runs its whole command once, cold, on a fresh copy, with the same interpreter and number
of workers. moonbuggy needs Python 3.12 or later.
"""

import argparse
import os
import statistics
import tempfile
from pathlib import Path

from chart import bar_chart
from costs import floor, incremental_costs
from subjects import LARGE, SUBJECTS, fresh_copy, install
from tools import OWN, PEERS, Rate, Rig


def race(rig: Rig, release: Path, source: str, peers: list[str]) -> dict[str, Rate | None]:
    rates = {}
    for name, tool in (OWN | {name: PEERS[name] for name in peers}).items():
        with fresh_copy(release) as root:
            rates[name] = rate = tool(rig, root, source)
            shown = (
                f"{rate.mutants:5} {rate.seconds:7.1f} s {rate.per_second:7.1f} a second"
                if rate
                else "did not finish"
            )
            if rate and name == "deadload, mutmut's operators":
                shown += f"   floor {floor(rig, root):.2f} s"
        print(f"  {name:30}{shown}", flush=True)
    return rates


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("subjects", nargs="*", default=[*SUBJECTS, *LARGE])
    parser.add_argument("--python", default="python3.12", help="the subjects' interpreter")
    parser.add_argument("--peers", nargs="*", default=list(PEERS), choices=list(PEERS))
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--folder", type=Path, help="install here, and keep it for another run")
    parser.add_argument("--chart", type=Path, help="write an SVG chart")
    arguments = parser.parse_args()
    table = {}
    with tempfile.TemporaryDirectory() as temporary:
        home = (arguments.folder or Path(temporary)).resolve()
        for name in arguments.subjects:
            subject = (SUBJECTS | LARGE)[name]
            rig = Rig(install(home, arguments.python), arguments.jobs)
            release = subject.unpack(name, home, rig.python)
            print(name, subject.version)
            if name in SUBJECTS:
                table[name] = race(rig, release, subject.source, arguments.peers)
            with fresh_copy(release) as root:
                print(*incremental_costs(rig, root, subject), sep="\n", flush=True)
    pairs = [(row["deadload, mutmut's operators"], row.get("mutmut")) for row in table.values()]
    if ratios := [ours.per_second / theirs.per_second for ours, theirs in pairs if ours and theirs]:
        print(f"{statistics.geometric_mean(ratios):.1f} times mutmut, as a geometric mean")
    if arguments.chart:
        arguments.chart.write_text(bar_chart(table))


if __name__ == "__main__":
    main()
