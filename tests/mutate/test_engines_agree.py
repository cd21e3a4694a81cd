"""Generated programs with shared state, caches and import-time values, on both engines."""

import os
import random
import subprocess
import sys

import pytest

from harness import deadload, write

SEEDS = range(int(os.environ.get("DEADLOAD_SEEDS", 3)))
HEADER = "from functools import lru_cache\nSTATE = {'n': 1}\nMEMO = {}\n"
BODIES = [
    "def {f}(a, b={k}):\n    return {e}",
    "def {f}(a, b=1):\n    if {c}:\n        return {e}\n    return a",
    "@lru_cache(2)\ndef {f}(a, b=1):\n    return {e}",
    "def {f}(a, b=1):\n    return MEMO.setdefault(('{f}', a), {e})",
    "def {f}(a, b=1):\n    STATE['n'] = ({e}) % 7\n    return b",
    "def {f}(a, b=1):\n    return a if STATE['n'] > {k} else {e}",
    "def {f}(a, b=1):\n    r = {k}\n    if {c}:\n        r = {e}\n    return r",
    "def new_{f}(b):\n    def inner(a):\n        return {e}\n    return inner\n{f} = new_{f}({k})",
]


def program(rng):
    text, names = HEADER, []
    for index in range(5):
        operands = ["a", "b", str(rng.randrange(4)), *(f"{name}(a)" for name in names)]
        left, right = rng.sample(operands, 2)
        expression = f"{left} {rng.choice(['+', '-', '*', '|', 'or'])} {right}"
        condition = f"a {rng.choice(['<', '>=', '=='])} {rng.randrange(5)}"
        body = rng.choice(BODIES).format(
            f=f"f{index}", e=expression, c=condition, k=rng.randrange(4)
        )
        text += body + "\n"
        names.append(f"f{index}")
    return text + f"TABLE = [{rng.choice(names)}(2)]\n" * rng.randrange(2), names


def suite(rng, root, names):
    """Its expected values come from running the program, with the calls in the suite's order."""
    calls = [f"lib.{rng.choice(names)}({rng.randrange(5)})" for _ in range(7)]
    calls.insert(rng.randrange(7), "lib.STATE['n']")
    script = f"import lib; print({', '.join(calls)})"
    values = subprocess.check_output([sys.executable, "-Bc", script], cwd=root, text=True).split()
    checks = ["{} == {}", "{} == {}", "{} >= {}", "{} != {} + 1"]
    tests = [f"def test_{i}():\n    assert {rng.choice(checks).format(*pair)}\n"
             for i, pair in enumerate(zip(calls, values, strict=True))]  # fmt: skip
    return "import lib\n" + "".join(tests)


@pytest.mark.parametrize("seed", SEEDS)
def test_every_status_equals_the_plain_engines(root, seed):
    rng = random.Random(seed)
    text, names = program(rng)
    write(root, {"lib.py": text})
    write(root, {"test_lib.py": suite(rng, root, names)})
    section = deadload("mutate", root, "--jobs", 1, "--verify", 1000).report["mutation"]
    assert section["verification"] == {"replayed": len(section["mutants"]), "differences": []}
    # Otherwise the plain engine would only be compared with itself.
    assert "plain" not in section["routes"]
    assert len(section["counts"]) > 1
