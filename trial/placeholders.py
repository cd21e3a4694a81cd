"""Copies of files that cost nothing until they are opened. `inside/filler.py` says how."""

import json
import os
import resource
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping
from pathlib import Path

from ..core.errors import NotEvaluated
from .inside import filler
from .process import POLL_SECONDS, readable

_MOST_FILLERS = 32


class Placeholders:
    """Owns the processes that fill placeholders. Any thread may ask whether they have failed."""

    def __init__(self) -> None:
        self._fillers: list[subprocess.Popen[bytes]] = []
        self._ready: list[subprocess.Popen[bytes]] = []
        self._failure: bytes | None = None
        self._lock = threading.Lock()

    def make(self, originals: Mapping[str, str], raise_if_cancelled: Callable[[], None]) -> None:
        """`originals` has the file that each new path stands for, with the largest first."""
        pairs = [(original, path) for path, original in originals.items()]
        descriptors = resource.getrlimit(resource.RLIMIT_NOFILE)[1] - filler.SPARE_DESCRIPTORS
        each = max(descriptors, len(pairs) // _MOST_FILLERS + 1)
        for start in range(0, len(pairs), each):
            process = subprocess.Popen(
                [sys.executable, "-I", "-S", filler.__file__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                cwd=Path("/"),
                start_new_session=True,
            )
            self._fillers.append(process)
            assert process.stdin
            assert process.stdout
            process.stdin.write(json.dumps(pairs[start : start + each]).encode() + b"\n")
            process.stdin.flush()
            while not readable(process.stdout.fileno(), POLL_SECONDS):
                raise_if_cancelled()
            if (answer := os.read(process.stdout.fileno(), 4096)) != b"\n":
                raise _failure(answer)
            self._ready.append(process)

    def raise_if_failed(self) -> None:
        """After a failure, a test may have read a placeholder that was still empty."""
        with self._lock:
            for process in self._ready:
                assert process.stdout
                if self._failure is None and readable(process.stdout.fileno(), 0):
                    self._failure = os.read(process.stdout.fileno(), 4096)
        if self._failure is not None:
            raise _failure(self._failure)

    def close(self) -> None:
        with self._lock:
            self._ready = []
        while self._fillers:
            (process := self._fillers.pop()).kill()
            process.communicate()


def _failure(answer: bytes) -> NotEvaluated:
    cause = answer.decode(errors="replace").strip() or "The process that copies them was killed"
    return NotEvaluated(
        f"The project's large files could not be copied for its tests. {cause}. Leave them in "
        "place during a run, and check the free space in TMPDIR."
    )
