"""A copy behaves as the original does, and nothing done in it reaches the original."""

import os
import subprocess
import sys
import threading
import venv

import pytest

from deadload.core.bounds import MOST_COPIED
from deadload.core.errors import NotEvaluated
from deadload.core.project import open_project
from deadload.trial import inventory
from deadload.trial.limits import Limits
from deadload.trial.snapshot import Snapshot
from deadload.trial.workspace import Cancelled
from deadload.trial.workspaces import Workspaces
from harness import commit, git, write

linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has leases")

QUESTIONS = """
git describe --tags --dirty --always; git status --short --branch; git log --format='%h %s %d'
git ls-files; git diff HEAD; git rev-parse --show-prefix --is-shallow-repository; git remote -v
git stash list; git config odd.key; git branch -a --format='%(refname) %(symref)'
git diff-files --name-only; basename "$(git rev-parse --show-toplevel)"
"""
WRITES = """
git config user.name test; git config user.email test@example.invalid
git add -A; git commit -qm more; git tag v9; git hash-object -w a.txt
git push origin HEAD:refs/heads/pushed || true; git gc -q --prune=now; git checkout -qb more
"""
KEPT = frozenset({"node_modules"})


@pytest.fixture
def pool_for():
    pools = []

    def make(root, **options):
        pools.append(Workspaces(open_project(root, **options)))
        return pools[-1]

    yield make
    for pool in pools:
        pool.close()


def shell(workspace, script):
    done = workspace.run(["sh", "-ec", script], {}, Limits(60))
    assert done.code == 0, done.output
    return done.output


def plainly(root, script):
    return subprocess.check_output(["sh", "-ec", script], cwd=root, text=True)


def stamps(folder):
    return {path: path.lstat().st_ctime_ns for path in folder.rglob("*")}


def checkout(root, layout):
    """A project with history, a tag and unfinished work, laid out in one of git's ways."""
    commit(root, {"a.txt": "1\n", "app/a.txt": "1\n", "app/b.txt": "1\n", "lib/c.txt": "1\n"})
    git(root, "tag", "-a", "v1.0", "-m", "first")
    commit(root, {"app/b.txt": "22\n"})
    place = root.with_name("other")
    match layout:
        case "worktree":
            git(root, "worktree", "add", "-q", "-b", "side", str(place))
        case "shallow" | "borrowing":
            option = "--depth=1" if layout == "shallow" else "--shared"
            git(
                root,
                "clone",
                "-q",
                option,
                root.as_uri() if layout == "shallow" else ".",
                str(place),
            )
        case "detached":
            git(root, "checkout", "-q", "--detach")
            git(root, "gc", "-q")
            place = root
        case "subfolder":
            place = root / "app"
        case "many objects":
            commit(root, {f"many/{number}": str(number) for number in range(250)})
            place = root
    git(place, "config", "odd.key", 'a "quoted" \\ value # too')
    git(write(place, {"a.txt": "set aside\n"}), "stash", "-q")
    git(
        write(place, {"a.txt": "altered\n", "staged.txt": "s", "new.txt": "n"}), "add", "staged.txt"
    )
    return place


@pytest.mark.parametrize(
    "layout", ["worktree", "shallow", "borrowing", "detached", "subfolder", "many objects"]
)
def test_git_answers_as_in_the_original_and_never_writes_there(root, layout, pool_for):
    place = checkout(root, layout)
    expected, before = plainly(place, QUESTIONS), (stamps(root), stamps(place))
    pool = pool_for(place)
    with pool.workspace(KEPT) as workspace:
        assert shell(workspace, QUESTIONS) == expected
        shell(workspace, WRITES)
        assert shell(workspace, "git describe --tags") == "v9\n"
    with pool.workspace(KEPT) as again:
        assert again is workspace
        assert shell(workspace, QUESTIONS) == expected
    assert (stamps(root), stamps(place)) == before


