import shlex
import sys
import tempfile

import pytest

from deadload.core.errors import UsageError
from deadload.core.project import open_project
from deadload.trial.command import parse_command
from deadload.trial.junit import read_junit
from deadload.trial.lab import Lab
from deadload.trial.limits import Limits
from deadload.trial.runner import Trial
from harness import snapshot, write

GREEN = '<testsuite><testcase classname="s" name="a"/></testsuite>'
RED = '<testsuite><testcase name="b"><failure message="3 != 4"/></testcase></testsuite>'
CANNED = {"green.txt": GREEN, "red.txt": RED, "cut.txt": RED[:40], "empty.txt": "<testsuites/>"}


def run(root, command, files=None, tests=None, runner_args=()):
    project = open_project(
        write(root, CANNED | (files or {})), test=command, runner_args=runner_args
    )
    with Lab(project) as lab:
        return lab.run(Trial(tests=tests), Limits(60))


def outcomes(results):
    return {test: result.outcome for test, result in results.items()}


@pytest.mark.parametrize(
    "command",
    [
        "cp green.txt {junit}",
        "cat green.txt > {junit}",
        "cat green.txt > '{junit}'",
        'cat green.txt > "$DEADLOAD_JUNIT"',
        "OUT={junit} sh -c 'cp green.txt \"$OUT\"'",
        "mkdir out && cp green.txt out/TEST-a.xml && echo '<project/>' > out/pom.xml",
        "(cd . && cp green.txt {junit})",
        "for f in green.tx?; do cp $f {junit}; done\n",
        "cp green.tx? {junit}",
    ],
)
def test_the_report_is_found_where_the_command_puts_it(root, command, monkeypatch):
    (root.parent / "my temp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(root.parent / "my temp"))
    ran = run(root, command)
    assert (ran.ending, outcomes(ran.results)) == ("finished", {"s::a": "passed"})


@pytest.mark.parametrize("command", ["cp green.txt", "true && cp green.txt"])
def test_runner_arguments_follow_the_command(root, command):
    assert run(root, command, runner_args=("a; b.xml",)).green
    assert run(root, command, runner_args=("{junit}",)).green


@pytest.mark.parametrize(
    "command",
    [
        "true",
        "false",
        "no-such-program",
        "touch {junit}",
        "cp cut.txt {junit}",
        "cp green.txt a.xml; cp cut.txt b.xml",
        "cp green.txt {junit}; exit 1",
        "cp empty.txt {junit}; exit 1",
    ],
)
def test_a_run_without_a_fresh_and_whole_report_is_never_green(root, command):
    assert run(root, command, {"stale.xml": GREEN}).ending == "crashed"


@pytest.mark.parametrize(
    ("output", "errors"),
    [
        (
            "error[E0425]: cannot find value `x`\n --> src/lib.rs:3:5\n",
            {"src/lib.rs": "does not compile: cannot find value `x` (src/lib.rs:3)"},
        ),
        ("./a.go:7:2: undefined: x\n", {"a.go": "does not compile: undefined: x (a.go:7)"}),
        ("ImportError: no x\n", {"the code under test": "ImportError: no x"}),
        ("    a_test.go:7: got 3\nSegmentation fault\n", {}),
    ],
)
def test_a_build_that_fails_before_any_report_is_broken_and_no_crash(root, output, errors):
    ran = run(root, "cat said.txt; exit 1", {"said.txt": output.encode()})
    assert (ran.ending, ran.errors) == ("broken" if errors else "crashed", errors)


def test_a_red_test_that_is_left_out_leaves_the_run_green(root):
    command = "cp green.txt a.xml; cp red.txt b.xml; exit 1"
    with Lab(open_project(write(root, CANNED), test=command)) as lab, lab.workspace() as workspace:
        ran = lab.runner.without(["b"], ()).run(workspace, Trial(), Limits(60))
    assert (ran.green, list(ran.results)) == (True, ["s::a"])


def test_the_report_of_one_trial_is_not_read_in_the_next(root):
    script = "cp green.txt $DEADLOAD_JUNIT; cp green.txt left.xml"
    project = open_project(write(root, CANNED | {"run.sh": script}), test="sh run.sh")
    with Lab(project, jobs=1) as lab:
        assert lab.baseline.green
        assert lab.run(Trial({"run.sh": b"exit 0"})).ending == "crashed"


def test_a_failure_counts_whatever_the_exit_code_and_an_absent_test_is_missing(root):
    ran = run(root, "cp red.txt {junit}", tests=["b", "c"])
    assert outcomes(ran.results) == {"b": "failed", "c": "missing"}
    assert ran.results["b"].message == "3 != 4"


def test_a_path_into_the_audited_tree_leads_into_the_copy(root):
    script = 'cd "$(dirname "$0")" && cp green.txt here.xml'
    before = snapshot(write(root, CANNED | {"run.sh": script}))
    assert run(root, f"sh {root}/run.sh").green
    assert snapshot(root) == before


def test_a_program_in_the_projects_environment_is_found(root):
    write(root, {".venv/pyvenv.cfg": "", ".venv/bin/runner": '#!/bin/sh\ncp green.txt "$1"'})
    (root / ".venv/bin/runner").chmod(0o755)
    assert run(root, ".venv/bin/runner {junit}").green
    assert run(root, f"{root}/.venv/bin/runner {{junit}}").green


def test_a_real_runner_behind_a_shell(root):
    suite = {"test_a.py": "def test_yes(): pass\ndef test_no(): assert 0"}
    command = f"cd . && {shlex.quote(sys.executable)} -m pytest --junitxml={{junit}}"
    assert outcomes(run(root, command, suite).results) == {
        "test_a::test_yes": "passed",
        "test_a::test_no": "failed",
    }


@pytest.mark.parametrize(
    ("cases", "expected"),
    [
        ('<testcase name="a"/><testcase name="a"><error/></testcase>', {"a (2)": "failed"}),
        ('<testcase name="a"><skipped/></testcase>', {"a": "skipped"}),
        ('<testcase name="a"><skipped/><failure/></testcase>', {"a": "failed"}),
        ('<testcase name="a" status="notrun"/>', {"a": "skipped"}),
        ('<testcase name="a"><flakyFailure/></testcase>', {}),
        ('<testsuite><testsuite><testcase name="a" time=""/></testsuite></testsuite>', {}),
        (
            '<testcase name="a"><failure>\x1b[31mno\x00&#27;&#x1B;</failure></testcase>',
            {"a": "failed"},
        ),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_dialects_of_junit(root, cases, expected, encoding):
    write(root, {"r.xml": f"<testsuites>{cases}</testsuites>".encode(encoding)})
    assert outcomes(read_junit([root / "r.xml"])) == {"a": "passed"} | expected


def test_a_stray_byte_in_a_tests_output_loses_no_result(root):
    write(
        root, {"r.xml": b'<testsuite><testcase name="a"><error>\xff</error></testcase></testsuite>'}
    )
    assert outcomes(read_junit([root / "r.xml"])) == {"a": "failed"}


def test_quoted_syntax_needs_no_shell():
    command = parse_command("A='x y' pytest -k 'a or (b)' \"t.py::test[*]\"")
    assert command.words == ("pytest", "-k", "a or (b)", "t.py::test[*]")
    assert command.env == {"A": "x y"}


@pytest.mark.parametrize("written", ["", " ", "A=1", "''", "pytest -k 'a", "pytest\0"])
def test_a_command_that_cannot_be_run_is_wrong_usage(written):
    with pytest.raises(UsageError, match="The test command"):
        parse_command(written)
