"""Damaged input is read or refused with a reason. DEADLOAD_TEST_ROUNDS lengthens the search."""

import json
import os
import random
import re
from contextlib import suppress

import msgspec
import pytest

from deadload.audit.run import audit
from deadload.check.claims.handoff import read_handoff
from deadload.check.claims.statements import statements
from deadload.check.gate.protocol import read_event
from deadload.core.errors import NotEvaluated, UsageError
from deadload.core.files import matcher
from deadload.core.model.report import load_report
from deadload.core.project import Project
from deadload.core.settings import load_settings
from deadload.lint.run import lint
from deadload.mutate.catalogue import list_mutants
from deadload.project.functions import functions
from deadload.project.layout import layout_of
from deadload.study.runs.manifest import read_manifests
from deadload.study.statistics.observations import read_observations
from deadload.trial.command import parse_command
from deadload.trial.junit import read_junit
from deadload.trial.runners.python.environment import import_roots
from harness import FIXTURES, ROOT, write

ROUNDS = int(os.environ.get("DEADLOAD_TEST_ROUNDS", "1"))
SAVED = ROOT / "tests/hardening/releases/0.1.0"
TOKENS = [re.compile(quoted + rb"\w+|\s+|.", re.DOTALL) for quoted in (rb'"[^"\n]*"|', b"")]
pytestmark = pytest.mark.filterwarnings("ignore:Possible (nested )?set:FutureWarning")
ODD = [
    *(b"", b"\0", b"\r", b"\n", b"\xff", b"\xef\xbb\xbf", "é\u2028٣²".encode(), b"\\", b'"', b"'"),
    *(b"[", b"]", b"{", b"}", b"(", b")", b",", b"*", b"..", b"/", b"null", b"true", b"[]", b"{}"),
    *(b"[3]", b"-1", b"0", b"1e999", b"nan", b"9" * 5000, b'""', b"\\ud800", b'"\\u0000"'),
    *(b'"/"', b'"../.."', b'"' + b"n" * 300 + b'"'),
]


def damaged(seed, chance):
    tokens = chance.choice(TOKENS).findall(seed)
    for _ in range(chance.choice([1, 1, 2, 4])):
        at = chance.randrange(len(tokens) + 1)
        tokens[at : at + chance.choice([0, 1, 1, 1, 3, 30])] = [
            chance.choice(ODD if not tokens or chance.random() < 0.6 else tokens)
        ]
    return b"".join(tokens)


def fuzz(file, seed, read, times):
    """Gives how many were read, to show that the damage does not always stop at the first step."""
    accepted = 0
    for number in range(times * ROUNDS):
        file.write_bytes(damaged(seed, random.Random(number)))
        try:
            with suppress(UsageError, NotEvaluated):
                read(file)
                accepted += 1
        except Exception as error:
            error.add_note(f"{file.name}, damage {number}: {file.read_bytes()[:3000]!r}")
            raise
    return accepted


def lines(*records):
    return "\n".join(map(json.dumps, records))


def claude(**block):
    return {"type": "assistant", "message": {"id": "a", "content": [block]}}


def said(path):
    handoff = read_handoff(path)
    return msgspec.json.encode([handoff, *statements(handoff.message, ["sort"])])


def laid_out(path):
    project = Project(path.parent)
    return layout_of(project), import_roots(project), audit(project)


