"""Deciding a mutant by every suite that can run it, the nearest first."""

from collections.abc import Sequence

from msgspec.structs import replace

from ..core.errors import NotEvaluated
from ..project.packages import lies_in
from ..trial.baseline import title
from ..trial.detect import may_run
from ..trial.lab import Lab
from ..trial.loading import NotLoaded
from ..trial.workspace import Cancelled
from .collisions import Turns
from .judges import Missed, SuiteJudge
from .mutant import Decision, Findings, Mutant

_NO_SUITE = Decision("not_evaluated", "", reason="no suite that started runs this file")


class SuiteEngines:
    """A mutant is killed if any suite kills it. What the suites learn is added to `findings`."""

    def __init__(
        self,
        labs: Sequence[Lab],
        files: Sequence[str],
        findings: Findings,
        fast: bool,
        exhaustive: bool,
        missed: Missed,
    ) -> None:
        """Until some mutants are `missed`, `decide` may raise Deferred."""
        self._findings, self._exhaustive = findings, exhaustive
        self._mutants: Sequence[Mutant] = ()
        self._judges, turns = [], Turns()
        for lab in labs:
            own = [f for f in files if len(labs) == 1 or may_run(lab.project, lab.runner, f)]
            judge = SuiteJudge(lab, own, findings, fast, exhaustive, turns, missed)
            self._judges.append(judge)
        self._by_file = {file: _nearest_first(self._judges, file) for file in files}

    def start(self) -> None:
        for judges in filter(None, self._by_file.values()):
            judges[0].start()

    def prepare(self, mutants: Sequence[Mutant]) -> None:
        """Prepare the nearest suite for each file. Raises NotEvaluated if none of them can run."""
        self._mutants = mutants
        queues = [self._by_file[file] for file in dict.fromkeys(m.file for m in mutants)]
        ready = [next(filter(self._is_ready, judges), None) for judges in queues]
        if not any(ready):
            refusals = (judge.refusal for judge in self._judges if judge.refusal)
            raise next(refusals, NotEvaluated(f"No test suite runs {mutants[0].file}."))
        self.collect()

    def decide(self, mutant: Mutant) -> Decision:
        decisions = []
        for judge in filter(self._is_ready, self._by_file[mutant.file]):
            decisions.append(decision := judge.decide(mutant))
            goes_on = self._exhaustive and decision.status == "killed"
            if decision.status not in ("survived", "no_coverage") and not goes_on:
                break
        return _joined(decisions) if decisions else _NO_SUITE

    @property
    def takes_turns(self) -> bool:
        return any(judge.findings.one_at_a_time for judge in self._judges)

    def collect(self) -> None:
        parts, whole = [judge.findings for judge in self._judges], self._findings
        whole.tests = [test for part in parts for test in part.tests]
        imported = (path for part in (whole, *parts) for path in part.imported)
        whole.imported = list(dict.fromkeys(imported))
        whole.one_at_a_time |= self.takes_turns
        for part in parts:
            for file, lines in part.coverage.items():
                known = whole.coverage.setdefault(file, {})
                known |= {line: ran or known.get(line, False) for line, ran in lines.items()}

    def close(self) -> None:
        for judge in self._judges:
            judge.close()

    def _is_ready(self, judge: SuiteJudge) -> bool:
        if judge.refusal:
            return False
        try:
            judge.prepare(self._mutants)
        except Cancelled:
            raise
        except NotEvaluated as refusal:
            judge.refusal = refusal
            if len(self._judges) > 1 and not isinstance(refusal, NotLoaded):
                self._findings.notes.append(f"{title(judge.lab.runner)} was left out. {refusal}")
        return not judge.refusal


def _nearest_first(judges: Sequence[SuiteJudge], file: str) -> list[SuiteJudge]:
    def distance(judge: SuiteJudge) -> tuple[bool, int]:
        folder = judge.lab.runner.folder
        return not lies_in(file, folder), -len(folder.removeprefix("."))

    own = [judge for judge in judges if file in judge.files]
    return sorted(own, key=distance) if len(own) > 1 else own


def _joined(decisions: Sequence[Decision]) -> Decision:
    if len(decisions) == 1:
        return decisions[0]
    if kills := [decision for decision in decisions if decision.status == "killed"]:
        return replace(kills[0], killers=tuple(test for kill in kills for test in kill.killers))
    if decisions[-1].status not in ("survived", "no_coverage"):
        return decisions[-1]
    survivals = [decision for decision in decisions if decision.status == "survived"]
    if len(survivals) < 2:
        return (survivals or decisions)[0]
    counts = [decision.covering for decision in survivals]
    covering = None if None in counts else sum(filter(None, counts))
    differs = {decision.differs for decision in survivals}
    return replace(
        survivals[0], covering=covering, differs=differs.pop() if len(differs) == 1 else None
    )
