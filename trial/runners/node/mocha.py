"""Mocha."""

from collections.abc import Iterator

from ...runner import Trial
from ...workspace import Workspace
from . import launch
from .runner import REPORTERS, NodeRunner

LANGUAGES = launch.LANGUAGES


class Mocha(NodeRunner):
    """Any file may add hooks for all, so each trial loads every file, and the reporter chooses."""

    name, tool = "Mocha", "mocha"
    _SPOILERS = ("--watch", "-w", "--parallel", "-p", "--bail", "-b", "--fail-zero")
    switches = (
        *_SPOILERS,
        *("--recursive", "--exit", "--check-leaks", "--colors", "--color", "-c", "--full-trace"),
        *("--forbid-only", "--forbid-pending", "--sort", "-S", "--invert", "-i", "--inline-diffs"),
        *("--enable-source-maps", "--allow-uncaught", "--async-only", "-A", "--paths"),
    )
    replaced = (
        *_SPOILERS,
        *("--reporter", "-R", "--reporter-option", "--reporter-options", "-O"),
        *("--retries", "--jobs", "-j"),
    )
    chooses_files, yields_to_junit = False, True

    def options(self, workspace: Workspace, trial: Trial) -> Iterator[str]:
        yield f"--reporter={REPORTERS / 'mocha.cjs'}"
        yield f"--require={REPORTERS / 'mocha-loading.cjs'}"
        yield from ("--no-watch", "--no-parallel", "--retries=0")
        yield "--bail" if trial.fail_fast else "--no-bail"

    def variables(self, workspace: Workspace, trial: Trial) -> dict[str, str]:
        return {"DEADLOAD_PATTERN": self.pattern(trial) or ""}


recognise, discover = Mocha.recognise, Mocha.discover
