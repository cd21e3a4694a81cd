"""Coverage of the Python processes that a test starts, whatever environment it gives them.

Instrumented code is written to the bytecode cache. A child that loads it logs each site when it
first runs. Such a child never opens the source, so one that does is known to be unobserved.
"""

from __future__ import annotations

import importlib.util
import marshal
import os
import struct
import tempfile
from collections.abc import Callable, Iterable
from types import CodeType

from .....trial.inside.mirror import forget_bytecode

COUNTER, COMPARE = "__deadload_hits__", "__deadload_compare__"
_COUNTING = """
import builtins, os
class Hits(dict):
    def __missing__(self, site):
        if os.getpid() != {parent}:
            log = os.open({log!r}, os.O_WRONLY | os.O_APPEND)
            os.write(log, b"%d " % site)
            os.close(log)
        return 0
if not hasattr(builtins, {counter!r}):
    setattr(builtins, {counter!r}, Hits())
"""


class ChildProcessProbes:
    """`prologue` is the code that makes the counter, in this process and in any other."""

    def __init__(self) -> None:
        self._log, path = tempfile.mkstemp()
        self.prologue = _COUNTING.format(parent=os.getpid(), log=path, counter=COUNTER)
        self._left = False

    def leave_bytecode(self, paths: Iterable[str], probed: Callable[[str], CodeType]) -> None:
        for path in () if self._left else paths:
            forget_bytecode(path)
            status, cached = os.stat(path), importlib.util.cache_from_source(path)
            stamp = struct.pack("<3I", 0, int(status.st_mtime) & 0xFFFFFFFF, status.st_size)
            os.makedirs(os.path.dirname(cached), exist_ok=True)
            with open(cached, "wb") as file:
                file.write(importlib.util.MAGIC_NUMBER + stamp + marshal.dumps(probed(path)))
        self._left = True

    def take_hits(self) -> set[int]:
        chunks = iter(lambda: os.read(self._log, 1 << 20), b"")
        return set(map(int, b"".join(chunks).split()))
