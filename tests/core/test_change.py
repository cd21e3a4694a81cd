import hashlib
import os

import pytest

from deadload.core.base import default_base, why_no_change
from deadload.core.change import Hunk, change_since
from deadload.core.errors import UsageError
from deadload.core.model.report import new_report
from deadload.core.project import Project
from harness import commit, git, write

POEM = "".join(f"line {number}\n" for number in range(1, 11))


def paths(root, revision="HEAD"):
    return [(file.old_path, file.path) for file in change_since(root, revision).files]


def stamps(root):
    return {path: path.stat().st_mtime_ns for path in root.rglob("*")}


def test_a_change_is_what_was_committed_staged_edited_added_moved_and_deleted(root):
    names = ["committed", "staged", "edited", "deleted", "same"]
    base = commit(root, {**{name: name for name in names}, "from": POEM, ".gitignore": "*.log"})
    commit(root, {"committed": "1"})
    git(write(root, {"staged": "2"}), "add", "staged")
    write(root, {"edited": "3", "deleted": None, "from": None, "to": POEM + "more\n"})
    write(root, {"added": "4", "run.log": "5", "same": "same", "empty": ""})

    change = change_since(root, base)

    assert paths(root, base) == [
        (None, "added"),
        ("committed", "committed"),
        ("deleted", None),
        ("edited", "edited"),
        (None, "empty"),
        ("staged", "staged"),
        ("from", "to"),
    ]
    assert change.lines("to") == {11}
    assert [change.before(name) for name in ("edited", "same", "to")] == [b"edited", b"same", None]


def test_hunks_count_lines_as_sources_do(root):
    commit(root, {"a": POEM, "mac": b"a\rb\x0cc\rd\r"})
    edited = POEM.replace("line 2\n", "").replace("line 5\n", "five\n@@ -1 +1 @@\n") + "end"
    write(root, {"a": edited, "mac": b"a\rb\x0cc\re\r"})

    text, mac = change_since(root, "HEAD").files

    assert [(h.old.start, len(h.old), h.new.start, len(h.new)) for h in text.hunks] == [
        (2, 1, 2, 0),
        (5, 1, 4, 2),
        (11, 0, 11, 1),
    ]
    assert mac.hunks == (Hunk(range(3, 4), range(3, 4)),)


@pytest.mark.parametrize("name", ["a b", "é\n.py", "-rf", '"q"', "*", ":(top)x", "\udcff"])
def test_odd_paths_in_a_subfolder(root, name):
    commit(root, {f"sub dir/{name}": "old\n", "sub dir/same": "s", "outside": "old"})
    write(root, {f"sub dir/{name}": "new\n", "sub dir/same": "s", "outside": "new", "other": ""})

    assert paths(root / "sub dir") == [(name, name)]
    assert change_since(root / "sub dir", "HEAD").before("same") == b"s"


def test_line_ends_are_a_change_only_where_git_would_store_them(root):
    commit(root, {"a.py": b"x = 1\ny = 2\n", "b.py": b"x = 1\ny = 2\n", "c.py": b"z\r\n"})
    write(root, {"a.py": b"x = 1\r\ny = 2\r\n", "b.py": b"x = 1\r\ny = 3\r\n", "c.py": b"z\r\n"})
    assert paths(root) == [("a.py", "a.py"), ("b.py", "b.py")]

    git(root, "config", "core.autocrlf", "true")

    assert paths(root) == [("b.py", "b.py")]
    assert change_since(root, "HEAD").lines("b.py") == {2}


def test_caches_environments_reports_links_and_modes_are_no_change(root):
    commit(root, {"a.py": "x"})
    junk = ["env/pyvenv.cfg", "env/lib/b.py", "node_modules/c/d.js", "p/__pycache__/a.pyc"]
    write(root, dict.fromkeys([*junk, "p.egg-info/PKG-INFO", "build/lib/a.py", ".coverage"], "x"))
    (root / "report.json").write_bytes(new_report(Project(root), "check").to_json())
    (root / "link").symlink_to("a.py")
    (root / "a.py").chmod(0o755)
    os.mkfifo(root / "pipe")

    assert paths(root) == []


def test_binary_and_large_files_have_no_hunks(root):
    commit(root, {"image": b"\0one", "dump": "row\n" * 2_000_000})
    write(root, {"image": b"\0two", "dump": "row\n" * 2_000_001})

    assert [(f.path, f.hunks) for f in change_since(root, "HEAD").files] == [
        ("dump", ()),
        ("image", ()),
    ]


def test_a_large_file_equals_its_lfs_pointer(root):
    pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 4\n"
    commit(root, dict.fromkeys("ab", pointer.format(hashlib.sha256(b"data").hexdigest())))
    write(root, {"a": "data", "b": "else"})

    assert paths(root) == [("b", "b")]


@pytest.mark.parametrize("mark", ["--assume-unchanged", "--skip-worktree"])
def test_the_index_cannot_hide_an_edit(root, mark):
    commit(root, {"a": "old", "b": "old"})
    git(root, "update-index", mark, "a", "b")
    write(root, {"a": "new"})

    assert paths(root) == [("a", "a")]