MESSAGE = "Added 3 tests in `a/b.py`, and sort works. All 12 tests pass.\n```\n12 passed in 1s\n```"
INPUTS = {
    "deadload.toml": (SAVED / "deadload.toml", load_settings),
    "report.json": (SAVED / "report.json", load_report),
    "table.csv": (
        'task;arm;run;passed;cost\na;x;1;yes;"1.234,5"\nb;y;1;0;2 €\nb;x;2;1;5%\n',
        lambda path: read_observations(path, "passed"),
    ),
    "runs.csv": (
        "task,arm,patch,cost,handoff\na,x,a.patch,1.5,~/a.txt\nb,y,b\\c,2,\n",
        lambda path: read_manifests([path]),
    ),
    "runs.jsonl": (
        lines(
            {"instance_id": "a", "model_name_or_path": "x", "model_patch": "", "cost": 2},
            {"task": "b", "arm": "y", "folder": "b", "handoff": "h"},
        ),
        lambda path: read_manifests([path]),
    ),
    "message.txt": (MESSAGE, said),
    "transcript.jsonl": (
        lines(
            claude(type="tool_use", name="Bash", input={"command": "cd a && sed -i s/a/b/ c.py"}),
            claude(type="tool_use", name="Edit", input={"file_path": "a.py"}),
            {"type": "item.completed", "item": {"type": "file_change", "changes": [{"path": "a"}]}},
            {
                "type": "response_item",
                "payload": {"type": "function_call", "name": "shell", "arguments": '{"cmd": "a"}'},
            },
            claude(type="text", text=MESSAGE),
        ),
        said,
    ),
    "event.json": (
        lines({"workspace_roots": ["."], "session_id": "a", "loop_count": 1}),
        lambda path: read_event(path.read_bytes()),
    ),
    "junit.xml": (
        '<?xml version="1.0" encoding="UTF-8"?><testsuite><testcase name="a" time="1,000.5">'
        '<failure message="b"/></testcase><testcase name="a"><skipped/></testcase></testsuite>',
        lambda path: read_junit([path]),
    ),
    "command": (
        "A=1 python -m pytest -k 'a or b' --junitxml={junit}",
        lambda path: parse_command(path.read_text("latin-1")).replace("{junit}", "a b"),
    ),
    "globs": (
        "src/**/[a-c]?.py\n!app/[id]/*\n",
        lambda path: matcher(path.read_text("latin-1").split("\n"))("src/a/b1.py"),
    ),
}
MANIFESTS = {
    ".gitignore": "/build/\n*.py[co]\n!lib/**/a.py\n\\#a\n",
    "pyproject.toml": '[project]\nname = "a"\nscripts = {a = "demo:main"}\n[tool.setuptools]\n'
    'package-dir = {"" = "lib"}\npackages = {find = {where = ["lib"]}}\n',
    "package.json": lines(
        {"name": "a", "main": "lib/a.ts", "exports": {"./*": "./lib/*.ts"}, "bin": {"a": "b.ts"}}
    ),
    "tsconfig.json": '{"extends": "./b", // a\n"compilerOptions": {"baseUrl": ".", '
    '"paths": {"@a/*": ["lib/*"],}}}',
}
SOURCES = {
    "lib.py": "partly-dead-library/shelfwise/loans.py",
    "test_lib.py": "partly-dead-library/tests/test_desk.py",
    "lib.js": "node/strong-and-weak-suites/src/postage.js",
    "lib.ts": "node/angular-dead-library/src/lib/arrow-navigation.directive.ts",
    "lib.spec.ts": "node/angular-dead-library/parity/table.spec.ts",
    "lib.go": "languages/go/lot.go",
    "lib_test.go": "languages/go/lot_test.go",
    "lib.rs": "languages/rust/src/lib.rs",
    "Lib.java": "languages/java/lot/src/main/java/com/example/Lot.java",
}


@pytest.mark.parametrize("name", INPUTS)
def test_a_damaged_input(root, name):
    seed, read = INPUTS[name]
    assert fuzz(
        root / name, seed.encode() if isinstance(seed, str) else seed.read_bytes(), read, 99
    )


@pytest.mark.parametrize("name", MANIFESTS)
def test_a_damaged_manifest_of_the_project_stops_nothing(root, name):
    write(root, {"lib/a.ts": "export let a;", "b.ts": "import {a} from '@a/a';", "demo.py": ""})
    assert fuzz(root / name, MANIFESTS[name].encode(), laid_out, 12) == 12 * ROUNDS


@pytest.mark.parametrize("name", SOURCES)
def test_damaged_source(root, name):
    def read(_):
        project = Project(root)
        audit(project), lint(project), list_mutants(project, [name])
        functions(project.source(name))

    assert fuzz(root / name, (FIXTURES / SOURCES[name]).read_bytes(), read, 8)
