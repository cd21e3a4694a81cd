"""Deciding Java's mutants on benches. Whatever is in doubt goes to the plain engine."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass

from ....trial.lab import Lab
from ....trial.runners.jvm.maven import Maven
from ...mutant import Decision, Findings, Mutant
from ..benches import Benches, GaveUp
from ..plain import ENDED_PROCESS, OVER_MEMORY
from .bench import Bench, Module
from .resident import Answer

ROUTE = "resident JVM"


@dataclass(frozen=True)
class _Failure:
    """A test that failed twice with the mutant, and has yet to pass without it."""

    module: Module
    test: str
    again: Sequence[str]


class JvmEngine:
    def __init__(self, lab: Lab, maven: Maven) -> None:
        self._lab, self._maven = lab, maven
        self._findings = Findings()
        self._benches = Benches[Bench](lab)

    def prepare(self, mutants: Sequence[Mutant], findings: Findings) -> None:
        self._findings = findings
        findings.flaky |= self._lab.flaky
        findings.tests = self._lab.baseline.tests("passed")
        self._benches.set_up(
            len(mutants),
            lambda workspace: closing(Bench(self._lab, self._maven, workspace)),
            [Bench.build, Bench.control],
        )

    def decide(self, mutant: Mutant) -> Decision | None:
        try:
            with self._benches.take() as bench:
                return self._decide(bench, mutant)
        except GaveUp as error:
            self._findings.notes.append(f"Maven ran for each mutant, not a resident JVM: {error}.")
            return None

    def lines_run(self, mutant: Mutant) -> None:
        return None

    def close(self) -> None:
        self._benches.close()

    def _decide(self, bench: Bench, mutant: Mutant) -> Decision | None:
        source = self._lab.project.source(mutant.file)
        if (files := bench.classes.affected(source, mutant)) is None:
            return None
        with bench.classes.mutated(source.edited([mutant.edit]), files) as replaced:
            if replaced is None:
                return Decision("invalid", ROUTE)
            if not replaced:
                return Decision("equivalent", ROUTE)
            found = _tried(bench, replaced)
        if not isinstance(found, _Failure):
            return found
        control = bench.ask(found.module, found.again)
        if control.ending != "done" or "failed" in control.said:
            found.module.jvm.close()  # Something that outlives a class loader has been spoilt.
            return None
        return (
            None if found.test in self._findings.flaky else Decision("killed", ROUTE, (found.test,))
        )


def _tried(bench: Bench, replaced: set[str]) -> Decision | _Failure | None:
    chosen = bench.loading(replaced)
    for module, tests in chosen:
        answer = bench.ask(module, tests)
        if answer.ending in ("memory", "crashed"):  # Earlier mutants may have had a part in it.
            answer = bench.ask(module, tests)
        if answer.ending != "done":
            return _ended(answer)
        if failed := answer.said.get("failed"):
            confirmed = bench.ask(module, failed[1:]).said.get("failed") == failed
            return _Failure(module, failed[0], failed[1:]) if confirmed else None
    return Decision("survived" if chosen else "no_coverage", ROUTE)


def _ended(answer: Answer) -> Decision:
    running = tuple(answer.said.get("started", ()))
    if answer.ending == "timeout":
        return Decision("timeout", ROUTE, running)
    reason = OVER_MEMORY if answer.ending == "memory" else ENDED_PROCESS
    return Decision("killed", ROUTE, running, reason)
