"""Pauses the garbage collector while a project is analysed."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def gc_paused() -> Iterator[None]:
    """The facts stay alive until the analysis ends, so searching them for cycles wastes time."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            # Move them to the oldest generation, or the next allocation would scan them all.
            gc.freeze()
            gc.unfreeze()
            gc.enable()
