"""Finding a project's own test command, and taking apart one that the user gives."""

import shlex

import pytest

from deadload.core.project import open_project
from deadload.project.packages import judged_packages
from deadload.trial.command import parse_command
from deadload.trial.runners.python.launch import given_launches
from deadload.trial.runners.python.suites import launches_for
from harness import commit, write
from pythons import bare_environment

TEST = "def test_it():\n    assert 1\n"
CASE = "import unittest\nclass T(unittest.TestCase):\n    def test_it(self): pass\n"
MANAGE = "from django.core.management import execute_from_command_line\n"
SHOP = {"shop.py": "", "tests/unit/test_a.py": TEST, "tests/unit/test_b.py": TEST}
SHOP |= {"tests/live/test_c.py": TEST}
CI = ".github/workflows/ci.yml"


def workflow(*scripts, job=""):
    steps = ", ".join(f"{{run: {script!r}}}" for script in scripts)
    return f"jobs:\n  test: {{{job} steps: [{steps}]}}\n"


def shown(launch):
    variables = (f"{name}={value}" for name, value in launch.env.items())
    line = shlex.join([*variables, launch.tool, *launch.arguments])
    return f"{launch.folder}: {line}" + "".join(f" but {path}" for path in launch.ignored)


def found(root, files, **options):
    project = open_project(write(root, files), **options)
    return [shown(launch) for launch in launches_for(project, judged_packages(project))]


MAKEFILE = """
PYTHON ?= $(shell command -v python3)
MARKS := not slow
ifeq ($(OS),Windows_NT)
MARKS := windows
else
MARKS += and not live
endif
export PYTHONPATH = lib

help:
\t@echo "pytest -m help"

test: lint unit  ## Run the tests
unit:
\t@$(PYTHON) -m pytest -m "$(MARKS)" \\
\t\t-n auto --cov shop tests/unit $(ARGS)
"""
TOX = """
[testenv]
setenv =
    MODE = quick
commands =
    lint: pytest -m style
    coverage run --source shop -m pytest --basetemp={envtmpdir} {posargs:tests/unit}
"""
TOX_TOML = """
[tool.tox.env_run_base]
commands = [["pytest", "-k", "not slow", {replace = "posargs", default = ["tests/unit"]}]]
"""
POE = '[tool.poe.tasks]\nunit = {cmd = "pytest tests/unit", env = {A = "1"}}\ntest = ["unit"]'
HATCH = '[tool.hatch.envs.default.scripts]\ntest = "pytest {args:tests/unit}"'
SCRIPT = '#!/bin/bash\nset -e\nexport A=1\ncd "$(dirname "$0")/.."\npytest "$@" | tee log\n'


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({}, "pytest"),
        ({"Makefile": MAKEFILE}, "PYTHONPATH=lib pytest tests/unit -m 'not slow and not live'"),
        ({"Makefile": b"\xef\xbb\xbftest:\r\n\tpytest tests/unit\r\n"}, "pytest tests/unit"),
        ({"Makefile": "test:\n\tdocker compose run app pytest tests/unit"}, "pytest"),
        ({"Makefile": "A = $(A) x\ntest: test\n\t$(MAKE) test $(A)"}, "pytest"),
        (
            {"Makefile": "test:\n\tuv run --env-file a.env pytest", "a.env": "# a\nexport A='1 2'"},
            "'A=1 2' pytest",
        ),
        ({"tox.ini": "[testenv]\ncommands =\n a: pytest -p a\n b: pytest -p b"}, "pytest -p a"),
        ({"tox.ini": TOX}, "MODE=quick pytest tests/unit"),
        ({"pyproject.toml": TOX_TOML}, "pytest tests/unit -k 'not slow'"),
        ({"pyproject.toml": POE}, "A=1 pytest tests/unit"),
        ({"pyproject.toml": HATCH}, "pytest tests/unit"),
        ({"justfile": "test *args:\n    uv run pytest tests/unit {{args}}\n"}, "pytest tests/unit"),
        ({CI: workflow("bin/test tests/unit"), "bin/test": SCRIPT}, "A=1 pytest tests/unit"),
        (
            {CI: workflow("pip install pytest", "uv run --with pytest --frozen pytest -xv tests")},
            "pytest tests",
        ),
        ({CI: workflow("pytest -m live", 'pytest -m "not live"')}, "pytest -m 'not live'"),
        ({CI: workflow("pytest tests/live", "pytest tests/unit")}, "pytest tests/unit tests/live"),
        ({CI: workflow("pytest --benchmark-only", "pytest --cov=shop")}, "pytest"),
        ({CI: workflow("pytest tests", "pytest tests/unit")}, "pytest tests"),
        ({CI: workflow("pytest tests/live/test_c.py")}, "pytest"),
        ({CI: workflow("pytest --shard ${{ matrix.n }} --timeout 9")}, "pytest --timeout=9"),
        (
            {CI: workflow("pytest --strict-markers tests/unit")},
            "pytest tests/unit --strict-markers",
        ),
        ({CI: workflow("pytest tests"), "Makefile": "test:\n\tpytest -p a"}, "pytest -p a"),
        (
            {
                CI: workflow("pytest tests/unit", "pytest tests/live --pay"),
                "conftest.py": "def pytest_addoption(parser): parser.addoption('--pay')",
            },
            "pytest tests/unit",
        ),
        (
            {CI: workflow("pytest tests/unit", "pytest tests/live")}
            | {"pytest.ini": "[pytest]\ntestpaths = tests/unit"},
            "pytest tests/unit",
        ),
    ],
)
def test_the_command_is_the_projects_own(root, files, command):
    assert found(root, SHOP | files) == [f".: {command}"]


