"""A progress bar on standard error, where that is a terminal."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

from ..core.progress import Progress, silent

if TYPE_CHECKING:
    from rich.console import Console


@cache
def error_console() -> "Console":
    """The console for standard error. Text printed to it appears above the progress bar."""
    from rich.console import Console

    return Console(stderr=True, markup=False, highlight=False, emoji=False)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield silent
        return
    from rich import progress

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
    )
    console = error_console()
    with progress.Progress(*columns, console=console, transient=True, refresh_per_second=4) as bar:
        row = bar.add_task("starting", total=None)
        yield lambda task, done, total: bar.update(
            row, description=task, completed=done, total=total
        )
