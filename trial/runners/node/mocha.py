"""The runner for Mocha."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ...kinds import NO_FILES
from ...runner import Trial
from ...workspace import Workspace
from .runner import REPORTERS, NodeRunner
from .tools import NodeTool


class Mocha(NodeRunner):
    """Any file may add hooks for all, so each trial loads every file, and the reporter chooses."""

    name, tool = "Mocha", "mocha"
    _UNWANTED = ("--watch", "-w", "--parallel", "-p", "--bail", "-b", "--fail-zero")
    switches = (
        *_UNWANTED,
        *("--recursive", "--exit", "--check-leaks", "--colors", "--color", "-c", "--full-trace"),
        *("--forbid-only", "--forbid-pending", "--sort", "-S", "--invert", "-i", "--inline-diffs"),
        *("--enable-source-maps", "--allow-uncaught", "--async-only", "-A", "--paths"),
    )
    replaced = (
        *_UNWANTED,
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


KIND = Mocha.kind(
    NodeTool(
        program=re.compile(r"(^|[ /])(_|ts-)?mocha(\.js)?(?= |$)"),
        precedence=40,
        command="mocha",
        executables=("mocha", "ts-mocha"),
        modules=("mocha",),
        has_globals=True,
        prefers_script=True,
    ),
    replace(NO_FILES, sealed=(".mocharc*",), settings=(r"\.mocharc[\w.]*",)),
)
