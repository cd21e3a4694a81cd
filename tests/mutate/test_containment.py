"""A mutant's writes outside its copy are discarded, and the tests cannot tell."""

import os
import socket
import sys

import pytest

from harness import deadload, snapshot, write

SWEEP = """
    import os
    def sweep(folder, dry_run=True):
        names = sorted(os.listdir(folder))
        if not dry_run:
            os.remove(os.path.join(folder, "old.txt"))
            open(os.path.join(folder, "swept.txt"), "w").close()
        return names
"""


@pytest.fixture
def outside(tmp_path, monkeypatch):
    monkeypatch.delenv("DEADLOAD_WRITABLE")
    return write(tmp_path / "outside", {"old.txt": "kept"})


def mutation(root, engine="auto", **env):
    ran = deadload("mutate", root, "-j", 1, "--no-cache", "--engine", engine, env=env)
    return ran.report["mutation"]


def sweeping(root, outside):
    tests = f"""
        import lib
        def test_lists():
            assert lib.sweep({str(outside)!r}) == ["old.txt"]
    """
    return write(root, {"lib.py": SWEEP, "test_lib.py": tests})


@pytest.mark.toolchain
@pytest.mark.parametrize("engine", ["auto", "plain"])
def test_a_mutant_that_deletes_a_file_outside_changes_nothing_there(root, outside, engine):
    before = snapshot(outside)
    section = mutation(sweeping(root, outside), engine)
    assert snapshot(outside) == before
    # The deletion seems to work, so no test fails, and the next mutant finds the file again.
    statuses = {(m["line"], m["replacement"]): m["status"] for m in section["mutants"]}
    assert statuses[2, "False"] == statuses[4, "True"] == "survived"
    assert (statuses[7, "None"], section["flaky"]) == ("killed", [])
    assert not any("could write outside" in note for note in section["notes"])


@pytest.mark.toolchain
def test_a_folder_that_the_user_names_is_really_written(root, outside):
    mutation(sweeping(root, outside), DEADLOAD_WRITABLE=str(outside))
    assert os.listdir(outside) == ["swept.txt"]


@pytest.mark.toolchain
def test_the_tests_still_reach_a_socket_and_are_the_same_user(root, outside):
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(str(outside / "s"))
        server.listen(100)
        tests = f"""
            import os, socket, lib
            def test_limit():
                socket.socket(socket.AF_UNIX).connect({str(outside / "s")!r})
                assert os.stat('/tmp').st_mode == {os.stat("/tmp").st_mode}
                assert os.getuid() == {os.getuid()} and lib.LIMIT == 3
        """
        files = {"lib.py": "LIMIT = 3\nSPARE = 5", "test_lib.py": tests}
        section = mutation(write(root, files), "plain")
    assert (section["counts"], section["notes"]) == ({"killed": 1, "survived": 1}, [])


@pytest.mark.toolchain
@pytest.mark.parametrize("otherwise", ["pytest.fail()", "pytest.skip()"])
def test_a_suite_that_needs_real_writes_gets_them_with_a_note(root, outside, otherwise):
    tests = f"""
        import os, pytest, lib
        def test_limit():
            if os.stat({str(outside)!r}).st_dev != {outside.stat().st_dev}:
                {otherwise}
            assert lib.LIMIT == 3
    """
    section = mutation(
        write(root, {"lib.py": "LIMIT = 3\nSPARE = 5", "test_lib.py": tests}), "plain"
    )
    assert (section["counts"], section["flaky"]) == ({"killed": 1, "survived": 1}, [])
    assert section["notes"] == [
        "A mutant could write outside its copy, because test_lib.py::test_limit fails when such "
        "writes are discarded."
    ]


@pytest.mark.parametrize(
    ("script", "cause"),
    [(None, "is not installed"), ("echo no overlays >&2; exit 1", "overlay here (no overlays)")],
)
def test_it_says_where_writes_cannot_be_contained(root, tmp_path, script, cause):
    tools = tmp_path / "tools"
    if script:
        (write(tools, {"bwrap": f"#!/bin/sh\n{script}"}) / "bwrap").chmod(0o755)
    tests = "import lib\ndef test_limit():\n    assert lib.LIMIT == 3"
    path = f"{tools}:{os.path.dirname(sys.executable)}"
    section = mutation(write(root, {"lib.py": "LIMIT = 3", "test_lib.py": tests}), PATH=path)
    assert section["score"] == 1
    assert cause in section["notes"][-1]
