import itertools
from functools import cached_property

import pytest

from deadload.audit.extract.facts import Kind, Symbol
from deadload.audit.link.program import Program
from deadload.audit.match.fragments import Fragments
from deadload.audit.match.subsystems import SubsystemMatcher
from deadload.audit.state.variables import states_of
from deadload.audit.state.writes import WriteIndex
from deadload.core.project import Project, open_project
from deadload.core.settings import Subsystem
from deadload.project.layout import Layout
from harness import commit, write


class Linked:
    """A program, with what the phases before the matcher find in it."""

    def __init__(self, program):
        self.program = program
        self.writes = WriteIndex(program)
        self.states = states_of(program, self.writes)
        self.inputs = program, self.writes, self.states

    @cached_property
    def fragments(self):
        return Fragments(self.program, self.states)

    @property
    def library(self):
        return list(filter(self.program.in_library, self.fragments.homes))

    def __getitem__(self, name):
        """The top-level definition of this name."""
        (home,) = (home for home in self.fragments.homes if home.name == name)
        return home


@pytest.fixture
def link(tmp_path):
    """Link a new project, in which `lib/`, `demo/` and `tests/` hold what they are named for.

    `before` has the files of a base commit. The other keywords are fields of the layout.
    """
    numbers = itertools.count()

    def run(files, before=None, **layout):
        root = tmp_path / str(next(numbers))
        if before:
            commit(root, before)
        write(root, files)
        project = open_project(root, base="HEAD") if before else Project(root)
        library, demo, tests = (
            tuple(sorted(p for p in files if p.startswith(folder) and not p.endswith(".json")))
            for folder in ("lib/", "demo/", "tests/")
        )
        return Linked(Program(project, Layout(library, demo, tests, **layout), {*library, *demo}))

    return run


@pytest.fixture
def matched(link):
    """The result for the first named subsystem, for a demo that has the library as `kit`."""

    def run(library, demo, terms, symbols=(), **others):
        files = {"lib/index.js": library, "demo/main.js": f"import * as kit from '../lib';\n{demo}"}
        named = {"subject": Subsystem(terms=tuple(terms.split()), symbols=symbols)}
        named |= {name: Subsystem(terms=tuple(text.split())) for name, text in others.items()}
        return SubsystemMatcher(link(files).program).named(named).results[0]

    return run


@pytest.fixture
def define():
    """A top-level definition, for the parts of the matcher that read only its name and place."""

    def run(name, file="lib/index.js", kind=Kind.FUNCTION):
        module = Symbol("", Kind.MODULE, file, 0, 0, None)
        return module if kind is Kind.MODULE else Symbol(name, kind, file, 0, 0, module)

    return run
