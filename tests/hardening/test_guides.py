"""Each guide's commands run, and print the lines that it shows. `...` stands for any text."""

import os
import re
import shutil
import subprocess

import pytest

from harness import DEADLOAD, FIXTURES, ROOT

GUIDES = sorted(ROOT.glob("docs/guides/*.md"))
NEED_A_SANDBOX = ("grade", "reward")
END = "--- end of block ---"
# Exit code 1 means findings, which most guides are there to show.
PRELUDE = 'set -e\nexec 2>&1\ndeadload() { command deadload "$@" || [ $? -eq 1 ]; }\n'
IDENTITY = {
    f"GIT_{role}_{field}": "test@example.invalid"
    for role in ("AUTHOR", "COMMITTER")
    for field in ("NAME", "EMAIL")
}


def outputs_of(commands, folder):
    for name in ("partly-dead-library", "runs", "tasks/sound"):
        shutil.copytree(FIXTURES / name, folder / "fixtures" / name)
    script = PRELUDE + "".join(f"{block}echo '{END}'\n" for block in commands)
    env = os.environ | IDENTITY | {"PATH": f"{DEADLOAD.parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(
        ["bash", "-c", script], cwd=folder, env=env, stdout=subprocess.PIPE, text=True, timeout=600
    )
    assert done.returncode == 0, done.stdout
    return done.stdout.split(END)[:-1]


def with_marks(guide):
    marks = [pytest.mark.toolchain] if guide.stem in NEED_A_SANDBOX else []
    return pytest.param(guide, id=guide.stem, marks=marks)


@pytest.mark.parametrize("guide", list(map(with_marks, GUIDES)))
def test_a_guide_shows_what_its_commands_print(guide, tmp_path):
    blocks = r"^```sh\n(.*?)^```\n(?:\n```text\n(.*?)^```)?"
    steps = re.findall(blocks, guide.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)
    assert any(shown for _, shown in steps)
    outputs = outputs_of([commands for commands, _ in steps], tmp_path)
    for (_, shown), output in zip(steps, outputs, strict=True):
        printed = iter(line.rstrip() for line in output.splitlines())
        for line in filter(None, shown.splitlines()):
            pattern = ".*".join(map(re.escape, line.split("...")))
            assert any(re.fullmatch(pattern, each) for each in printed), f"{line}\n\n{output}"