def test_the_users_variables_win_over_those_of_the_ci_file(root, monkeypatch):
    monkeypatch.setenv("KEY", "mine")
    files = {CI: workflow("pytest", job="env: {KEY: theirs, MODE: test},")}
    assert found(root, SHOP | files) == [".: MODE=test pytest"]


def test_paths_after_the_dashes_replace_the_projects(root):
    write(root, SHOP | {"Makefile": "test:\n\tpytest tests -p a"})
    assert found(root, {}, runner_args=("tests/live",)) == [".: pytest -p a"]
    assert found(root, {}, runner_args=("-k", "tests")) == [".: pytest tests -p a"]


@pytest.mark.parametrize(
    ("edited", "command"),
    [
        ("pytest tests/unit/test_a.py --deselect x", "pytest tests/unit -m 'not slow'"),
        ("PYTHONPATH=. pytest tests/live", "pytest tests/unit tests/live -m 'not slow'"),
        ("pytest", "pytest -m 'not slow'"),
        ("true", "pytest tests/unit -m 'not slow'"),
    ],
)
def test_a_change_can_add_tests_to_the_command_and_nothing_else(root, edited, command):
    base = commit(root, SHOP | {"Makefile": "test:\n\tpytest tests/unit -m 'not slow'"})
    assert found(root, {"Makefile": f"test:\n\t{edited}"}, base=base) == [f".: {command}"]


def test_a_change_that_brings_the_first_tests_brings_their_command(root):
    base = commit(root, {"shop.py": ""})
    files = SHOP | {"Makefile": "test:\n\tPYTHONPATH=lib pytest"}
    assert found(root, files, base=base) == [".: PYTHONPATH=lib pytest"]


MEMBERS = {
    "pyproject.toml": "[tool.uv.workspace]\nmembers = ['libs/*']",
    "libs/core/pyproject.toml": "[project]\nname = 'core'",
    "libs/core/core.py": "",
    "libs/core/tests/test_core.py": TEST,
    "libs/web/pyproject.toml": "[project]\nname = 'web'\ndependencies = ['core']",
    "libs/web/web.py": "",
    "libs/web/tests/test_web.py": TEST,
}


@pytest.mark.parametrize(
    ("files", "commands"),
    [
        ({}, ["libs/core: pytest", "libs/web: pytest"]),
        (
            {"tests/test_all.py": TEST},
            [".: pytest but libs/core but libs/web", "libs/core: pytest", "libs/web: pytest"],
        ),
        ({"Makefile": "test:\n\tuv run pytest -p a"}, [".: pytest -p a"]),
        (
            {CI: workflow("(cd libs/web && pytest -p a)", "uv run --directory libs/core pytest")},
            ["libs/core: pytest", "libs/web: pytest -p a"],
        ),
    ],
)
def test_each_test_of_a_workspace_is_in_one_suite(root, files, commands):
    assert found(root, MEMBERS | files) == commands


