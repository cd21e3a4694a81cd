"""The edits with which a test is tried: source in, edits out."""

from textwrap import dedent

import pytest

from deadload.core.source import Source
from deadload.lint.hollow import faults
from deadload.lint.hollow.subjects import CalledFunction
from deadload.project.functions import functions
from watched import read

SHOP = """
def before():
    return 90

def fee(grams, rush=True) -> int:
    if not rush:
        grams += 4
    return "kg" if grams == 7 else -grams

def log(line) -> None:
    print(line)
"""


def called(*names, path="shop.py", text=SHOP):
    source = Source(path, text.encode())
    return [CalledFunction(source, one) for one in functions(source) if one.name in names]


def shown(edits):
    return [f"{source.slice(e.start, e.end)} => {e.replacement}" for source, e in edits]


def test_every_function_has_a_first_no_op_and_only_some_have_a_second():
    both = called("fee", "log")
    assert [one.edit.replacement for one in faults.noops(both)] == ["return 0", "return None"]
    assert [one.edit.replacement for one in faults.noops(both, value=1)] == ["return 1"]


def test_an_error_replaces_the_body_of_each_function():
    raising = 'raise BaseException("deadload: this function was called")'
    assert shown(faults.errors(called("before", "log"))) == [
        f"return 90 => {raising}",
        f"print(line) => {raising}",
    ]


def test_mutants_come_only_from_the_given_functions_and_reach_their_last_character():
    assert shown(faults.mutants(called("before"))) == ["90 => 91", "90 => None"]
    assert shown(faults.mutants(called("log"))) == ["print(line) => pass"]


def test_mutants_are_ordered_by_file_then_place_then_replacement():
    late = called("late", path="a.py", text="\n" * 40 + "def late():\n    return 5\n")
    assert shown(faults.mutants([*called("log", "before"), *late])) == [
        "5 => 6",
        "5 => None",
        "90 => 91",
        "90 => None",
        "print(line) => pass",
    ]


def test_the_groups_force_conditions_each_way_then_change_results_then_values():
    assert [shown(faults.mutants(called("fee"), *group)) for group in faults.MUTANT_GROUPS] == [
        ["not rush => True", "grams == 7 => True"],
        ["not rush => False", "grams == 7 => False"],
        ["not rush => rush", '"kg" if grams == 7 else -grams => None', "== => !="],
        ["True => False", "+= => -=", "4 => 5", " => XX", "7 => 8", "-grams => grams"],
    ]


PYTHON = """
    def test_it():
        names = find()
        for name in names:
            print(name)
            {0}
            assert name
        if names: {0} assert len(names) == 2
"""
GO = """
    package shop
    func TestIt(t *testing.T) {{
        for _, name := range Find() {{
            {0}
            if name != "tea" {{ t.Fail() }}
        }}
    }}
"""


@pytest.mark.parametrize(
    ("path", "template", "failure"),
    [
        ("test_it.py", PYTHON, 'raise BaseException("deadload");'),
        ("it_test.go", GO, 'if true { panic("deadload") };'),
    ],
    ids=["python", "go"],
)
def test_a_forced_failure_goes_before_the_statement_of_each_assertion(
    root, path, template, failure
):
    plain = template.replace("            {0}\n", "").replace("{0} ", "").format()
    [test] = read(root, {path: plain})[1].values()
    edited = test.case.source.edited(one.edit for one in faults.failing_assertions(test))
    assert edited.text == dedent(template.format(failure)).lstrip()
