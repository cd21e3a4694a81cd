"""Coverage during collection: which sites run before any test does, and for which test file."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from .probes import CoverageProbes
from .state import SharedState, modules_under


class CollectionWatch:
    """Code that runs while a test module is imported affects only that module's tests,
    unless it imports more of the project or changes the state of its modules."""

    def __init__(self, probes: CoverageProbes, root: str) -> None:
        self._probes, self._root = probes, root
        self._state = SharedState(root, {}, (), False)
        self.global_sites: set[int] = set()
        self.sites_by_test_file: dict[str, set[int]] = {}

    def flush(self) -> None:
        self.global_sites.update(self._probes.take_hits())

    @contextmanager
    def collecting(self, file: str) -> Iterator[None]:
        self.flush()
        self._state.accept()
        modules = len(modules_under(self._root))
        yield
        is_alone = self._probes.hits and len(modules_under(self._root)) <= modules + 1
        if is_alone and not self._state.known_modules_changed():
            self.sites_by_test_file.setdefault(file, set()).update(self._probes.take_hits())
