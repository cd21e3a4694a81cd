"""What holds for any source and any report. The audit's invariance is in tests/audit."""

import ast
import random
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import inspect

from deadload.core.model.report import SCHEMA, Report, load_report
from deadload.core.project import Project
from deadload.core.source import Edit, Source
from deadload.languages.registry import language_for
from deadload.languages.syntax import ancestors, descendants, parse
from deadload.lint.catalogue import hollow_rules
from deadload.lint.run import lint
from deadload.mutate.native import native_candidates
from deadload.project.functions import emptied, functions, raising
from harness import FIXTURES, ROOT, write
from rewrites import rewritten

SOURCES = {
    "python": "deliveries/**/*.py",
    "javascript": "deliveries/**/*.js",
    "typescript": "deliveries/**/*.ts",
    "tsx": "deliveries/**/*.tsx",
    "java": "languages/java/*/src/main/**/*.java",
    "rust": "languages/rust/src/*.rs",
    "go": "languages/go/**/*.go",
}


def parses(source):
    if not source.path.endswith(".py"):
        return not parse(source).has_error
    try:
        return bool(ast.parse(source.encode()))
    except SyntaxError:
        return False


def cluttered(source, chance):
    """With a comment and a line break inside some brackets, and perhaps Windows' line ends."""
    comment = " # é (\n" if source.path.endswith(".py") else " // é (\n"
    lists = ("arguments", "argument_list", "array", "list", "parenthesized_expression")
    found = (node for node in descendants(parse(source)) if node.type in lists)
    outside_strings = (n for n in found if not any(a.type == "string" for a in ancestors(n)))
    chosen = [node for node in outside_strings if chance.random() < 0.5]
    data = source.edited(Edit(n.start_byte + 1, n.start_byte + 1, comment) for n in chosen).data
    return Source(source.path, data.replace(b"\n", chance.choice([b"\n", b"\r\n"])))


@pytest.mark.parametrize("grammar", SOURCES)
def test_every_valid_mutant_and_every_noop_parses(grammar):
    chance, tried = random.Random(0), Counter()
    paths = sorted(FIXTURES.glob(SOURCES[grammar]))
    for path in chance.sample(paths, min(len(paths), 12)):
        source = cluttered(Source.decode(path.name, path.read_bytes()), chance)
        assert parses(source), source.text
        table, listed = language_for(source.path).operators(), functions(source)
        edits = [candidate.edit for candidate in native_candidates(source, parse(source), table)]
        mutants = [source.edited([edit]) for edit in edits]
        noops = [source.edited([edit]) for function in listed for edit in function.noops]
        noops += [emptied(source, listed), raising(source, listed)]
        assert [each.text for each in mutants if not (parses(each) or table.malformed(each))] == []
        assert [each.text for each in noops if not parses(each)] == []
        tried.update(mutants=len(mutants), functions=len(listed))
    assert tried["mutants"] > 10
    assert tried["functions"] > 3


EXAMPLES = ROOT / "tests/lint/fixtures"
REWRITABLE = (".py", ".js", ".ts")
WITH_EXAMPLES = {path.parent.name for path in EXAMPLES.glob("*/*") if path.suffix in REWRITABLE}


@pytest.mark.parametrize("rule", sorted(WITH_EXAMPLES & hollow_rules().keys()))
def test_the_form_of_a_test_changes_no_finding(root, rule):
    def findings():
        section = lint(Project(root))
        return section.tests, sorted((f.file, f.test, f.rule) for f in section.findings)

    files = {
        f"tests/test_{path.name}": path.read_bytes()
        for path in (EXAMPLES / rule).iterdir()
        if path.suffix in REWRITABLE
    }
    write(root, files)
    before, project = findings(), Project(root)
    assert before[0]
    write(root, {path: rewritten(project.source(path), random.Random(1)).data for path in files})
    assert findings() == before


def instances(shape):
    """Any value that the report's model allows."""
    match shape:
        case inspect.StructType(cls=cls, fields=fields):
            parts = {field.name: instances(field.type) for field in fields}
            return st.builds(cls, **parts | FIXED.get(cls.__name__, {}))
        case inspect.UnionType(types=types):
            return st.one_of(*map(instances, types))
        case inspect.VarTupleType(item_type=item):
            return st.lists(instances(item), max_size=2).map(tuple)
        case inspect.TupleType(item_types=items):
            return st.tuples(*map(instances, items))
        case inspect.DictType(key_type=key, value_type=value):
            return st.dictionaries(instances(key), instances(value), max_size=2)
        case inspect.LiteralType(values=values):
            return st.sampled_from(values)
    return PLAIN[type(shape)]


PLAIN = {
    inspect.StrType: st.sampled_from(["", "a.py", 'é "\\\r\n\0\u2028🙂']),
    inspect.IntType: st.sampled_from([1, 2**53 + 1]),
    inspect.FloatType: st.sampled_from([1e-300, 0.1 + 0.2, 100.0]),
    inspect.BoolType: st.booleans(),
    inspect.NoneType: st.none(),
}
FIXED = {"Report": {"schema": st.just(SCHEMA)}, "Subsystem": {"tests": st.none() | st.just("a|b")}}


@settings(max_examples=20)
@given(report=instances(inspect.type_info(Report)))
def test_a_report_comes_back_as_it_was_written(tmp_path_factory, report):
    saved = tmp_path_factory.getbasetemp() / "round-trip.json"
    saved.write_bytes(report.to_json())
    loaded = load_report(saved)
    assert loaded == report
    assert loaded.to_json() == saved.read_bytes()
