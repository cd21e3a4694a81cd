"""The Claude Code plugin and its skill. Their makers' validators read local files only."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from deadload import __version__
from deadload.cli.commands.check import command as check
from harness import ROOT, commit, deadload, write

PLUGIN = ROOT / "plugin"
SKILL = PLUGIN / "skills/deadload"


def read(path):
    return json.loads(path.read_bytes())


def test_the_plugin_has_the_hooks_that_install_writes(root, tmp_path):
    write(tmp_path, {"bin/deadload": "#!/bin/sh\n"})
    (tmp_path / "bin/deadload").chmod(0o755)
    deadload("gate", "install", "claude", root, env={"PATH": str(tmp_path / "bin")}, report=False)
    assert read(PLUGIN / "hooks/hooks.json") == read(root / ".claude/settings.json")


def test_the_marketplace_leads_to_the_plugin_of_this_release():
    """Claude Code updates an installed plugin only when its version changes."""
    (entry,) = read(ROOT / ".claude-plugin/marketplace.json")["plugins"]
    manifest = read(ROOT / entry["source"] / ".claude-plugin/plugin.json")
    assert (manifest["name"], manifest["version"]) == (entry["name"], __version__)


def test_the_skills_command_runs_and_each_option_that_it_names_exists(root):
    text = (SKILL / "SKILL.md").read_text(encoding="utf-8")
    options = {option for param in check.params for option in param.opts}
    assert set(re.findall(r"--\w[\w-]*", text)) - options == set()
    commit(root, {"bank.py": "def fee():\n    return 1\n"})
    write(root, {"bank.py": "def fee():\n    return 2\n"})
    (command,) = re.findall(r"```sh\ndeadload (.*)\n```", text)
    ran = deadload(*shlex.split(command), cwd=root, report=False)
    assert ran.code == 1
    assert 'at "bank.py:2": "This change brings no test' in ran.out


def validate(*command, **env):
    env |= {"PATH": os.environ["PATH"]}
    done = subprocess.run(command, env=env, input="", capture_output=True, text=True, timeout=120)
    return done.returncode, done.stdout + done.stderr


@pytest.mark.toolchain
def test_claude_code_accepts_the_plugin_and_refuses_a_misspelt_event(root, tmp_path):
    package = "@anthropic-ai/claude-code@2.1.358"
    install = ["npm", "install", "--silent", "--no-audit", "--no-fund", "--prefix", root, package]
    subprocess.run(install, check=True)
    claude = root / "node_modules/.bin/claude", "plugin", "validate", "--strict"
    env = {"HOME": str(tmp_path), "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
    for folder in (ROOT, PLUGIN):
        code, said = validate(*claude, folder, **env)
        assert code == 0, said
    assert "skills: deadload:deadload" in said

    hooks = shutil.copytree(PLUGIN, tmp_path / "broken") / "hooks/hooks.json"
    hooks.write_text(hooks.read_text().replace('"Stop"', '"Stopped"'))
    code, said = validate(*claude, tmp_path / "broken", **env)
    assert (code, "hooks.Stopped" in said) == (1, True)


@pytest.mark.toolchain
def test_the_reference_validator_accepts_the_skill_and_refuses_it_under_another_name(root):
    install = [sys.executable, "-m", "pip", "install", "-q", "--target", root, "skills-ref==0.1.1"]
    subprocess.run(install, check=True)
    agentskills = sys.executable, root / "bin/agentskills", "validate"
    code, said = validate(*agentskills, SKILL, PYTHONPATH=str(root))
    assert code == 0, said

    renamed = shutil.copytree(SKILL, root.with_name("other"))
    code, said = validate(*agentskills, renamed, PYTHONPATH=str(root))
    assert (code, "must match" in said) == (1, True)
