"""Builds the message for a suite that does not start, and saves its whole output to a log."""

import hashlib
import re

from ..core.cache import cache_folder
from ..core.disk import write_whole
from ..core.project import Project
from .colour import uncoloured
from .runner import Run, Runner

_ERROR = re.compile(r"^E  |error\b|exception\b|\b(ERR|fatal|panic)|not found|cannot find", re.I)
_STACK_FRAME = re.compile(r"\s*(at |File \"|raise |throw |except |> ?\d+ ?\|)")
_ERRORS_SHOWN, _LAST_SHOWN, _WIDTH = 3, 2, 240


def with_log(problem: str, project: Project, runner: Runner, run: Run) -> str:
    """A message with the problem, the advice, the key lines of the output and the path of
    the log.
    """
    output = uncoloured(run.output)
    errors = [f"{file}: {error}" for file, error in run.errors.items() if error != run.output]
    log = "\n\n".join([output, *errors]).strip()
    lines = [
        f"{problem} {runner.advice}",
        *(f"  | {line}" for line in telling_lines(log)),
    ]
    digest = hashlib.sha256(repr((project.root, runner.folder, runner.name)).encode()).hexdigest()
    path = cache_folder("logs", f"{digest[:12]}.log")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, log.encode(errors="backslashreplace") + b"\n")
    except OSError as error:
        return "\n".join([*lines, f"The full log cannot be saved as {path}: {error.strerror}."])
    return "\n".join([*lines, f"Full log: {path}"])


def telling_lines(log: str) -> list[str]:
    """The first errors in the output, since later ones often follow from them, and its
    last lines.
    """
    written = (line for line in log.splitlines() if not _STACK_FRAME.match(line))
    lines = list(dict.fromkeys(line.strip() for line in written if re.search(r"\w", line)))
    chosen = {*list(filter(_ERROR.search, lines))[:_ERRORS_SHOWN], *lines[-_LAST_SHOWN:]}
    return [line[:_WIDTH] for line in lines if line in chosen]
