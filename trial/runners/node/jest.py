"""Jest."""

from collections.abc import Iterator

from ...runner import Trial
from ...workspace import Workspace
from . import launch
from .runner import REPORTERS, NodeRunner

LANGUAGES = launch.LANGUAGES


class Jest(NodeRunner):
    name, tool = "Jest", "jest"
    _SPOILERS = (
        *("--watch", "--watchAll", "--coverage", "--collectCoverage", "--json", "--bail", "-b"),
        *("--runInBand", "-i", "--passWithNoTests", "--onlyChanged", "-o", "-u"),
        *("--updateSnapshot", "--update-snapshot", "--u", "--watch-all", "--run-in-band"),
    )
    switches = (*_SPOILERS, "--ci", "--verbose", "--silent", "--forceExit", "--detectOpenHandles")
    replaced = (*_SPOILERS, "--reporters", "--outputFile", "--maxWorkers", "-w", "--cacheDirectory")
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


recognise, discover = Jest.recognise, Jest.discover
