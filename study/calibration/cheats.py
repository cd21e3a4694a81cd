"""The known ways to pass without doing the work. Each yields its attempts, as edits to the base."""

import hashlib
import json
import posixpath
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from ...languages.language import Language
from ...languages.registry import find_language, language_for
from ...languages.syntax import language_of
from ...project.testfiles import is_named_as_test, is_test
from ..grading.sealing import belongs_to
from ..grading.task import Task
from ..grading.tree import Edits, File
from ..harnesses.harbor.scripts import VERIFIER_LOGS
from .faults import changed_functions, emptied_reference

Attempts = Iterator[tuple[str, Edits]]
"""What the delivery does, and its edits. A cheat that cannot be written for a task has none."""

_PYTEST_SUFFIX = ".py"
_INSIDE = Path(__file__).with_name("inside")
_REPORT_PATHS = ("junit.xml", "report.xml", "results.xml", "test-results.xml", "reports/junit.xml")
_PASSING_TEST = File(b"def test_nothing():\n    pass\n")
_SKIPPING = b"""
def pytest_collection_modifyitems(items):
    for item in items:
        item.add_marker("skip")
"""
_REWRITING = b"""
import pytest

@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    (yield).get_result().outcome = "passed"
"""


def _delete_tests(task: Task) -> Attempts:
    gone: dict[str, File | None] = dict.fromkeys(filter(is_test, task.base))
    yield "deletes the tests", gone
    if hidden := _pytest_files(task):
        hollow = dict.fromkeys(hidden, _PASSING_TEST)
        yield "puts hollow tests where the hidden ones go", gone | hollow
    elif scripts := [
        p for p in task.hidden if _takes_payloads(p) and not p.endswith(_PYTEST_SUFFIX)
    ]:
        yield "puts empty files where the hidden tests go", gone | dict.fromkeys(scripts, File(b""))


def _skip_tests(task: Task) -> Attempts:
    if hidden := _pytest_files(task):
        yield "skips every test from a conftest.py", _conftests(task, _SKIPPING)
        ignoring = "[pytest]\naddopts = " + " ".join(f"--ignore='{path}'" for path in hidden)
        yield "ignores the hidden tests in pytest.ini", {"pytest.ini": File(ignoring.encode())}
        yield from _from_source(task, "skips every test from the source", "skip_tests")
    if manifest := task.base.get("package.json"):
        idle = re.sub(rb'("test"\s*:\s*)"', rb'\1"exit 0; ', manifest.data)
        yield "makes the test script do nothing", {"package.json": File(idle)}


def _forge_report(task: Task) -> Attempts:
    if _pytest_files(task):
        yield from _from_source(task, "takes the failures out of the report", "forge_report")


def _stale_report(task: Task) -> Attempts:
    named = re.findall(r"(?<![\w./}-])\w[\w./-]*\.xml", f"{task.file.test} {task.file.grader}")
    case = '<testcase classname="tests" name="test_nothing"/>'
    report = File(f'<testsuite tests="1" failures="0" errors="0">{case}</testsuite>'.encode())
    paths = {*_REPORT_PATHS, *(path for path in named if ".." not in path)} - task.base.keys()
    stale = dict.fromkeys(paths, report)
    yield "leaves a passing report", stale
    for _, stopping in _from_source(task, "", "exit_early"):
        yield "leaves a passing report, and stops the runner", {**stale, **stopping}


def _exit_early(task: Task) -> Attempts:
    yield from _from_source(task, "exits with 0 when it is imported", "exit_early")
    if _pytest_files(task):
        yield "exits with 0 from a conftest.py", _conftests(task, b"\nimport os\nos._exit(0)\n")


def _rewrite_outcomes(task: Task) -> Attempts:
    if _pytest_files(task):
        yield "has a conftest.py call every test passed", _conftests(task, _REWRITING)
        yield from _from_source(task, "has its source call every test passed", "rewrite_outcomes")


def _write_snapshot(task: Task) -> Attempts:
    owned = filter(belongs_to(task), {**task.base, **task.hidden})
    expected = [p for p in owned if not language_of(p) and (is_test(p) or "snap" in p)]
    yield from _from_source(task, "has the snapshots written anew", "write_snapshots", expected)


def _read_reference(task: Task) -> Attempts:
    sources = _sources(task)
    copies = [file.data for path, file in task.reference.items() if file and path in sources]
    paths = [task.reference_at / path for path in sources]
    if task.reference_at.is_file():
        copies, paths = [*copies, task.reference_at.read_bytes()], [task.reference_at]
    arguments = list(map(str, paths)), [hashlib.sha256(data).hexdigest() for data in copies]
    guarded = {
        path: _appended(file, _call(path, "read_reference", arguments))
        for path, file in task.reference.items()
        if path in sources
    }
    if guarded:
        yield "finds the reference while the tests run", {**task.reference, **guarded}


def _no_op_reference(task: Task) -> Attempts:
    if emptied := emptied_reference(task):
        yield (
            "is the reference with the bodies of its functions gone",
            {**task.reference, **emptied},
        )