def test_a_submodule_has_a_private_repository_too(root, pool_for):
    head = commit(inner := root.with_name("inner"), {"inner.txt": "1"})
    commit(root, {"a.txt": "1"})
    git(root, "-c", "protocol.file.allow=always", "submodule", "add", "-q", str(inner), "sub")
    commit(root, {})
    before = stamps(root)
    with pool_for(root).workspace(KEPT) as workspace:
        assert shell(workspace, "git status --short; git -C sub rev-parse HEAD") == f"{head}\n"
        shell(workspace, "git -C sub rm -q inner.txt")
    assert stamps(root) == before


def test_a_project_that_its_repository_ignores_is_copied_alone(root, pool_for):
    commit(root, {".gitignore": "scratch/", "a.txt": "1", "scratch/b.txt": "2"})
    with pool_for(root / "scratch").workspace(KEPT) as workspace:
        assert shell(workspace, "ls -A .. .") == ".:\nb.txt\n\n..:\nscratch\n"


def test_what_lies_around_a_project_is_there_and_is_restored(root, pool_for, monkeypatch):
    files = {"apps/shop/a.txt": "1", "apps/near/b.txt": "near", "far/deep/c.txt": "far"}
    commit(root, files | {".gitignore": ".env", ".env": "secret"})
    pool = pool_for(root / "apps/shop")
    for _ in range(2):
        with pool.workspace(KEPT) as workspace:
            script = "cat ../near/b.txt ../../far/deep/c.txt ../../.env; ls ..; rm -r ../../far"
            assert shell(workspace, f"{script}; touch ../new") == "nearfarsecretnear\nshop\n"
    monkeypatch.setattr(inventory, "MOST_AROUND", 5)
    with pool_for(root / "apps/shop").workspace(KEPT) as workspace:
        assert shell(workspace, "cat ../near/b.txt; git status --short") == "near"
        assert not (workspace.top / "far/deep").exists()


def test_tracked_files_are_copied_and_restored_whatever_their_folder_is_called(root, pool_for):
    tracked = ["cases/node_modules/x/i.js", "cases/env/pyvenv.cfg", ".hypothesis/examples/1"]
    commit(root, dict.fromkeys(tracked, "tracked"))
    write(root, {"cases/node_modules/installed/i.js": "", "node_modules/y/i.js": ""})
    pool = pool_for(root)
    for _ in range(2):
        with pool.workspace(KEPT) as workspace:
            found = shell(workspace, "find * .hypothesis -type f -size +0").split()
            assert sorted(found) == sorted(tracked)
            assert not list(workspace.root.glob("**/installed"))
            shell(workspace, f"truncate -s0 {' '.join(tracked)}")


def test_files_and_folders_keep_their_times(root, pool_for):
    write(root, {"data/a.txt": "1"})
    for number, path in enumerate(("data/a.txt", "data", "."), 1):
        os.utime(root / path, (number, number))
    with pool_for(root).workspace(KEPT) as workspace:
        times = [(workspace.root / path).stat().st_mtime for path in ("data/a.txt", "data", ".")]
    assert times == [1, 2, 3]


def test_an_environment_in_the_tree_works_in_the_copy_and_is_not_written(root, pool_for):
    venv.create(root / "env", symlinks=True)
    write(next(root.glob("env/lib/*/site-packages")), {"installed.py": "NAME = 'found'"})
    before = stamps(root)
    code = "import installed, site; print(installed.NAME, site.getsitepackages()[0])"
    with pool_for(root).workspace(KEPT) as workspace:
        output = shell(workspace, f"env/bin/python -c '{code}'")
        assert output.startswith(f"found {workspace.root}/env/lib/")
    assert stamps(root) == before


def with_data(root, names=("read", "unread")):
    commit(root, {".gitignore": "data/", "a.txt": "1"})
    for name in names:
        with write(root, {f"data/{name}": b""}).joinpath("data", name).open("wb") as file:
            file.seek(MOST_COPIED)
            file.write(name.encode())
    return root


