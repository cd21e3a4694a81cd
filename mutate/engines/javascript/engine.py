"""The engine for Vitest and Jest: all mutants are in the source at once, each behind a switch.

The unit is the test file. Each run gets a process in which no test has run, and takes the tests in
order up to the first failure, so all state behaves as on the plain engine.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass

from ....core.bounds import MEBIBYTE
from ....core.model.mutation import Status
from ....languages.javascript.components import is_component
from ....languages.syntax import language_of
from ....trial.lab import Lab
from ....trial.limits import Usage
from ....trial.loading import require_loaded
from ....trial.pool import Pool
from ....trial.runners.node.launch import LANGUAGES, checks_types
from ....trial.runners.node.runner import NodeRunner
from ...mutant import Decision, Findings, Mutant
from ..warm import NeedsPlainEngine
from .compiling import accepts, is_compiled
from .judge import ROUTE, FileJudge
from .session import NodeSession, suite_limits
from .survey import FileSurvey
from .surveyor import NeedsBaseline, Surveyor
from .weave import Switch, Weave, weave

_COVERING_SHOWN = 5
_WORKER_START_SECONDS = 0.25
_NO_FORKS = (
    "Test files got a new process for each run, which is slow. Forking one needs Linux, a C "
    "compiler as `cc`, no hooks in Node's module loader, and under Vitest the pool `forks`."
)


@dataclass(frozen=True)
class _IgnoredTests:
    """The tests whose failures say nothing. More may prove flaky while mutants are decided."""

    flaky: Collection[str]
    left_out: Collection[str]

    def __contains__(self, test: object) -> bool:
        return test in self.flaky or test in self.left_out


class NodeEngine:
    def __init__(
        self, lab: Lab, runner: NodeRunner, files: Sequence[str], exhaustive: bool
    ) -> None:
        self._lab, self._runner, self._files, self._exhaustive = lab, runner, files, exhaustive
        self._sessions = Pool(self._new_session)
        self._switches: dict[str, Switch] = {}
        self._surveys: list[FileSurvey] = []
        self._doubts: list[str] = []
        self._kills: Counter[tuple[str, ...]] = Counter()

    def prepare(self, mutants: Sequence[Mutant], findings: Findings) -> None:
        lab = self._lab
        self._ignored = _IgnoredTests(findings.flaky, self._runner.left_out.tests)
        # The compilers of Vue and Svelte give some expressions a meaning by where they stand.
        scripts = [m for m in mutants if not is_component(m.file)]
        scripts = [m for m in scripts if language_of(m.file) in LANGUAGES]
        self._woven: Weave = weave(lab.project, scripts)
        if self._may_skip_baseline():
            with suppress(NeedsBaseline, NeedsPlainEngine):
                self._survey(findings)
                return
            self.close()
            self._sessions = Pool(self._new_session)
        findings.flaky |= lab.flaky
        findings.tests = lab.baseline.tests("passed")
        try:
            if self._woven.switches:
                self._survey(findings)
        except NeedsPlainEngine as reason:
            self.close()
            findings.notes.append(f"The plain engine decided every mutant, because {reason}.")

    def decide(self, mutant: Mutant) -> Decision | None:
        switch = self._switches.get(mutant.id)
        if not switch or self._ran_outside(switch) or (self._doubts and self._exhaustive):
            return None
        if not accepts(self._lab, self._runner, mutant, self._runner.launch.before):
            return None
        reaching = [each for each in self._surveys if switch.site in each.reach]
        try:
            kills = self._kills_of(mutant, switch, reaching)
        except NeedsPlainEngine:
            return None
        if self._ran_outside(switch) or (self._doubts and not kills):
            return None
        if kills:
            killers = tuple(test for kill in kills for test in kill.killers)
            return Decision(kills[0].status, ROUTE, killers, kills[0].reason)
        after = self._runner.launch.after
        if after and not accepts(self._lab, self._runner, mutant, after):
            return None
        reached = (test for each in reaching for test in each.covering(switch.site))
        covering = [test for test in reached if test not in self._runner.left_out]
        shown = tuple(covering[:_COVERING_SHOWN])
        status: Status = "survived" if reaching else "no_coverage"
        return Decision(status, ROUTE, covered_by=shown, covering=len(covering))

    def close(self) -> None:
        self._sessions.close()

    def _new_session(self, cleanup: ExitStack) -> NodeSession:
        return NodeSession(self._lab, self._runner, self._woven, cleanup)

    def _may_skip_baseline(self) -> bool:
        """The surveys run every test, but no other step of the test script."""
        runner = self._runner
        compiles = any(is_compiled(runner, source.path) for source in self._woven.sources)
        has_steps = compiles or runner.launch.after or runner.builds.used
        return bool(self._woven.switches) and not (self._lab.has_baseline or has_steps)

    def _survey(self, findings: Findings) -> None:
        lab = self._lab
        if not all(map(checks_types, self._runner.launch.before)):
            raise NeedsPlainEngine("the test script has a step before the tests, such as a build")
        self._sessions.fill(min(lab.jobs, len(self._woven.switches)))
        surveyor = Surveyor(lab, self._runner, self._sessions, self._ignored)
        surveys, doubts = surveyor.survey_all(), surveyor.doubts
        is_reached = doubts or any(each.reach for each in surveys)
        if not lab.has_baseline:
            findings.tests = [test for each in surveys for test in each.passed]
            if not findings.tests or not is_reached:
                raise NeedsBaseline
        self._surveys, self._doubts, self._switches = surveys, doubts, self._woven.switches
        memory = lab.project.settings.memory * MEBIBYTE
        estimate = sum(each.seconds + _WORKER_START_SECONDS for each in surveys)
        seconds = lab.baseline.usage.seconds if lab.has_baseline else estimate
        usual = Usage(seconds, max((each.reply.peak for each in surveys), default=0))
        self._judge = FileJudge(self._ignored, suite_limits(lab), memory, usual, self._exhaustive)
        if doubts:
            findings.notes.append(
                "The plain engine decided every mutant that no other file kills, because "
                f"{doubts[0]}."
            )
        if not surveyor.forks:
            findings.notes.append(_NO_FORKS)
        if not is_reached:
            require_loaded(lab, self._files)

    def _kills_of(
        self, mutant: Mutant, switch: Switch, reaching: list[FileSurvey]
    ) -> list[Decision]:
        places = [(mutant.file, mutant.function or ""), (mutant.file,)]
        # Where one file fails and another hangs, the runner's own order decides the status.
        if not switch.near_a_loop and not self._exhaustive:
            reaching = sorted(
                reaching,
                key=lambda each: (
                    [-self._kills[each.file, *place] for place in places],
                    -len(each.reach[switch.site].tests),
                ),
            )
        kills = []
        with self._sessions.take() as session:
            for each in reaching:
                if kill := self._judge.kill(session, each, switch):
                    kills.append(kill)
                    self._kills.update((each.file, *place) for place in places)
                    if not self._exhaustive:
                        break
                elif len(self._surveys) > 1 and not each.created.issuperset(session.written):
                    raise NeedsPlainEngine("what the tests wrote may matter to another file")
        return kills

    def _ran_outside(self, switch: Switch) -> bool:
        return any(session.ran_outside(switch.site) for session in self._sessions.members)
