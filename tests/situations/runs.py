"""Running each situation once on the warm engine, for both the status and the route tests."""

import fcntl
import os

import msgspec

from deadload.mutate.mutant import Decision

from .registry import SITUATIONS


def warm_decisions(name, decide, tmp_path_factory):
    """The first test to ask runs the situation, and saves the decisions for the rest of the run."""
    folder = tmp_path_factory.getbasetemp()
    if folder.name.startswith("popen-gw"):
        folder = folder.parent  # The xdist workers of one run share this folder.
    with open(folder / f"{name}.json", "a+b") as saved:
        fcntl.flock(saved, fcntl.LOCK_EX)
        if not saved.seek(0, os.SEEK_END):
            files, edits = SITUATIONS[name]
            decisions, _ = decide(files, edits, memory=200)
            saved.write(msgspec.json.encode(decisions))
        saved.seek(0)
        return msgspec.json.decode(saved.read(), type=dict[str, Decision])
