"""The warm engine on the oldest and the newest Python and pytest, with the common frameworks."""

import shutil
import subprocess

import pytest

from situations import SITUATIONS

pytestmark = pytest.mark.toolchain
ENVIRONMENTS = {"3.9": "pytest==7.0.0", "3.14": "pytest"}
FRAMEWORKS = [
    "hypothesis",
    "pytest-asyncio",
    "pytest-django",
    "django",
    "pytest-cov",
    "pytest-xdist",
]
PROJECT = {
    "pytest.ini": "[pytest]\nDJANGO_SETTINGS_MODULE = site_settings\n"
    "addopts = -n 2 --cov=lib --cov-fail-under=100",
    "site_settings.py": """
        INSTALLED_APPS = ["django.contrib.contenttypes", "django.contrib.auth"]
        DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}}
        SECRET_KEY, USE_TZ = "x", True
    """,
    "lib.py": """
        from django.contrib.auth.models import Group
        async def later(n):
            return max(n + 1, 0)
        def clamp(n):
            return min(abs(n), 900)
        def add_group(name):
            Group.objects.create(name=name.strip())
            return Group.objects.count() * 2
    """,
    "test_lib.py": """
        import unittest, pytest, lib
        from django.test import TestCase
        from hypothesis import given, strategies

        @pytest.mark.asyncio
        async def test_later():
            assert await lib.later(2) == 3

        class Isolated(unittest.IsolatedAsyncioTestCase):
            async def test_later(self):
                self.assertEqual(await lib.later(4), 5)

        @given(strategies.integers())
        def test_clamp(n):
            assert 0 <= lib.clamp(n) <= 1000

        @pytest.mark.django_db
        def test_group():
            assert lib.add_group("a") == 2

        class Groups(TestCase):
            def test_rolled_back(self):
                self.assertEqual(lib.add_group("a"), 2)
    """,
}
EDITS = {
    "n + 1 => n - 1": "killed",
    "1, 0) => 1, 1)": "survived",
    "abs(n) => n": "killed",
    "900 => 901": "survived",
    "* 2 => * 3": "killed",
    "name.strip() => name.upper()": "survived",
}


@pytest.fixture(scope="module", params=ENVIRONMENTS)
def python(request, tmp_path_factory):
    base = shutil.which(f"python{request.param}")
    assert base, f"Put python{request.param} on PATH, as .ci/run does."
    home = tmp_path_factory.mktemp("environment")
    subprocess.run([base, "-m", "venv", home], check=True)
    packages = [ENVIRONMENTS[request.param], *FRAMEWORKS]
    subprocess.run([home / "bin/pip", "install", "-q", "--no-compile", *packages], check=True)
    return str(home / "bin/python")


def test_asyncio_hypothesis_django_and_every_situation(python, decide, root, monkeypatch):
    """One test for each interpreter, so that its environment is built once."""
    for name, (files, edits) in SITUATIONS.items():
        decisions, _ = decide(files, edits, python=python, memory=200)
        assert {e: d.status for e, d in decisions.items()} == {
            e: s for e, (s, _) in edits.items()
        }, name
        shutil.rmtree(root)
    monkeypatch.delenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD")
    decisions, findings = decide(PROJECT, EDITS, python=python, jobs=2)
    assert {edit: decision.status for edit, decision in decisions.items()} == EDITS
    assert findings.notes == []
    assert "plain" not in {decision.route for decision in decisions.values()}
