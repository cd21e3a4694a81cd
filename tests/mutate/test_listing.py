"""`--list`, `--shard`, and the changed lines that get no mutant."""

import pytest

from harness import commit, deadload, write

PROJECT = {
    "lib.py": "def fee(n):\n    return n + 2 if n > 50 else 3\n",
    "test_lib.py": "import lib\ndef test_fee():\n    assert lib.fee(60) == 62\n",
}


def statuses(ran):
    return {mutant["id"]: mutant["status"] for mutant in ran.report["mutation"]["mutants"]}


def test_the_list_has_a_line_for_each_mutant_and_needs_no_passing_test(root):
    ran = deadload(
        "mutate", write(root, PROJECT | {"test_lib.py": "def test_red():\n    1 / 0"}), "--list"
    )
    rows = ran.out.splitlines()
    assert (ran.code, [row.split()[0] for row in rows]) == (0, list(statuses(ran)))
    assert "lib.py:2:23  boundary  > -> >=" in [row.partition("  ")[2] for row in rows]
    assert ran.report["mutation"]["score"] is None


def test_the_shards_share_out_the_mutants_evenly(root):
    whole = statuses(deadload("mutate", write(root, PROJECT), "-j", 1))
    runs = [deadload("mutate", root, "-j", 1, "--shard", f"{k}/3") for k in (1, 2, 3)]
    first, second, third = map(statuses, runs)
    assert (first | second | third, len(whole)) == (whole, 10)
    assert [len(first), len(second), len(third)] == [4, 3, 3]
    assert "in shard 2/3" in runs[1].out
    assert statuses(deadload("mutate", root, "--list", "--shard", "2/3")).keys() == second.keys()


@pytest.mark.parametrize("shard", ["0/2", "3/2", "2", "a/b"])
def test_a_shard_that_does_not_exist_is_refused(root, shard):
    ran = deadload("mutate", root, "--shard", shard)
    assert (ran.code, "K from 1 to N" in ran.err) == (2, True)


def test_changed_lines_with_no_mutant_are_named_beside_the_score(root):
    base = commit(root, PROJECT)
    added = '''
def read(path, mode):
    """A docstring."""
    import os
    with open(path, mode=mode) as file:
        yield file
    # A comment.
    os.remove(
        path,
    )
    raise Done
'''
    write(root, {"lib.py": PROJECT["lib.py"] + added})
    ran = deadload("mutate", root, "-j", 1, "--base", base)
    assert ran.report["mutation"]["unmutated_lines"] == {"lib.py": [7, 8, 13]}
    assert "3 changed lines got no mutant: lib.py:7-8 and lib.py:13." in ran.out
