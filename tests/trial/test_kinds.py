"""Runners are found by their place, and declare what other parts need to know of them."""

import re
import sys

import pytest

from deadload.core.project import open_project
from deadload.rules.file_roles import configures_tests, may_hold_hooks
from deadload.trial import runners
from deadload.trial.detect import languages_tested, runner_for
from deadload.trial.kinds import harness_files, runner_kinds
from deadload.trial.toolchains import clean_environment
from harness import write

RSPEC = """
from dataclasses import replace
from ..kinds import NO_FILES, RunnerKind, Toolchain

class RSpec:
    name = "RSpec"

KIND = RunnerKind(
    tool="rspec",
    runner=RSpec,
    languages=("ruby",),
    recognise=lambda project, command: None,
    discover=lambda project, packages: [RSpec()] if ".rspec" in project.files else [],
    harness=replace(NO_FILES, sealed=(".rspec",), settings=("[.]rspec",), hooks=("hooks.rb",)),
    toolchain=Toolchain(
        installations=("ruby",),
        home_folders=(),
        folder_variables=("GEM_HOME",),
        passed_variables=(),
    ),
)
"""


@pytest.fixture
def rspec(tmp_path, monkeypatch):
    folder = write(tmp_path / "runners", {"rspec.py": RSPEC})
    monkeypatch.setattr(runners, "__path__", [*runners.__path__, str(folder)])
    runner_kinds.cache_clear()
    harness_files.cache_clear()
    yield
    runner_kinds.cache_clear()
    harness_files.cache_clear()
    sys.modules.pop(f"{runners.__name__}.rspec", None)


def test_the_kinds_come_in_the_order_of_their_tools():
    known = "angular bun cargo django go gradle jest maven mocha node playwright pytest unittest"
    tools = [kind.tool for kind in runner_kinds()]
    assert tools == sorted(set(tools))
    assert {*known.split(), "vitest"} <= set(tools)


def test_one_new_file_adds_a_runner_with_its_harness_and_toolchain(rspec, root, monkeypatch):
    monkeypatch.setenv("GEM_HOME", "/gems")
    runner = runner_for(open_project(write(root, {".rspec": ""})))
    assert (runner.name, languages_tested(runner)) == ("RSpec", {"ruby"})
    assert {".rspec", "conftest.py"} <= set(harness_files().sealed)
    paths = ["gems/.rspec", "gems/hooks.rb", "gems/my_hooks.rb"]
    assert list(filter(configures_tests, paths)) == ["gems/.rspec"]
    assert list(filter(may_hold_hooks, paths)) == ["gems/hooks.rb"]
    assert clean_environment()["GEM_HOME"] == "/gems"


@pytest.mark.parametrize("name", ["conftest.py", "vite.config.ts", ".mocharc.yml", "pom.xml"])
def test_the_settings_of_each_toolchain_are_among_the_harness_files(name):
    settings = re.compile("|".join(harness_files().settings))
    assert settings.fullmatch(name)
    assert not settings.fullmatch(f"my-{name}")
