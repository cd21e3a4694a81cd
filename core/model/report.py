"""The document that every command writes."""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from ..disk import decoded, read_input
from ..documents import TOO_DEEP
from ..errors import UsageError
from ..project import Project
from ..settings import Settings
from ..version import __version__
from .ablation import Ablation
from .audit import Audit
from .calibration import Calibration
from .claims import Claims
from .comparison import Comparison
from .grade import Grade
from .lint import Lint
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
    command: str
    base: str | None = None
    settings: Settings
    runner_args: tuple[str, ...] = ()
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
    inputs: dict[str, str] = {}

    def sections(self) -> dict[str, Section]:
        fields = msgspec.structs.asdict(self)
        return {name: value for name, value in fields.items() if isinstance(value, Section)}

    def exit_code(self) -> int:
        sections = self.sections().values()
        if any(section.has_findings() for section in sections):
            return 1
        return 3 if any(section.is_incomplete() for section in sections) else 0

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
        **sections,
    )


def bare_report(command: str, inputs: dict[str, str], **sections: Any) -> Report:
    """The report of a command that judges no one project."""
    return Report(
        schema=SCHEMA,
        version=__version__,
        command=command,
        settings=Settings(),
        inputs=inputs,
        **sections,
    )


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


def load_report(path: Path) -> Report:
    try:
        document = msgspec.json.decode(decoded(read_input(path)))
        found = document.get("schema") if isinstance(document, dict) else None
        if isinstance(found, int) and found > SCHEMA:
            raise UsageError(f"{path} has schema {found}, newer than {SCHEMA}. Upgrade deadload.")
        return msgspec.convert(document, Report)
    except (msgspec.MsgspecError, UnicodeDecodeError, RecursionError) as error:
        why = TOO_DEEP if isinstance(error, RecursionError) else error
        raise UsageError(f"{path} is no deadload report ({why}). Write one with --json.") from None
