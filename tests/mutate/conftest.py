import pytest

from deadload.core.project import open_project
from deadload.core.source import Edit
from deadload.mutate.deciding import Decider
from deadload.mutate.mutant import Mutant
from deadload.trial.lab import Lab
from harness import snapshot, write


@pytest.fixture
def decide(root):
    """Decide edits to lib.py, each given as "old => new". Gives them back with the findings."""

    def run(files, edits, fast=True, jobs=1, **settings):
        before = snapshot(write(root, files))
        project = open_project(root, **settings)
        data, mutants = project.source("lib.py").data, []
        for name in edits:
            old, new = name.split(" => ")
            assert data.count(old.encode()) == 1, old
            start = data.index(old.encode())
            mutants.append(Mutant(name, "lib.py", Edit(start, start + len(old), new), "any", None))
        with Lab(project, jobs) as lab, Decider(lab, ["lib.py"], fast) as decider:
            decisions = decider.decide(mutants)
        assert snapshot(root) == before
        return decisions, decider.findings

    return run
