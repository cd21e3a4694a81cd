"""A workspace that holds a built batch of mutants, and replays its recorded test processes."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from ....trial.compiled.tool import log_of, watched
from ....trial.inside.mirror import remove
from ....trial.lab import Lab
from ....trial.limits import Excess, Limits
from ....trial.workspace import Workspace
from ..warm import NeedsPlainEngine
from .batch import Batch, CompilingHosts
from .language import Host, ProcessReport, SwitchedLanguage, SwitchFiles
from .recording import (
    RecordedProcess,
    numbers_in,
    outputs_of,
    recorded,
    script_for,
    start_recording,
)


@dataclass(frozen=True)
class FailedReplay:
    """Where and why a replay did not pass."""

    step: RecordedProcess
    report: ProcessReport
    excess: Excess | None
    output: str


class Replayer:
    def __init__(self, lab: Lab, language: SwitchedLanguage, workspace: Workspace) -> None:
        self._lab, self._language, self._workspace = lab, language, workspace
        self._switch = SwitchFiles(workspace.private / "switch")
        self._names: Mapping[str, str] = {}
        self._instrumented: set[str] = set()
        self.batch: Batch | None = None
        self.compiling = CompilingHosts(())
        self.steps: list[RecordedProcess] = []
        self.run_by_the_build: frozenset[int] = frozenset()

    def load(self, batch: Batch) -> None:
        self.batch = None
        self._build(batch)
        self._record()
        self.batch = batch

    def control(self) -> None:
        """The control run: with no mutant, the replay must pass within half of the limits."""
        limits = self._lab.limits
        if self.replay(self.steps, 0, Limits(limits.seconds / 2, limits.memory, limits.cpu / 2)):
            self.batch = None
            raise NeedsPlainEngine("with none of them chosen, the tests fail or are slow")

    def replay(
        self, steps: Sequence[RecordedProcess], chosen: int, limits: Limits
    ) -> FailedReplay | None:
        workspace = self._workspace
        workspace.mirror.restore(
            [p for p in workspace.mirror.changed() if p not in self._instrumented]
        )
        for left in workspace.temporary.iterdir():
            remove(str(left))
        self._switch.chosen.write_text(str(chosen))
        script = self._switch.folder / "replay.sh"
        script.write_text(script_for(steps), errors="surrogateescape")
        done = watched(workspace, ["sh", script], {}, limits, self._language.markers)
        outputs = outputs_of(done.output) or [""]
        for number, (step, output) in enumerate(zip(steps, outputs, strict=False), 1):
            report = self._language.read(workspace, step, output, self._names)
            ended_here = number == len(outputs) and (done.code or done.excess)
            if ended_here and report.single and not done.excess:
                report = replace(report, failed=report.running)
            if ended_here or not report.whole:
                return FailedReplay(step, report, done.excess if ended_here else None, output)
        return None

    def _build(self, batch: Batch) -> None:
        self._workspace.restore()
        remove(str(self._switch.folder))
        self._switch.folder.mkdir()
        self._switch.chosen.write_text("0")
        self._switch.reached.touch()
        self.compiling = CompilingHosts(batch.hosts)
        self._instrument()
        while (errors := self._language.build(self._workspace)) is not None:
            self.compiling.drop_rejected(errors)
            self._instrument()

    def _record(self) -> None:
        folder, limits = self._switch.folder / "steps", Limits(self._lab.project.settings.timeout)
        recorder = start_recording(folder, log_of(self._workspace), self._switch.reached)
        self._instrumented = set(self._workspace.mirror.changed())
        self._names = self._language.record(self._workspace, recorder, limits)
        self.steps = recorded(folder)
        if not self.steps:
            raise NeedsPlainEngine("the test processes could not be recorded")
        self.run_by_the_build = numbers_in(folder / "between") | numbers_in(self._switch.reached)

    def _instrument(self) -> None:
        by_file: dict[str, list[Host]] = defaultdict(list)
        for host in self.compiling.hosts.values():
            by_file[host.source.path].append(host)
        self._workspace.mirror.restore()
        for path, hosts in by_file.items():
            instrumented = self._language.instrumented(hosts[0].source, hosts, self._switch)
            self._workspace.mirror.write(path, instrumented.encode())
