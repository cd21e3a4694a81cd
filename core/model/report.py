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
    version: str
    upgraded: bool = False
    """It was written before reports had `findings`, when the lint had fewer rules."""
    command: str
    base: str | None = None
    settings: Settings
    runner_args: tuple[str, ...] = ()
    stopped: str | None = None
    """Why the command ended before its work was done."""
    # msgspec never omits a field with a custom default factory, so an empty list is written too.
    findings: tuple[Item, ...] = msgspec.field(default_factory=lambda: ())
    """What all the sections found, worst first."""
    left_out: dict[str, str] = {}
    """The tests that took no part, since they do not pass at the base, each with the reason."""
    audit: Audit | None = None
    lint: Lint | None = None
    relevance: Relevance | None = None
    ablation: Ablation | None = None
    mutation: Mutation | None = None
    claims: Claims | None = None
    grade: Grade | None = None
    calibration: Calibration | None = None
    study: Study | None = None
    comparison: Comparison | None = None
    recomputation: Recomputation | None = None
    load_map: LoadMap | None = None
    inputs: dict[str, str] = {}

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
