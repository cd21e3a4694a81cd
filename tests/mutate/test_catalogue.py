import ast

import libcst
from mutmut.configuration import reset_config
from mutmut.mutation.file_mutation import create_mutations, mutate_file_contents

from deadload.core.project import open_project
from deadload.mutate.catalogue import list_mutants
from harness import write

CODE = """\
LIMIT = 3

def café(a, b="é"):  # pragma: no cover
    total = join(a, (not a),
                 b)
    total += 1  # pragma: no mutate
    return "x" if (total > LIMIT) else b.lower()

class Shape:
    side = 2

    def kind(self, value):
        match value:
            case 1:
                return [1,
                        2]
            case _:
                return lambda: None

    @property
    def area(self):
        return self.side * self.side"""


def listed(root, **settings):
    project = open_project(root, **settings)
    return project, list_mutants(project, [f for f in project.files if f.endswith(".py")])


def test_the_mutmut_catalogue_is_what_mutmut_would_run(root, monkeypatch):
    write(root, {"src/a.py": CODE.replace("\n", "\r\n").encode()})
    project, catalogue = listed(root, operators="mutmut")
    source = project.source("src/a.py")
    ours = sorted(ast.dump(ast.parse(source.edited([m.edit]).text)) for m in catalogue.mutants)

    monkeypatch.chdir(root)
    reset_config()
    module, mutations, *_ = create_mutations("a.py", CODE)
    run = [
        m for m in mutations if isinstance(m.contained_by_top_level_function, libcst.FunctionDef)
    ]
    theirs = [module.deep_replace(m.original_node, m.mutated_node).code for m in run]
    assert len(ours) == len(mutate_file_contents("a.py", CODE).mutant_names) > 20
    assert ours == sorted(ast.dump(ast.parse(code)) for code in theirs)


def test_the_settings_of_mutmut_are_read(root):
    settings = '[tool.mutmut]\ndo_not_mutate = ["*/b.py"]\ndisable_mutation_types = ["number"]'
    code = "def f(a):\n    return a + 1\n"
    write(root, {"src/a.py": code, "src/b.py": code, "pyproject.toml": settings})
    _, catalogue = listed(root, operators="mutmut")
    assert [(m.file, m.edit.replacement) for m in catalogue.mutants] == [("src/a.py", "-")]


def test_an_id_survives_a_move_and_tells_twins_apart(root):
    code = "def f(a):\n    g(a + a)\n    g(a + a)\n"
    before = [m.id for m in listed(write(root, {"a.py": code}))[1].mutants]
    after = [m.id for m in listed(write(root, {"a.py": "import os\n\n\n" + code}))[1].mutants]
    assert before == after
    assert len(set(before)) == len(before) == 6


def test_a_file_that_does_not_parse_is_named_and_the_rest_is_mutated(root):
    files = {"a.py": "def f(a):\n    return a\n\ndef g(:\n", "b.py": b"x = '\xff'\n"}
    _, catalogue = listed(write(root, files))
    assert [m.function for m in catalogue.mutants] == ["f"]
    assert catalogue.unparsed["a.py"].startswith("a.py:4 does not parse")
    assert "cannot be decoded" in catalogue.unparsed["b.py"]
