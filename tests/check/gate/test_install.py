import json
import os

import pytest

from deadload.check.gate.install import install, uninstall
from deadload.core.errors import UsageError
from deadload.rules.agents import AGENTS
from harness import DEADLOAD, deadload, snapshot, write

GROUPED = {"type": "command", "command": "deadload gate", "timeout": 60}
DOCUMENTED = {
    "claude": (".claude/settings.json", "SessionStart", "Stop", {"hooks": [GROUPED]}),
    "codex": (".codex/hooks.json", "SessionStart", "Stop", {"hooks": [GROUPED]}),
    "cursor": (
        ".cursor/hooks.json",
        "sessionStart",
        "stop",
        {"command": "deadload gate", "timeout": 60},
    ),
    "gemini": (
        ".gemini/settings.json",
        "SessionStart",
        "AfterAgent",
        {"hooks": [{**GROUPED, "name": "deadload", "timeout": 60000}]},
    ),
    "copilot": (
        ".github/hooks/deadload.json",
        "sessionStart",
        "agentStop",
        {"type": "command", "bash": "deadload gate", "timeoutSec": 60},
    ),
}


@pytest.fixture(autouse=True)
def _on_path(monkeypatch, tmp_path):
    """As pipx leaves it."""
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/deadload").symlink_to(DEADLOAD)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    for agent in AGENTS.values():
        monkeypatch.delenv(agent.variable, raising=False)


@pytest.mark.parametrize("agent", DOCUMENTED)
def test_each_agent_gets_its_documented_hooks(root, agent):
    file, start, stop, hook = DOCUMENTED[agent]

    assert deadload("gate", "install", agent, cwd=root, report=False).code == 0

    settings = json.loads((root / file).read_text())
    assert settings["hooks"][stop] == [hook]
    assert "deadload gate start" in json.dumps(settings["hooks"][start])
    assert settings.get("version") == (1 if agent in ("cursor", "copilot") else None)
    assert uninstall(AGENTS[agent], root / file)
    assert snapshot(root) == {}


def test_twice_is_once_and_uninstalling_gives_the_file_back(root):
    theirs = {"model": "é", "hooks": {"Stop": [{"hooks": [{"command": "say deadload"}]}], "X": []}}
    text = json.dumps(theirs, indent="\t", ensure_ascii=False) + "\n"
    real = write(root, {"dotfiles/claude.json": text}) / "dotfiles/claude.json"
    real.chmod(0o600)
    file = root / "settings.json"
    file.symlink_to(real)

    assert install(AGENTS["claude"], file)
    once = snapshot(root)
    assert not install(AGENTS["claude"], file)
    assert snapshot(root) == once
    assert json.loads(real.read_text())["hooks"]["Stop"][1] == {"hooks": [GROUPED]}

    assert uninstall(AGENTS["claude"], file)
    assert not uninstall(AGENTS["claude"], file)
    assert (real.read_text(), real.stat().st_mode & 0o777, file.is_symlink()) == (text, 0o600, True)


def test_a_hook_that_the_user_edited_and_grouped_is_still_ours(root):
    group = {"hooks": [{"command": "uv run deadload gate --budget 50"}, {"command": "make"}]}
    file = write(root, {"s.json": json.dumps({"hooks": {"Stop": [group]}})}) / "s.json"

    install(AGENTS["claude"], file)
    assert json.loads(file.read_text())["hooks"]["Stop"] == [group]

    uninstall(AGENTS["claude"], file)
    assert json.loads(file.read_text()) == {"hooks": {"Stop": [{"hooks": [{"command": "make"}]}]}}


@pytest.mark.parametrize(
    "text",
    [
        b"{",
        b"// note\n{}",
        b"[]",
        b'{"hooks": []}',
        b'{"hooks": {"Stop": {}}}',
        b'{"a":1,"a":2}',
        b"\xff",
    ],
)
def test_settings_that_cannot_be_read_are_left_alone(root, text):
    write(root, {"s.json": text})

    with pytest.raises(UsageError, match="was left as it is"):
        install(AGENTS["claude"], root / "s.json")
    assert snapshot(root) == {root / "s.json": text}


def test_for_the_user_and_off_the_path(root):
    env = {"HOME": str(root), "PATH": os.defpath}

    deadload("gate", "install", "copilot", "--user", env=env, report=False)

    assert f"{DEADLOAD} gate" in (root / ".copilot/hooks/deadload.json").read_text()
    deadload("gate", "uninstall", "copilot", "--user", env=env, report=False)
    assert snapshot(root) == {}


@pytest.mark.parametrize(
    ("agent", "variable", "file"),
    [
        ("claude", "CLAUDE_CONFIG_DIR", "settings.json"),
        ("codex", "CODEX_HOME", "hooks.json"),
        ("copilot", "COPILOT_HOME", "hooks/deadload.json"),
        ("gemini", "GEMINI_CLI_HOME", ".gemini/settings.json"),
    ],
)
def test_the_users_settings_are_where_the_agents_variable_says(root, agent, variable, file):
    env = {"HOME": str(root / "home"), variable: str(root / "moved")}

    deadload("gate", "install", agent, "--user", env=env, report=False)

    assert list(snapshot(root)) == [root / "moved" / file]
    deadload("gate", "uninstall", agent, "--user", env=env, report=False)
    assert (snapshot(root), (root / "moved").is_dir()) == ({}, True)


@pytest.mark.parametrize("old", [None, "deadload", "/gone/bin/deadload"])
def test_a_hook_from_an_active_environment_runs_without_it(root, old):
    if old:
        hooks = {"Stop": [{"hooks": [{"command": f"{old} gate --budget 50"}]}]}
        write(root, {".claude/settings.json": json.dumps({"hooks": hooks})})
    active = {"PATH": f"{DEADLOAD.parent}{os.pathsep}{os.defpath}"}

    ran = deadload("gate", "install", "claude", cwd=root, env=active, report=False)

    [group] = json.loads((root / ".claude/settings.json").read_text())["hooks"]["Stop"]
    assert group["hooks"][0]["command"] == f"{DEADLOAD} gate" + " --budget 50" * bool(old)
    assert str(DEADLOAD) in ran.out


def test_an_unknown_agent_is_wrong_usage(root):
    ran = deadload("gate", "install", "clod", cwd=root, report=False)

    assert (ran.code, "claude" in ran.err) == (2, True)
