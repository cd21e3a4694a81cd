import itertools

import pytest

from deadload.audit.run import audit
from deadload.core.project import Project
from deadload.core.settings import Settings, Subsystem
from harness import write


@pytest.fixture
def audited(tmp_path):
    """Audit a new project. Each keyword is a subsystem with its terms."""
    numbers = itertools.count()

    def run(files, settings=None, **terms):
        subsystems = {name: Subsystem(terms=tuple(text.split())) for name, text in terms.items()}
        root = write(tmp_path / str(next(numbers)), files)
        return audit(Project(root, Settings(**{"subsystems": subsystems, **(settings or {})})))

    return run


@pytest.fixture
def cell(audited):
    """The cell of the first subsystem."""
    return lambda *arguments, **terms: audited(*arguments, **terms).cells[0]


@pytest.fixture
def verdict(cell):
    """The verdict on a demo that has a library of one script as `kit`."""

    def run(library, demo, terms, **others):
        files = {"lib/index.js": library, "demo/main.js": f"import * as kit from '../lib';\n{demo}"}
        return cell(files, subject=terms, **others).verdict

    return run
