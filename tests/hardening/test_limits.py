"""Each stated limit, from both sides."""

import os
import re
import subprocess
import sys

import pytest

from deadload.check.claims.handoff import read_handoff
from deadload.core import bounds
from deadload.core.bounds import DEEPEST_SYNTAX, LARGEST_INPUT, LARGEST_SOURCE, LONGEST_LINE
from deadload.core.disk import read_input
from deadload.core.errors import NotEvaluated, UsageError
from deadload.core.model.report import load_report
from deadload.core.project import Project, open_project
from deadload.core.settings import load_settings
from deadload.core.source import Source, Unreadable
from deadload.languages.editable import editable
from deadload.mutate.catalogue import list_mutants
from deadload.project.functions import functions
from deadload.project.layout import layout_of
from deadload.study.grading.patches import read_delivery
from deadload.study.runs.manifest import read_manifests
from deadload.study.statistics.compare import compare
from deadload.trial.baseline import require_tests
from deadload.trial.lab import Lab
from deadload.trial.limits import Limits
from deadload.trial.runner import Trial
from harness import DEADLOAD, ROOT, write

READERS = {
    "report.json": load_report,
    "settings.toml": load_settings,
    "runs.csv": lambda path: compare(path, "plain"),
    "runs.jsonl": lambda path: read_manifests([path]),
    "handoff.txt": read_handoff,
    "delivery.patch": read_delivery,
}


def sparse(path, size):
    path.touch()
    os.truncate(path, size)
    return path


def test_the_manual_states_each_limit():
    page = (ROOT / "docs/limits.md").read_text(encoding="utf-8")
    stated = re.findall(r"^\|[^|]+\| ([\d,]+)( MiB)?", page, re.MULTILINE)
    figures = [int(n.replace(",", "")) * (bounds.MEBIBYTE if unit else 1) for n, unit in stated]
    limits = [value for name, value in vars(bounds).items() if name.isupper() and "_" in name]
    assert sorted(figures) == sorted(limits)


def test_a_source_past_the_limit_is_named_and_the_rest_is_mutated(root):
    write(root, {"full.py": b"#" * LARGEST_SOURCE, "fee.py": "FEE = 3\n"})
    sparse(root / "over.py", LARGEST_SOURCE + 1)
    sparse(root / "huge.py", 1 << 40)
    catalogue = list_mutants(Project(root), ["full.py", "over.py", "huge.py", "fee.py"])
    assert list(catalogue.unparsed) == ["over.py", "huge.py"]
    assert catalogue.unparsed["over.py"].startswith("over.py is larger than 4 MiB")
    assert {mutant.file for mutant in catalogue.mutants} == {"fee.py"}


def test_a_large_rust_file_does_not_stop_the_layout(root):
    write(root, {"src/lib.rs": b"//test".ljust(LARGEST_SOURCE + 1)})
    assert layout_of(Project(root)).library == ("src/lib.rs",)


def test_a_minified_file_is_not_mutated_but_one_with_an_embedded_image_is(root):
    code = "a+=1;" * (LONGEST_LINE // 5)
    image = f'const icon = "{"QUJD" * LONGEST_LINE}\\n";\n'
    write(root, {"over.js": f"// MIT\n{code};\n", "icon.js": image})
    catalogue = list_mutants(Project(root), ["over.js", "icon.js"])
    assert list(catalogue.unparsed) == ["over.js"]
    assert re.match(r"over\.js:2 .* looks minified .* 'exclude'", catalogue.unparsed["over.js"])
    assert {mutant.file for mutant in catalogue.mutants} == {"icon.js"}
    assert editable(Source("full.js", code.encode() + b"\r\n")).path == "full.js"


def test_nesting_is_refused_from_one_level_past_the_limit():
    def nested(levels):
        return Source("a.go", b"package a\nfunc f() {\n_ = " + b"!" * (levels - 6) + b"a }\n")

    assert editable(nested(DEEPEST_SYNTAX)).path == "a.go"
    with pytest.raises(Unreadable, match=r"a\.go:3 is nested over 400 levels deep"):
        editable(nested(DEEPEST_SYNTAX + 1))


@pytest.mark.parametrize(
    "body",
    [
        "if a: pass\n" + "    elif a: pass\n" * 9000,
        "if a: pass\n" + "    elif a: pass\n" * 350,
        "return " + "[" * 3000 + "]" * 3000,
        "return " + "'a' " * 2000,
    ],
    ids=["long-elif", "shorter-elif", "brackets", "strings"],
)
def test_python_that_would_overflow_the_rewriters_stack_is_refused(body):
    with pytest.raises(Unreadable, match=r"^a\.py.* is nested"):
        functions(Source("a.py", f"def f(a):\n    {body}\n".encode()))


@pytest.mark.parametrize("name", READERS)
def test_an_input_past_the_limit_is_refused(root, name):
    with pytest.raises((UsageError, NotEvaluated), match=rf"{name}: It is larger than 256 MiB"):
        READERS[name](sparse(root / name, LARGEST_INPUT + 1))


def test_an_input_at_the_limit_is_read_and_one_with_no_end_is_not(root):
    assert len(read_input(sparse(root / "full", LARGEST_INPUT))) == LARGEST_INPUT
    with pytest.raises(UsageError, match="larger than 256 MiB"):
        read_input(root / "/dev/zero")


@pytest.mark.parametrize("name", ["report.json", "settings.toml", "runs.jsonl"])
def test_an_input_that_is_nested_too_deeply_is_refused(root, name):
    nested = "a = " * name.endswith(".toml") + "[" * 50_000 + "]" * 50_000
    with pytest.raises(UsageError, match="nested too deeply"):
        READERS[name](write(root, {name: nested}) / name)


def test_a_suite_may_print_up_to_the_limit(root):
    """It moves the end of its output, which is as good as writing that much."""
    script = f"""
        import os, sys
        os.ftruncate(1, {bounds.MOST_OUTPUT} + int(open("more").read()))
        open(sys.argv[1], "w").write('<testsuite><testcase name="a"/></testsuite>')
    """
    write(root, {"suite.py": script, "more": "0"})
    with Lab(open_project(root, test=f"{sys.executable} suite.py {{junit}}")) as lab:
        assert lab.run(Trial(), Limits(60)).ending == "finished"
        flooded = lab.run(Trial({"more": b"1"}), Limits(60))
    with pytest.raises(NotEvaluated, match=r"limit on output \(256 MiB\)"):
        require_tests(lab.project, lab.runner, flooded)


def test_a_fault_of_our_own_is_not_taken_for_findings(root):
    """A library that cannot be imported stands for any fault."""
    write(root, {"pathspec.py": "raise RuntimeError('out of order')"})
    env = {**os.environ, "PYTHONPATH": str(root)}
    done = subprocess.run([DEADLOAD, "lint", root], env=env, capture_output=True, text=True)
    assert done.returncode == 3
    assert "RuntimeError: out of order\ndeadload: this is a fault of deadload's own" in done.stderr
