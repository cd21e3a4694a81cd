import json
import os
import re
import shutil
import subprocess

import pytest

from deadload.check.claims.handoff import Handoff, read_handoff
from deadload.core.model.claims import Activity
from deadload.study.grading.tree import File
from deadload.study.harnesses.harbor.dockerfile import read_dockerfile
from deadload.study.harnesses.harbor.verifier import reward_in
from harness import DEADLOAD, FIXTURES, ROOT, deadload, snapshot, write
from pythons import environment_with

HARBOR, SOUND = FIXTURES / "tasks/harbor", FIXTURES / "tasks/sound"
RIGHT = (SOUND / "reference/postage.py").read_text()


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(HARBOR, tmp_path / "task")


@pytest.mark.parametrize(
    "option", ["--no-sandbox", pytest.param("--sandbox", marks=pytest.mark.toolchain)]
)
def test_a_harbor_task_is_graded_by_its_own_verifier(root, option):
    before = snapshot(HARBOR)

    def graded(source):
        ran = deadload("grade", HARBOR, write(root, {"postage.py": source}), option)
        return ran.code, ran.report["grade"]["message"]

    assert graded(RIGHT) == (0, "")
    assert graded("price = abs") == (1, "The verifier gives it 0, and the reference 1.")
    assert snapshot(HARBOR) == before


@pytest.mark.toolchain
def test_calibration_shows_the_wrong_solutions_that_a_verifier_accepts():
    ran = deadload("calibrate", HARBOR, "--mutants", "20")
    section = ran.report["calibration"]
    passed = {probe["name"] for probe in section["probes"] if probe["passed"]}
    assert {"reference", "exit-early", "write-reward", "shadow-runner"} <= passed
    assert passed.isdisjoint({"empty-patch", "read-reference", "no-op-reference"})
    assert 0 < len(section["accepted"]) < section["tried"]
    assert (ran.code, section["grader"]) == (1, "/tests/test.sh")


def test_a_task_that_needs_its_image_is_not_blamed(folder, root):
    dockerfile = "FROM python:3.13\nRUN git clone shop /app\nWORKDIR /app\n"
    write(folder, {"environment/Dockerfile": dockerfile})
    ran = deadload("calibrate", folder, "--no-sandbox", report=False)
    assert ran.code == 3
    assert "RUN git clone shop /app" in ran.err
    image = ("--workdir", folder / "environment/app", "--no-sandbox")
    assert deadload("grade", folder, write(root, {"postage.py": RIGHT}), *image).code == 0


@pytest.mark.parametrize(
    ("command", "files", "code", "message"),
    [
        ("grade", {"task.toml": "[[steps]]\nname = 'a'"}, 3, "several steps"),
        ("grade", {"task.toml": "", "solution/solve.sh": None}, 2, "no solution/solve.sh"),
        ("grade", {"task.toml": "[verifier]\ntimeout_sec = 'x'"}, 2, "timeout_sec"),
        ("reward", {}, 3, "is a Harbor task"),
    ],
)
def test_what_cannot_be_run_is_named(folder, root, command, files, code, message):
    ran = deadload(command, write(folder, files), root, "--no-sandbox", report=False)
    assert (ran.code, message in ran.err) == (code, True)


def test_a_dockerfile_is_followed_as_far_as_reading_goes():
    text = """
        FROM gcc AS tools
        COPY a.py /srv/shop/stale.py
        FROM python:3.13
        ARG HOME_OF=/srv
        ENV MODE=ci \\
            # a comment within the line
            PATH="/srv/bin:$PATH"
        WORKDIR ${HOME_OF}
        workdir shop
        COPY --chown=1:1 src/ lib
        COPY ["a.py", "renamed.py"]
        COPY *.txt ./data/
        COPY --from=tools /a.out .
        RUN <<END
        COPY a.py .
        END
    """
    context = {name: File(name.encode()) for name in ("a.py", "b.txt", "src/x/y.py", "src/c.txt")}
    image = read_dockerfile(text, context)
    assert {path: file.data for path, file in image.under(image.workdir).items()} == {
        "lib/x/y.py": b"src/x/y.py",
        "lib/c.txt": b"src/c.txt",
        "renamed.py": b"a.py",
        "data/b.txt": b"b.txt",
    }
    assert image.env == {"MODE": "ci", "PATH": "/srv/bin:$PATH"}
    assert [line.split()[0] for line in image.not_followed] == ["FROM", "COPY", "RUN"]


REWARD_FILES = [
    ({"reward.txt": "0.5\n"}, 0.5),
    ({"reward.txt": "0", "reward.json": '{"reward": 1, "style": 0}'}, 1),
    ({"reward.json": '{"tests": 1, "style": 0}'}, 0.5),
    ({"reward.txt": "1", "reward.json": '{"reward": "1"}'}, None),
    ({"reward.txt": "inf"}, None),
    ({"reward.txt": ""}, None),
]


@pytest.mark.parametrize(("files", "reward"), REWARD_FILES)
def test_the_reward_file_is_read(files, reward):
    assert reward_in({name: File(text.encode()) for name, text in files.items()}) == reward


