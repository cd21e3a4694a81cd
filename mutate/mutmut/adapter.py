"""Having mutmut list its mutants, in a process of its own.

mutmut reads its settings from the working directory and is slow, so it must not share ours.
"""

import os
import sys
from collections.abc import Sequence
from importlib.util import find_spec

import msgspec

from ...core.cache import Journal, cache_folder
from ...core.errors import UsageError
from ...core.project import Project
from ...core.source import Edit, Source
from ...core.version import __version__
from ...project.inputs import digest
from ...trial.baseline import last_words
from ...trial.limits import Limits
from ...trial.process import Process
from ...trial.scratch import scratch_folder
from ..native import Candidate
from .settings import SETTINGS_FILES

# Nothing there becomes garbage, and looking for it would take a fifth of the time.
_PROGRAM = f"import gc; gc.disable(); from {__package__}.listing import main; main()"
_SECONDS = 3600
_Rows = list[tuple[int, int, str, str]]


def mutmut_candidates(
    project: Project, sources: Sequence[Source], cached: bool
) -> dict[str, list[Candidate]]:
    settings = [project.read(name) for name in SETTINGS_FILES]
    keys = {
        source.path: digest(__version__, settings, source.path, source.data) for source in sources
    }
    journal = Journal[tuple[str, _Rows]](
        cache_folder("mutmut", digest(project.root)), tuple[str, _Rows]
    )
    known = dict(journal.read()) if cached else {}
    if missing := [source for source in sources if keys[source.path] not in known]:
        known |= {keys[path]: rows for path, rows in _listed(project, missing).items()}
        if cached:
            journal.replace((key, known[key]) for key in keys.values())
    return {
        path: [Candidate(Edit(start, end, text), kind) for start, end, text, kind in known[key]]
        for path, key in keys.items()
    }


def _listed(project: Project, sources: Sequence[Source]) -> dict[str, _Rows]:
    if not find_spec("mutmut"):
        raise UsageError(
            "--operators mutmut needs mutmut beside deadload. Install the extra: in deadload's "
            'folder, pip install ".[mutmut]".'
        )
    with scratch_folder() as folder:
        for name in SETTINGS_FILES:
            (folder / name).write_bytes((project.read(name) or b"").removeprefix(b"\xef\xbb\xbf"))
        (folder / "src").mkdir()  # mutmut refuses to start if it can guess no source folder.
        request, reply = folder / "request.json", folder / "reply.json"
        request.write_bytes(msgspec.json.encode({source.path: source.text for source in sources}))
        command = [sys.executable, "-P", "-c", _PROGRAM, str(request), str(reply)]
        done = Process(command, folder, os.environ).wait(Limits(_SECONDS))
        if done.code:
            raise UsageError(f"mutmut cannot list its mutants: {last_words(done.output)}")
        return msgspec.json.decode(reply.read_bytes(), type=dict[str, _Rows])
