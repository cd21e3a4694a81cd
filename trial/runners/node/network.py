"""Keeping the web servers of trials apart, from each other and from one that is already running."""

import fcntl
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from ....core.cache import cache_folder
from ...process import POLL_SECONDS
from ...workspace import Workspace

_PRIVATE = (sys.executable, "-I", "-S", str(Path(__file__).parents[2] / "inside/network.py"))


@contextmanager
def own_ports(workspace: Workspace) -> Iterator[tuple[str, ...]]:
    """Yield a command prefix that gives it a private network. Without one, trials run in turn."""
    if workspace.sandbox:  # It has a network of its own already.
        yield ()
        return
    if os.environ.get("DEADLOAD_NETWORK") != "shared" and has_private_networks():
        yield _PRIVATE
        return
    cache_folder().mkdir(parents=True, exist_ok=True)
    with cache_folder("ports.lock").open("w") as lock:
        while True:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                workspace.raise_if_cancelled()
                time.sleep(POLL_SECONDS)
        yield ()


@cache
def has_private_networks() -> bool:
    return subprocess.run([*_PRIVATE, "true"], capture_output=True).returncode == 0