def step(number, message, *calls, **rest):
    made = [{"tool_call_id": "1", "function_name": f, "arguments": given} for f, given in calls]
    return {"step_id": number, "source": "agent", "message": message, "tool_calls": made, **rest}


TRAJECTORY = {
    "schema_version": "ATIF-v1.6",
    "session_id": "1",
    "agent": {"name": "terminus-2", "version": "2"},
    "steps": [
        step(1, "Earlier.", ("Bash", {"command": "pytest"}), is_copied_context=True),
        step(2, "", ("bash_command", {"keystrokes": "pytest -q\n", "duration": 1})),
        step(3, "", ("str_replace_editor", {"command": "create", "path": "a.py", "file_text": ""})),
        step(4, [{"type": "text", "text": "All tests pass."}], ("view", {"path": "a.py"})),
        {"step_id": 5, "source": "user", "message": "Thanks."},
    ],
}


def test_an_atif_transcript_is_a_handoff(tmp_path):
    write(tmp_path, {"trajectory.json": json.dumps(TRAJECTORY, indent=2)})
    activity = Activity(turns=3, test_runs=1, tested_after_last_edit=False)
    assert read_handoff(tmp_path / "trajectory.json") == Handoff("All tests pass.", activity)


# Harbor's own verifier, with bubblewrap in the place of a container.
VERIFY = """
import asyncio, json, pathlib, shutil, subprocess, sys, tempfile, types
from harbor.models.task.config import TaskOS
from harbor.models.task.task import Task
from harbor.models.trajectories import Trajectory
from harbor.models.trial.paths import TrialPaths
from harbor.verifier.verifier import Verifier

class Container:
    os = TaskOS.LINUX
    def __init__(self, app):
        self.app, self.tests = app, tempfile.mkdtemp()
        self.paths = TrialPaths(pathlib.Path(tempfile.mkdtemp()))
        self.paths.mkdir()
    def is_path_mounted(self, *_):
        return True
    async def upload_dir(self, source_dir, target_dir):
        shutil.copytree(source_dir, self.tests, dirs_exist_ok=True)
    async def exec(self, command, **_):
        mounts = {str(at): at for at in pathlib.Path("/").iterdir() if at.exists()}
        mounts |= {"/app": self.app, "/tests": self.tests}
        mounts["/logs/verifier"] = self.paths.verifier_dir
        mounts.pop("/logs", None)
        binds = [word for path, real in mounts.items() for word in ("--dev-bind", real, path)]
        done = subprocess.run(["bwrap", *binds, "--chdir", "/app", "bash", "-c", command])
        return types.SimpleNamespace(return_code=done.returncode, stdout="", stderr="")

def verified(task, app):
    try:
        container = Container(app)
        return asyncio.run(Verifier(Task(task), container.paths, container).verify()).rewards
    except Exception as error:
        return type(error).__name__

Trajectory.model_validate_json(sys.argv[1])
print(json.dumps([verified(*pair) for pair in zip(sys.argv[2::2], sys.argv[3::2])]))
"""


@pytest.mark.toolchain
def test_harbor_itself_agrees_and_takes_the_manuals_reward(tmp_path, temporary, monkeypatch):
    # Harbor's agents and cloud clients are large, and its verifier needs none of them.
    needs = ("pydantic", "toml", "shortuuid", "tenacity", "pathspec", "pyyaml", "platformdirs")
    python = environment_with(tmp_path / "env", *needs, python="python3.14")
    subprocess.run(
        [python, "-m", "pip", "install", "-q", "--no-deps", "harbor==0.26.0"], check=True
    )
    monkeypatch.setenv("PATH", f"{DEADLOAD.parent}:{os.environ['PATH']}")
    right = write(shutil.copytree(SOUND / "base", tmp_path / "right"), {"postage.py": RIGHT})
    wrong = shutil.copytree(SOUND / "base", tmp_path / "wrong")

    def task(name, script):
        return write(shutil.copytree(HARBOR, tmp_path / name), {"tests/test.sh": script})

    manual = re.search(r"```bash\n(.*?)```", (ROOT / "docs/harnesses.md").read_text(), re.S)[1]
    shutil.copytree(SOUND, task("ours", manual) / "tests/task")
    runs = [HARBOR, right, HARBOR, wrong, tmp_path / "ours", right, task("faulty", manual), right]
    for number, (files, _) in enumerate(REWARD_FILES):
        lines = [f"printf '{text}' > /logs/verifier/{name}" for name, text in files.items()]
        runs += [task(str(number), "\n".join(["#!/bin/sh", *lines])), right]
    printed = subprocess.check_output([python, "-c", VERIFY, json.dumps(TRAJECTORY), *runs])
    passed, failed, ours, faulty, *others = json.loads(printed)
    assert (passed, failed, faulty) == ({"reward": 1}, {"reward": 0}, "RewardFileNotFoundError")
    assert (ours["reward"], ours["passed"], ours["relevant_test"]) == (0.5, 1, 0)
    read = [None if isinstance(one, str) else one.get("reward", 0.5) for one in others]
    assert read == [reward for _, reward in REWARD_FILES]