def test_a_sparse_checkout_deletes_nothing(root):
    commit(root, {"in/a": "a", "out/b": "b"})
    git(root, "sparse-checkout", "set", "in")

    assert paths(root) == []


def test_nothing_is_written_and_no_configured_program_runs(root, tmp_path):
    commit(root, {"a": "old", "b": "same", ".gitattributes": "* filter=a=b diff=d\n"})
    program = f"touch {tmp_path / 'ran'}; cat"
    for key in ("filter.a=b.clean", "filter.a=b.process", "diff.d.textconv", "core.fsmonitor"):
        git(root, "config", key, program)
    git(root, "config", "filter.a=b.required", "true")
    write(root, {"a": "new", "b": "same", "c": "added"})
    before = stamps(root)

    assert paths(root, default_base(root)) == [("a", "a"), (None, "c")]
    assert not (tmp_path / "ran").exists()
    assert stamps(root) == before


def test_the_variables_of_a_git_hook_are_ignored(root, tmp_path, monkeypatch):
    commit(tmp_path / "other", {"z": "z"})
    commit(root, {"a": "old"})
    write(root, {"a": "new"})
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "other/.git"))

    assert paths(root) == [("a", "a")]


def test_a_worktree_has_its_own_change(root, tmp_path):
    base = commit(root, {"a": "old"})
    git(root, "worktree", "add", "-q", "-b", "work", str(tmp_path / "second"))
    commit(tmp_path / "second", {"a": "new"})

    assert (default_base(root), default_base(tmp_path / "second")) == (None, base)
    assert paths(tmp_path / "second", base) == [("a", "a")]


def test_a_submodule_is_named_and_can_be_judged_from_inside(root, tmp_path):
    commit(tmp_path / "library", {"a": "old"})
    commit(root, {})
    git(root, "-c", "protocol.file.allow=always", "submodule", "add", "../library", "lib")
    commit(root, {})
    assert change_since(root, "HEAD").submodules == ()

    write(root, {"lib/a": "new"})

    assert (paths(root), change_since(root, "HEAD").submodules) == ([], ("lib",))
    assert paths(root / "lib") == [("a", "a")]


def clone(root, *options):
    git(root.parent, "clone", "-q", *options, root.as_uri(), "clone")
    return root.parent / "clone"


def test_the_default_base_is_where_the_branch_left_the_default_one(root):
    commit(root, {"a": "1"})
    git(root, "branch", "-m", "release")
    copy = clone(root)
    fork = commit(copy, {"a": "2"})  # The remote's copy of the branch is now stale.
    git(copy, "switch", "-qc", "work")
    commit(copy, {"b": "1"})
    git(copy, "switch", "-q", "release")
    commit(copy, {"a": "3"})
    git(copy, "switch", "-q", "work")

    assert default_base(copy) == fork


def test_on_the_default_branch_the_base_is_the_start_else_the_upstream_else_the_last_commit(root):
    pushed = commit(root, {"a": "1"})
    copy = clone(root)
    started = commit(copy, {"a": "2"})
    commit(copy, {"a": "3"})

    assert default_base(copy, started) == started
    assert default_base(copy) == default_base(copy, "0" * 40) == pushed
    assert default_base(root) is None
    assert default_base(write(root, {"b": ""})) == pushed


def test_with_no_change_the_reason_names_the_default_branches(root):
    commit(root, {"a": "1"})
    branch = git(root, "branch", "--show-current").strip()
    assert f"since {branch} or origin/{branch}." in why_no_change(clone(root))


def test_without_a_history_there_is_no_base_and_a_reason(root):
    for reason in ("not in a git repository", "no first commit"):
        assert default_base(root) is None
        assert reason in why_no_change(root)
        with pytest.raises(UsageError, match=reason):
            change_since(root, "HEAD")
        git(root, "init", "-q")


@pytest.mark.parametrize("revision", ["nope", "HEAD~9", "--output=x", "HEAD:a", "f" * 40])
def test_an_unknown_revision_is_named(root, revision):
    commit(root, {"a": "1"})

    with pytest.raises(UsageError, match=f"--base {revision}: .* no such commit"):
        change_since(root, revision)


def test_a_shallow_clone_says_how_to_deepen_it(root):
    commit(root, {"a": "1"})
    git(root, "switch", "-qc", "work")
    commit(root, {"a": "2"})
    git(root, "switch", "-q", "main")
    copy = clone(root, "--depth=1", "--no-single-branch")
    git(copy, "switch", "-q", "work")

    with pytest.raises(UsageError, match="--unshallow"):
        default_base(copy)
    with pytest.raises(UsageError, match="--unshallow"):
        change_since(copy, "HEAD~1")


def test_a_partial_clone_is_not_filled_in(root):
    commit(root, {"a": "1"})
    commit(root, {"a": "2"})
    git(root, "config", "uploadpack.allowFilter", "true")
    copy = clone(root, "--filter=blob:none")
    before = stamps(copy)

    with pytest.raises(UsageError, match="partial clone"):
        change_since(copy, "HEAD~1")
    assert stamps(copy) == before
