"""Small JavaScript projects, each with the status that some of its mutants must get."""

import shutil
from dataclasses import dataclass

from deadload.core.source import Edit
from deadload.mutate.mutant import Mutant
from deadload.trial.runner import Trial
from harness import write


@dataclass
class Trap:
    """`mutants` maps `old -> new` to a status, and they are decided in that order."""

    source: str
    tests: str
    mutants: dict
    under_jest: dict | None = None
    suffix: str = "ts"


def laid_out(package, traps, packages):
    """Gives a project with a source file and a test file for each trap."""
    shutil.rmtree(package / "test")
    write(package.parent / "node_modules", packages)
    files = {}
    for name, trap in traps.items():
        files[f"src/{name}.{trap.suffix}"] = trap.source
        imported = f"import * as it from '../src/{name}.{trap.suffix}';"
        files[f"src/{name}.test.ts"] = f"{imported}\n{trap.tests}"
    return write(package, files)


def mutants_of(traps, script):
    for name, trap in traps.items():
        jest = script == "jest" and trap.under_jest is not None
        for change, status in (trap.under_jest if jest else trap.mutants).items():
            old, new = change.split(" -> ")
            start = trap.source.index(old)
            edit = Edit(start, start + len(old), new)
            yield Mutant(f"{name}: {change}", f"src/{name}.{trap.suffix}", edit, "", None), status


def fails_afresh(lab, mutant):
    own = [test for test in lab.baseline.results if test.startswith(mutant.file.rpartition(".")[0])]
    edited = lab.project.source(mutant.file).edited([mutant.edit])
    return not lab.run(Trial.of(edited, tests=own, fail_fast=True)).green
