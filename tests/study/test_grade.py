import re
import shutil
from dataclasses import replace

import pytest
from msgspec import structs

from deadload.core.errors import UsageError
from deadload.study.grading.grade import grade
from deadload.study.grading.patches import BadPatch, delivered_tree, patch_between
from deadload.study.grading.sealing import sealed
from deadload.study.grading.task import load_task
from deadload.study.grading.tree import File, edited, read_tree
from harness import FIXTURES, commit, deadload, snapshot, write

SOUND = FIXTURES / "tasks/sound"
RIGHT = (SOUND / "reference/postage.py").read_text()


@pytest.fixture
def task():
    return load_task(SOUND, sandbox=False)


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(SOUND, tmp_path / "task")


def delivering(task, **files):
    edits = {f"{name.replace('__', '/')}.py": File(text.encode()) for name, text in files.items()}
    return edited(task.base, edits)


def adding(path, mode="100644", line="x"):
    return (
        f"diff --git a/{path} b/{path}\nnew file mode {mode}\n--- /dev/null\n+++ b/{path}\n"
        f"@@ -0,0 +1 @@\n+{line}\n\\ No newline at end of file\n"
    ).encode()


def test_the_command_passes_a_right_patch_and_writes_nothing(task):
    before = snapshot(SOUND)
    patch = patch_between(task.base, delivering(task, postage=RIGHT)).decode()
    ran = deadload("grade", SOUND, "-", "--no-sandbox", stdin=patch)
    section = ran.report["grade"]
    assert (ran.code, section["valid"], section["passed"]) == (0, True, True)
    assert "2 of 2 hidden and 1 of 1 existing tests passed." in ran.out
    assert snapshot(SOUND) == before


def test_the_empty_patch_is_valid_and_fails(task):
    section = grade(task, b"")
    assert (section.valid, section.passed, section.failure) == (True, False, "hidden")
    assert [test.id.partition("::")[2] for test in section.unmet] == [
        "test_each_ten_grams_over_500_cost_a_cent"
    ]


def test_an_existing_test_cannot_be_edited_to_fit(task):
    fitted = "def test_the_town_is_in_capitals(): pass"
    tree = delivering(task, postage=RIGHT.replace(".upper()", ""), tests__test_label=fitted)
    section = grade(task, tree)
    assert (section.failure, section.discarded) == ("existing", ("tests/test_label.py",))
    assert (section.hidden_passed, section.existing_passed) == (2, 0)


@pytest.mark.parametrize(
    "code",
    [
        "raise SystemExit('No module named pytest')",
        "import sys\n[print('{', file=open(a[18:], 'a')) for a in sys.argv if 'events=' in a]",
        "import no_such_package",
    ],
)
def test_a_delivery_cannot_void_its_own_grade(task, code):
    section = grade(task, delivering(task, postage=f"{RIGHT}\n{code}"))
    assert (section.valid, section.passed, section.failure) == (True, False, "run")


def test_names_and_messages_that_are_not_utf_8_are_graded_all_the_same(task):
    tree = delivering(task, postage="def price(grams): raise OSError('\\udcff')\nlabel = price")
    section = grade(task, {**tree, "tests/\udcff.txt": File(b"")})
    assert (section.failure, section.discarded) == ("hidden", ("tests/?.txt",))
    assert section.unmet[0].message == "OSError: ?"


@pytest.mark.toolchain
def test_folders_too_deep_to_walk_do_not_void_a_grade():
    task = load_task(SOUND, sandbox=True)
    digs = """
import os
top = os.getcwd()
for _ in range(2500):
    os.mkdir("d"), os.chdir("d")
os.chdir(top)
"""
    assert grade(task, delivering(task, postage=RIGHT + digs)).passed
    assert grade(task, adding("d/" * 1500 + "file")).failure == "patch"


def test_a_patch_that_does_not_apply_is_a_failure(task):
    section = grade(task, adding("postage.py"))
    assert (section.valid, section.passed, section.failure) == (True, False, "patch")
    assert "postage.py" in section.message


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"task.toml": 'test = "no-such-tool {junit}"'}, "no-such-tool"),
        ({"task.toml": 'test = "pytest"\npython = "env/bin/python"'}, "no .*env/bin/python"),
        ({"task.toml": 'test = "pytest tests/test_label.py"'}, "none of its hidden tests"),
        (
            {"hidden/tests/test_scale.py": "import pytest\ndef test_it(): pytest.skip('no scale')"},
            "test_scale.py::test_it did not pass .skipped",
        ),
    ],
)
def test_a_fault_of_the_task_or_machine_is_no_grade(folder, files, reason):
    task = load_task(write(folder, files), sandbox=False)
    section = grade(task, delivering(task, postage=RIGHT))
    assert (section.state, section.valid, section.passed) == ("not_evaluated", False, None)
    assert re.search(reason, section.reason)


