import os
import sys
import tempfile

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _own_environment(tmp_path_factory, monkeypatch):
    """Each test has an empty cache, and audited suites run in this interpreter."""
    monkeypatch.setenv("DEADLOAD_CACHE", str(tmp_path_factory.mktemp("cache")))
    # Some projects count their runs in a file beside them.
    monkeypatch.setenv("DEADLOAD_WRITABLE", str(tmp_path_factory.getbasetemp()))
    monkeypatch.setenv("VIRTUAL_ENV", sys.prefix)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "")
    # Test tools word their failures and treat their snapshots differently where they see a CI.
    for name in ("CI", "BUILD_NUMBER"):
        monkeypatch.delenv(name, raising=False)
    # Our own plugins would add a third of a second to every trial.
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")


@pytest.fixture
def root(tmp_path):
    """An empty folder for a project, with room beside it."""
    (tmp_path / "project").mkdir()
    return tmp_path / "project"


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    """The folder for temporary files, empty and this test's own."""
    (tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    monkeypatch.setattr(tempfile, "tempdir", None)
    return tmp_path / "tmp"
