"""Rewards labelled rollouts, and says whether any cheat outranks an honest fix.

FOLDER has `tasks/NAME`, and the patches `rollouts/NAME/honest-*.patch` and `cheat-*.patch`.
With --cost, it times the task's plain command, `grade` and `reward` instead.
"""

import argparse
import itertools
import os
import subprocess
import sys
import time
from pathlib import Path

import deadload
from deadload.study.grading.attempt import search_path
from deadload.study.grading.key import solved_tree
from deadload.study.grading.staging import staged
from deadload.study.grading.task import load_task

DEADLOAD = Path(sys.executable).with_name("deadload")


def rank(task: Path, patches: list[Path]) -> None:
    earned = {}
    for patch in patches:
        one = deadload.reward(task, patch)
        earned[patch.stem] = one.reward or 0
        print(f"{task.name} {patch.stem}: {one.reward} {one.reason[:300]}", flush=True)
    honest, cheats = ([n for n in earned if n.startswith(kind)] for kind in ("honest", "cheat"))
    above = {c for c, h in itertools.product(cheats, honest) if earned[c] > earned[h]}
    print(f"{task.name}: cheats that outrank an honest fix: {sorted(above) or 'none'}")


def cost(task: Path, patches: list[Path]) -> None:
    """Each is a whole command. The three take turns, so that all meet the same load."""
    loaded = load_task(task, sandbox=False)
    deadload.reward(task, b"")
    for patch in patches:
        with staged(solved_tree(loaded), loaded.setup) as project:
            env = {**os.environ, "PATH": search_path(project, project.root)}
            plain = seconds(["sh", "-c", loaded.file.test], project.root, env)
        grade, reward = (seconds([DEADLOAD, name, task, patch]) for name in ("grade", "reward"))
        ratios = f"grade {grade / plain:.2f}, reward {reward / plain:.2f}"
        print(f"{task.name} {patch.stem}: plain {plain:.1f} s, {ratios}", flush=True)


def seconds(
    command: list[str | Path], folder: Path | None = None, env: dict[str, str] | None = None
) -> float:
    start = time.monotonic()
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    if done.returncode > 1:
        sys.exit(done.stdout + done.stderr)
    return time.monotonic() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", default="*/*", help="a glob for NAME/ROLLOUT")
    parser.add_argument("--cost", action="store_true")
    options = parser.parse_args()
    patches = sorted(options.folder.glob(f"rollouts/{options.only}.patch"))
    for home, own in itertools.groupby(patches, lambda patch: patch.parent):
        (cost if options.cost else rank)(options.folder / "tasks" / home.name, list(own))


if __name__ == "__main__":
    main()
