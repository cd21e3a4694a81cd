"""A real lab that also lists its trials, and the tests of a project as the lint reads them."""

from deadload.core.project import open_project
from deadload.lint.reading.facts import facts_of
from deadload.lint.reading.suite import SuiteIndex
from deadload.project.cases import cases_in
from deadload.trial.lab import Lab
from harness import write


class WatchedLab(Lab):
    def __init__(self, project, **options):
        super().__init__(project, 1, **options)
        self.trials = []
        """For each trial after the baseline, the names of its tests in alphabetical order."""

    def run(self, trial, limits=None):
        self.trials.append(" ".join(sorted(test.partition("::test_")[2] for test in trial.tests)))
        return super().run(trial, limits)


def read(root, files):
    """The project, and the facts of each test in it by name."""
    project = open_project(write(root, files))
    suite = SuiteIndex(project)
    sources = (project.source(path) for path in files if suite.is_test_code(path))
    cases = (case for source in sources for case in cases_in(source))
    return project, {case.name: facts_of(case, suite) for case in cases}