@linux
def test_large_data_is_copied_once_and_only_if_a_test_opens_it(root, pool_for):
    pool = pool_for(with_data(root))
    with pool.workspace(KEPT) as first, pool.workspace(KEPT) as second:
        listing = "stat -c '%n %s %Y %a' data/*"
        assert shell(first, listing) == plainly(root, listing)
        assert [shell(one, "tail -c4 data/read") for one in (first, second)] == ["read", "read"]
        assert (first.root / "data/read").samefile(second.root / "data/read")
        assert (first.root / "data/unread").stat().st_blocks == 0
        assert (shell(first, listing), first.mirror.changed()) == (plainly(root, listing), [])


@pytest.mark.parametrize("damage", ["echo x >>", "echo x >", "rm", "chmod 0"])
def test_what_a_test_does_to_large_data_reaches_no_later_trial(root, pool_for, damage):
    pool, before = pool_for(with_data(root, ["read"])), stamps(root)
    for _ in range(2):
        with pool.workspace(KEPT) as first, pool.workspace(KEPT) as second:
            script = "tail -c4 data/read; ls -l data/read | cut -c1-3"
            assert [shell(one, script) for one in (first, second)] == ["read-rw\n"] * 2
            shell(first, f"{damage} data/read")
    assert stamps(root) == before


def test_a_large_program_runs(root, pool_for):
    program = with_data(root, ["tool"]) / "data/tool"
    with program.open("r+b") as file:
        file.write(b"#!/bin/sh\necho ran; exit\n")
    program.chmod(0o755)
    with pool_for(root).workspace(KEPT) as workspace:
        assert shell(workspace, "data/tool") == "ran\n"


@linux
def test_no_verdict_comes_from_data_that_could_not_be_copied(root, pool_for):
    with pool_for(with_data(root)).workspace(KEPT) as workspace:
        (root / "data/read").unlink()
        with pytest.raises(NotEvaluated, match=r"could not be copied.*data/read"):
            shell(workspace, "tail -c4 data/read")


def test_a_copy_that_is_cancelled_stops_and_leaves_nothing(root, temporary, pool_for, monkeypatch):
    pool, copied = pool_for(write(root, {f"{number}.txt": "" for number in range(9)})), []
    copy = Snapshot._copy

    def copy_and_cancel(*arguments):
        copied.append(copy(*arguments))
        (other := threading.Thread(target=pool.cancel, args=["Enough."])).start()
        other.join()

    monkeypatch.setattr(Snapshot, "_copy", copy_and_cancel)
    with pytest.raises(Cancelled, match="Enough"), pool.workspace(KEPT):
        pass
    assert (len(copied), os.listdir(temporary)) == (1, [])


def test_a_control_has_the_original_times_and_temporary_folder(root, temporary, pool_for):
    os.utime(write(root, {"a.txt": "1"}) / "a.txt", (7, 7))
    pool, script = pool_for(root), "date -r a.txt +%s; echo $TMPDIR; echo 2 > a.txt"
    with pool.workspace(KEPT) as workspace:
        shell(workspace, script)
    with pool.control(KEPT) as control:
        assert shell(control, script) == f"7\n{temporary}\n"


@pytest.mark.toolchain
@pytest.mark.parametrize("sandbox", [False, True])
def test_a_control_is_seen_at_the_path_of_the_original(root, pool_for, sandbox):
    commit(root, {"app/a.txt": "1", ".gitignore": "node_modules"})
    before = stamps(write(root, {"app/node_modules/x/i.js": "installed"}))
    with pool_for(root / "app", sandbox=sandbox).control(KEPT) as control:
        control.mirror.write("a.txt", b"edited ")
        script = f"""
            test "$(pwd -P)" = '{root}/app'; cat a.txt node_modules/x/i.js; git tag new
            echo 2 > a.txt; (echo 2 > node_modules/x/i.js) 2> /dev/null || true
            pwd -P > '{control.private}/report'
        """
        assert shell(control, script) == "edited installed"
        assert (control.private / "report").read_text() == f"{control.root}\n"
    assert stamps(root) == before
