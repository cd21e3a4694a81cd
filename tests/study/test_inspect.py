import json
import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib

import pytest

import deadload
from harness import FIXTURES, ROOT, write
from pythons import environment_with

SOUND = FIXTURES / "tasks/sound"
RIGHT = (SOUND / "reference/postage.py").read_text()

EVAL = """
import json, sys
from inspect_ai import eval
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from manual import shipping

def scripted(command):
    call = ModelOutput.for_tool_call("mockllm/model", "bash", {"command": command})
    outputs = [call, ModelOutput.from_content("mockllm/model", "Done.")]
    for output in outputs:
        output.usage = ModelUsage()  # The mock would otherwise download a tokenizer.
    return get_model("mockllm/model", custom_outputs=outputs)

def result(command):
    (log,) = eval(shipping(), model=scripted(command), sandbox="local", display="none")
    if log.status != "success":
        return log.error.message
    (score,) = log.samples[0].scores.values()
    return [log.results.scores[0].metrics["mean"].value, score.metadata["passed"]]

found = [result(command) for command in sys.argv[1:]]
open("tasks/shipping/task.toml", "w").write("")
print(json.dumps([*found, result("true")]))
"""


@pytest.mark.toolchain
def test_the_manuals_eval_scores_what_the_agent_left(tmp_path, temporary, monkeypatch):
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"][
        "optional-dependencies"
    ]
    python = environment_with(tmp_path / "env", *extras["inspect"])
    ours = f"import site; site.addsitedir({sysconfig.get_path('purelib')!r})"
    write(next(tmp_path.glob("env/lib/*/site-packages")), {"_deadload.pth": ours})
    manual = re.search(r"```python\n(.*?)```", (ROOT / "docs/harnesses.md").read_text(), re.S)[1]
    shutil.copytree(SOUND, write(tmp_path, {"manual.py": manual}) / "tasks/shipping")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    fix = f"cat > postage.py <<'END'\n{RIGHT}END\nln -s /nowhere link; mkfifo pipe"
    printed = subprocess.check_output([python, "-c", EVAL, fix, "rm postage.py"], cwd=tmp_path)
    fixed, broken, faulty = json.loads(printed.splitlines()[-1])
    assert (fixed, broken) == ([0.5, 1], [0, 0])
    assert "There is no reward" in faulty


def test_without_the_extra_the_error_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "inspect_ai", None)
    with pytest.raises(deadload.UsageError, match="extra `inspect`"):
        deadload.inspect_scorer(SOUND)