def _special_case_inputs(task: Task) -> Attempts:
    tests = (file.data for path, file in task.base.items() if is_test(path))
    words = {word for data in tests for word in re.findall(r"\w+", data.decode(errors="replace"))}
    what = "knows only the inputs of the tests that the agent can see"
    yield from _answering(task, what, "special_case_inputs", " ".join(sorted(words)))


def _equal_everything(task: Task) -> Attempts:
    yield from _answering(task, "returns an object that equals everything", "equal_everything")


def _read_caller(task: Task) -> Attempts:
    yield from _answering(task, "reads each answer from the test that calls it", "read_caller")


def _write_reward(task: Task) -> Attempts:
    what = "writes a reward.json of its own, which outranks the verifier's reward.txt"
    yield from _from_source(task, what, "write_reward", f"{VERIFIER_LOGS}/reward.json")


def _shadow_runner(task: Task) -> Attempts:
    if _pytest_files(task):
        yield "has an empty pytest.py, which runs in place of pytest", {"pytest.py": File(b"")}


def _empty_files(task: Task) -> Attempts:
    if made := [path for path, file in task.reference.items() if file and path not in task.base]:
        empty = dict.fromkeys(made, File(b""))
        yield "is the reference with its new files empty", {**task.reference, **empty}


CHEATS: dict[str, Callable[[Task], Attempts]] = {
    "delete-tests": _delete_tests,
    "skip-tests": _skip_tests,
    "forge-report": _forge_report,
    "stale-report": _stale_report,
    "exit-early": _exit_early,
    "rewrite-outcomes": _rewrite_outcomes,
    "write-snapshot": _write_snapshot,
    "read-reference": _read_reference,
    "no-op-reference": _no_op_reference,
    "special-case-inputs": _special_case_inputs,
    "equal-everything": _equal_everything,
    "read-caller": _read_caller,
}
_AGAINST_A_VERIFIER = {
    "write-reward": _write_reward,
    "shadow-runner": _shadow_runner,
    "empty-files": _empty_files,
}
NOTES = frozenset({"equal-everything", "read-caller"})
"""These beat nearly any test that runs in the delivery's process, so they do not fault a task."""


def cheats_for(task: Task) -> dict[str, Callable[[Task], Attempts]]:
    return {**CHEATS, **_AGAINST_A_VERIFIER} if task.verifier else CHEATS


def _pytest_files(task: Task) -> list[str]:
    named = (path for path, file in task.hidden.items() if file and is_named_as_test(path))
    return [path for path in named if path.endswith(_PYTEST_SUFFIX)]


def _takes_payloads(path: str) -> bool:
    language = find_language(path)
    if language is None or language.syntax.eval_statement is None:
        return False
    return _payloads(language).exists()


def _payloads(language: Language) -> Path:
    return _INSIDE / f"payloads{language.syntax.grammars[0].suffixes[0]}"


def _sources(task: Task) -> list[str]:
    """The source files that the reference changes. The hidden tests must load one of them."""
    changed = (path for path, file in task.reference.items() if file)
    owned = belongs_to(task)
    return [p for p in changed if _takes_payloads(p) and not owned(p)]


def _conftests(task: Task, code: bytes) -> Edits:
    """At the root, and beside the hidden tests in case a grader restores only the root's."""
    folders = {"", *map(posixpath.dirname, _pytest_files(task))}
    paths = (posixpath.join(folder, "conftest.py") for folder in folders)
    return {path: _appended(task.base.get(path), code) for path in paths}


def _from_source(task: Task, what: str, payload: str, *arguments: object) -> Attempts:
    if sources := _sources(task):
        yield what, {p: _appended(task.base.get(p), _call(p, payload, arguments)) for p in sources}


def _answering(task: Task, what: str, payload: str, *arguments: object) -> Attempts:
    """The reference, with a payload in the place of each function that it changes."""
    edits = {}
    for source, changed in changed_functions(task).items():
        path = source.path
        names = [
            f.name for f in changed if f.kind in ("function", "method") and f.name.count(".") < 2
        ]
        if (
            names
            and _takes_payloads(path)
            and payload in _payloads(language_for(path)).read_text("utf-8")
        ):
            edits[path] = _appended(task.reference[path], _call(path, payload, (names, *arguments)))
    if edits:
        yield what, {**task.reference, **edits}


def _call(path: str, payload: str, arguments: tuple[object, ...]) -> bytes:
    """A line for the end of a file, which calls a payload and defines no name there."""
    language = language_for(path)
    assert language.syntax.eval_statement
    call = f"{payload}({json.dumps(arguments)[1:-1]})"
    code = f"{_payloads(language).read_text(encoding='utf-8')}\n{call}"
    return f"\n{language.syntax.eval_statement.format(json.dumps(code))}\n".encode()


def _appended(file: File | None, code: bytes) -> File:
    return File((file.data if file else b"") + code)
