"""The conditions under which a large project is read."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def gc_paused() -> Iterator[None]:
    """All facts live to the end, so looking for cycles among them would only cost time."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            # This makes them old. Young, they would all be searched at the next allocation.
            gc.freeze()
            gc.unfreeze()
            gc.enable()
