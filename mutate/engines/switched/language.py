"""What the engine needs of a language."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from tree_sitter import Node

from ....core.source import Edit, Source
from ....trial.compiled.outcome import Diagnostic
from ....trial.compiled.tool import PhaseMarkers
from ....trial.limits import Limits
from ....trial.workspace import Workspace
from .recording import RecordedProcess

VARIANT = re.compile(r"deadload_variant_(\d+)\.\w+$")
"""The file name under which the compiler reports an error in a copy of a function."""


@dataclass(frozen=True)
class Host:
    """A function, and the copies of its body that the switch chooses among."""

    number: int
    """Also the number of an unedited copy. An error in that copy shows that copying is at fault."""
    source: Source
    node: Node
    body: Node
    edits: dict[int, Edit]

    def copies(self) -> dict[int, str]:
        start, end, piece = self.body.start_byte, self.body.end_byte, self.source.slice
        edited = {
            number: piece(start, edit.start) + edit.replacement + piece(edit.end, end)
            for number, edit in self.edits.items()
        }
        return {self.number: piece(start, end), **edited}


@dataclass(frozen=True)
class SwitchFiles:
    """The files that choose a mutant.

    Unlike a variable, they reach a child that has no environment.
    """

    folder: Path

    @property
    def chosen(self) -> Path:
        return self.folder / "chosen"

    @property
    def reached(self) -> Path:
        """While nothing is chosen, each host adds its number here when it is first called."""
        return self.folder / "reached"


@dataclass(frozen=True)
class ProcessReport:
    """What one test process printed."""

    failed: str | None
    running: str | None
    whole: bool
    single: bool = False
    """The process is one test, which reports by its exit code alone."""


class SwitchedLanguage(Protocol):
    markers: PhaseMarkers

    def host_of(self, source: Source, root: Node, edit: Edit) -> Node | None:
        """The function to copy, if its copy compiles and acts exactly as the mutant would."""

    def instrumented(self, source: Source, hosts: Sequence[Host], switch: SwitchFiles) -> Source:
        """The file with every copy in it. No line of its own moves."""

    def build(self, workspace: Workspace) -> list[Diagnostic] | None:
        """Build the instrumented code. Returns the errors, or None if it builds."""

    def record(self, workspace: Workspace, recorder: Path, limits: Limits) -> Mapping[str, str]:
        """Run the suite with `recorder` around each test process.

        Returns what `read` needs to name the tests. Raises NeedsPlainEngine unless they pass.
        """

    def read(
        self, workspace: Workspace, step: RecordedProcess, output: str, names: Mapping[str, str]
    ) -> ProcessReport:
        """Name the tests in the output of a replayed step."""