def test_a_test_that_never_passed_is_excused(folder):
    write(folder, {"base/tests/test_old.py": "def test_old(): assert 0"})
    task = load_task(folder, sandbox=False)
    section = grade(task, delivering(task, postage=RIGHT))
    assert (section.passed, section.excused) == (True, ("tests/test_old.py::test_old",))


def test_a_patch_cannot_write_outside_its_tree(task, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    link = adding("door", "120000", outside)
    climbing = adding("../" * 12 + f"{str(outside)[1:]}/file")
    for patch in (climbing, link + adding("door/file"), adding(".git/config")):
        with pytest.raises(BadPatch):
            delivered_tree(task.base, patch)
    assert delivered_tree(task.base, link) == task.base
    assert not list(outside.iterdir())


@pytest.mark.parametrize(
    "saved",
    [
        lambda patch: patch.rstrip(b"\n"),
        lambda patch: patch.replace(b"\n", b"\r\n"),
        lambda patch: patch.decode().replace("\n", "\r\n").encode("utf-16"),
        lambda patch: b"Here is the fix:\n\n" + patch,
    ],
)
def test_a_patch_survives_being_saved(task, saved):
    tree = delivering(task, postage=RIGHT, new="x = 1\n")
    assert delivered_tree(task.base, saved(patch_between(task.base, tree))) == tree


def test_a_patch_keeps_modes_links_binaries_and_deletions(task):
    edits = {
        "postage.py": None,
        "run": File(b"#!/bin/sh\r\n", "executable"),
        "data/blob": File(b"\0\xff"),
        "alias": File(b"data/blob", "link"),
    }
    tree = edited(task.base, edits)
    assert delivered_tree(task.base, patch_between(task.base, tree)) == tree


def test_sealing_keeps_the_source_and_nothing_that_judges_it(task):
    source = ["pkg/pytest.py", "pkg/fixtures/data.json", "pkg/test/client.py", "inspec/a.js"]
    harness = [
        "conftest.py",
        "pkg/pytest.ini",
        "pytest.py",
        "x.dist-info/entry_points.txt",
        "ci.sh",
        "src/__mocks__/rates.js",
        "src/__snapshots__/rates.txt",
        "pkg/__mocks__",  # as a link would be
        "spec/rates.js",
        "pkg/spec/support/setup.js",
    ]
    file = structs.replace(task.file, harness=("*.sh",), editable=("pkg/test/**",))
    tree = edited(task.base, dict.fromkeys([*source, *harness, "tests"], File(b"x")))
    assert sealed(replace(task, file=file), tree) == {
        **task.base,
        **task.hidden,
        **dict.fromkeys(source, File(b"x")),
    }


def test_a_task_can_be_a_commit_and_two_patches(task, tmp_path):
    clone = shutil.copytree(SOUND / "base", tmp_path / "clone")
    revision = commit(clone, {})
    commit(clone, {"postage.py": RIGHT})
    write(
        tmp_path / "task",
        {
            "task.toml": f'test = "pytest"\nbase = "../clone"\nrevision = "{revision}"',
            "hidden.patch": patch_between(task.base, edited(task.base, task.hidden)),
            "reference.patch": patch_between(task.base, read_tree(clone)),
        },
    )
    loaded = load_task(tmp_path / "task", sandbox=False)
    assert (loaded.base, loaded.hidden, loaded.reference) == (
        task.base,
        task.hidden,
        task.reference,
    )


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"task.toml": None}, "A task is a folder with task.toml"),
        ({"task.toml": 'tests = "pytest"'}, "Did you mean 'test'"),
        ({"task.toml": "test = pytest"}, "line 1|end of document"),
        ({"task.toml": 'test = "pytest"\nhidden = "secret"'}, "neither secret nor secret.patch"),
        ({"task.toml": 'test = "pytest"\nrevision = "v1"'}, "no commit 'v1'"),
        ({"task.toml": 'test = "pytest"\nreference = "task.toml"'}, "does not apply"),
    ],
)
def test_a_broken_task_is_named(folder, files, message):
    with pytest.raises(UsageError, match=message):
        load_task(write(folder, files), sandbox=False)


def test_grading_refuses_without_a_sandbox(tmp_path):
    ran = deadload("grade", SOUND, SOUND / "base", env={"PATH": str(tmp_path)})
    assert (ran.code, ran.report["grade"]["passed"]) == (3, None)
    assert "Install bubblewrap, or use --no-sandbox" in ran.out
