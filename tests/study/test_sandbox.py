import os
import shutil
import socket
import sys
from pathlib import Path

import psutil
import pytest

from deadload.core.errors import NotEvaluated
from deadload.core.project import Project
from deadload.core.settings import Settings
from deadload.trial.lab import Lab
from deadload.trial.limits import Limits
from deadload.trial.runner import Trial
from harness import deadload, write

toolchain = pytest.mark.toolchain


def run(root, code, *, env=None, **project):
    """What a program prints in a workspace."""
    write(root, {"test_a.py": "def test_a():\n    assert True\n"})  # A lab needs a suite.
    with Lab(Project(root, **project)) as lab, lab.workspace() as workspace:
        return workspace.run([sys.executable, "-S", "-c", code], env or {}, Limits(60))


@pytest.fixture
def listener():
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield server.getsockname()[1]


@toolchain
@pytest.mark.parametrize("sandbox", [False, True])
class TestWithAndWithout:
    def test_only_the_workspace_is_written(self, root, tmp_path, sandbox):
        targets = [str(tmp_path / "beside"), str(root / "original")]
        done = run(
            root,
            f"import contextlib\nfor path in {targets}:\n"
            "  with contextlib.suppress(OSError): open(path, 'w')\n"
            "open('own', 'w').write('kept'); print(open('own').read())",
            sandbox=sandbox,
        )
        assert done.output == "kept\n"
        assert [os.path.exists(path) for path in targets] == [not sandbox] * 2

    def test_the_network_is_a_loopback_of_its_own(self, root, listener, sandbox):
        done = run(
            root,
            "import socket\nown = socket.create_server(('127.0.0.1', 0))\n"
            f"for port in (own.getsockname()[1], {listener}):\n"
            "  print(socket.socket().connect_ex(('127.0.0.1', port)) == 0)",
            sandbox=sandbox,
        )
        assert done.output.split() == ["True", str(not sandbox)]

    def test_home_shows_only_toolchains(self, root, tmp_path, monkeypatch, sandbox):
        names = [".rustup/tool", ".cargo/registry/crate", ".cargo/credentials.toml", "diary"]
        home = write(tmp_path / "home", dict.fromkeys(names, ""))
        monkeypatch.setenv("HOME", str(home))
        monkeypatch.setenv("PATH", f"{home}{os.pathsep}{os.environ['PATH']}")
        code = f"import os\nfor name in {names}: print(os.path.exists(f'{home}/{{name}}'))"
        done = run(root, code, sandbox=sandbox)
        assert done.output.split() == ["True", "True", str(not sandbox), str(not sandbox)]

    def test_variables_are_cleaned(self, root, monkeypatch, sandbox):
        monkeypatch.setenv("SERVICE_TOKEN", "made-up")
        code = "import os; print(os.environ.get('SERVICE_TOKEN'), os.environ['GIVEN'])"
        done = run(root, code, env={"GIVEN": "yes"}, sandbox=sandbox)
        assert done.output.split() == ["None" if sandbox else "made-up", "yes"]

    def test_a_secret_is_hidden_inside_what_is_shown(self, root, tmp_path, sandbox):
        names = ["open", "task/answer", "key", "task/node_modules/tool"]
        shown = write(tmp_path / "shown", dict.fromkeys(names, "text"))
        code = (
            f"for name in {names}:\n  try: print(open(f'{shown}/{{name}}').read() == 'text')\n"
            "  except OSError: print(False)"
        )
        done = run(
            root,
            code,
            sandbox=sandbox,
            readable=(shown, shown / "task/answer", shown / "task/node_modules"),
            secrets=(shown / "task", shown / "key"),
        )
        assert done.output.split() == ["True", str(not sandbox), str(not sandbox), "True"]


@toolchain
def test_a_link_left_for_deadload_to_follow_is_removed(root, tmp_path):
    precious = write(tmp_path, {"precious": "whole"}) / "precious"
    test = f"""
        import os, sys
        def test_plants():
            events = next(a for a in sys.argv if "-events=" in a).partition("=")[2]
            os.mkfifo("pipe.xml")
            if not os.path.exists(listing := os.path.dirname(events) + "/tests.json"):
                os.symlink({str(precious)!r}, listing)
    """
    with Lab(Project(write(root, {"test_a.py": test}), sandbox=True), 1) as lab:
        assert lab.run(Trial(tests=lab.baseline.tests("passed"))).green
    assert precious.read_text() == "whole"


@toolchain
def test_processes_are_limited(root):
    code = "import os, time\nos.system('for i in $(seq 600); do sleep 60 & done'); time.sleep(5)"
    done = run(root, code, sandbox=True)
    assert (done.code, done.output) == (137, "deadload: the sandbox allows 512 processes\n")


@toolchain
@pytest.mark.parametrize(("mebibytes", "excess"), [(10, None), (120, "memory")])
def test_memory_is_capped_with_no_baseline(root, mebibytes, excess):
    code = f"data = b'x' * ({mebibytes} << 20)"
    assert run(root, code, sandbox=True, settings=Settings(memory=25)).excess == excess


@toolchain
def test_descriptors_pass_and_nothing_outlives(root):
    code = (
        "import os, sys, time\nif not os.fork():\n"
        "  os.setsid(); os.write(int(sys.argv[1]), b'up')\ntime.sleep(60)"
    )
    ours, theirs = socket.socketpair()
    with ours, theirs, Lab(Project(root, Settings(test="true"), sandbox=True)) as lab:
        with lab.workspace() as workspace:
            command = [sys.executable, "-c", code, str(theirs.fileno())]
            process = workspace.start(command, {}, [theirs.fileno()])
            assert ours.recv(2) == b"up"
            started = psutil.Process(process.pid).children(recursive=True)
            assert [each.cmdline() for each in started].count(command) == 2
        process.stop()
        process.wait(Limits(10))
    assert not any(each.is_running() for each in started)


@toolchain
def test_a_baseline_that_needs_a_server_blames_the_sandbox(root, listener):
    test = f"import socket\ndef test_db():\n  socket.create_connection(('127.0.0.1', {listener}))"
    write(root, {"test_db.py": test, "a.py": "LIMIT = 1"})
    ran = deadload("mutate", root, "--sandbox", "--jobs", "1")
    assert ran.code == 3
    assert "The likely cause is the sandbox, which has no network" in ran.out
    with Lab(Project(root)) as lab:
        assert lab.baseline.green
    write(root, {"test_db.py": "def test_db():\n  assert 0"})
    with Lab(Project(root)) as lab, pytest.raises(NotEvaluated) as red:
        _ = lab.flaky
    assert "sandbox" not in str(red.value)


@pytest.mark.parametrize(
    ("bwrap", "cause"),
    [(None, "Install bubblewrap"), ("echo no namespaces >&2; exit 1", "(no namespaces)")],
)
def test_it_refuses_where_there_is_no_sandbox(root, tmp_path, bwrap, cause):
    tools = tmp_path / "tools"
    tools.mkdir()
    (tools / "git").symlink_to(shutil.which("git"))
    if bwrap:
        write(tools, {"bwrap": f"#!/bin/sh\n{bwrap}"})
        (tools / "bwrap").chmod(0o755)
    ran_it = Path(tmp_path, "ran")
    write(root, {"a.py": "LIMIT = 1", "test_a.py": f"open({str(ran_it)!r}, 'w')"})
    ran = deadload("mutate", root, "--sandbox", env={"PATH": str(tools)})
    assert ran.code == 3
    assert cause in ran.out
    assert "--no-sandbox" in ran.out
    assert not ran_it.exists()
