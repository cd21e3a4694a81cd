"""One project on real fork servers, on which many mutants are decided under chosen conditions."""

import sys
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace

import pytest

from deadload.core.project import open_project
from deadload.core.source import Edit
from deadload.mutate.engines.python.baseline import run_forward
from deadload.mutate.engines.python.confirming import FailureConfirmer
from deadload.mutate.engines.python.context import WarmContext
from deadload.mutate.engines.python.deciding import MutantDecider
from deadload.mutate.engines.python.inside.messages import MutantEdit
from deadload.mutate.engines.python.ordered import OrderedRunner
from deadload.mutate.engines.python.plan import plan_for
from deadload.mutate.engines.python.ranking import KillerRanking
from deadload.mutate.engines.python.servers import ServerTree
from deadload.mutate.engines.python.suite import SuiteProfile
from deadload.mutate.mutant import Mutant
from deadload.trial.lab import Lab

ALL = "the whole suite"


def short(test):
    return test.partition("::test_")[2]


@dataclass
class WatchedRunner(OrderedRunner):
    runs: list = field(default_factory=list)
    """The route and the tests of each run with a mutant. Control runs are left out."""

    def run(self, servers, run):
        if run.edit:
            names = (short(self.suite.names[test]) for test in run.tests or ())
            self.runs.append((run.route, " ".join(names) or ALL))
        return super().run(servers, run)


class WarmProject:
    def __init__(self, lab, servers, edits):
        self._project, self._servers, self._edits = lab.project, servers, edits
        self._baseline = run_forward(servers, lab, edits, ["expression"])
        self.runs, self.recent_killers = [], []

    def decide(self, name, seconds=(), killers="", cpu=None, **switches):
        """Each test is taken to last 1 s unless `seconds` names it, so no route depends on a clock.

        `killers` last killed a mutant of the same statement, the latest first.
        """
        baseline, edit = self._baseline, self._edits[name]
        names = list(map(short, baseline.tests))
        timed = zip(names, baseline.run.tests, strict=True)
        tests = [one._replace(seconds=dict(seconds).get(test, 1.0)) for test, one in timed]
        run = baseline.run._replace(tests=tests)
        suite = SuiteProfile(self._project, baseline.tests, baseline.collection, run, run)
        plan, ranking = plan_for(suite, edit, baseline.locations[name]), KillerRanking(suite)
        for test in reversed(killers.split()):
            ranking.record_kill(plan, names.index(test))
        runner = WatchedRunner(suite, baseline.limits, [], set())
        limits = replace(baseline.limits, cpu=cpu or baseline.limits.cpu)
        usual = dict.fromkeys(("can_fork", "has_digests", "has_whole_suite"), True)
        switches = {"exhaustive": False, "can_swap": False, **usual, **switches}
        context = WarmContext(suite, limits, runner, FailureConfirmer(runner), ranking, **switches)
        mutant = Mutant(name, edit.file, Edit(*edit[1:]), "any", None)
        source, self.runs = self._project.source(edit.file), runner.runs
        decision = MutantDecider(context, self._servers, plan, mutant, source).decide()
        self.recent_killers = [names[test] for test in ranking.recent_killers(plan)]
        return decision


@contextmanager
def warm_project(root, files, edits):
    """Each edit is "old => new", where the old text occurs once in all of these files."""
    with pytest.MonkeyPatch.context() as patch:
        # The fixture that sets these for each test comes too late for a project that tests share.
        patch.setenv("DEADLOAD_CACHE", str(root.parent / "cache"))
        patch.setenv("DEADLOAD_WRITABLE", str(root.parent))
        patch.setenv("VIRTUAL_ENV", sys.prefix)
        patch.setenv("PYTHONDONTWRITEBYTECODE", "")
        patch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
        project = open_project(root, memory=40)
        sources = {file: project.source(file).text for file in files}
        with (
            Lab(project, 1, recording="off") as lab,
            lab.workspace() as workspace,
            closing(ServerTree(workspace, lab.runner, sources)) as servers,
        ):
            servers.load_sources()
            yield WarmProject(lab, servers, {name: _edit(sources, name) for name in edits})


def _edit(sources, name):
    old, new = name.split(" => ")
    [(file, text)] = [(file, text) for file, text in sources.items() for _ in text.split(old)[1:]]
    return MutantEdit(file, text.index(old), text.index(old) + len(old), new)
