import os
import stat
import tempfile

import pytest

from deadload.core.errors import NotEvaluated
from deadload.core.project import open_project
from deadload.trial.lab import Lab
from deadload.trial.limits import Limits
from deadload.trial.loading import loads
from deadload.trial.runner import Trial
from harness import snapshot, write

FILES = {"top.txt": "abc", "data/deep/rows.txt": "123", "run.sh": "true"}
SUITE = {
    "src/fees.py": "def fee(n):\n    return n + 2\n",
    "test_fees.py": "from fees import fee\ndef test_fee():\n    assert fee(1) == 3\n",
}


def state(root):
    def content(path):
        return os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes()

    paths = [root, *root.rglob("*")]
    return {path: (stat.filemode(path.lstat().st_mode), content(path)) for path in paths}


def lab_for(root):
    return Lab(open_project(root, test="true"), jobs=1)


@pytest.mark.parametrize(
    "script",
    [
        "echo more >> top.txt; mkdir -p new/er; touch new/er/file; mkfifo pipe",
        "cp -p top.txt $TMPDIR/t; printf xyz > top.txt; touch -r $TMPDIR/t top.txt",
        "rm -r data top.txt",
        "rm top.txt; mkdir top.txt; touch top.txt/inner; rm -r data; touch data",
        "mv data moved; ln -s moved data",
        "rm -r data top.txt; ln -s $OUTSIDE data; ln -s $OUTSIDE/top.txt top.txt",
        "chmod 0 top.txt; chmod -x run.sh; mkdir -p locked/in; chmod 0 locked",
        "touch data/deep/new; chmod 555 data/deep",
        "touch data/new; chmod 444 data",
        "touch new; chmod 555 .",
        'rm -r "$PWD" "$TMPDIR"',
    ],
)
def test_a_workspace_is_restored_whatever_a_test_did_to_it(root, script):
    (write(root, FILES) / "run.sh").chmod(0o755)
    before = state(root)
    with lab_for(root) as lab:
        with lab.workspace() as workspace:
            fresh = state(workspace.root)
            done = workspace.run(["sh", "-ec", script], {"OUTSIDE": str(root)}, Limits(60))
            assert done.code == 0, done.output
        with lab.workspace() as again:
            assert again is workspace
            assert state(workspace.root) == fresh
    assert state(root) == before
    assert not workspace.root.exists()


def test_links_lead_where_they_led_but_never_into_the_audited_tree(root):
    write(root, FILES | {"../shared/notes.txt": "outside"})
    (root.parent / "alias").symlink_to(root)
    inward = {
        "relative": "top.txt",
        "absolute": root / "top.txt",
        "roundabout": "../project/top.txt",
        "aliased": root.parent / "alias/top.txt",
    }
    odd = {"dangling": "absent", "loop": "loop", "data/up": "..", "leaving": "../shared"}
    for name, target in (inward | odd).items():
        (root / name).symlink_to(target)
    with lab_for(root) as lab, lab.workspace() as workspace:
        copy = workspace.root
        assert {(copy / name).resolve() for name in inward} == {copy / "top.txt"}
        assert (copy / "data/up").resolve() == copy
        assert (copy / "leaving/notes.txt").read_text() == "outside"
        assert [os.readlink(copy / name) for name in ("dangling", "loop")] == ["absent", "loop"]


def test_an_edit_is_never_written_through_a_link_that_leaves_the_tree(root):
    shared = write(root.parent / "shared", {"notes.txt": "outside"})
    (root / "folder").symlink_to(shared)
    (root / "file").symlink_to(shared / "notes.txt")
    with lab_for(root) as lab:
        lab.run(Trial({"file": b"edited"}), Limits(60))
        with pytest.raises(NotEvaluated, match="behind a link"):
            lab.run(Trial({"folder/notes.txt": b"edited"}), Limits(60))
    assert (shared / "notes.txt").read_text() == "outside"


def test_a_read_only_tree_with_an_awkward_name_is_tested(tmp_path):
    root = write(tmp_path / "mon café $1 'x'", SUITE)
    for path in [*root.rglob("*"), root]:
        path.chmod(0o555)
    before = state(root)
    with Lab(open_project(root)) as lab:
        assert lab.baseline.green
        assert loads(lab, ["src/fees.py"])
        with lab.workspace() as workspace:
            assert all(mode[2] == "w" for mode, _ in state(workspace.root).values())
    assert state(root) == before


def test_a_temporary_folder_inside_the_project_is_not_copied_into_itself(root, monkeypatch):
    before = snapshot(write(root, SUITE | {"tmp/.keep": ""}))
    monkeypatch.setattr(tempfile, "tempdir", str(root / "tmp"))
    with Lab(open_project(root)) as lab:
        assert lab.baseline.green
        assert loads(lab, ["src/fees.py"])
    assert snapshot(root) == before
