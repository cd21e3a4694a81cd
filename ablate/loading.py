"""Choosing the files that the parity tests must load before a subsystem can be called inert."""

from collections.abc import Collection, Sequence
from pathlib import PurePosixPath

from ..core.errors import NotEvaluated
from ..core.model.audit import Audit
from ..languages.syntax import language_of
from ..project.layout import layout_of
from ..trial.baseline import some_of
from ..trial.loading import loads
from .parity import Parity
from .targets import Target

CALLED = ("ND", "MIXED")
"""The verdicts by which the demo calls the library."""


class LoadedFiles:
    def __init__(self, parity: Parity, audit: Audit) -> None:
        layout = layout_of(parity.lab.project)
        self._parity = parity
        self._library = list(filter(language_of, layout.library))
        self._demo = list(filter(language_of, layout.demo))
        self._library_is_used = any(cell.verdict in CALLED for cell in audit.cells)
        self._known: dict[frozenset[str], bool] = {}

    def require(self, target: Target) -> None:
        """Raise NotEvaluated unless an import of the target's files would load our copy.

        An unused file is never imported, so it is enough that the tests load our copy of the
        package around it. If the whole library is unused, our copy of the demo is enough.
        """
        candidates: list[Collection[str]] = [self._package_of(target.functions)]
        if target.verdict in ("L2", "UNUSED"):
            candidates.append(self._library if self._library_is_used else self._demo)
        if not any(map(self._loads, candidates)):
            raise NotEvaluated(
                f"The parity tests pass even with {some_of(target.functions)} broken on purpose, "
                "so they run another copy or none. Check how they reach the library."
            )

    def _package_of(self, files: Collection[str]) -> Sequence[str]:
        """The files, and the library's files in the same folders and those above."""
        folders = {folder for file in files for folder in PurePosixPath(file).parents}
        return [*files, *(path for path in self._library if PurePosixPath(path).parent in folders)]

    def _loads(self, files: Collection[str]) -> bool:
        if (key := frozenset(files)) not in self._known:
            self._known[key] = bool(files) and loads(self._parity.lab, files, self._parity.tests)
        return self._known[key]
