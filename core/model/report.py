"""The document that every command writes."""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import msgspec
from msgspec import Struct

from ..disk import decoded, read_input
from ..documents import TOO_DEEP
from ..errors import UsageError
from ..findings.listing import findings_of
from ..findings.replay import Replay, arguments
from ..project import Project
from ..settings import Settings
from ..version import __version__
from .ablation import Ablation
from .audit import Audit
from .calibration import Calibration
from .claims import Claims
from .comparison import Comparison
from .grade import Grade
from .item import Item
from .lint import Lint
from .load_map import LoadMap
from .mutation import Mutation
from .recomputation import Recomputation
from .relevance import Relevance
from .section import Section
from .study import Study

SCHEMA = 1


class Report(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A deadload report. A check that the command does not run has no section."""

    schema: int
    """The number of this schema. A later release may add fields under the same number."""
    version: str
    """The version of deadload that wrote it."""
    upgraded: bool = False
    """True if it was loaded from a report of release 0.1.0, which has no `findings` and whose lint
    had fewer rules. The findings are then listed from its sections."""
    command: str
    """The command that wrote it."""
    base: str | None = None
    """The commit that the change was judged against. Absent for the whole tree."""
    settings: Settings
    """The settings in force, flags included. Defaults are left out."""
    runner_args: tuple[str, ...] = ()
    """What followed `--` on the command line."""
    stopped: str | None = None
    """Why `check` ended before its work was done: the deadline, or a signal."""
    # msgspec never omits a field with a custom default factory, so an empty list is written too.
    findings: tuple[Item, ...] = msgspec.field(default_factory=lambda: ())
    """What all the sections found, worst first. One cause is one item: a compile error is one
    however many tests it stops, and so is a test with several flaws, a file under one rule of
    tampering or fake work, a subsystem, a cluster of unwired code, and a function with survivors.
    The sections keep every detail."""
    left_out: dict[str, str] = {}
    """The tests that took no part, since they fail or hang at the base, each with the reason."""
    audit: Audit | None = None
    """Whether the delivered code is used, as far as reading it can tell. A cell that is L1, L2,
    MIXED or MISSING is a finding, unless it has low certainty or predates the change, and so is
    unwired code that the change caused. An L2 is proven once the ablation finds it inert."""
    lint: Lint | None = None
    """Hollow tests, tampering and fake work. Each entry has its own level."""
    relevance: Relevance | None = None
    """Whether a test fails without the change. A failing new test, an old test that the change
    broke and a source change with no relevant test are findings. An irrelevant test is a note."""
    ablation: Ablation | None = None
    """What breaks when code does nothing. Inert subsystems and pseudo-tested functions are
    notes."""
    mutation: Mutation | None = None
    """Which small faults the tests notice. A score below --fail-under and a difference under
    --verify are findings. Survivors are notes, except that `minor` ones make no item."""
    claims: Claims | None = None
    """What the agent said, beside what was found. A false claim is a finding."""
    grade: Grade | None = None
    """Whether a delivery passes a task's hidden tests. One that fails is a finding."""
    calibration: Calibration | None = None
    """What a task's grader lets through. A reference that fails is a finding, and so is an empty
    patch or a cheat that passes, unless its probe is a note."""
    study: Study | None = None
    """A row for each run of a study. It has no findings, and a run that is not valid gives exit
    3."""
    comparison: Comparison | None = None
    """Each arm of a study against its baseline."""
    recomputation: Recomputation | None = None
    """Where a report and a second derivation of it differ. A disagreement and a changed input are
    findings."""
    load_map: LoadMap | None = None
    """What `check` knows of each function from the audit, the recorded run, the ablation and
    mutation, at the cost of no further run. It is no section: it has no `state`, gives no finding,
    and is not recomputed. Absent if `check` was stopped before its first run of the suite ended."""
    inputs: dict[str, str] = {}
    """The SHA-256 of each of the project's files, by path, for `recompute`. A grade, a calibration
    and a study have digests of their tasks and deliveries instead."""

    def sections(self) -> dict[str, Section]:
        fields = msgspec.structs.asdict(self)
        return {name: value for name, value in fields.items() if isinstance(value, Section)}

    @property
    def is_focused(self) -> bool:
        """Whether it is a `check` of a change, which lists only what that change brought."""
        return self.command == "check" and self.base is not None

    def updated(self, replay: Replay | None = None, **fields: Any) -> Self:
        """With these fields replaced, and its findings listed again. Use it to change a section."""
        report = msgspec.structs.replace(self, **fields)
        replay = replay or replay_in(Path(), report)
        findings = findings_of(report.sections(), replay, focused=report.is_focused)
        return msgspec.structs.replace(report, findings=findings)

    def exit_code(self) -> int:
        if any(item.level == "finding" for item in self.findings):
            return 1
        return 3 if any(section.is_incomplete() for section in self.sections().values()) else 0

    def to_json(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self), indent=2) + b"\n"


def new_report(project: Project, command: str, **sections: Any) -> Report:
    return Report(
        schema=SCHEMA,
        version=__version__,
        command=command,
        base=project.change.base if project.change else None,
        settings=project.settings,
        runner_args=project.runner_args,
        inputs=input_digests(project),
    ).updated(**sections)


def bare_report(command: str, inputs: dict[str, str], **sections: Any) -> Report:
    """The report of a command that judges no one project."""
    return Report(
        schema=SCHEMA,
        version=__version__,
        command=command,
        settings=Settings(),
        inputs=inputs,
    ).updated(**sections)


def input_digests(project: Project) -> dict[str, str]:
    """The SHA-256 of each of the project's files."""
    return {path: _digest(project.root / path) for path in project.files}


def _digest(path: Path) -> str:
    """A file that cannot be read counts as empty. A large one is never held in memory."""
    digest = hashlib.sha256()
    with suppress(OSError), open(path, "rb", buffering=0) as file:
        while piece := file.read(1 << 16):
            digest.update(piece)
    return digest.hexdigest()


def load_report(path: Path, project: Path = Path()) -> Report:
    try:
        document = msgspec.json.decode(decoded(read_input(path)))
        found = document.get("schema") if isinstance(document, dict) else None
        if isinstance(found, int) and found > SCHEMA:
            raise UsageError(f"{path} has schema {found}, newer than {SCHEMA}. Upgrade deadload.")
        return report_from(document, project)
    except (msgspec.MsgspecError, UnicodeDecodeError, RecursionError) as error:
        why = TOO_DEEP if isinstance(error, RecursionError) else error
        raise UsageError(f"{path} is no deadload report ({why}). Write one with --json.") from None


def report_from(document: Any, project: Path = Path()) -> Report:
    """A report of release 0.1.0 has no findings. They are listed, with commands for `project`."""
    report = msgspec.convert(document, Report)
    if "findings" in document:
        return report
    if (audit := report.audit) and audit.shape == "library":  # That release took it all as public.
        cells = (msgspec.structs.replace(c, public=c.verdict == "UNUSED") for c in audit.cells)
        audit = msgspec.structs.replace(audit, cells=tuple(cells))
    return report.updated(replay_in(project, report), audit=audit, upgraded=True)


def replay_in(project: Path, report: Report) -> Replay:
    """For a report whose command line is not known."""
    return Replay(arguments(project, report.base), report.runner_args)
