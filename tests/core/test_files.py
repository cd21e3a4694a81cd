import os

import pytest

from deadload.core.errors import UsageError
from deadload.core.files import matcher, project_files
from harness import commit, git, write

TREE = ["a.py", "a.log", "é b.py", "lib/a.py", "lib/keep.log", "lib/out/a.py", "out/a.py", "x/lib"]


@pytest.mark.parametrize(
    ("outer", "inner"),
    [
        (b"*.log\n", b"!keep.log\n"),
        (b"lib/\n!lib/a.py\n", b"!a.py\n"),
        (b"/out\n", b"/a.py\n"),
        (b"out\n", b"!out\n"),
        (b"lib/*\n!lib/out\n", b""),
        (b"lib/**\n!lib/a.py\n", b""),
        (b"*\n!*/\n!*.py\n", b""),
        (b"*.py\n!lib\n", b""),
        (b"*.log\n", b"!out/\n!*/\n"),
        (b"a.py\n", b"!out\n"),
        (b"out/\n!a.py\n", b""),
        (b"*\n!lib\n!lib/a.py\n", b""),
        (b"\xef\xbb\xbf*.log\r\n\xc3\xa9 b.py  \r\n", b"# \xe9\r\nout/\r\n"),
        (b"!\nbad\\\n[\n[z-a]\n*.log\n", b""),
        (b"# note\x0ca.py\n", b""),
    ],
)
def test_ignore_files_mean_what_they_mean_to_git(root, outer, inner):
    write(root, dict.fromkeys(TREE, "") | {".gitignore": outer, "lib/.gitignore": inner})
    found = project_files(root)
    git(root, "init", "-q")
    listed = git(root, "ls-files", "-z", "--others", "--exclude-per-directory=.gitignore")
    assert found == sorted(listed.split("\0")[:-1])


def test_a_committed_file_is_read_even_if_a_pattern_ignores_it(root):
    commit(root, {"app/lib/sort.py": "", "app/lib/gone.py": "", "app/lib/node_modules/m.js": ""})
    write(root, {"app/.gitignore": "lib/", "app/lib/built.py": "", "app/lib/gone.py": None})
    assert project_files(root / "app") == [".gitignore", "lib/sort.py"]


def test_patterns_that_only_git_knows_of_count_too(root):
    commit(root, {"app/kept.tmp": "", "app/a.py": ""})
    untracked = ["app/b.tmp", "app/notes/c.py", "app/d.log", "app/e.py", "aside/f.log"]
    write(root, dict.fromkeys(untracked, "") | {".gitignore": "*.log\naside/"})
    write(root, {".git/info/exclude": "*.tmp\nnotes/"})
    assert project_files(root / "app") == ["a.py", "e.py", "kept.tmp"]
    assert project_files(root / "aside") == ["f.log"]


def test_links_tools_and_special_files_are_no_part_of_a_project(root):
    tools = ["env/pyvenv.cfg", "env/a.py", "web/node_modules/a.js", "__pycache__/a.pyc"]
    write(root, dict.fromkeys(["b.py", "pkg/a.py", *tools], "") | {".git": "gitdir: /elsewhere"})
    for name, target in {"same.py": "b.py", "dir": "pkg", "loop": "loop", "gone": "no"}.items():
        (root / name).symlink_to(target)
    os.mkfifo(root / "pipe.py")
    assert project_files(root) == ["b.py", "pkg/a.py"]


def test_a_name_that_no_report_could_hold_is_left_out(root):
    write(root, {os.fsdecode(b"caf\xe9.txt"): "", "café.txt": ""})
    assert project_files(root) == ["café.txt"]


@pytest.mark.parametrize(
    ("patterns", "matched"),
    [
        (["lib"], ["lib/a.py", "lib/keep.log", "lib/out/a.py"]),
        (["./lib/out/"], ["lib/out/a.py"]),
        (["lib\\out\\**"], ["lib/out/a.py"]),
        (["*.py"], ["a.py", "é b.py"]),
        (["**/out/*.py"], ["lib/out/a.py", "out/a.py"]),
        (["lib/**", "!lib/out", "!**/*.log"], ["lib/a.py"]),
        (["."], TREE),
        ([], []),
    ],
)
def test_globs_start_at_the_root(patterns, matched):
    assert list(filter(matcher(patterns), TREE)) == matched


def test_a_path_with_brackets_matches_itself():
    assert matcher(["app/[id]"])("app/[id]/page.tsx")
    assert matcher(["app/[ab].py"])("app/b.py")


def test_a_glob_that_cannot_be_read_is_named():
    with pytest.raises(UsageError, match=r"'src/\[z-a\]' is not a glob"):
        matcher(["lib", "src/[z-a]"])
