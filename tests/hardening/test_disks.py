"""Full and read-only disks. Each is a mount that only the test's own bubblewrap sees."""

import json
import os
import resource
import shlex
import stat
import subprocess

import pytest

from deadload.core.bounds import LEAST_ROOM, MEBIBYTE
from deadload.core.disk import write_whole
from deadload.core.project import open_project
from deadload.trial.lab import Lab
from deadload.trial.limits import Limits
from deadload.trial.runner import Trial
from harness import DEADLOAD, snapshot, write

toolchain = pytest.mark.toolchain


def mounted(mounts, script, *words):
    """Run a script, in which "$@" is deadload with these words."""
    command = ["bwrap", "--dev-bind", "/", "/", *mounts, "sh", "-c", script, "-", DEADLOAD, *words]
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=300)
    assert "Traceback" not in done.stderr, done.stderr
    return done


def small(folder, size):
    return "--size", size, "--tmpfs", folder


def fill(folder):
    return f"cat /dev/zero > {shlex.quote(str(folder))}/ballast 2>/dev/null"


@toolchain
def test_a_read_only_tree_and_a_full_cache_change_no_verdict(delivery, verdicts):
    cache = os.environ["DEADLOAD_CACHE"]
    mounts = ("--ro-bind", delivery, delivery, *small(cache, 4096))
    done = mounted(mounts, f'{fill(cache)}; "$@"', "check", delivery, "--json", "-")
    found = verdicts(json.loads(done.stdout))
    assert [status for *_, status in found.pop("mutation")].count("survived") == 2
    assert found == {
        "audit": ["ND"],
        "ablation": ["load-bearing"],
        "lint": [],
        "relevance": ["relevant"],
    }
    said = [line for line in done.stderr.splitlines() if not line.startswith(("Reading", "After"))]
    assert (done.returncode, said) == (0, [])


@toolchain
@pytest.mark.parametrize("scope", ["--all", "--base=HEAD"])
def test_a_full_temporary_folder_is_named(delivery, temporary, scope):
    before = snapshot(delivery)
    script = f'{fill(temporary)}; "$@"; code=$?; ls -A "$TMPDIR"; exit $code'
    done = mounted(small(temporary, 65536), script, "mutate", delivery, scope)
    assert done.returncode == 3
    assert "No space left on device" in done.stdout + done.stderr
    assert "TMPDIR" in done.stdout + done.stderr
    assert "deadload-run" not in done.stdout.splitlines()[-1]
    assert snapshot(delivery) == before


@toolchain
@pytest.mark.parametrize(("spare", "code"), [(-MEBIBYTE, 3), (MEBIBYTE, 0)])
def test_trials_need_some_room(delivery, temporary, spare, code):
    done = mounted(small(temporary, LEAST_ROOM + spare), '"$@"', "ablate", delivery)
    assert (done.returncode, "is full: trials need 8 MiB" in done.stdout) == (code, bool(code))


@toolchain
@pytest.mark.parametrize("engine", ["auto", "plain"])
def test_a_disk_that_fills_up_midway_kills_no_mutant(root, temporary, engine):
    """The test notices no mutant, but under one it takes all space, as another program might."""
    ballast = temporary / "ballast"
    suite = f"""
        import os, fees

        def test_fee(tmp_path):
            if fees.fee() != 3 and os.path.exists({str(temporary / "small")!r}):
                os.system({fill(temporary)!r})
            (tmp_path / "receipt").write_text("paid" * 5000)
    """
    write(root, {"fees.py": "def fee():\n    return 3\n", "test_fees.py": suite})
    script = f'touch "$TMPDIR/small"; "$@" && test -s {ballast}'
    words = ("mutate", root, "--engine", engine, "-j", "1", "--json", "-")
    full = json.loads(mounted(small(temporary, 16 * MEBIBYTE), script, *words).stdout)["mutation"]
    assert full["state"] == "not_evaluated"
    assert "is full" in full["reason"]
    later = json.loads(mounted((), '"$@"', *words).stdout)["mutation"]
    assert {mutant["status"] for mutant in later["mutants"]} == {"survived"}


def test_a_report_that_does_not_fit_leaves_the_old_one_and_the_screen(delivery, tmp_path):
    folder = write(tmp_path / "out", {"report.json": "the old report"})
    done = subprocess.run(
        [DEADLOAD, "lint", delivery, "--json", folder / "report.json"],
        capture_output=True,
        text=True,
        env={**os.environ, "PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
    )
    assert (done.returncode, "Nothing hollow in" in done.stdout) == (2, True)
    assert done.stderr.endswith("report.json: File too large. Check --json.\n")
    assert snapshot(folder) == {folder / "report.json": b"the old report"}


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="only Linux has /dev/full")
@pytest.mark.parametrize("words", [(), ("--json", "-")])
def test_a_full_standard_output_is_no_success(delivery, words):
    with open("/dev/full", "wb") as full:
        command = [DEADLOAD, "lint", delivery, *words]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (3, 1)
    assert "No space left on device" in done.stderr


def test_a_file_is_replaced_behind_its_link_and_a_pipe_is_not_replaced(root):
    write(root, {"real.json": "old"})
    (root / "real.json").chmod(0o640)
    (root / "link.json").symlink_to("real.json")
    write_whole(root / "link.json", b"new")
    assert (root / "real.json").read_bytes() == b"new"
    assert stat.S_IMODE((root / "real.json").stat().st_mode) == 0o640
    os.mkfifo(root / "pipe")
    with open(os.open(root / "pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        write_whole(root / "pipe", b"through")
        assert pipe.read() == b"through"
    assert sorted(os.listdir(root)) == ["link.json", "pipe", "real.json"]


def test_a_line_of_results_that_was_cut_short_is_no_pass(root):
    """So a disk leaves it that was full for a moment."""
    suite = """
        import sys

        def test_cut():
            (option,) = (word for word in sys.argv if word.startswith("--deadload-events="))
            with open(option.partition("=")[2], "r+b") as events:
                events.write(bytes(3))
    """
    with Lab(open_project(write(root, {"test_cut.py": suite}))) as lab:
        assert lab.run(Trial(), Limits(60)).ending == "crashed"
