"""The engine for Maven projects: look for a killer in a resident JVM, and clear in a new one.

A mutant whose status is in doubt is left to the plain engine.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path

from ....trial.lab import Lab
from ....trial.limits import Limits
from ....trial.pool import Pool
from ...mutant import Decision, Findings, Mutant
from ..warm import NeedsPlainEngine, builds_for
from .build import MavenBuild
from .judge import ROUTE, Suspicion, run_tests
from .probes import statement_probes
from .variants import Variants


class JvmEngine:
    def __init__(self, lab: Lab) -> None:
        self._lab = lab
        self._findings = Findings()
        self._builds = Pool(lambda cleanup: MavenBuild(lab, cleanup))
        self._probes: Mapping[str, int] = {}
        self._probed: Mapping[Path, bytes] = {}

    def prepare(self, mutants: Sequence[Mutant], findings: Findings) -> None:
        self._findings = findings
        self._variants = Variants(self._lab.project, mutants)
        self._builds.fill(builds_for(self._lab, len(mutants)))
        first = self._builds.members[0]
        limits = self._baseline(first)
        self._builds.warm_up(
            lambda build: self._add_probes(build, mutants, limits) if build is first else None,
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

    def _baseline(self, build: MavenBuild) -> Limits:
        """The build serves as the baseline if it is green. If not, the lab finds out why."""
        lab, findings = self._lab, self._findings
        if not lab.has_baseline and (run := build.build()).green and run.tests("passed"):
            findings.tests = run.tests("passed")
            return Limits.over(run.usage, lab.project.settings.memory)
        findings.flaky |= lab.flaky
        findings.tests = lab.baseline.tests("passed")
        build.build()
        return lab.limits

    def _add_probes(self, build: MavenBuild, mutants: Sequence[Mutant], limits: Limits) -> None:
        build.plan(limits)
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
