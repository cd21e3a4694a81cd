"""The engine for Maven projects: compile a mutant alone, and test it in a resident JVM.

A mutant whose status is in doubt is left to the plain engine.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from ....trial.confirm import confirmed_failures
from ....trial.lab import Lab
from ....trial.pool import Pool
from ....trial.runners.jvm.maven import Maven
from ...mutant import Decision, Findings, Mutant
from ..warm import NeedsPlainEngine, builds_for, unfinished
from .build import MavenBuild, ModuleJvm

ROUTE = "resident JVM"


@dataclass(frozen=True)
class _UnconfirmedKill:
    """A test that failed twice with the mutant, and has yet to pass without it."""

    module: ModuleJvm
    test: str
    again: Sequence[str]


class JvmEngine:
    def __init__(self, lab: Lab, maven: Maven) -> None:
        self._lab = lab
        self._findings = Findings()
        self._builds = Pool(lambda cleanup: MavenBuild(lab, maven, cleanup))

    def prepare(self, mutants: Sequence[Mutant], findings: Findings) -> None:
        self._findings = findings
        findings.flaky |= self._lab.flaky
        findings.tests = self._lab.baseline.tests("passed")
        self._builds.fill(builds_for(self._lab, len(mutants)))
        self._builds.warm_up(MavenBuild.build, MavenBuild.control)

    def decide(self, mutant: Mutant) -> Decision | None:
        try:
            with self._builds.take() as build:
                return self._decide(build, mutant)
        except NeedsPlainEngine as error:
            self._findings.notes.append(f"Maven ran for each mutant, not a resident JVM: {error}.")
            return None

    def lines_run(self, mutant: Mutant) -> None:
        return None

    def close(self) -> None:
        self._builds.close()

    def _decide(self, build: MavenBuild, mutant: Mutant) -> Decision | None:
        source = self._lab.project.source(mutant.file)
        if (files := build.classes.affected(source, mutant)) is None:
            return None
        with build.classes.mutated(source.edited([mutant.edit]), files) as replaced:
            if replaced is None:
                return Decision("invalid", ROUTE)
            if not replaced:
                return Decision("equivalent", ROUTE)
            found = _run_tests(build, replaced)
        if not isinstance(found, _UnconfirmedKill):
            return found
        control = build.ask(found.module, found.again)
        if control.ending != "done" or "failed" in control.lines:
            found.module.jvm.close()  # The mutant changed state that outlives a class loader.
            return None
        return (
            None if found.test in self._findings.flaky else Decision("killed", ROUTE, (found.test,))
        )


def _run_tests(build: MavenBuild, replaced: set[str]) -> Decision | _UnconfirmedKill | None:
    chosen = build.loading(replaced)
    for module, tests in chosen:
        reply = build.ask(module, tests)
        if reply.ending in ("memory", "crashed"):  # Earlier mutants may have had a part in it.
            reply = build.ask(module, tests)
        if reply.ending != "done":
            return unfinished(ROUTE, reply.ending, tuple(reply.lines.get("started", ())))
        if failed := reply.lines.get("failed"):
            kill = _UnconfirmedKill(module, failed[0], failed[1:])
            return kill if _repeats(build, kill) else None
    return Decision("survived" if chosen else "no_coverage", ROUTE)


def _repeats(build: MavenBuild, kill: _UnconfirmedKill) -> bool:
    def failing_again(tests: Sequence[str]) -> Sequence[str]:
        failed = build.ask(kill.module, kill.again).lines.get("failed", ())
        return tests if list(failed) == [kill.test, *kill.again] else ()

    return bool(confirmed_failures([kill.test], failing_again))
