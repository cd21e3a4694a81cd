"""Mutants decided per second, beside mutmut, and on request irradiate and moonbuggy.

    python benchmarks/python_peers [--chart FILE] [--costs] [SUBJECT ...]

Each tool runs its whole command once, cold, on a fresh copy, with the same interpreter and number
of workers. moonbuggy needs Python 3.12 or later.
"""

import argparse
import os
import statistics
import tempfile
from pathlib import Path

from chart import bar_chart
from costs import incremental_costs
from subjects import PINS, TUNED, UNSEEN, fresh_copy, install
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
        print(f"  {name:30}{shown}", flush=True)
    return rates


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("subjects", nargs="*", default=list(UNSEEN))
    parser.add_argument("--python", default="python3", help="the subjects' interpreter")
    parser.add_argument("--peers", nargs="*", default=["mutmut"], choices=list(PEERS))
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--folder", type=Path, help="install here, and keep it for another run")
    parser.add_argument("--chart", type=Path, help="write an SVG chart")
    parser.add_argument("--costs", action="store_true", help="also measure memory and reruns")
    arguments = parser.parse_args()
    table = {}
    with tempfile.TemporaryDirectory() as temporary:
        home = (arguments.folder or Path(temporary)).resolve()
        for name in arguments.subjects:
            subject = (UNSEEN | TUNED)[name]
            packages = [*subject.needs, *(f"{peer}=={PINS[peer]}" for peer in arguments.peers)]
            rig = Rig(install(home, arguments.python, packages), arguments.jobs)
            release = subject.unpack(name, home, rig.python)
            print(name, subject.version)
            table[name] = race(rig, release, subject.mutated, arguments.peers)
            if arguments.costs and subject.change:
                with fresh_copy(release) as root:
                    print(*incremental_costs(rig, root, subject), sep="\n", flush=True)
    pairs = [(row["deadload, mutmut's operators"], row.get("mutmut")) for row in table.values()]
    if ratios := [ours.per_second / theirs.per_second for ours, theirs in pairs if ours and theirs]:
        print(f"{statistics.geometric_mean(ratios):.1f} times mutmut, as a geometric mean")
    if arguments.chart:
        arguments.chart.write_text(bar_chart(table))


if __name__ == "__main__":
    main()
