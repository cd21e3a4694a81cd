"""Finding the processes of a trial after its supervisor was killed, by a variable they inherit.

They are found at once, or by the next run. One that cleared `DEADLOAD_TRIAL` from its environment
escapes, unless it is in the sandbox.
"""

import os
from contextlib import suppress
from pathlib import Path

import psutil

MARK = "DEADLOAD_TRIAL"


def new_mark(folder: Path) -> str:
    """A unique mark for a trial's processes.

    It starts with the folder, which a later run can find.
    """
    return f"{folder}/{os.urandom(8).hex()}"


def end_orphans(start: str) -> None:
    """Kill each process whose mark starts so, and those that they fork meanwhile."""
    seen = {psutil.Process()}
    while orphans := {each for each in psutil.process_iter() if _is_marked(each, start)} - seen:
        for process in orphans:
            with suppress(psutil.Error):
                process.kill()
        seen |= orphans


def _is_marked(process: psutil.Process, start: str) -> bool:
    try:
        return process.environ().get(MARK, "").startswith(start)
    except (psutil.Error, OSError):
        return False
