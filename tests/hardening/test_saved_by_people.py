"""Manifests and tables as editors and spreadsheets save them. More are in tests/study."""

import pytest

from deadload.core.errors import UsageError
from deadload.core.project import Project, open_project
from deadload.project.manifests import manifest
from deadload.study.runs.manifest import read_manifests
from deadload.study.statistics.observations import read_observations
from deadload.trial.command import parse_command
from deadload.trial.runners.python.environment import import_roots
from harness import write


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("end", ["\r\n", "\r"])
def test_a_manifest_is_read_as_any_editor_saves_it(root, encoding, end):
    written = '// é\n{"a": ["//x", "/*",], /* "b": 1, */\n"c": "\\",]",\n}\n'
    write(root, {"tsconfig.json": written.replace("\n", end).encode(encoding)})
    assert manifest(Project(root), "tsconfig.json") == {"a": ["//x", "/*"], "c": '",]'}


def test_a_pyproject_in_utf_16_keeps_its_settings_and_its_packages(root):
    written = '[tool.deadload]\r\nmemory = 7\r\n[tool.pdm.build]\r\npackage-dir = "lib"\r\n'
    project = open_project(write(root, {"pyproject.toml": written.encode("utf-16"), "lib/a": ""}))
    assert (project.settings.memory, import_roots(project)) == (7, ["lib", "."])


@pytest.mark.parametrize("piece", ["/* ", '\\"', "["])
def test_a_long_manifest_that_never_closes_says_nothing(root, piece):
    write(root, {"package.json": piece * 500_000, "pyproject.toml": "a = " + piece * 5000})
    assert manifest(Project(root), "package.json") == {}
    assert import_roots(Project(root)) == ["."]


@pytest.mark.parametrize("spelling", ["cafe\u0301 a", "CAFÉ\xa0a", "\uff43afé  a", "café a\0"])
def test_an_arm_is_one_however_it_was_typed(root, spelling):
    rows = f"task,arm,passed,folder\nt,café a,1,x\nt,{spelling},0,y\nt,cafe a,0,z\n"
    table = write(root, {"runs.csv": rows}) / "runs.csv"
    assert [run.arm for run in read_observations(table, "passed")] == ["café a", "café a", "cafe a"]
    runs = [(entry.arm, entry.run) for entry in read_manifests([table])]
    assert runs == [("café a", "1"), ("café a", "2"), ("cafe a", "1")]


@pytest.mark.parametrize(
    "read", [lambda path: read_observations(path, "passed"), lambda path: read_manifests([path])]
)
def test_a_run_that_gained_a_decimal_point_is_not_counted_twice(root, read):
    rows = "task,arm,run,passed,folder\nt,a,10,1,x\nt,a,1.10,1,y\nt,a,1,1,z\nt,a,10.0,1,x\n"
    with pytest.raises(UsageError, match=r"line 5: run 10 of t in a is also at .* line 2"):
        read(write(root, {"runs.csv": rows}) / "runs.csv")


def test_a_command_that_was_pasted_with_a_no_break_space_says_so():
    with pytest.raises(UsageError, match="no-break space"):
        parse_command("pytest\xa0-q")
    assert parse_command("pytest -k a\xa0b").words == ("pytest", "-k", "a\xa0b")