def test_a_shared_command_leaves_out_the_members_that_a_change_cannot_affect(root):
    base = commit(root, MEMBERS | {"Makefile": "test:\n\tpytest"})
    assert found(root, {"libs/web/web.py": "x = 1"}, base=base) == [".: pytest but libs/core"]


def test_tests_start_beside_the_requirements_if_the_root_does_not_configure_them(root):
    files = {"pyproject.toml": "", "api/requirements.txt": "", "api/tests/test_a.py": TEST}
    assert found(root, files | {"api/tests/requirements.txt": ""}) == ["api: pytest"]
    assert found(root, {"pytest.ini": ""}) == [".: pytest"]


def test_a_helper_in_another_languages_project_is_a_suite_only_when_it_changes(root):
    scripts = {"package.json": '{"name": "a"}', "a.js": "", "b.js": "", "tools/test_api.py": TEST}
    base = commit(root, scripts)
    assert found(root, {}) == []
    assert found(root, {"tools/api.py": ""}, base=base) == [".: pytest"]


@pytest.mark.parametrize(
    ("files", "commands"),
    [
        ({"tests/test_a.py": CASE}, [".: unittest discover -s tests -p 'test*.py'"]),
        (
            {"tests/__init__.py": "", "tests/test_a.py": CASE, "tools/a_test.py": CASE},
            [
                ".: unittest discover -s . -p 'test*.py'",
                ".: unittest discover -s tools -p '*_test.py'",
            ],
        ),
        ({"tests/test_a.py": TEST}, [".: pytest"]),
        (
            {"tests/test_a.py": CASE, CI: workflow("python -m unittest discover -v -s tests -t .")},
            [".: unittest discover -s tests -t ."],
        ),
        (
            {"pyproject.toml": "", "src/manage.py": MANAGE, "src/shop/tests.py": CASE},
            ["src: Django"],
        ),
        (
            {"manage.py": MANAGE, "shop/tests.py": CASE}
            | {"Makefile": "test:\n\tDJANGO_SETTINGS_MODULE=s.test ./manage.py test -v 2 shop"},
            [".: DJANGO_SETTINGS_MODULE=s.test Django shop"],
        ),
    ],
)
def test_without_pytest_the_tests_choose_the_tool(root, files, commands):
    bare_environment(root / ".venv")
    assert found(root, files) == commands


def test_with_pytest_a_django_site_keeps_its_own_runner_unless_pytest_is_set_up_for_it(root):
    assert found(root, {"manage.py": MANAGE, "shop/test_a.py": CASE}) == [".: Django"]
    assert found(root, {"pytest.ini": "[pytest]\nDJANGO_SETTINGS_MODULE = s"}) == [".: pytest"]


@pytest.mark.parametrize(
    ("written", "command"),
    [
        ("uv run --frozen --extra dev pytest -k a", ".: pytest -k a"),
        ("A=1 poetry run python -X dev -m pytest", ".: A=1 pytest"),
        ("coverage run --branch --source shop -m pytest tests", ".: pytest tests"),
        ("uv run coverage run manage.py test shop && coverage report", ".: Django shop"),
        (
            "cd tests && pytest unit/test_*.py 2>&1 | tail",
            "tests: pytest unit/test_a.py unit/test_b.py",
        ),
        ("ruff check . && python3.12 -m unittest tests.a", ".: unittest tests.a"),
        ("make unit ARGS=-q", ".: ARGS=-q pytest -q"),
        ("pytest tests/unit && pytest tests/live", ".: pytest tests/unit; .: pytest tests/live"),
        ("python -m unittest && pytest -k 'a or (b)'", ".: unittest"),
        ("python manage.py migrate", None),
        ("uv pip install pytest", None),
        ("pytest || ./rescue.sh", None),
        ("pytest --junitxml={junit} && ./merge.sh {junit}", None),
    ],
)
def test_a_given_command_is_followed_to_its_tool(root, written, command):
    project = open_project(write(root, SHOP | {"Makefile": "unit:\n\tpytest $(ARGS)"}))
    tools = ("pytest", "unittest", "Django")
    launches = [one for t in tools for one in given_launches(project, parse_command(written), t)]
    assert ("; ".join(map(shown, launches)) or None) == command
