"""The runner for Jest."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ...kinds import NO_FILES
from ...runner import Trial
from ...workspace import Workspace
from .runner import REPORTERS, NodeRunner
from .tools import NodeTool


class Jest(NodeRunner):
    name, tool = "Jest", "jest"
    _UNWANTED = (
        *("--watch", "--watchAll", "--coverage", "--collectCoverage", "--json", "--bail", "-b"),
        *("--runInBand", "-i", "--passWithNoTests", "--onlyChanged", "-o", "-u"),
        *("--updateSnapshot", "--update-snapshot", "--u", "--watch-all", "--run-in-band"),
    )
    switches = (*_UNWANTED, "--ci", "--verbose", "--silent", "--forceExit", "--detectOpenHandles")
    replaced = (*_UNWANTED, "--reporters", "--outputFile", "--maxWorkers", "-w", "--cacheDirectory")
    filters = ("-t", "--testNamePattern", "--testPathPattern", "--testPathPatterns")

    def options(self, workspace: Workspace, trial: Trial) -> Iterator[str]:
        # An option that takes a list comes first, or it would take the paths too.
        yield f"--reporters={REPORTERS / 'jest.cjs'}"
        yield f"--cacheDirectory={workspace.private / 'jest'}"
        yield from ("--watchAll=false", "--watchman=false", "--coverage=false", "--runInBand")
        yield from ("--bail=0", "--testLocationInResults", "--passWithNoTests")
        if pattern := self.pattern(trial):
            yield f"--testNamePattern={pattern}"
        if trial.tests is not None:
            yield "--runTestsByPath"


KIND = Jest.kind(
    NodeTool(
        program=re.compile(
            r"(^|[ /])(jest(\.js)?|(react-scripts|craco) test)(?= |$)(?! --clearCache)"
        ),
        precedence=20,
        command="jest",
        executables=("jest",),
        modules=("@jest/globals",),
        has_globals=True,
    ),
    replace(
        NO_FILES,
        sealed=("__mocks__", "jest.config.*", "jest.setup.*"),
        settings=(r"jest\.conf[\w.]+",),
        test_support=(r"jest\.[\w.]+",),
    ),
)
