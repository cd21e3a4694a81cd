"""The engine for Maven projects: look for a killer in a resident JVM, and clear in a new one.

A mutant whose status is in doubt is left to the plain engine.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path

from ....trial.lab import Lab
from ....trial.pool import Pool
from ....trial.runners.jvm.maven import Maven
from ...mutant import Decision, Findings, Mutant
from ..warm import NeedsPlainEngine, builds_for
from .build import MavenBuild
from .judge import ROUTE, Suspicion, run_tests
from .probes import statement_probes
from .variants import Variants


class JvmEngine:
    def __init__(self, lab: Lab, maven: Maven) -> None:
        self._lab = lab
        self._findings = Findings()
        self._builds = Pool(lambda cleanup: MavenBuild(lab, maven, cleanup))
        self._probes: Mapping[str, int] = {}
        self._probed: Mapping[Path, bytes] = {}

    def prepare(self, mutants: Sequence[Mutant], findings: Findings) -> None:
        self._findings = findings
        findings.flaky |= self._lab.flaky
        findings.tests = self._lab.baseline.tests("passed")
        self._variants = Variants(self._lab.project, mutants)
        self._builds.fill(builds_for(self._lab, len(mutants)))
        first = self._builds.members[0]
        self._builds.warm_up(
            lambda build: self._build_with_probes(build, mutants) if build is first else None,
            lambda build: build.copy(first),
            lambda build: build.control(self._probed),
        )

    def decide(self, mutant: Mutant) -> Decision | None:
        try:
            with self._builds.take() as build:
                return self._decide(build, mutant)
        except NeedsPlainEngine as error:
            self._findings.notes.append(f"Maven ran for each mutant, not a resident JVM: {error}.")
            return None

    def close(self) -> None:
        self._builds.close()

    def _build_with_probes(self, build: MavenBuild, mutants: Sequence[Mutant]) -> None:
        build.build()
        files = set(build.classes.reproducible({mutant.file for mutant in mutants}))
        probes = statement_probes(self._lab.project, [m for m in mutants if m.file in files])
        if classes := build.classes.build(probes.sources, support=probes.runtime).classes:
            self._probes, self._probed = probes.numbers, classes

    def _decide(self, build: MavenBuild, mutant: Mutant) -> Decision | None:
        source = self._lab.project.source(mutant.file)
        if (files := build.classes.affected(source, mutant)) is None:
            return None
        compiled = self._variants.compiled(build.classes, mutant)
        compiled = compiled or build.classes.build([source.edited([mutant.edit])], files)
        if compiled.classes is None:
            return Decision("invalid", ROUTE)
        with build.classes.replaced(compiled.classes) as replaced:
            if not replaced:
                return Decision("equivalent", ROUTE)
            found = run_tests(build, self._probes.get(mutant.id), replaced)
        if not isinstance(found, Suspicion):
            return found
        is_flaky = not self._findings.flaky.isdisjoint(found.decision.killers)
        return found.decision if found.passes_unedited(build) and not is_flaky else None
