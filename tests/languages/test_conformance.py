"""What every language must be able to do, shown on its sample in `fixtures/conformance`.

No toolchain is needed. A language without a sample fails every test here.
"""

import subprocess
import sys
import tomllib
from types import SimpleNamespace

import pytest

from deadload.core.project import Project
from deadload.core.source import Source
from deadload.languages.registry import language_for, languages
from deadload.languages.syntax import language_of, parse
from deadload.lint.run import lint
from deadload.mutate.catalogue import list_mutants
from deadload.project.cases import cases_in
from deadload.project.filenames import is_build_file
from deadload.project.functions import functions
from deadload.project.layout import layout_of
from deadload.project.packages import package_of
from deadload.project.testfiles import is_searched_for_tests
from harness import FIXTURES, write


@pytest.fixture(params=languages(), ids=lambda language: language.name)
def language(request):
    return request.param


@pytest.fixture
def sample(language):
    file = FIXTURES / "conformance" / f"{language.name}.toml"
    assert file.exists(), f"{language.title} has no sample. Write {file}, like the others there."
    return SimpleNamespace(**tomllib.loads(file.read_text(encoding="utf-8")))


@pytest.fixture
def project(sample, root):
    return Project(write(root, sample.files))


def test_it_is_named_for_its_folder(language):
    assert sys.modules[f"deadload.languages.{language.name}"].LANGUAGE is language


def test_each_suffix_is_its_own_and_has_a_grammar_that_loads(language):
    for grammar in language.syntax.grammars:
        assert grammar.suffixes
        for path in (f"empty{suffix}" for suffix in grammar.suffixes):
            assert language_for(path) is language
            assert language_of(path) == grammar.reported_as
            assert not parse(Source(path, b"\n")).has_error


def test_its_functions_are_listed_with_no_ops_that_parse(sample, project):
    source = project.source(sample.source)
    (function,) = functions(source)
    assert (function.name, function.trivial) == (sample.function, False)
    assert function.noops
    for edit in (*function.noops, function.raising):
        assert source.edited([edit]).data != source.data
        assert not parse(source.edited([edit])).has_error


def test_its_mutants_parse_and_name_their_function(sample, project):
    source, catalogue = project.source(sample.source), list_mutants(project, [sample.source])
    assert catalogue.unparsed == {}
    assert "arithmetic" in {mutant.operator for mutant in catalogue.mutants}
    for mutant in catalogue.mutants:
        assert mutant.function == sample.function
        assert not parse(source.edited([mutant.edit])).has_error


def test_its_tests_are_found(sample, project):
    found = [case.name for case in cases_in(project.source(sample.test_file))]
    assert found == [sample.sound_test, sample.hollow_test]
    assert cases_in(project.source(sample.source)) == []


def test_its_definitions_are_found_without_parsing(language, sample, project):
    names = language.terms().DEFINITION.findall(project.read(sample.source))
    assert sample.function.rpartition(".")[2].encode() in names


def test_the_lint_flags_the_hollow_test_alone(sample, project):
    result = lint(project)
    assert (result.tests, result.unread) == (2, ())
    assert [(one.test, one.rule) for one in result.findings] == [(sample.hollow_test, "tautology")]


def test_a_new_name_is_stubbed_without_its_body(language, sample, project):
    new = Source(sample.source, sample.source_with_new_name.encode())
    stubbed = language.dialect().stubbed(project.source(sample.source), new)
    assert stubbed.names == {sample.new_name}
    assert sample.new_name in stubbed.source.text
    assert "42" in new.text
    assert "42" not in stubbed.source.text
    assert not parse(stubbed.source).has_error


def test_its_test_file_is_told_from_its_source(sample, project):
    layout = layout_of(project)
    assert (layout.product, layout.tests) == ([sample.source], (sample.test_file,))
    assert is_searched_for_tests(sample.test_file)


def test_its_manifest_makes_a_package(sample, project):
    assert package_of(project, sample.source).name == sample.package
    assert is_build_file(sample.manifest)
    assert not is_build_file(sample.source)


def test_finding_the_languages_imports_none_of_their_heavy_parts():
    code = "import sys, deadload.languages.registry as r; r.languages(); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    loaded = done.stdout.split()
    assert "deadload.languages.python" in loaded
    assert [name for name in loaded if name.startswith(("libcst", "tree_sitter_"))] == []
    assert [name for name in loaded if name.endswith((".operators", ".noops", ".dialect"))] == []
